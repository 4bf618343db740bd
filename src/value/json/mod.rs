//! Reading JSON as Terraform does. serde_json would round its numbers, and is slower in V8.

mod decode;
mod mask;
mod reader;
mod scan;
mod types;

use std::borrow::Cow;
use std::fmt;
use std::ops::Deref;

pub use decode::{Attributes, Decoder, decode};
pub use mask::Mask;
pub use reader::{Raw, Reader};
use serde::de::Visitor;
use serde::{Deserialize, Deserializer};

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
}
