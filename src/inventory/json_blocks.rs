//! JSON writes a nested block as it writes a map, and only a schema can tell which an object is.

use crate::source::{Sources, Span};
use crate::value::Value;

/// Arguments that are maps in every provider that has them.
const MAPS: [&str; 7] = ["annotations", "labels", "resource_labels", "tags", "tags_all", "user_labels", "volume_tags"];

/// The attributes of a block with no schema, in which each object of a JSON file may be a nested block.
pub fn allowed_for(block: &Value, sources: &Sources) -> Value {
    let is_in_json = |span: Span| sources.find(span).is_some_and(|source| source.name.ends_with(".json"));
    if is_in_json(block.origin) { as_block(block, &is_in_json) } else { block.clone() }
}

fn as_block(object: &Value, is_in_json: &dyn Fn(Span) -> bool) -> Value {
    let Some(entries) = object.as_entries().filter(|_| is_in_json(object.origin)) else { return object.clone() };
    let mut pairs = Vec::new();
    for (name, value) in entries {
        let value = if MAPS.contains(&name.as_str()) {
            value.clone()
        } else if let Some(items) = value.as_items().filter(|items| items.iter().any(|it| it.as_entries().is_some())) {
            value.rebuilt(items.iter().map(|item| as_block(item, is_in_json)))
        } else if value.as_entries().is_some() && is_in_json(value.origin) {
            Value::block_or_map(as_block(value, is_in_json))
        } else {
            value.clone()
        };
        pairs.push((name.clone(), value));
    }
    Value::block(pairs).within(object)
}
