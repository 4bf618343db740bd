//! What other expressions can know of a resource before a provider has seen it.
//!
//! It is an unknown that carries the attributes that we can vouch for. Any other attribute is an unknown too,
//! which remembers what it stands for.

use crate::address::Address;
use crate::module::config::Resource;
use crate::schema::{self, Subject};
use crate::source::Str;
use crate::value::{Kind, Marks, PathStep, Symbol, Type, Unknown, Value};

pub fn resource(
    resource: &Resource,
    address: &Address,
    written: &Value,
    is_ignored: impl Fn(&str) -> bool,
    schema: Option<&schema::Block>,
) -> Value {
    let symbol = Symbol { instance: address.clone(), path: Str::default(), is_comparable: false };
    if resource.key.kind == "terraform_data" {
        return terraform_data(written, is_ignored, &symbol);
    }
    let written = written.as_entries().unwrap_or_default().iter();
    let written = written.filter(|(name, value)| !value.is_null() && !is_ignored(name));
    // A data source is usually read while planning, so Terraform knows what we do not.
    let doubt = if resource.subject == Subject::Resource { Marks::empty() } else { Marks::UNSEEN };
    let Some(schema) = schema else {
        let identity = ["id", "arn"].map(|name| (Str::from(name), pending(&symbol, name, Type::Dynamic).marked(doubt)));
        // Write-only attributes read back as null.
        let given = written.filter(|(name, _)| !name.ends_with("_wo"));
        let known =
            given.map(|(name, value)| (name.clone(), converted(value, &symbol, PathStep::Attribute(name.clone()))));
        return open(Type::Dynamic, symbol.clone(), Value::object(identity.into_iter().chain(known)));
    };

    let notable = schema.attributes.iter().filter_map(|(name, attribute)| {
        let is_pending = attribute.computed && (!attribute.optional || name == "id");
        let marks = if is_pending { doubt } else { Marks::UNSEEN }
            | if attribute.sensitive { Marks::SENSITIVE } else { Marks::empty() };
        (is_pending || attribute.sensitive)
            .then(|| (name.clone(), pending(&symbol, name, attribute.constraint().concrete()).marked(marks)))
    });
    let known = written.filter_map(|(name, value)| match schema.attributes.get(name) {
        Some(attribute) if attribute.write_only => None,
        Some(attribute) if attribute.nested_type.is_none() && !attribute.takes_blocks() => {
            Some((name.clone(), value.clone()))
        }
        _ => Some((name.clone(), converted(value, &symbol, PathStep::Attribute(name.clone())))),
    });
    open(schema.ty().clone(), symbol.clone(), Value::object(notable.chain(known)))
}

/// The built-in provider changes nothing, and copies `input` to `output` at apply.
fn terraform_data(written: &Value, is_ignored: impl Fn(&str) -> bool, symbol: &Symbol) -> Value {
    let [input, triggers] = ["input", "triggers_replace"].map(|name| match written.get(name) {
        _ if is_ignored(name) => Value::unseen(Type::Dynamic),
        value => value.cloned().unwrap_or(Value::null(Type::Dynamic)),
    });
    let output = match input.is_null() {
        true => Value::null(input.ty()),
        false => pending(symbol, "output", input.ty()).marked(input.deep_marks() & Marks::UNCERTAIN),
    };
    let id = pending(symbol, "id", Type::String).not_null();
    Value::object(
        [("id", id), ("input", input), ("output", output), ("triggers_replace", triggers)]
            .map(|(name, value)| (name.into(), value)),
    )
}

fn pending(of: &Symbol, name: &str, ty: Type) -> Value {
    Unknown { symbol: Some(of.then(PathStep::Attribute(name.into()))), ..Unknown::of(ty) }.into()
}

fn open(ty: Type, symbol: Symbol, attributes: Value) -> Value {
    let unknown = Unknown { not_null: true, symbol: Some(symbol), attributes: Some(attributes), ..Unknown::of(ty) };
    Value::from(unknown).marked(Marks::UNSEEN)
}

/// A written value after a provider has had it: a number may be a string, a list a set, and a block has more fields.
fn converted(value: &Value, whole: &Symbol, step: PathStep) -> Value {
    let symbol = || whole.then(step.clone());
    let parts = match &value.kind {
        Kind::Unknown(unknown) if !unknown.ty.is_primitive() => {
            return Value::from(Unknown { symbol: unknown.symbol.clone(), ..Unknown::of(Type::Dynamic) }).within(value);
        }
        Kind::Null(_) | Kind::Set(_) => {
            return Value::from(Unknown { symbol: Some(symbol()), ..Unknown::of(Type::Dynamic) })
                .within(value)
                .marked(Marks::UNSEEN);
        }
        Kind::Unknown(_) if value.ty() == Type::String => return value.clone(),
        Kind::Bool(_) | Kind::Number(_) | Kind::String(_) | Kind::Unknown(_) => {
            return value.clone().marked(Marks::INEXACT);
        }
        Kind::List(_) | Kind::Tuple(_) | Kind::Map(_) | Kind::Object(_) => {
            let symbol = symbol();
            value.parts().enumerate().map(move |(at, part)| converted(part, &symbol, value.step_to(at)))
        }
    };
    let known = match value.as_entries() {
        Some(entries) => Value::object(entries.iter().map(|(key, _)| key.clone()).zip(parts)),
        None => Value::tuple(parts),
    };
    open(Type::Dynamic, symbol(), known).within(value)
}
