//! What a YAML scalar means to Terraform: the bools and timestamps of YAML 1.1, with the numbers of 1.2.

use super::invalid;
use crate::eval::functions::dates::{Dialect, Timestamp};
use crate::eval::functions::encoding::from_base64;
use crate::eval::functions::{CallError, Outcome};
use crate::value::{Number, NumberError, Type, Value};

/// `tag` is what follows `!!`, if there is one.
pub fn resolve(text: &str, tag: Option<&str>, is_quoted: bool, allows_underscores: bool) -> Outcome {
    // Quotes and the text's own form come before most tags, but only if it starts as some other type might.
    let may_be_typed = text.bytes().next().is_none_or(|first| b"+-.0123456789~yYnNtTfFoO".contains(&first));
    if may_be_typed && matches!(tag, None | Some("bool" | "int" | "float" | "null" | "timestamp")) {
        if is_quoted {
            return Ok(Value::string(text));
        }
        if let Some(value) = keyword(text) {
            return Ok(value);
        }
        if is_number(text) {
            return number(text);
        }
        if allows_underscores && text.contains('_') && !text.contains('.') && is_number(&text.replace('_', "")) {
            return number(&text.replace('_', ""));
        }
    }
    let unfit = || invalid("a value does not fit its tag");
    match tag {
        None if !is_quoted && matches!(text, ".nan" | ".NaN" | ".NAN") => {
            Err(invalid("Terraform has no value for .nan"))
        }
        None => Ok(timestamp(text).unwrap_or_else(|| Value::string(text))),
        Some("str") => Ok(Value::string(text)),
        Some("binary") => from_base64(text).map(|_| Value::string(text)).ok_or_else(unfit),
        Some("bool") => Err(unfit()),
        Some("int" | "float") => number(&text.replace('_', "")),
        Some("null") => Ok(Value::null(Type::Dynamic)),
        Some("timestamp") => timestamp(text).ok_or_else(unfit),
        Some(_) => Err(unsupported_tag()),
    }
}

pub fn unsupported_tag() -> CallError {
    invalid("Terraform does not support this tag here: quote text that starts with !")
}

fn keyword(text: &str) -> Option<Value> {
    match text {
        "y" | "Y" | "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => Some(true.into()),
        "n" | "N" | "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => Some(false.into()),
        "" | "~" | "null" | "Null" | "NULL" => Some(Value::null(Type::Dynamic)),
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Number::from_f64(f64::INFINITY).map(Value::from),
        "-.inf" | "-.Inf" | "-.INF" => Number::from_f64(f64::NEG_INFINITY).map(Value::from),
        _ => None,
    }
}

fn is_number(text: &str) -> bool {
    let is_in = |prefix, radix| {
        text.strip_prefix(prefix).is_some_and(|digits| !digits.is_empty() && digits.chars().all(|c| c.is_digit(radix)))
    };
    let has_decimal_form = text.starts_with('.') || text.bytes().all(|byte| b"0123456789+-.eE".contains(&byte));
    is_in("0o", 8) || is_in("0x", 16) || has_decimal_form && Number::parse(text).err() != Some(NumberError::Syntax)
}

fn number(text: &str) -> Outcome {
    match Number::parse(text) {
        Err(NumberError::Syntax) => with_radix(text).map(|integer| Number::from_bigint(integer.into()).into()),
        parsed => Some(parsed?.into()),
    }
    .ok_or_else(|| invalid("a number is not valid, or is not decimal and has more than 64 bits"))
}

fn with_radix(text: &str) -> Option<i128> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (prefix, digits) = unsigned.split_at_checked(2).filter(|(_, digits)| !digits.starts_with('+'))?;
    let radix = match prefix {
        "0b" | "0B" => 2,
        "0o" | "0O" => 8,
        "0x" | "0X" => 16,
        _ => return None,
    };
    let magnitude = i128::from(u64::from_str_radix(digits, radix).ok()?);
    let integer = if text.starts_with('-') { -magnitude } else { magnitude };
    (unsigned == text || i64::try_from(integer).is_ok()).then_some(integer)
}

fn timestamp(text: &str) -> Option<Value> {
    Timestamp::parse(text, Dialect::Yaml).ok().map(|time| Value::string(time.to_string()))
}
