//! The attributes of a resource in source, in the shape that a plan would give them.

use rustc_hash::FxHashSet;

use super::completion::Completion;
use super::{Inventory, Wanted, json_blocks, symbols};
use crate::module::config::Item;
use crate::module::walk::{BlockInstance, Evaluation};
use crate::schema::Subject;
use crate::value::{PathStep, Type, Value};

impl Inventory<'_> {
    /// What the source sets, and what is known of the rest. An attribute of which nothing is known is absent.
    pub(super) fn written_attrs(&self, block: &BlockInstance, wanted: &Wanted) -> Value {
        let Some(source) = self.source() else { return Value::excused(Type::Dynamic) };
        let attrs = match self.attrs_by_schema(block, source, wanted) {
            Some(attrs) => attrs,
            None => attrs_without_schema(block, source, wanted),
        };
        symbols::comparable(&attrs.at(block.attributes.origin))
    }

    /// `None` if the type has no schema.
    fn attrs_by_schema(&self, block: &BlockInstance, source: &Evaluation, wanted: &Wanted) -> Option<Value> {
        let config = source.config();
        let Item::Resource(resource) = config.item(block.node) else { return None };
        let provider = config.sites[block.node.site].module.provider_source(&resource.provider);
        let schema = source.schemas().find(resource.subject, &provider, &resource.key.kind)?;
        let symbol = symbols::of_instance(&block.address);
        if resource.subject != Subject::Resource {
            return Some(Completion::Computed.block(&block.attributes, schema, &symbol, wanted));
        }

        let completion = match source.schemas().doubts(resource.subject, &provider, &resource.key.kind).of_rules {
            Some(_) => Completion::ComputedAndAssumedDefaults,
            None => Completion::ComputedAndDefaults,
        };
        let attrs = completion.block(&block.attributes, schema, &symbol, wanted);
        let Some(merged_tags) = self.merged_tags(block, &provider, schema, wanted) else { return Some(attrs) };
        let entries = attrs.as_entries()?.iter().cloned();
        Some(Value::block(entries.chain(merged_tags)).within(&attrs))
    }
}

/// What the source sets, with an unknown `id` and `arn`.
fn attrs_without_schema(block: &BlockInstance, source: &Evaluation, wanted: &Wanted) -> Value {
    let symbol = symbols::of_instance(&block.address);
    let written = without_schema(&block.attributes, source);
    // Of two entries with one name, the later wins.
    let mut attrs = Vec::new();
    for name in ["id".into(), "arn".into()] {
        let value = symbols::unknown_attribute(&symbol, &name);
        attrs.push((name, value));
    }
    for (name, value) in written.as_entries().unwrap_or_default() {
        if !value.is_null() && wanted.includes(name) {
            let own_symbol = symbol.then(PathStep::Attribute(name.clone()));
            attrs.push((name.clone(), symbols::name_if_unnamed(shaped_as_in_plan(value), own_symbol)));
        }
    }
    Value::block(attrs)
}

/// Marks the attributes of a block that has no schema, since the provider may yet convert them to other types.
pub(super) fn without_schema(block: &Value, source: &Evaluation) -> Value {
    json_blocks::with_possible_blocks(block, source.sources()).unconverted()
}

/// The value in the shape that a plan would give it, so that one rule suits both: collections are tuples and objects,
/// and a block has no nulls. A set of unknown length stays as it is.
pub(super) fn shaped_as_in_plan(value: &Value) -> Value {
    if value.is_open() {
        let mut attrs = Vec::new();
        for (name, part) in value.as_entries().unwrap_or_default() {
            if !part.is_null() {
                attrs.push((name.clone(), shaped_as_in_plan(part)));
            }
        }
        Value::block(attrs).within(value)
    } else if value.is_null() {
        Value::null(Type::Dynamic).within(value)
    } else if may_shrink(value) {
        value.clone()
    } else if !value.is_known() {
        value.map_members(shaped_as_in_plan)
    } else if value.as_items().is_some() || value.as_entries().is_some() {
        value.rebuilt(value.parts().map(shaped_as_in_plan))
    } else {
        value.clone()
    }
}

/// True for a set whose unknown elements may turn out to equal others. The ids of different instances cannot.
fn may_shrink(value: &Value) -> bool {
    let (least, most) = value.length_bounds();
    if least == most {
        return false;
    }
    let mut identified_instances = FxHashSet::default();
    for part in value.parts() {
        if let Some(unknown) = part.as_unknown()
            && let Some(symbol) = &unknown.symbol
            && symbol.is_identity()
        {
            identified_instances.insert(symbol.instance.as_str());
        }
    }
    identified_instances.len() != most
}
