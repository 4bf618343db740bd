//! Where a function in a policy answers otherwise than in Terraform. It decides what the certain members of an unknown
//! are enough for, and leaves open what depends on how a value is converted.

use rustc_hash::FxHashSet;

use super::functions::{Function, Outcome};
use super::members::{self, known_elements, may_be_list};
use super::{ranges, texts};
use crate::value::{Kind, Marks, Members, Type, Value};

/// The functions that compare elements with each other.
const COMPARING: [&str; 7] = ["distinct", "index", "matchkeys", "setintersection", "setsubtract", "setunion", "toset"];

/// The result of a call in a policy, given what the function itself makes of the arguments.
pub fn result_in_policy(function: &Function, given: &[Value], outcome: Outcome) -> Outcome {
    let marks: Marks = given.iter().map(Value::deep_marks).collect();
    let unknown = || Value::unknown(Type::Dynamic).marked(marks - Marks::CONCEALED);
    if marks.contains(Marks::UNCONVERTED) && COMPARING.contains(&function.name) && awaits_conversion(function, given) {
        return Ok(unknown());
    }
    let result = match (function.name, outcome?) {
        // Terraform guesses the type of an unknown in these, and may give another result once it is known.
        ("flatten", flat) if flat.parts().any(may_be_list) => unknown(),
        ("coalesce", first) if first.as_str().is_some_and(|text| text.is_empty()) => unknown(),
        (_, result) => result,
    };
    if result.is_known() {
        return Ok(result);
    }
    Ok(match more_precise_result(function, given, &result) {
        Some(known) if known.is_known() => known.marked(result.marks - Marks::UNSEEN - Marks::EXCUSED),
        Some(unknown) => unknown.within(&result),
        None => members::with_certain_members(function, given, result),
    })
}

/// A result that says more than Terraform's unknown does.
fn more_precise_result(function: &Function, given: &[Value], result: &Value) -> Option<Value> {
    let of_members = |others: &[Value]| function.call(&[&[given[0].members()?.certain], others].concat()).ok();
    match (function.name, given) {
        ("anytrue" | "contains", [_, others @ ..]) => of_members(others).filter(|it| it.as_bool() == Some(true)),
        ("alltrue", [_]) => of_members(&[]).filter(|it| it.as_bool() == Some(false)),
        // With no default, a key that is not certain to be there is a fault, and so gives nothing.
        ("lookup", [_, key, ..]) => of_members(std::slice::from_ref(key)).filter(Value::is_known),
        ("slice", [list, start, end]) if end.as_number()?.to_i64()? <= list.members()?.in_place as i64 => {
            of_members(&[start.clone(), end.clone()])
        }
        ("element", [list, index]) => element_in_place(list, index),
        ("length", [collection]) => Some(ranges::of_length(collection, result)),
        ("max", numbers) => Some(ranges::of_greatest(numbers)),
        ("min", numbers) => Some(ranges::of_least(numbers)),
        ("sum", [list]) => Some(list.as_items()?.iter().fold(Value::from(0), |sum, next| ranges::of_sum(&sum, next))),
        ("join", [_, lists @ ..]) => {
            let lists: Vec<Value> = lists.iter().map(known_elements).collect();
            let pieces = lists.iter().flat_map(Value::parts).filter_map(Value::as_str).cloned().collect();
            Some(Value::unknown(Type::String).not_null().holding(pieces))
        }
        ("jsonencode", [value]) => {
            let mut leaves = Vec::new();
            collect_leaves(value, &mut leaves);
            let encoded = |leaf| function.call(&[leaf]).ok()?.as_str().cloned();
            Some(Value::unknown(Type::String).not_null().holding(leaves.into_iter().filter_map(encoded).collect()))
        }
        ("strcontains" | "contains_substring", [text, part]) => {
            let part = part.as_str()?.as_str();
            text.as_unknown()?.pieces().any(|piece| piece.contains(part)).then(|| true.into())
        }
        ("regex_match", [text, pattern]) => texts::matches(text, pattern.as_str()?).map(Value::from),
        ("startswith", [text, start]) => {
            texts::part_ways(text.as_unknown()?.prefix(), start.as_str()?).then(|| false.into())
        }
        ("split", [separator, text]) => texts::fields(text, separator.as_str()?),
        ("regexall", [pattern, text]) if texts::matches(text, pattern.as_str()?)? => {
            let one_match = Value::tuple([Value::unknown(Type::Dynamic)]);
            Some(Value::list_starting_with(one_match))
        }
        _ => None,
    }
}

fn element_in_place(list: &Value, index: &Value) -> Option<Value> {
    let Members { certain, in_place } = list.members()?;
    let at = usize::try_from(index.as_number()?.to_i64()?).ok().filter(|at| *at < in_place)?;
    Some(certain.as_items()?.get(at)?.clone().within(&certain))
}

/// Whether a text in the arguments may become a number or bool in them, which the function would take to differ.
fn awaits_conversion(function: &Function, given: &[Value]) -> bool {
    let mut all = Vec::new();
    for value in given {
        collect_leaves(value, &mut all);
    }
    let (texts, others): (Vec<_>, Vec<_>) = all.into_iter().partition(|leaf| leaf.as_str().is_some());
    let others: FxHashSet<Value> = others.into_iter().collect();
    let may_meet = |text: &Value, ty: &Type| {
        let Some(other) = text.convert(ty).ok().and_then(|converted| others.get(&converted)) else { return false };
        // All but `index` turn the elements into text first, and so take "22" for 22, though not "022".
        let is_taken_as_equal = function.name != "index" && other.convert(&Type::String).is_ok_and(|it| it == *text);
        !is_taken_as_equal && text.resembles(other).is_none()
    };
    !others.is_empty() && texts.iter().any(|text| may_meet(text, &Type::Number) || may_meet(text, &Type::Bool))
}

/// The strings, numbers and bools that are certain to be in a value.
fn collect_leaves(value: &Value, leaves: &mut Vec<Value>) {
    let Some(value) = value.certain_part() else { return };
    if matches!(value.kind, Kind::Bool(_) | Kind::Number(_) | Kind::String(_)) {
        return leaves.push(value);
    }
    for part in value.parts() {
        collect_leaves(&part.clone().within(&value), leaves);
    }
}
