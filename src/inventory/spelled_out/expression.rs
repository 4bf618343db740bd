//! What an expression spells out, as a value. Nothing is evaluated.

use crate::eval::Reference;
use crate::module::config::{Item, Key, Module, Space};
use crate::source::Str;
use crate::syntax::{Expr, ExprKind};
use crate::value::{Marks, Type, Value};

/// The result of these functions gives away as much as their argument does.
const TRANSPARENT_FUNCTIONS: [&str; 9] =
    ["base64encode", "chomp", "jsonencode", "tolist", "tomap", "toset", "tostring", "trimspace", "yamlencode"];

/// Given the module that it is in, a reference to a local that is a literal string counts as that string.
pub fn spelled_out(expr: &Expr, module: Option<&Module>) -> Value {
    let inner = |expr| spelled_out(expr, module);
    let value = match &expr.kind {
        ExprKind::String(text) => Value::string(text.clone()),
        ExprKind::Null | ExprKind::Number(_) => Value::null(Type::Dynamic),
        ExprKind::Bool(truth) => Value::from(*truth),
        ExprKind::Group(expr) => return inner(expr),
        ExprKind::Tuple(items) => Value::tuple(items.iter().map(inner)),
        ExprKind::Object(entries) => {
            Value::object(entries.iter().map(|(key, value)| (text_or_slot(key).into(), inner(value))))
        }
        ExprKind::Template(parts) => {
            let text: String = parts.iter().map(text_or_slot).collect();
            Value::string(text).marked(Marks::INEXACT)
        }
        ExprKind::Call(call) => match (call.name.text.as_str(), &call.arguments[..]) {
            ("sensitive", [argument]) => return inner(argument).marked(Marks::SENSITIVE),
            (name, [argument]) if TRANSPARENT_FUNCTIONS.contains(&name) => return inner(argument),
            ("merge" | "concat", arguments) => ingredients(arguments.iter().map(inner)),
            ("coalesce" | "try", [_, fallbacks @ ..]) => ingredients(fallbacks.iter().map(inner)),
            ("templatefile", [_, variables]) => ingredients([inner(variables)]),
            _ => nameless_operands(expr),
        },
        ExprKind::For(_) => nameless_operands(expr),
        ExprKind::Conditional(parts) => ingredients(parts[1..].iter().map(inner)),
        _ => match module.and_then(|module| string_of_local(expr, module)) {
            Some(string) => return spelled_out(string, None),
            None => Value::unknown(Type::Dynamic),
        },
    };
    value.at(expr.span)
}

/// The values that go into a computed one, and an unknown for whatever else does. The mark `UNSEEN` says that they are
/// not its parts, and so have no addresses.
fn ingredients(values: impl IntoIterator<Item = Value>) -> Value {
    let rest = Value::unknown(Type::Dynamic);
    Value::tuple(values.into_iter().chain([rest])).marked(Marks::UNSEEN)
}

/// The name of a result says nothing of these operands, so they go under an empty key. They may still give a secret
/// away by themselves.
fn nameless_operands(expr: &Expr) -> Value {
    let operands = expr.children().into_iter().map(|operand| spelled_out(operand, None));
    Value::object([(Str::default(), ingredients(operands))]).marked(Marks::UNSEEN)
}

fn text_or_slot(expr: &Expr) -> &str {
    if let ExprKind::String(text) = &expr.kind { text } else { "${}" }
}

/// The literal string of the local that an expression names.
fn string_of_local<'a>(expr: &Expr, module: &'a Module) -> Option<&'a Expr> {
    let reference = Reference::of(expr)?;
    if reference.name != "local" || reference.steps.len() != 1 {
        return None;
    }
    match module.find(&Key::new(Space::Local, reference.attribute(0)?))? {
        (_, Item::Local(local)) if matches!(local.value.kind, ExprKind::String(_)) => Some(&local.value),
        _ => None,
    }
}
