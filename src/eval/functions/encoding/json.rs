//! `jsonencode` and `jsondecode`.

use serde_json::value::RawValue;

use crate::eval::functions::buffer::{Buffer, check_document};
use crate::eval::functions::{Arguments, CallError, Outcome, awaiting};
use crate::value::json::{self, JsonError};
use crate::value::{Kind, Type, Value};

pub fn decode(arguments: &Arguments) -> Outcome {
    let text = arguments.text(0);
    check_document(text, 1)?;
    json::decode(text).or_else(|error| before_stray_bracket(text).map_or(Err(error), json::decode)).map_err(|error| {
        CallError {
            fatal: matches!(error, JsonError::TooDeep | JsonError::NumberOutOfRange),
            ..CallError::argument(0, format!("the text cannot be decoded: {error}"))
        }
    })
}

/// In older releases the last of two equal keys wins, whatever their values.
pub fn decode_with_repeats(arguments: &Arguments) -> Outcome {
    decode(arguments).or_else(|error| {
        let without_repeats = serde_json::from_str::<serde_json::Value>(arguments.text(0)).ok();
        without_repeats.filter(|_| !error.fatal).and_then(|it| json::decode(&it.to_string()).ok()).ok_or(error)
    })
}

/// Terraform stops reading at a closing bracket that follows a whole value.
fn before_stray_bracket(text: &str) -> Option<&str> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>();
    let first = values.next()?.ok()?;
    let rest = text.get(values.byte_offset()..)?.trim_start_matches([' ', '\t', '\r', '\n']);
    rest.starts_with([']', '}']).then(|| first.get())
}

/// The first character of an unknown text can tell the type.
pub fn decoded_type(arguments: &Arguments) -> Outcome<Type> {
    match arguments[0].as_unknown().and_then(|unknown| unknown.prefix().trim_start().chars().next()) {
        None | Some('{' | '[' | 'n') => Ok(Type::Dynamic),
        Some('"') => Ok(Type::String),
        Some('t' | 'f') => Ok(Type::Bool),
        Some('-' | '.' | '0'..='9') => Ok(Type::Number),
        Some(_) => Err(CallError::argument(0, "no JSON starts as this text does")),
    }
}

pub fn encode(arguments: &Arguments) -> Outcome {
    let value = &arguments[0];
    let Some(unknown) = awaiting(value, Type::String) else { return to_json(value).map(Value::from) };
    Ok(unknown.prefixed(match value.ty() {
        _ if !value.is_never_null() => "",
        Type::String => "\"",
        ty if ty.is_mapping() => "{",
        ty if ty.is_sequence() => "[",
        _ => "",
    }))
}

/// The value must be wholly known.
pub fn to_json(value: &Value) -> Outcome<Buffer> {
    let mut out = Buffer::default();
    write(&mut out, value).map(|()| out)
}

fn write(out: &mut Buffer, value: &Value) -> Outcome<()> {
    match &value.kind {
        Kind::Null(_) | Kind::Unknown(_) => out.push("null"),
        Kind::Bool(flag) => out.push(if *flag { "true" } else { "false" }),
        Kind::Number(number) if number.is_infinite() => Err(CallError::new("JSON has no way to write infinity")),
        Kind::Number(number) => out.push(&number.to_string()),
        Kind::String(text) => write_string(out, text),
        Kind::List(_) | Kind::Set(_) | Kind::Tuple(_) => {
            out.push("[")?;
            for (index, item) in value.parts().enumerate() {
                out.push(if index > 0 { "," } else { "" })?;
                write(out, item)?;
            }
            out.push("]")
        }
        Kind::Map(_) | Kind::Object(_) => {
            out.push("{")?;
            for (index, (key, item)) in value.as_entries().unwrap_or_default().iter().enumerate() {
                out.push(if index > 0 { "," } else { "" })?;
                write_string(out, key)?;
                out.push(":")?;
                write(out, item)?;
            }
            out.push("}")
        }
    }
}

/// Terraform also escapes what is unsafe in HTML and in JavaScript.
fn write_string(out: &mut Buffer, text: &str) -> Outcome<()> {
    out.push("\"")?;
    for c in text.chars() {
        match c {
            '"' => out.push("\\\""),
            '\\' => out.push("\\\\"),
            '\x08' => out.push("\\b"),
            '\x0C' => out.push("\\f"),
            '\n' => out.push("\\n"),
            '\r' => out.push("\\r"),
            '\t' => out.push("\\t"),
            ..' ' | '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => out.push(&format!("\\u{:04x}", u32::from(c))),
            _ => out.repeat(c, 1),
        }?;
    }
    out.push("\"")
}
