//! JSON to values, and Terraform's JSON spelling of types.

mod decode;
mod mask;
mod reader;
mod scan;

use std::borrow::Cow;
use std::fmt;
use std::ops::Deref;

pub use decode::{Attributes, Decoder, decode};
pub use mask::Mask;
pub use reader::{Raw, Reader};
pub use scan::positions;
use serde::de::Visitor;
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Field, Type, Value};
use crate::limits::Limit;

/// Why a text is not a value. It never quotes the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JsonError {
    Syntax { line: usize, column: usize },
    EndsEarly,
    TooDeep,
    NumberOutOfRange,
    RepeatedKey,
}

impl fmt::Display for JsonError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            JsonError::Syntax { line, column } => write!(f, "it is not valid JSON at line {line}, column {column}"),
            JsonError::EndsEarly => f.write_str("it ends before the JSON is complete"),
            JsonError::TooDeep => write!(f, "it is {}", Limit::Nesting),
            JsonError::NumberOutOfRange => write!(f, "it is {}", Limit::Number),
            JsonError::RepeatedKey => f.write_str("it holds one key twice, with values of different types"),
        }
    }
}

impl From<serde_json::Error> for JsonError {
    fn from(error: serde_json::Error) -> JsonError {
        if error.is_eof() {
            JsonError::EndsEarly
        } else {
            JsonError::Syntax { line: error.line(), column: error.column() }
        }
    }
}

/// A string, borrowed unless it has escapes.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Text<'a>(Cow<'a, str>);

impl Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Text<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Text<'a>, D::Error> {
        deserializer.deserialize_str(TextVisitor)
    }
}

struct TextVisitor;

impl<'a> Visitor<'a> for TextVisitor {
    type Value = Text<'a>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_borrowed_str<E>(self, text: &'a str) -> Result<Text<'a>, E> {
        Ok(Text(text.into()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Text<'a>, E> {
        Ok(Text(text.to_string().into()))
    }

    fn visit_string<E>(self, text: String) -> Result<Text<'a>, E> {
        Ok(Text(text.into()))
    }
}

impl Serialize for Type {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Type::Dynamic => "dynamic".serialize(out),
            Type::Bool => "bool".serialize(out),
            Type::Number => "number".serialize(out),
            Type::String => "string".serialize(out),
            Type::List(element) => ("list", &**element).serialize(out),
            Type::Set(element) => ("set", &**element).serialize(out),
            Type::Map(element) => ("map", &**element).serialize(out),
            Type::Tuple(types) => ("tuple", &types[..]).serialize(out),
            Type::Object(fields) => {
                let optional: Vec<_> = fields.iter().filter(|f| f.default.is_some()).map(|f| &f.name).collect();
                if optional.is_empty() {
                    ("object", Fields(fields)).serialize(out)
                } else {
                    ("object", Fields(fields), optional).serialize(out)
                }
            }
        }
    }
}

struct Fields<'a>(&'a [Field]);

impl Serialize for Fields<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut map = out.serialize_map(Some(self.0.len()))?;
        self.0.iter().try_for_each(|field| map.serialize_entry(&field.name, &field.ty))?;
        map.end()
    }
}

impl<'a> Deserialize<'a> for Type {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Type, D::Error> {
        type_from(&serde_json::Value::deserialize(deserializer)?).ok_or_else(|| serde::de::Error::custom("not a type"))
    }
}

fn type_from(json: &serde_json::Value) -> Option<Type> {
    let (kind, arguments) = json.as_array().map_or(Some((json, &[][..])), |parts| parts.split_first())?;
    Some(match (kind.as_str()?, arguments) {
        ("dynamic", []) => Type::Dynamic,
        ("bool", []) => Type::Bool,
        ("number", []) => Type::Number,
        ("string", []) => Type::String,
        ("list", [element]) => Type::list(type_from(element)?),
        ("set", [element]) => Type::set(type_from(element)?),
        ("map", [element]) => Type::map(type_from(element)?),
        ("tuple", [types]) => Type::tuple(types.as_array()?.iter().map(type_from).collect::<Option<Vec<_>>>()?),
        ("object", [fields]) => object_type_from(fields, &[])?,
        ("object", [fields, optional]) => object_type_from(fields, optional.as_array()?)?,
        _ => return None,
    })
}

fn object_type_from(fields: &serde_json::Value, optional: &[serde_json::Value]) -> Option<Type> {
    let optional: rustc_hash::FxHashSet<_> = optional.iter().filter_map(serde_json::Value::as_str).collect();
    let fields = fields.as_object()?.iter().map(|(name, ty)| {
        let ty = type_from(ty)?;
        let default = optional.contains(name.as_str()).then(|| Value::null(ty.concrete()));
        Some(Field { name: name.into(), ty, default })
    });
    Some(Type::object(fields.collect::<Option<Vec<_>>>()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_every_digit() {
        let value = decode(r#" {"n": 123456789012345678901234567890.5, "s": "a\ud800\u00e9"} "#).unwrap();
        assert_eq!(value.get("n").unwrap().as_number().unwrap().to_string(), "123456789012345678901234567890.5");
        assert_eq!(value.get("s").unwrap().as_str().unwrap(), "a\u{fffd}é");
    }

    #[test]
    fn undoes_escapes_as_serde_json_does() {
        let text = r#""é\"\\\/\b\f\n\r\t\u0041\ud83d\ude00\u005c\\u0041 end""#;
        assert_eq!(decode(text).unwrap().as_str().unwrap(), &serde_json::from_str::<String>(text).unwrap());
    }

    #[test]
    fn says_why_a_text_is_not_a_value() {
        assert_eq!(decode("[1,\n x]").err(), Some(JsonError::Syntax { line: 2, column: 2 }));
        assert_eq!(decode("[1").err(), Some(JsonError::EndsEarly));
        assert_eq!(decode(r#"{"a": 1, "a": "b"}"#).err(), Some(JsonError::RepeatedKey));
        assert_eq!(decode(&("[".repeat(5000) + &"]".repeat(5000))).err(), Some(JsonError::TooDeep));
    }

    #[test]
    fn types_read_back_as_written() {
        let text = r#"["map",["object",{"a":["tuple",["bool","dynamic"]],"b":["set","number"]},["b"]]]"#;
        assert_eq!(serde_json::to_string(&serde_json::from_str::<Type>(text).unwrap()).unwrap(), text);
        assert!(serde_json::from_str::<Type>(r#"["list"]"#).is_err());
    }
}
