//! The secrets that an evaluation has met.

use super::{Evaluation, ItemValue, ModuleInstance};
use crate::module::config::{Item, Module};
use crate::secrets::{Secrets, name_of_block};
use crate::syntax::{Expr, ExprKind};
use crate::value::{Marks, Value};

/// In `[for k, v in var.secrets : { secret = k }]`, this attribute says which secret is meant, not what it holds.
const LABEL: &str = "secret";

impl Evaluation<'_> {
    /// Adds the secrets in the inputs and in everything computed from them.
    pub fn collect_secrets(&self, secrets: &mut Secrets) {
        let config = self.config();
        self.inputs().collect_secrets(config.root(), secrets);
        for (position, site) in config.sites.iter().enumerate() {
            collect_from_hidden_variables(&site.module, secrets);
            let has_labels = site.module.items.iter().any(is_local_with_label);
            for instance in self.instances_at(position) {
                self.collect_from_instance(instance, has_labels, secrets);
            }
        }
        for block in self.blocks.iter().chain(&self.missing_calls).chain(&self.actions) {
            let block_type = config.item(block.node).key().kind;
            secrets.add(name_of_block(&block_type), &block.attributes);
        }
        for (name, value) in self.sensitive_arguments.borrow().iter() {
            secrets.add_only_to_hide(name, value);
        }
        self.collect_from_ingredients(secrets);
    }

    /// An instance's attributes, without the marks that only learnt knowledge has put on them. Providers also mark what
    /// is often no secret, such as any parameter's value, so those marks hide a value but are no ground for a finding.
    pub fn without_learnt_marks(&self, value: &Value) -> Value {
        if !value.deep_marks().contains(Marks::SENSITIVE) {
            return value.clone();
        }
        let mut unmarked = value.map_parts(|part| self.without_learnt_marks(part));
        if self.marked_by_learning.borrow().contains(&value.origin) {
            unmarked.marks -= Marks::SENSITIVE;
        }
        unmarked
    }

    fn collect_from_instance(&self, instance: &ModuleInstance, has_labels: bool, secrets: &mut Secrets) {
        let inputs = if has_labels { self.input_values(instance) } else { Vec::new() };
        for ItemValue { item, value, .. } in self.values_in(instance) {
            match item {
                Item::Local(_) if has_labels => secrets.add(&item.key().name, &without_labels(value, &inputs)),
                Item::Variable(_) | Item::Local(_) | Item::Output(_) => secrets.add(&item.key().name, value),
                _ => {}
            }
        }
    }

    fn input_values<'e>(&'e self, instance: &'e ModuleInstance) -> Vec<&'e Value> {
        let variables = self.values_in(instance).filter(|found| matches!(found.item, Item::Variable(_)));
        variables.map(|found| found.value).collect()
    }
}

/// A default is a secret even if an input replaces it.
fn collect_from_hidden_variables(module: &Module, secrets: &mut Secrets) {
    for variable in module.variables() {
        if !variable.is_hidden() {
            continue;
        }
        secrets.hide_variable(&variable.name);
        if let Some(default) = &variable.default {
            secrets.add(&variable.name, &variable.protected(default));
        }
    }
}

/// True for a local with an object such as `{ secret = k }` in it.
fn is_local_with_label(item: &Item) -> bool {
    let Item::Local(local) = item else { return false };
    local.value.walk().any(is_object_with_label)
}

fn is_object_with_label(expr: &Expr) -> bool {
    let ExprKind::Object(entries) = &expr.kind else { return false };
    for (key, value) in entries {
        if let (ExprKind::String(name), ExprKind::Variable(_)) = (&key.kind, &value.kind)
            && name == LABEL
        {
            return true;
        }
    }
    false
}

/// The value with each label emptied that is only a key of one of the module's inputs.
fn without_labels(value: &Value, inputs: &[&Value]) -> Value {
    let mut keys = value.as_entries().unwrap_or_default().iter().map(|(key, _)| key);
    value.map_parts(|part| {
        let is_label = keys.next().is_some_and(|key| key == LABEL);
        if (value.marks | part.marks).intersects(Marks::HIDDEN) {
            part.clone()
        } else if is_label && is_key_of_input(part, inputs) {
            Value::string("")
        } else {
            without_labels(part, inputs)
        }
    })
}

fn is_key_of_input(label: &Value, inputs: &[&Value]) -> bool {
    let Some(text) = label.as_str() else { return false };
    inputs.iter().any(|input| input.get(text).is_some())
}
