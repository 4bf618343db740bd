//! Giving unknowns symbols, so that two resources can be joined before either has an id.

use crate::address::Address;
use crate::source::Str;
use crate::value::{Kind, Marks, PathStep, Symbol, Type, Unknown, Value};

/// The most blocks of one kind that are paired with those of the source, which takes comparing each with each.
const MOST_TO_PAIR: usize = 200;

/// The symbol for a whole instance.
pub fn of_instance(address: &Address) -> Symbol {
    Symbol { instance: address.into(), path: Str::default(), is_comparable: false }
}

/// An unknown that stands for this symbol.
pub fn unknown_for(symbol: Symbol) -> Value {
    let ty = if symbol.is_identity() { Type::String } else { Type::Dynamic };
    Unknown { not_null: symbol.is_identity(), symbol: Some(symbol), ..Unknown::of(ty) }.into()
}

/// An unknown that stands for an attribute of a block.
pub fn unknown_attribute(block: &Symbol, name: &Str) -> Value {
    unknown_for(block.then(PathStep::Attribute(name.clone())))
}

/// If an unknown argument has no symbol, its own address becomes one.
pub fn name_if_unnamed(value: Value, own_place: Symbol) -> Value {
    let Some(unknown) = value.as_unknown() else { return value };
    // An `arn` that is an argument is some other instance's, so it must not pass for this one's.
    if unknown.symbol.is_some() || own_place.is_identity() {
        return value;
    }
    Value::from(Unknown { symbol: Some(own_place), ..unknown.clone() }).within(&value)
}

/// The value as a policy sees it: `==` may compare its symbols, and what was `INEXACT` is `UNCONVERTED`.
pub fn comparable(value: &Value) -> Value {
    if value.is_wholly_known() && !value.deep_marks().contains(Marks::INEXACT) {
        return value.clone();
    }
    let value = if value.marks.contains(Marks::INEXACT) { value.unconverted() } else { value.clone() };
    if let Some(unknown) = value.as_unknown() {
        let mut unknown = unknown.clone();
        if let Some(symbol) = &mut unknown.symbol {
            symbol.is_comparable = true;
            unknown.not_null |= symbol.is_identity();
        }
        return Value::from(unknown).within(&value).without(Marks::INEXACT).map_members(comparable);
    }
    let mut result = value.map_parts(comparable);
    // A plan will have a tuple in place of this set, so it must be no error to take it for a tuple.
    let is_partly_known_set = matches!(value.kind, Kind::Set(_)) && !value.is_wholly_known();
    result.marks.set(Marks::INEXACT, is_partly_known_set);
    result
}

/// A planned value whose unknowns stand for what the source assigns to them, or else for their own places.
/// `symbol` is that of the whole value. The unknowns are comparable if it is.
pub fn name_unknowns(planned: &Value, written: Option<&Value>, symbol: &Symbol) -> Value {
    if planned.is_wholly_known() {
        return planned.clone();
    }
    if let Some(written) = written
        && let Some(named) = named_as_written(planned, written, symbol)
    {
        return named;
    }
    if !planned.is_known() {
        return unknown_for(symbol.clone()).within(planned);
    }
    let mut parts = Vec::new();
    for (at, part) in planned.parts().enumerate() {
        if part.is_wholly_known() {
            parts.push(part.clone());
        } else {
            let counterpart = written.and_then(|written| written_counterpart(planned, at, written));
            parts.push(name_unknowns(part, counterpart, &symbol.then(planned.step_to(at))));
        }
    }
    planned.rebuilt(parts.into_iter())
}

/// What stands for a planned value, if the source says what it is.
fn named_as_written(planned: &Value, written: &Value, symbol: &Symbol) -> Option<Value> {
    let take = |written: &Value| if symbol.is_comparable { comparable(written) } else { written.clone() };
    if !planned.is_known() && is_named_unknown(written) {
        return Some(take(written).within(planned));
    }
    // A set of ids is unknown as a whole in a plan, or has lost its order, while the source knows its elements.
    if is_list_of_ids(written) {
        return Some(Value::tuple(written.parts().map(take)).within(planned));
    }
    let is_another_instances_id = !planned.is_known() && !written.is_null() && symbol.is_identity();
    is_another_instances_id.then(|| planned.clone())
}

/// True for an unknown that has a symbol and is not a whole resource.
fn is_named_unknown(value: &Value) -> bool {
    value.as_unknown().is_some_and(|unknown| unknown.symbol.is_some() && unknown.attributes.is_none())
}

fn is_list_of_ids(value: &Value) -> bool {
    let Some(items) = value.as_items() else { return false };
    items.iter().any(is_named_unknown) && items.iter().all(|item| is_named_unknown(item) || item.as_str().is_some())
}

/// The part of a written value that became the part at some position of a planned one.
pub fn written_counterpart<'a>(planned: &Value, at: usize, written: &'a Value) -> Option<&'a Value> {
    if let Some(entries) = planned.as_entries() {
        let (key, _) = entries.get(at)?;
        return single_block(written).get(key);
    }
    let planned_items = planned.as_items()?;
    let written_items = written.as_items()?;
    if let ([_], [only]) = (planned_items, written_items) {
        return Some(only);
    }
    if written_items.len() > MOST_TO_PAIR {
        return None;
    }
    // The plan has sorted a set, so the position says nothing. Only one item may fit.
    let mut fitting = written_items.iter().filter(|item| could_become(item, &planned_items[at]));
    let first = fitting.next()?;
    if fitting.next().is_none() { Some(first) } else { None }
}

/// A block of which there can be only one is an object in a plan, and a list in the source.
pub fn single_block(written: &Value) -> &Value {
    match written.as_items() {
        Some([first, ..]) => first,
        _ => written,
    }
}

/// False if the planned value certainly does not come from the written one.
fn could_become(written: &Value, planned: &Value) -> bool {
    if written.is_null() || !planned.is_known() {
        return true;
    }
    if !written.is_known() {
        // Terraform may know what we do not.
        return written.marks.contains(Marks::UNSEEN);
    }
    if let Some(entries) = written.as_entries() {
        return entries.iter().all(|(name, part)| planned.get(name).is_none_or(|other| could_become(part, other)));
    }
    if let Some(items) = written.as_items() {
        let Some(others) = planned.as_items() else { return true };
        return items.iter().take(MOST_TO_PAIR).all(|item| others.iter().any(|other| could_become(item, other)));
    }
    as_text(written) == as_text(planned)
}

fn as_text(value: &Value) -> Option<Str> {
    value.convert(&Type::String).ok()?.as_str().cloned()
}
