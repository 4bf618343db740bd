//! The secrets that an evaluation has met.

use super::{Evaluation, ModuleInstance};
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
        for (site, instances) in config.sites.iter().zip(&self.modules) {
            collect_from_hidden_variables(&site.module, secrets);
            let has_labels = site.module.items.iter().any(is_local_with_label);
            for instance in instances {
                collect_from_instance(&site.module, instance, has_labels, secrets);
            }
        }
        for block in self.blocks.iter().chain(&self.missing_calls) {
            let block_type = config.item(block.node).key().kind;
            secrets.add(name_of_block(&block_type), &block.attributes);
        }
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

fn collect_from_instance(module: &Module, instance: &ModuleInstance, has_labels: bool, secrets: &mut Secrets) {
    let inputs = if has_labels { inputs_of(module, instance) } else { Vec::new() };
    for (item, value) in module.items.iter().zip(&instance.values) {
        let Some(value) = value else { continue };
        match item {
            Item::Local(_) if has_labels => secrets.add(&item.key().name, &without_labels(value, &inputs)),
            Item::Variable(_) | Item::Local(_) | Item::Output(_) => secrets.add(&item.key().name, value),
            _ => {}
        }
    }
}

fn inputs_of<'a>(module: &Module, instance: &'a ModuleInstance) -> Vec<&'a Value> {
    let mut inputs = Vec::new();
    for (item, value) in module.items.iter().zip(&instance.values) {
        if let (Item::Variable(_), Some(value)) = (item, value) {
            inputs.push(value);
        }
    }
    inputs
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
