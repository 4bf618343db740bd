//! One value, as `eval` and `preview` show it. No result ends with a newline.

use indexmap::IndexMap;
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use super::terminal::{printable, printable_json};
use crate::secrets::{Clean, CleanPart, HIDDEN, Secrets};
use crate::source::Str;
use crate::syntax::write;
use crate::value::{Type, Value};

const UNKNOWN: &str = "(known after apply)";
const UNSEEN: &str = "(unknown)";

/// A value, or why there is none.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "Result", optional_fields))]
pub struct Shown<'a> {
    /// Its parts that are secret or unknown are strings, such as `(sensitive)`.
    #[cfg_attr(test, ts(optional, type = "unknown"))]
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<&'a CleanPart>,
    /// In Terraform's JSON spelling.
    #[cfg_attr(test, ts(optional, type = "unknown"))]
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    ty: Option<&'a Type>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unknown: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sensitive: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Clean>,
}

/// By name.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Results(#[cfg_attr(test, ts(as = "IndexMap<Clean, Shown<'static>>"))] IndexMap<Clean, Box<RawValue>>);

impl Results {
    pub fn of<'v>(values: impl Iterator<Item = (Str, &'v Value)>, secrets: &Secrets) -> Results {
        Results(
            values.map(|(name, value)| (secrets.clean(&name), nested(result_json(&name, value, secrets)))).collect(),
        )
    }
}

/// JSON that a renderer has written, to be part of a larger document.
pub fn nested(json: String) -> Box<RawValue> {
    RawValue::from_string(json).unwrap_or_default()
}

/// The name is not shown: it tells whether a string is secret. Copies are hidden of the secrets added so far.
pub fn result_json(name: &str, value: &Value, secrets: &Secrets) -> String {
    let clean = secrets.clean_value(name, value);
    let has_content = !matches!(clean.content, CleanPart::Unknown | CleanPart::Unseen);
    printable_json(&Shown {
        value: has_content.then_some(&clean.content),
        ty: has_content.then_some(&clean.ty),
        unknown: clean.has_unknown.then_some(true),
        sensitive: has_content.then_some(clean.sensitive),
        error: None,
    })
}

pub fn error_json(message: &str, secrets: &Secrets) -> String {
    printable_json(&Shown { error: Some(secrets.clean(message)), ..Shown::default() })
}

/// As `result_json`, in HCL.
pub fn result_text(name: &str, value: &Value, secrets: &Secrets) -> String {
    printable(&in_hcl(&secrets.clean_value(name, value).content))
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

fn in_hcl(part: &CleanPart) -> String {
    let tuple = |items: &[CleanPart]| write::tuple(&items.iter().map(in_hcl).collect::<Vec<_>>());
    match part {
        CleanPart::Hidden => HIDDEN.into(),
        CleanPart::Unknown => UNKNOWN.into(),
        CleanPart::Unseen => UNSEEN.into(),
        CleanPart::Null => "null".into(),
        CleanPart::Bool(truth) => truth.to_string(),
        CleanPart::Number(number) => number.to_string(),
        CleanPart::String(text) => write::string(text),
        CleanPart::List(items) | CleanPart::Tuple(items) => tuple(items),
        CleanPart::Set(items) => write::call("toset", &tuple(items)),
        CleanPart::Map(entries) | CleanPart::Object(entries) => {
            let entries: Vec<_> = entries.iter().map(|(name, part)| (write::key(name), in_hcl(part))).collect();
            write::object(&entries)
        }
    }
}
