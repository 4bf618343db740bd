//! What a block spells out, as a value: the same from source as from a plan's configuration.
//!
//! Whatever is computed is unknown. A template keeps its own text, and is marked `INEXACT`.

use std::collections::BTreeMap;

use crate::eval::Reference;
use crate::inventory::{PlanFile, is_constant};
use crate::module::config::{Item, Key, Module, Space, is_meta_argument};
use crate::plan;
use crate::source::Str;
use crate::syntax::{Block, Expr, ExprKind};
use crate::value::{Marks, Type, Value};

/// Their argument is as good as written out.
const TRANSPARENT: [&str; 9] =
    ["base64encode", "chomp", "jsonencode", "tolist", "tomap", "toset", "tostring", "trimspace", "yamlencode"];

pub fn block(block: &Block, module: &Module) -> Value {
    let content = block.body.blocks_of("content").next().filter(|_| block.kind.text == "dynamic");
    let body = &content.unwrap_or(block).body;
    // A module's source is a URL, which may have a token in it.
    let is_searched = |name: &str| name == "source" || !is_meta_argument(&block.kind.text, name);
    let attributes = body.attributes.iter().filter(|attribute| is_searched(&attribute.name.text));
    let mut kinds = BTreeMap::<Str, Vec<Value>>::new();
    for inner in body.blocks.iter().filter(|inner| inner.kind.text != "lifecycle") {
        kinds.entry(inner.generated_kind().clone()).or_default().push(self::block(inner, module));
    }
    let attributes =
        attributes.map(|attribute| (attribute.name.text.clone(), expression(&attribute.value, Some(module))));
    Value::block(attributes.chain(kinds.into_iter().map(|(kind, blocks)| (kind, Value::tuple(blocks)))))
}

/// Given its module, it looks through a local that is a literal string.
pub fn expression(expr: &Expr, module: Option<&Module>) -> Value {
    let inner = |expr| expression(expr, module);
    let value = match &expr.kind {
        ExprKind::String(text) => Value::string(text.clone()),
        ExprKind::Null | ExprKind::Number(_) => Value::null(Type::Dynamic),
        ExprKind::Bool(truth) => Value::from(*truth),
        ExprKind::Group(expr) => return inner(expr),
        ExprKind::Tuple(items) => Value::tuple(items.iter().map(inner)),
        ExprKind::Object(entries) => {
            Value::object(entries.iter().map(|(key, value)| (text_of(key).into(), inner(value))))
        }
        ExprKind::Template(parts) => {
            Value::string(parts.iter().map(text_of).collect::<String>()).marked(Marks::INEXACT)
        }
        ExprKind::Call(call) => match (call.name.text.as_str(), &call.arguments[..]) {
            ("sensitive", [argument]) => return inner(argument).marked(Marks::SENSITIVE),
            (name, [argument]) if TRANSPARENT.contains(&name) => return inner(argument),
            ("merge" | "concat", arguments) => some_of(arguments.iter().map(inner)),
            ("coalesce" | "try", [_, fallbacks @ ..]) => some_of(fallbacks.iter().map(inner)),
            ("templatefile", [_, variables]) => some_of([inner(variables)].into_iter()),
            _ => nameless_parts(expr),
        },
        ExprKind::For(_) => nameless_parts(expr),
        ExprKind::Conditional(parts) => some_of(parts[1..].iter().map(inner)),
        _ => match module.and_then(|module| local_named_by(expr, module)) {
            Some(literal) => return expression(literal, None),
            None => Value::unknown(Type::Dynamic),
        },
    };
    value.at(expr.span)
}

/// Values that go into another, with something more that is not written out.
fn some_of(values: impl Iterator<Item = Value>) -> Value {
    Value::tuple(values.chain([Value::unknown(Type::Dynamic)])).marked(Marks::UNSEEN)
}

/// The operands of something that is computed. The name of its result says nothing of them, but they may give a
/// secret away by themselves.
fn nameless_parts(expr: &Expr) -> Value {
    let operands = expr.children().into_iter().map(|operand| expression(operand, None));
    Value::object([(Str::default(), some_of(operands))]).marked(Marks::UNSEEN)
}

fn text_of(expr: &Expr) -> &str {
    if let ExprKind::String(text) = &expr.kind { text } else { "${}" }
}

fn local_named_by<'a>(expr: &Expr, module: &'a Module) -> Option<&'a Expr> {
    let reference = Reference::of(expr).filter(|reference| reference.name == "local" && reference.steps.len() == 1)?;
    match module.find(&Key::new(Space::Local, reference.attribute(0)?))? {
        (_, Item::Local(local)) if matches!(local.value.kind, ExprKind::String(_)) => Some(&local.value),
        _ => None,
    }
}

pub fn planned(body: plan::Body, file: &PlanFile) -> Value {
    let attributes = file.kept(body.attributes()).unwrap_or_default().into_iter().map(|(name, expression)| {
        let constant = is_constant(&expression).then(|| file.kept(expression.constant.decode())).flatten();
        (name, constant.unwrap_or(Value::unknown(Type::Dynamic)))
    });
    let blocks = file.kept(body.blocks()).unwrap_or_default().into_iter();
    Value::block(
        attributes.chain(
            blocks.map(|(kind, bodies)| (kind, Value::tuple(bodies.into_iter().map(|body| planned(body, file))))),
        ),
    )
}
