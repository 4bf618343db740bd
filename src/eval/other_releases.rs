//! Where functions and unknowns behave otherwise than they do in the default release.

use super::Runtime;
use super::functions::{
    CONTAINS_WITH_NULL, CallError, Function, JSONDECODE_WITH_REPEATS, Outcome, YAMLDECODE_WITH_UNDERSCORES,
};
use crate::release::{Feature, feature};
use crate::source::Span;
use crate::value::{Marks, Type, Value};

/// `None` if the function's own answer holds.
pub fn outcome(function: &Function, given: &[Value], runtime: &Runtime) -> Option<Outcome> {
    match (function.name, given) {
        ("contains", [_, sought]) if sought.is_null() && runtime.has_needed(feature::CONTAINS_NULL) => {
            Some(CONTAINS_WITH_NULL.call(given))
        }
        ("element", [list, index]) if is_negative(index) => match list.ty() {
            Type::Tuple(_) => refusal_without(feature::NEGATIVE_ELEMENT_OF_TUPLE, runtime),
            Type::List(_) if list.is_known() => refusal_without(feature::NEGATIVE_ELEMENT_OF_LIST, runtime),
            _ => None,
        },
        ("format" | "formatlist", [_, operands @ ..])
            if operands.iter().any(|operand| operand.is_null() && operand.is_dynamic())
                && runtime.has(feature::FORMAT_WAITS_FOR_NULL) =>
        {
            Some(Ok(unknown_from(given, Type::Dynamic)))
        }
        ("issensitive", [value]) if !value.is_known() && !value.marks.intersects(Marks::UNCERTAIN) => {
            let is_marked = value.marks.contains(Marks::SENSITIVE);
            let waits = if is_marked { feature::ISSENSITIVE_WAITS_IF_MARKED } else { feature::ISSENSITIVE_WAITS };
            Some(Ok(if runtime.has(waits) { Value::unknown(Type::Bool) } else { Value::from(is_marked) }))
        }
        ("merge", [_, ..])
            if given.iter().all(is_null_object) && runtime.has_needed(feature::MERGE_OF_NULL_OBJECTS) =>
        {
            Some(function.call(&[given, &[Value::object([])]].concat()))
        }
        ("nonsensitive", [value]) if value.is_known() && !may_be_sensitive(value) => {
            refusal_without(feature::NONSENSITIVE_OF_ANY_VALUE, runtime)
        }
        ("sort", [list]) if is_unrefined(list, runtime) => Some(Ok(unknown_from(given, Type::list(Type::String)))),
        ("startswith", [text, _]) if is_unrefined(text, runtime) => Some(Ok(unknown_from(given, Type::Bool))),
        _ => None,
    }
}

/// The form that the function has in this release.
pub fn variant<'a>(function: &'a Function, runtime: &Runtime) -> &'a Function {
    match function.name {
        "jsondecode" if !runtime.has(feature::STRICT_JSON_KEYS) => &JSONDECODE_WITH_REPEATS,
        "yamldecode" if !runtime.has(feature::STRICT_YAML_NUMBERS) => &YAMLDECODE_WITH_UNDERSCORES,
        _ => function,
    }
}

/// True if some of the value is unknown to Terraform, and this release knows nothing of an unknown but its type.
pub fn is_unrefined(value: &Value, runtime: &Runtime) -> bool {
    !runtime.has(feature::REFINED_UNKNOWNS)
        && !value.is_wholly_known()
        && !value.deep_marks().intersects(Marks::UNCERTAIN)
}

fn unknown_from(given: &[Value], ty: Type) -> Value {
    given.iter().fold(Value::unknown(ty), |result, value| result.marked(value.deep_marks()))
}

/// An operand or an argument as the release sees it. What we know of an unknown stays in the value, for policies.
pub fn as_seen(value: Value, runtime: &Runtime) -> Value {
    if !value.is_known() && is_unrefined(&value, runtime) { value.unrefined(value.ty()) } else { value }
}

fn refusal_without(feature: &'static Feature, runtime: &Runtime) -> Option<Outcome> {
    if runtime.has_needed(feature) {
        return None;
    }
    Some(Err(CallError::new(runtime.release().refusal(feature, Span::NONE).message)))
}

fn is_negative(index: &Value) -> bool {
    let number = index.convert(&Type::Number).ok();
    number.and_then(|number| number.as_number()?.to_i64()).is_some_and(i64::is_negative)
}

fn is_null_object(value: &Value) -> bool {
    value.is_null() && matches!(value.ty(), Type::Object(_))
}

/// A provider may mark an argument that is read back from a resource.
fn may_be_sensitive(value: &Value) -> bool {
    value.marks.intersects(Marks::SENSITIVE | Marks::UNCERTAIN)
}
