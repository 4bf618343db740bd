//! Type constraints, such as `list(object({ name = optional(string, "a") }))`.

use rustc_hash::FxHashSet;

use super::{Constants, Evaluator, Runtime};
use crate::meter;
use crate::source::{Fault, Span};
use crate::suggest::{Respelling, did_you_mean};
use crate::syntax::{Expr, ExprKind};
use crate::value::{Field, Path, PathStep, Type, Value};

const WORDS: [&str; 9] = ["any", "bool", "number", "string", "list", "map", "object", "set", "tuple"];

pub fn parse(expr: &Expr, runtime: &Runtime) -> Result<Type, Fault> {
    meter::spend(4 * meter::EXPRESSION);
    let fault = |message: String| Err(Fault::new(expr.span, message));
    let (word, arguments) = match &expr.kind {
        ExprKind::Variable(word) => (word.as_str(), None),
        ExprKind::Call(call) => (call.name.text.as_str(), Some(&call.arguments[..])),
        ExprKind::Invalid => return Ok(Type::Dynamic),
        ExprKind::String(_) => return fault("a type is written without quotes, as in list(string)".into()),
        _ => return fault("this is not a type; write one such as string, list(number) or object({ a = bool })".into()),
    };
    match (word, arguments) {
        ("any", None) => Ok(Type::Dynamic),
        ("bool", None) => Ok(Type::Bool),
        ("number", None) => Ok(Type::Number),
        ("string", None) => Ok(Type::String),
        ("list", Some([element])) => parse(element, runtime).map(Type::list),
        ("map", Some([element])) => parse(element, runtime).map(Type::map),
        ("set", Some([element])) => parse(element, runtime).map(Type::set),
        ("tuple", Some([Expr { kind: ExprKind::Tuple(elements), .. }])) => {
            elements.iter().map(|element| parse(element, runtime)).collect::<Result<Vec<_>, _>>().map(Type::tuple)
        }
        ("object", Some([Expr { kind: ExprKind::Object(entries), .. }])) => object(entries, runtime),
        ("any" | "bool" | "number" | "string", _) => fault(format!("{word} takes no arguments")),
        ("list" | "map" | "set", _) => fault(format!("{word} needs one element type, as in {word}(string)")),
        ("tuple", _) => fault("tuple needs a list of types, as in tuple([string, number])".into()),
        ("object", _) => fault("object needs its attributes, as in object({ name = string })".into()),
        ("optional", _) => {
            fault("optional() is only for an object's attribute; it takes a type and maybe a default".into())
        }
        _ => {
            let meant = match word {
                "int" | "integer" | "float" => "number",
                "boolean" => "bool",
                "str" | "text" => "string",
                "array" => "list",
                other => other,
            };
            let meant = did_you_mean(meant, WORDS).map(|meant| Respelling::new(word, meant));
            Err(Fault::new(expr.span, format!("there is no type \"{word}\""))
                .suggest_at(expr.span.first_bytes(word.len()), meant))
        }
    }
}

fn object(entries: &[(Expr, Expr)], runtime: &Runtime) -> Result<Type, Fault> {
    let mut seen = FxHashSet::default();
    let fields = entries.iter().map(|(key, value)| match &key.kind {
        // Quotes or brackets make a key longer than its name.
        ExprKind::String(name) if name.len() == (key.span.end - key.span.start) as usize => {
            if !seen.insert(name) {
                return Err(Fault::new(key.span, format!("the attribute \"{name}\" is declared twice")));
            }
            let (ty, default) = attribute(value, runtime)?;
            Ok(Field { name: name.clone(), ty, default })
        }
        _ => Err(Fault::new(key.span, "in a type, an attribute's name is written bare, without quotes")),
    });
    fields.collect::<Result<Vec<_>, _>>().map(Type::object)
}

fn attribute(expr: &Expr, runtime: &Runtime) -> Result<(Type, Option<Value>), Fault> {
    let (ty, default) = match &expr.kind {
        ExprKind::Call(call) if call.name.text == "optional" && matches!(call.arguments.len(), 1 | 2) => {
            (parse(&call.arguments[0], runtime)?, call.arguments.get(1))
        }
        _ => return Ok((parse(expr, runtime)?, None)),
    };
    let Some(default) = default else { return Ok((ty.clone(), Some(Value::null(ty.concrete())))) };
    let value = Evaluator::new(&Constants, runtime).first_result(default)?;
    let converted = value.convert(&ty).map_err(|m| Fault::new(m.origin, m.about("the default")).help(m.help))?;
    // Defaults inside defaults multiply.
    if !runtime.passes(converted.size().check(), default.span) {
        return Ok((ty, None));
    }
    Ok((ty, Some(converted)))
}

/// Where in a type the part at this path is declared: the start of it, to keep a snippet short.
pub fn declaration(mut ty: &Expr, path: &Path) -> Span {
    let first_argument =
        |expr| if let &Expr { kind: ExprKind::Call(ref call), .. } = expr { call.arguments.first() } else { None };
    let is_optional = |expr: &Expr| matches!(&expr.kind, ExprKind::Call(call) if call.name.text == "optional");
    for step in &path.0 {
        let inner = match (first_argument(ty).map(|inner| &inner.kind), step) {
            (Some(ExprKind::Object(entries)), PathStep::Attribute(name)) => entries
                .iter()
                .find(|(key, _)| matches!(&key.kind, ExprKind::String(key) if key == name))
                .map(|(_, ty)| ty),
            (Some(ExprKind::Tuple(types)), PathStep::Index(at)) => types.get(*at),
            _ => first_argument(ty),
        };
        let Some(inner) = inner else { break };
        ty = first_argument(inner).filter(|_| is_optional(inner)).unwrap_or(inner);
    }
    if let ExprKind::Call(call) = &ty.kind { call.name.span } else { ty.span }
}
