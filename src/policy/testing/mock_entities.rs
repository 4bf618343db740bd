//! The entities that a mock puts in the inventory.

use crate::inventory::{DeclaredAt, Entity, Kind, Operations, StoredValues};
use crate::module::config::{ModuleSource, Registry, normal_provider};
use crate::source::Str;
use crate::syntax::Block;
use crate::value::{Type, Value};

/// What a mock says of its entity. Each value is an object.
pub struct MockValues {
    pub attrs: Value,
    pub prior_attrs: Value,
    pub meta: Value,
    pub operation: Operations,
}

/// A module is in the inventory both as an instance and as a call. Any other mock is there once.
pub fn entities_of<'e>(block: &Block, kind: Kind, values: &MockValues) -> Vec<Entity<'e>> {
    let mut entities = vec![entity(block, kind, values)];
    if kind == Kind::Module {
        entities.push(entity(block, Kind::Call, values));
    }
    entities
}

fn entity<'e>(block: &Block, kind: Kind, values: &MockValues) -> Entity<'e> {
    let labels: Vec<&str> = block.labels.iter().map(|label| label.text.as_str()).collect();
    // What the mock sets comes last, and so replaces a default.
    let mut meta = default_meta(kind, &labels, values.operation);
    meta.extend_from_slice(values.meta.as_entries().unwrap_or_default());
    let stored = StoredValues {
        attrs: values.attrs.clone(),
        prior_attrs: values.prior_attrs.clone(),
        meta,
        declared_at: DeclaredAt::Mock(block.header()),
    };
    let mut entity = if matches!(kind, Kind::Module | Kind::Call) {
        let source = ModuleSource::parse(labels[0]);
        Entity::module(kind, &source, Registry::default(), format!("module.{}", labels[1]), stored)
    } else {
        Entity::stored(kind, labels[0], labels.join("."), stored)
    };
    entity.operations = values.operation;
    entity
}

/// The entries of `meta` that follow from a mock's labels.
fn default_meta(kind: Kind, labels: &[&str], operation: Operations) -> Vec<(Str, Value)> {
    match kind {
        Kind::Resource => {
            let mut meta = resource_meta(labels[0], labels[1]);
            meta.push(("actions".into(), Value::tuple(operation.names().map(Value::string))));
            meta
        }
        Kind::Data => resource_meta(labels[0], labels[1]),
        Kind::Provider => provider_meta(labels[0]),
        Kind::Module | Kind::Call => module_meta(labels[0]),
        Kind::Variable | Kind::Output | Kind::Plan => Vec::new(),
    }
}

fn resource_meta(ty: &str, name: &str) -> Vec<(Str, Value)> {
    vec![
        text_entry("type", ty),
        text_entry("name", name),
        text_entry("module_path", ""),
        text_entry("provider_type", provider_type(ty)),
        text_entry("provider_source", &provider_source(ty)),
        null_entry("provider_version"),
        null_entry("provider_version_constraint"),
        ("provider_config".into(), Value::object([])),
    ]
}

fn provider_meta(name: &str) -> Vec<(Str, Value)> {
    vec![
        text_entry("name", name),
        text_entry("type", name),
        text_entry("namespace", "hashicorp"),
        text_entry("source", &provider_source(name)),
        null_entry("alias"),
        null_entry("version"),
        null_entry("version_constraint"),
    ]
}

fn module_meta(source: &str) -> Vec<(Str, Value)> {
    vec![
        text_entry("source", &ModuleSource::parse(source).normal(Registry::default())),
        text_entry("source_as_written", source),
        null_entry("version"),
        null_entry("version_constraint"),
    ]
}

/// `aws` for the label `aws_vpc`.
fn provider_type(label: &str) -> &str {
    label.split('_').next().unwrap_or(label)
}

fn provider_source(label: &str) -> String {
    Registry::default().provider(&normal_provider(provider_type(label)))
}

fn text_entry(key: &str, text: &str) -> (Str, Value) {
    (key.into(), Value::string(text))
}

fn null_entry(key: &str) -> (Str, Value) {
    (key.into(), Value::null(Type::String))
}
