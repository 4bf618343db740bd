//! Functions that ask a question of a collection, or pick one thing out.

use rustc_hash::FxHashSet;

use super::graphemes::graphemes;
use super::{
    A_BOOL, A_NUMBER, ANY, ANYTHING, Arguments, CallError, Function, LIST, NUMBER, Outcome, Parameter, Returns,
    SEARCHED, awaiting,
};
use crate::meter;
use crate::value::{Bounds, Marks, Number, Type, Value, unify};

const BOOLS: Parameter = Parameter::of(|| Type::list(Type::Bool));
const CANDIDATE: Parameter = ANY.or_null().or_unknown().or_untyped();

pub const FUNCTIONS: &[Function] = &[
    Function::new("alltrue", &[BOOLS], A_BOOL, alltrue),
    Function::new("anytrue", &[BOOLS], A_BOOL, anytrue),
    Function::new("coalesce", &[], ANYTHING, coalesce).then_any_number_of(CANDIDATE),
    Function::new("coalescelist", &[], ANYTHING, coalescelist).then_any_number_of(CANDIDATE),
    Function::new("contains", &[SEARCHED, ANY], A_BOOL, contains),
    Function::new("element", &[ANY.with_marks(), NUMBER], Returns::Depending(element_type), element).may_return_null(),
    Function::new("index", &[SEARCHED, ANY], A_NUMBER, index),
    Function::new("length", &[ANY.or_unknown().or_untyped().with_marks()], A_NUMBER, length),
    Function::new("matchkeys", &[LIST, LIST, LIST], Returns::Depending(matchkeys_type), matchkeys),
    Function::new("one", &[ANY], Returns::Depending(one_type), one).may_return_null(),
];

pub const CONTAINS_WITH_NULL: Function =
    Function::new("contains", &[SEARCHED, ANY.or_null().or_untyped()], A_BOOL, contains);

/// An unknown before the first false element makes the result unknown.
fn alltrue(args: &Arguments) -> Outcome {
    let decisive = args.items(0).iter().find(|item| item.as_bool() != Some(true));
    Ok(decisive.map_or(true.into(), |item| Value::from(item.is_known().then_some(false)).at(item.origin)))
}

fn anytrue(args: &Arguments) -> Outcome {
    let first_true = args.items(0).iter().find(|item| item.as_bool() == Some(true));
    Ok(first_true.cloned().or_else(|| awaiting(&args[0], Type::Bool)).unwrap_or(false.into()))
}

fn coalesce(args: &Arguments) -> Outcome {
    let ty = unify(&args.types()).ok_or_else(|| CallError::new("it needs one or more arguments of one type"))?;
    let is_blank =
        |value: &Value| value.is_null() || ty == Type::String && value.as_str().is_some_and(|s| s.is_empty());
    let first = args.iter().filter_map(|value| value.convert(&ty).ok()).find(|value| !is_blank(value));
    let first = first.ok_or_else(|| CallError::new("every argument is null or an empty string"))?;
    Ok(first.unrefined(ty))
}

fn coalescelist(args: &Arguments) -> Outcome {
    for index in (0..args.len()).take_while(|index| args[*index].is_known()) {
        args.ordered_type(index)?;
    }
    let first = args.iter().find(|list| !list.is_known() || list.parts().next().is_some());
    first.map(|list| list.unrefined(Type::Dynamic)).ok_or_else(|| CallError::new("every argument is null or empty"))
}

fn contains(args: &Arguments) -> Outcome {
    let mut undecided = None;
    for item in &args.sequence(0)?[args[0].where_to_seek(&args[1])] {
        match args[1].equals(item) {
            Some(true) => return Ok(true.into()),
            Some(false) => {}
            None => undecided = undecided.or(Some(item.origin)),
        }
    }
    Ok(undecided.map_or(false.into(), |origin| Value::unknown(Type::Bool).at(origin)))
}

/// The position of the first item that may equal the value, and whether it certainly does.
fn first_match(items: &[Value], value: &Value) -> Option<(usize, bool)> {
    let mut answers = items.iter().map(|item| item.equals(value)).enumerate();
    answers.find(|(_, same)| *same != Some(false)).map(|(at, same)| (at, same.is_some()))
}

fn index(args: &Arguments) -> Outcome {
    args.ordered_type(0)?;
    let range = args[0].where_to_seek(&args[1]);
    match first_match(&args.items(0)[range.clone()], &args[1]).map(|(at, is_certain)| (range.start + at, is_certain)) {
        Some((at, true)) => Ok(at.into()),
        Some((at, false)) => Ok(Value::unknown(Type::Number).at(args.items(0)[at].origin)),
        None => Err(CallError::argument(1, "the list does not hold this value")),
    }
}

/// The index, wrapped around the length of the list.
fn wrapped_index(args: &Arguments) -> Outcome<usize> {
    let length = args[0].length_bounds().0 as i64;
    let index = args.whole(1)?.checked_rem_euclid(length).ok_or_else(|| CallError::argument(0, "the list is empty"))?;
    Ok(index as usize)
}

fn element_type(args: &Arguments) -> Outcome<Type> {
    Ok(match args.ordered_type(0)? {
        Type::Tuple(types) if args[1].is_known() => types[wrapped_index(args)?].clone(),
        other => other.element_or_any(),
    })
}

fn element(args: &Arguments) -> Outcome {
    args.ordered_type(0)?;
    Ok(args.items(0)[wrapped_index(args)?].clone().within(&args[0]))
}

fn length(args: &Arguments) -> Outcome {
    let value = &args[0];
    let between = |least: usize, most| Value::unknown(Type::Number).bounded(Bounds::Range(Some(least.into()), most));
    let characters = |text: &str| graphemes(text).count();
    let length = match (value.ty(), value.as_unknown(), value.length_bounds()) {
        (Type::Bool | Type::Number, ..) => return Err(args.wrong_type(0, "a string or a collection")),
        (Type::Dynamic, ..) => Value::unknown(Type::Number),
        (Type::String, Some(unknown), _) => between(characters(unknown.prefix()), None),
        (Type::String, None, _) => characters(args.text(0)).into(),
        (.., (least, most)) if least == most => least.into(),
        (.., (least, usize::MAX)) => between(least, Some(Number::from(i64::MAX))),
        (.., (least, most)) => between(least, Some(most.into())),
    };
    Ok(length.marked(value.marks))
}

fn key_type(args: &Arguments) -> Outcome<Type> {
    unify(&args.types()[1..]).ok_or_else(|| CallError::new("the keys and those sought must be of one type"))
}

fn matchkeys_type(args: &Arguments) -> Outcome<Type> {
    key_type(args).map(|_| args[0].ty())
}

fn matchkeys(args: &Arguments) -> Outcome {
    let key_type = key_type(args)?;
    if args.items(0).len() != args.items(1).len() {
        return Err(CallError::new("there must be as many keys as values"));
    }
    let (keys, sought) = (args.converted(1, &key_type)?, args.converted(2, &key_type)?);
    let sought = sought.as_items().unwrap_or_default();
    let unknown = || awaiting(&args[0], args[0].ty()).or_else(|| awaiting(&keys, args[0].ty()));
    if let Some(unknown) = unknown().filter(|_| !sought.is_empty()) {
        return Ok(unknown);
    }

    let (known, rest) = sought.split_at(sought.iter().take_while(|key| key.is_wholly_known()).count());
    let known: FxHashSet<&Value> = known.iter().collect();
    let mut matches = Vec::new();
    for (value, key) in args.items(0).iter().zip(keys.parts()) {
        meter::check()?;
        match if known.contains(key) { Some(true) } else { first_match(rest, key).map(|(_, certain)| certain) } {
            Some(true) => matches.push(value.clone()),
            Some(false) if args[2].deep_marks().contains(Marks::UNSEEN) => return Ok(Value::unknown(args[0].ty())),
            // Terraform gives an empty list here, rather than an unknown one.
            Some(false) => return Ok(Value::list(args[0].ty().element_or_any(), [])),
            None => {}
        }
    }
    Ok(Value::list(args[0].ty().element_or_any(), matches))
}

fn one_type(args: &Arguments) -> Outcome<Type> {
    match args.sequence_type(0)? {
        Type::Tuple(types) if types.len() > 1 => Err(more_than_one()),
        ty => Ok(ty.parts().next().cloned().unwrap_or(Type::Dynamic)),
    }
}

fn one(args: &Arguments) -> Outcome {
    let ty = one_type(args)?;
    match args.items(0) {
        [] => Ok(Value::null(ty)),
        [only] => Ok(only.clone()),
        _ if args[0].length_bounds().0 == 1 => Ok(Value::unknown(ty)),
        _ => Err(more_than_one()),
    }
}

fn more_than_one() -> CallError {
    CallError::argument(0, "the list has more than one element")
}
