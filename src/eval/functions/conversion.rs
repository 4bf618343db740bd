//! Functions that change a value's type or marks.

use super::{ANY, ANYTHING, Arguments, CallError, Function, Outcome, Parameter};
use crate::secrets::conceal;
use crate::value::{Marks, Type, Value};

const AS_GIVEN: Parameter = ANY.or_null().or_unknown().or_untyped().with_marks();

pub const FUNCTIONS: &[Function] = &[
    of_any_value("tobool", |args| convert(args, Type::Bool)),
    of_any_value("tolist", |args| convert(args, Type::list(Type::Dynamic))),
    of_any_value("tomap", |args| convert(args, Type::map(Type::Dynamic))),
    of_any_value("tonumber", |args| convert(args, Type::Number)),
    of_any_value("toset", |args| convert(args, Type::set(Type::Dynamic))),
    of_any_value("tostring", |args| convert(args, Type::String)),
    of_any_value("sensitive", |args| Ok(args[0].clone().marked(Marks::SENSITIVE))),
    of_any_value("nonsensitive", |args| Ok(nonsensitive(&args[0]))),
    of_any_value("issensitive", |args| Ok(is_sensitive(&args[0]))),
    of_any_value("ephemeralasnull", |args| Ok(ephemeral_as_null(&args[0]))),
    removed("list", |_| Err(CallError::new("Terraform has removed it; write tolist([a, b]) instead"))),
    removed("map", |_| Err(CallError::new("Terraform has removed it; write tomap({ key = value }) instead"))),
];

const fn of_any_value(name: &'static str, body: fn(&Arguments) -> Outcome) -> Function {
    Function::new(name, &[AS_GIVEN], ANYTHING, body).may_return_null()
}

const fn removed(name: &'static str, body: fn(&Arguments) -> Outcome) -> Function {
    Function::new(name, &[], ANYTHING, body).then_any_number_of(AS_GIVEN)
}

fn convert(args: &Arguments, to: Type) -> Outcome {
    let converted = args.converted(0, &to)?;
    Ok(if args[0].is_known() { converted } else { args[0].unrefined(to) })
}

/// Terraform would show it from here on. We still hide what reads as a secret.
fn nonsensitive(value: &Value) -> Value {
    let value = conceal("", value);
    Value { marks: value.marks - Marks::SENSITIVE, ..value }
}

fn is_sensitive(value: &Value) -> Value {
    let is_marked = value.marks.contains(Marks::SENSITIVE);
    if value.is_known() || is_marked && !value.marks.contains(Marks::UNSEEN) {
        Value::from(is_marked).marked(value.marks & Marks::UNCERTAIN)
    } else {
        Value::unknown(Type::Bool)
    }
}

fn ephemeral_as_null(value: &Value) -> Value {
    if value.marks.contains(Marks::EPHEMERAL) {
        let blank = if value.is_known() { Value::null } else { Value::unknown };
        blank(value.ty()).marked(value.marks - Marks::EPHEMERAL).at(value.origin)
    } else if value.deep_marks().contains(Marks::EPHEMERAL) {
        value.map_parts(ephemeral_as_null)
    } else {
        value.clone()
    }
}
