//! JSON writes a nested block as it writes a map, and only a schema can tell which an object is.

use crate::source::{Sources, Span};
use crate::value::Value;

/// Arguments that are maps in every provider that has them.
const MAPS: [&str; 7] = ["annotations", "labels", "resource_labels", "tags", "tags_all", "user_labels", "volume_tags"];

/// For a block with no schema: each object in it that a JSON file writes becomes one that may be a nested block.
pub fn with_possible_blocks(block: &Value, sources: &Sources) -> Value {
    let Some(entries) = block.as_entries() else { return block.clone() };
    if !is_in_json(block.origin, sources) {
        return block.clone();
    }
    let mut attrs = Vec::new();
    for (name, value) in entries {
        let value = if MAPS.contains(&name.as_str()) {
            value.clone()
        } else if is_list_with_object(value) {
            value.rebuilt(value.parts().map(|item| with_possible_blocks(item, sources)))
        } else if value.as_entries().is_some() && is_in_json(value.origin, sources) {
            Value::block_or_map(with_possible_blocks(value, sources))
        } else {
            value.clone()
        };
        attrs.push((name.clone(), value));
    }
    Value::block(attrs).within(block)
}

fn is_in_json(span: Span, sources: &Sources) -> bool {
    sources.find(span).is_some_and(|source| source.name.ends_with(".json"))
}

fn is_list_with_object(value: &Value) -> bool {
    value.as_items().is_some_and(|items| items.iter().any(|item| item.as_entries().is_some()))
}
