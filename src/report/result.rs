//! One value, as `eval` and `preview` show it. No result ends with a newline.

use hcl::expr::{Expression, ObjectKey, Variable};
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use super::terminal::{printable, printable_json};
use crate::secrets::{Clean, CleanPart, HIDDEN, Secrets};
use crate::value::{Type, Value};

const UNKNOWN: &str = "(known after apply)";
const UNSEEN: &str = "(unknown)";

#[derive(Serialize)]
struct Outcome<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<&'a CleanPart>,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    ty: Option<&'a Type>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unknown: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sensitive: Option<bool>,
}

/// The name is not shown: it tells whether a string is secret. Copies are hidden of the secrets added so far.
pub fn result_json(name: &str, value: &Value, secrets: &Secrets) -> String {
    let clean = secrets.clean_value(name, value);
    let has_content = !matches!(clean.content, CleanPart::Unknown | CleanPart::Unseen);
    printable_json(&Outcome {
        value: has_content.then_some(&clean.content),
        ty: has_content.then_some(&clean.ty),
        unknown: clean.has_unknown.then_some(true),
        sensitive: has_content.then_some(clean.sensitive),
    })
}

pub fn error_json(message: &str, secrets: &Secrets) -> String {
    printable_json(&serde_json::json!({ "error": secrets.clean(message) }))
}

/// As `result_json`, in HCL.
pub fn result_text(name: &str, value: &Value, secrets: &Secrets) -> String {
    printable(&written(&expression(&secrets.clean_value(name, value).content, 0)))
}

impl Serialize for CleanPart {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            CleanPart::Hidden => HIDDEN.serialize(out),
            CleanPart::Unknown => UNKNOWN.serialize(out),
            CleanPart::Unseen => UNSEEN.serialize(out),
            CleanPart::Null => out.serialize_unit(),
            CleanPart::Bool(truth) => truth.serialize(out),
            CleanPart::Number(number) => match RawValue::from_string(number.to_string()) {
                Ok(digits) => digits.serialize(out),
                // JSON has no infinity.
                Err(_) => out.collect_str(number),
            },
            CleanPart::String(text) => text.serialize(out),
            CleanPart::List(items) | CleanPart::Set(items) | CleanPart::Tuple(items) => items.serialize(out),
            CleanPart::Map(entries) | CleanPart::Object(entries) => {
                out.collect_map(entries.iter().map(|(k, v)| (k, v)))
            }
        }
    }
}

fn written(expression: &Expression) -> String {
    // Writing to memory does not fail.
    hcl::format::to_string(expression).unwrap_or_default()
}

fn expression(part: &CleanPart, depth: usize) -> Expression {
    // A name is written as it is, which serves for placeholders and for numbers of any length.
    let verbatim = |text: &str| Expression::from(Variable::unchecked(text));
    // hcl-rs would put the whole of a call on one line.
    let call = |name: &str, argument| {
        verbatim(&format!("{name}({})", written(&argument).replace('\n', &format!("\n{}", "  ".repeat(depth)))))
    };
    let array =
        |items: &[CleanPart], depth| Expression::Array(items.iter().map(|i| expression(i, depth + 1)).collect());
    let object = |entries: &[(Clean, CleanPart)], depth| {
        let key = |key: &Clean| ObjectKey::Expression(key.to_string().into());
        Expression::Object(entries.iter().map(|(name, part)| (key(name), expression(part, depth + 1))).collect())
    };
    match part {
        CleanPart::Hidden => verbatim(HIDDEN),
        CleanPart::Unknown => verbatim(UNKNOWN),
        CleanPart::Unseen => verbatim(UNSEEN),
        CleanPart::Null => Expression::Null,
        CleanPart::Bool(truth) => Expression::Bool(*truth),
        CleanPart::Number(number) => verbatim(&number.to_string()),
        CleanPart::String(text) => Expression::String(text.to_string()),
        CleanPart::List(items) => call("tolist", array(items, 0)),
        CleanPart::Set(items) => call("toset", array(items, 0)),
        CleanPart::Tuple(items) => array(items, depth),
        CleanPart::Map(entries) => call("tomap", object(entries, 0)),
        CleanPart::Object(entries) => object(entries, depth),
    }
}
