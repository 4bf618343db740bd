//! Giving a block of the source the shape that a plan would give it, with the help of its schema.

use std::collections::BTreeMap;

use super::written_attrs::shaped_as_in_plan;
use super::{Wanted, symbols};
use crate::schema::{Attribute, Block, Nested, Nesting};
use crate::source::Str;
use crate::value::{Kind, Marks, PathStep, Symbol, Type, Value};

/// What is filled in where a block leaves something out. Whatever is not filled in stays absent.
#[derive(Clone, Copy, PartialEq)]
pub enum Completion {
    /// For a provider's block, whose arguments may also come from the environment.
    Nothing,
    /// For a data source, which may give any argument a value when it is read.
    Computed,
    ComputedAndDefaults,
    /// A release that has not been learnt may run, so the defaults are marked `ASSUMED`.
    ComputedAndAssumedDefaults,
}

impl Completion {
    /// `symbol` stands for the block, and gives its unknowns their names.
    pub fn block(self, written: &Value, schema: &Block, symbol: &Symbol, wanted: &Wanted) -> Value {
        // Of two entries with one name, the later wins.
        let mut attrs = Vec::new();
        let is_unset = |name: &Str| written.get(name).is_none_or(Value::is_null);
        for (name, attribute) in wanted_entries(&schema.attributes, wanted) {
            if is_unset(name) {
                let value = self.unset_attribute(name, attribute, symbol).or_else(|| null_member(written, name));
                attrs.extend(value.map(|value| (name.clone(), value)));
            }
        }
        for (name, value) in written.as_entries().unwrap_or_default() {
            if !value.is_null() && wanted.includes(name) {
                attrs.push((name.clone(), self.written_entry(name, value, schema, symbol)));
            }
        }
        for (name, nested) in wanted_entries(&schema.blocks, wanted) {
            // A dynamic block may have made none.
            let is_empty = written.get(name).and_then(Value::as_items).is_some_and(<[Value]>::is_empty);
            if (is_unset(name) || is_empty && nested.computed) && !schema.attributes.contains_key(name) {
                attrs.extend(self.unwritten_blocks(name, nested, symbol).map(|value| (name.clone(), value)));
            }
        }
        let is_open = written.is_open() || self == Completion::ComputedAndAssumedDefaults;
        if is_open { Value::block(attrs) } else { Value::object(attrs) }.within(written)
    }

    fn unset_attribute(self, name: &Str, attribute: &Attribute, block_symbol: &Symbol) -> Option<Value> {
        // What a provider computes may follow from other arguments, so one plan tells only the default of an argument.
        if let Some(default) = &attribute.default
            && (!attribute.computed || attribute.optional && !default.is_null())
        {
            return self.default(shaped_as_in_plan(default));
        }
        if attribute.computed { self.computed(name, block_symbol) } else { None }
    }

    fn unwritten_blocks(self, name: &Str, nested: &Nested, block_symbol: &Symbol) -> Option<Value> {
        match nested.nesting {
            _ if nested.computed => self.computed(name, block_symbol),
            _ if !nested.defaults_to_empty => None,
            Nesting::Single => self.default(Value::null(Type::Dynamic)),
            Nesting::List | Nesting::Set => self.default(Value::tuple([])),
            Nesting::Map => self.default(Value::object([])),
        }
    }

    fn default(self, value: Value) -> Option<Value> {
        match self {
            Completion::Nothing | Completion::Computed => None,
            Completion::ComputedAndDefaults => Some(value),
            Completion::ComputedAndAssumedDefaults => Some(value.marked(Marks::ASSUMED)),
        }
    }

    fn computed(self, name: &Str, block_symbol: &Symbol) -> Option<Value> {
        if self == Completion::Nothing { None } else { Some(symbols::unknown_attribute(block_symbol, name)) }
    }

    fn written_entry(self, name: &Str, value: &Value, schema: &Block, block_symbol: &Symbol) -> Value {
        let symbol = block_symbol.then(PathStep::Attribute(name.clone()));
        let completed = match (schema.attributes.get(name), schema.blocks.get(name)) {
            (None, Some(nested)) => return self.nested(value, nested, &symbol),
            (Some(attribute), None) if !attribute.has_uncertain_type => match &attribute.members {
                Some(members) => self.nested(value, members, &symbol),
                None => without_null_entries(value),
            },
            // The provider may yet convert it to a type that we do not know.
            _ => shaped_as_in_plan(&value.unconverted()),
        };
        symbols::name_if_unnamed(completed, symbol)
    }

    /// The nested blocks of one kind, or the objects in an attribute.
    fn nested(self, value: &Value, nested: &Nested, symbol: &Symbol) -> Value {
        let is_one_block = nested.nesting != Nesting::Map && value.as_entries().is_some();
        if is_one_block {
            return self.block(value, &nested.block, symbol, &Wanted::All);
        }
        if !value.is_known() {
            return value.map_members(|certain| match certain.as_items() {
                Some(_) => self.nested(certain, nested, symbol),
                None => shaped_as_in_plan(certain),
            });
        }
        if value.parts().next().is_none() {
            return shaped_as_in_plan(value);
        }
        let mut blocks = Vec::new();
        for (at, block) in value.parts().enumerate() {
            blocks.push(match block.as_entries() {
                Some(_) => self.block(block, &nested.block, &symbol.then(value.step_to(at)), &Wanted::All),
                None => shaped_as_in_plan(block),
            });
        }
        value.rebuilt(blocks.into_iter())
    }
}

/// Most providers drop the entries of a map that are null, and some keep them. So such an entry counts as absent.
fn without_null_entries(value: &Value) -> Value {
    let shaped = shaped_as_in_plan(value);
    match shaped.as_entries() {
        Some(entries) if matches!(value.kind, Kind::Map(_)) && value.parts().any(Value::is_null) => {
            Value::block(entries.iter().filter(|(_, entry)| !entry.is_null()).cloned()).within(&shaped)
        }
        _ => shaped,
    }
}

/// A member that is null in an object, and not in a block, stays null unless more is known of it.
fn null_member(written: &Value, name: &str) -> Option<Value> {
    if written.is_open() { None } else { written.get(name).map(shaped_as_in_plan) }
}

/// A schema has many names and a policy reads few, so those are looked up.
fn wanted_entries<'s, T>(all: &'s BTreeMap<Str, T>, wanted: &Wanted) -> Vec<(&'s Str, &'s T)> {
    match wanted {
        Wanted::All => all.iter().collect(),
        Wanted::Only(names) => names.iter().filter_map(|name| all.get_key_value(name)).collect(),
    }
}
