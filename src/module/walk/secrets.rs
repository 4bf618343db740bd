//! The secrets that an evaluation has met.

use super::{Evaluation, Setup};
use crate::module::config::Item;
use crate::secrets::{Secrets, name_of_block};
use crate::syntax::{Expr, ExprKind};
use crate::value::{Marks, Value};

/// In `[for k, v in var.secrets : { secret = k }]`, this attribute says which secret is meant, not what it holds.
const LABEL: &str = "secret";

impl Evaluation<'_> {
    /// Notes the secrets in the inputs and in everything computed from them.
    pub fn collect_secrets(&self, secrets: &mut Secrets) {
        let Setup { config, inputs, .. } = self.setup;
        inputs.collect_secrets(config.root(), secrets);
        for (site, instances) in config.sites.iter().zip(&self.modules) {
            for variable in site.module.variables().filter(|variable| variable.is_hidden()) {
                secrets.hide_variable(&variable.name);
                if let Some(default) = &variable.default {
                    secrets.add(&variable.name, &variable.protected(default));
                }
            }
            let has_labels = site.module.items.iter().any(labels_a_secret);
            for instance in instances {
                let values = site.module.items.iter().zip(&instance.values);
                let values = values.filter_map(|(item, value)| Some((item, value.as_ref()?)));
                let inputs = values.clone().filter(|(item, _)| has_labels && matches!(item, Item::Variable(_)));
                let maps: Vec<&Value> = inputs.map(|(_, value)| value).collect();
                for (item, value) in values {
                    match item {
                        Item::Local(_) if has_labels => secrets.add(&item.key().name, &without_labels(value, &maps)),
                        Item::Variable(_) | Item::Local(_) | Item::Output(_) => secrets.add(&item.key().name, value),
                        _ => {}
                    }
                }
            }
        }
        for block in self.blocks.iter().chain(&self.missing_calls) {
            secrets.add(name_of_block(&config.item(block.node).key().kind), &block.attributes);
        }
    }
}

fn labels_a_secret(item: &Item) -> bool {
    let is_label = |(key, value): &(Expr, Expr)| matches!((&key.kind, &value.kind), (ExprKind::String(name), ExprKind::Variable(_)) if name == LABEL);
    let has_label = |expr: &Expr| matches!(&expr.kind, ExprKind::Object(entries) if entries.iter().any(is_label));
    matches!(item, Item::Local(local) if local.value.walk().any(has_label))
}

/// With each label emptied that is just a key of one of these maps.
fn without_labels(value: &Value, maps: &[&Value]) -> Value {
    let is_key = |text: &str| maps.iter().any(|map| map.get(text).is_some());
    let mut names = value.as_entries().unwrap_or_default().iter().map(|(name, _)| name);
    value.map_parts(|part| match (names.next(), part.as_str()) {
        _ if (value.marks | part.marks).intersects(Marks::HIDDEN) => part.clone(),
        (Some(name), Some(text)) if name == LABEL && is_key(text) => Value::string(""),
        _ => without_labels(part, maps),
    })
}
