//! The attributes of a resource in source, in the shape that a plan would give them.

use rustc_hash::FxHashSet;

use super::{Inventory, Wanted, json_blocks, symbols};
use crate::module::config::Item;
use crate::module::walk::{BlockInstance, Evaluation};
use crate::schema;
use crate::source::Str;
use crate::value::{PathStep, Symbol, Type, Value};

impl Inventory<'_> {
    /// What the source sets. The `id`, the `arn` and what a schema calls computed are unknown. The rest is absent.
    pub(super) fn written_attrs(&self, block: &BlockInstance, wanted: &Wanted) -> Value {
        let Some(source) = self.source() else { return Value::excused(Type::Dynamic) };
        let schema = schema_of(block, source);
        let symbol = symbols::of_instance(&block.address);
        // The built-in provider takes any type, and converts nothing.
        let written = if block.address.first_name() == Some("terraform_data") {
            block.attributes.clone()
        } else {
            mark_unconverted(&block.attributes, schema, source)
        };

        let mut attrs = Vec::new();
        if schema.is_none() {
            attrs.push(computed_attribute(&"id".into(), &symbol));
            attrs.push(computed_attribute(&"arn".into(), &symbol));
        }
        let completed = complete_block(&written, schema, &symbol, wanted);
        attrs.extend_from_slice(completed.as_entries().unwrap_or_default());
        symbols::comparable(&Value::block(attrs).at(block.attributes.origin))
    }
}

fn schema_of<'s>(block: &BlockInstance, source: &'s Evaluation) -> Option<&'s schema::Block> {
    let config = source.config();
    let Item::Resource(resource) = config.item(block.node) else { return None };
    let provider = config.sites[block.node.site].module.provider_source(&resource.provider);
    source.schemas().find(resource.subject, &provider, &resource.key.kind)
}

/// Marks the attributes that no schema describes, since the provider may yet convert them to other types.
pub(super) fn mark_unconverted(block: &Value, schema: Option<&schema::Block>, source: &Evaluation) -> Value {
    match schema {
        Some(schema) => mark_undescribed(block, schema),
        None => json_blocks::with_possible_blocks(block, source.sources()).unconverted(),
    }
}

/// For one block, or for a list of nested blocks.
fn mark_undescribed(value: &Value, schema: &schema::Block) -> Value {
    let Some(entries) = value.as_entries() else {
        let marked = value.map_parts(|block| mark_undescribed(block, schema));
        return marked.map_members(|blocks| mark_undescribed(blocks, schema));
    };
    let mut names = entries.iter().map(|(name, _)| name);
    value.map_parts(|part| {
        let Some(name) = names.next() else { return part.clone() };
        if schema.attributes.contains_key(name) {
            part.clone()
        } else if let Some(nested) = schema.blocks.get(name) {
            mark_undescribed(part, &nested.block)
        } else {
            part.unconverted()
        }
    })
}

fn computed_attribute(name: &Str, block_symbol: &Symbol) -> (Str, Value) {
    (name.clone(), symbols::unknown_for(block_symbol.then(PathStep::Attribute(name.clone()))))
}

/// A block with what it leaves out filled in: an unknown for each computed attribute, and the known defaults.
fn complete_block(block: &Value, schema: Option<&schema::Block>, symbol: &Symbol, wanted: &Wanted) -> Value {
    // Of two entries with one name, the later wins.
    let mut attrs = Vec::new();
    if let Some(schema) = schema {
        for (name, attribute) in &schema.attributes {
            if let Some(default) = &attribute.default {
                attrs.push((name.clone(), default.clone()));
            } else if attribute.computed && wanted.includes(name) {
                attrs.push(computed_attribute(name, symbol));
            }
        }
    }
    for (name, value) in block.as_entries().unwrap_or_default() {
        if value.is_null() || !wanted.includes(name) {
            continue;
        }
        let own_symbol = symbol.then(PathStep::Attribute(name.clone()));
        let completed = match schema.and_then(|schema| schema.blocks.get(name)) {
            Some(nested) => complete_nested_blocks(value, &nested.block, &own_symbol),
            None => symbols::name_if_unnamed(shaped_as_in_plan(value), own_symbol),
        };
        attrs.push((name.clone(), completed));
    }
    Value::block(attrs).within(block)
}

fn complete_nested_blocks(blocks: &Value, schema: &schema::Block, symbol: &Symbol) -> Value {
    if !blocks.is_known() {
        return blocks.map_members(|certain| certain.rebuilt(certain.parts().map(shaped_as_in_plan)));
    }
    let Some(items) = blocks.as_items() else { return complete_block(blocks, Some(schema), symbol, &Wanted::All) };
    let mut completed = Vec::new();
    for (at, block) in items.iter().enumerate() {
        completed.push(complete_block(block, Some(schema), &symbol.then(PathStep::Index(at)), &Wanted::All));
    }
    blocks.rebuilt(completed.into_iter())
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
