//! Giving unknowns their names, so that two resources can be joined before either has an id.

use crate::address::Address;
use crate::source::Str;
use crate::value::{Kind, Marks, Symbol, Type, Unknown, Value};

/// The most blocks of one kind that are paired with those of the source, which takes comparing each with each.
const MOST_TO_PAIR: usize = 200;

pub fn standing_for(symbol: Symbol) -> Value {
    let ty = if symbol.is_identity() { Type::String } else { Type::Dynamic };
    Unknown { not_null: symbol.is_identity(), symbol: Some(symbol), ..Unknown::of(ty) }.into()
}

/// An unknown that stands for nothing else stands for its own place. An `arn` that is an argument is some other
/// instance's, so it must not pass for this one's.
pub fn or_named(value: Value, own: Symbol) -> Value {
    match value.as_unknown().filter(|unknown| unknown.symbol.is_none() && !own.is_identity()) {
        Some(unknown) => Value::from(Unknown { symbol: Some(own), ..unknown.clone() }).within(&value),
        None => value,
    }
}

pub fn root(address: &Address) -> Symbol {
    Symbol { instance: address.into(), path: Str::default(), is_comparable: false }
}

/// The value with symbols that `==` may compare, and without the doubts that only Terraform's errors must heed.
pub fn comparable(value: &Value) -> Value {
    if value.is_wholly_known() && !value.deep_marks().contains(Marks::INEXACT) {
        return value.clone();
    }
    let value = &if value.marks.contains(Marks::INEXACT) { value.unconverted() } else { value.clone() };
    let Some(unknown) = value.as_unknown() else {
        // A plan will have a tuple in place of a set, so it is no error to take one for a tuple.
        let doubt = if matches!(value.kind, Kind::Set(_)) && !value.is_wholly_known() {
            Marks::INEXACT
        } else {
            Marks::empty()
        };
        return Value { marks: (value.marks - Marks::INEXACT) | doubt, ..value.map_parts(comparable) };
    };
    let symbol = unknown.symbol.clone().map(|symbol| Symbol { is_comparable: true, ..symbol });
    let not_null = unknown.not_null || symbol.as_ref().is_some_and(Symbol::is_identity);
    let whole = Value::from(Unknown { symbol, not_null, ..unknown.clone() }).within(value);
    whole.without(Marks::INEXACT).map_members(comparable)
}

/// A planned value whose unknowns stand for what the source assigns to them, or else for themselves.
/// They are comparable if the symbol is.
pub fn named(planned: &Value, written: Option<&Value>, symbol: &Symbol) -> Value {
    if planned.is_wholly_known() {
        return planned.clone();
    }
    let has_symbol = |value: &&Value| {
        value.as_unknown().is_some_and(|unknown| unknown.symbol.is_some() && unknown.attributes.is_none())
    };
    // A set of ids is unknown as a whole in a plan, or has lost its order, while the source knows its elements.
    let is_list_of_ids = |value: &&Value| {
        value.as_items().is_some_and(|items| {
            items.iter().any(|item| has_symbol(&item))
                && items.iter().all(|item| has_symbol(&item) || item.as_str().is_some())
        })
    };
    let borrowed = |written: &Value| if symbol.is_comparable { comparable(written) } else { written.clone() };
    match written {
        Some(written) if !planned.is_known() && has_symbol(&written) => borrowed(written).within(planned),
        Some(written) if is_list_of_ids(&written) => Value::tuple(written.parts().map(borrowed)).within(planned),
        Some(written) if !planned.is_known() && !written.is_null() && symbol.is_identity() => planned.clone(),
        _ if !planned.is_known() => standing_for(symbol.clone()).within(planned),
        _ => {
            let parts = planned.parts().enumerate().map(|(at, part)| {
                let counterpart =
                    written.filter(|_| !part.is_wholly_known()).and_then(|written| counterpart(planned, at, written));
                if part.is_wholly_known() {
                    part.clone()
                } else {
                    named(part, counterpart, &symbol.then(planned.step_to(at)))
                }
            });
            planned.rebuilt(parts)
        }
    }
}

/// The part of a written value that became the part at some position of a planned one.
pub fn counterpart<'a>(planned: &Value, at: usize, written: &'a Value) -> Option<&'a Value> {
    if let Some(entries) = planned.as_entries() {
        return single_block(written).get(&entries.get(at)?.0);
    }
    let (own, candidates) = (planned.as_items()?, written.as_items()?);
    if let ([_], [only]) = (own, candidates) {
        return Some(only);
    }
    // The plan has sorted a set, so the position says nothing.
    let mut alike = candidates.iter().take(MOST_TO_PAIR).filter(|candidate| could_become(candidate, &own[at]));
    alike.next().filter(|_| alike.next().is_none() && candidates.len() <= MOST_TO_PAIR)
}

/// A block of which there can be only one is an object in a plan, and a list in the source.
pub fn single_block(written: &Value) -> &Value {
    written.as_items().and_then(|items| items.first()).unwrap_or(written)
}

fn could_become(written: &Value, planned: &Value) -> bool {
    let text = |value: &Value| value.convert(&Type::String).ok().and_then(|text| text.as_str().cloned());
    match (written.as_entries(), written.as_items()) {
        _ if written.is_null() || !written.is_known() || !planned.is_known() => {
            written.is_known() || !planned.is_known() || written.marks.contains(Marks::UNSEEN)
        }
        (Some(entries), _) => {
            entries.iter().all(|(name, part)| planned.get(name).is_none_or(|other| could_become(part, other)))
        }
        (_, Some(items)) => items
            .iter()
            .take(MOST_TO_PAIR)
            .all(|item| planned.as_items().is_none_or(|others| others.iter().any(|other| could_become(item, other)))),
        (None, None) => text(written) == text(planned),
    }
}
