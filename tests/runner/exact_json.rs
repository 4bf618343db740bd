//! JSON that keeps every digit of a number, and the order of an object's keys.

use std::fmt;

use indexmap::IndexMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

#[derive(Clone, PartialEq)]
pub enum Json {
    /// A number, `true`, `false` or `null`, as it was written.
    Literal(String),
    Text(String),
    Array(Vec<Json>),
    Object(IndexMap<String, Json>),
}

impl Json {
    pub fn null() -> Json {
        Json::Literal("null".into())
    }

    pub fn parse(text: &str) -> serde_json::Result<Json> {
        serde_json::from_str(text)
    }
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Json, D::Error> {
        let raw = Box::<RawValue>::deserialize(deserializer)?;
        let text = raw.get();
        let parsed = match text.chars().next() {
            Some('"') => serde_json::from_str(text).map(Json::Text),
            Some('[') => serde_json::from_str(text).map(Json::Array),
            Some('{') => serde_json::from_str(text).map(Json::Object),
            _ => Ok(Json::Literal(text.into())),
        };
        parsed.map_err(serde::de::Error::custom)
    }
}

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Json::Literal(text) => RawValue::from_string(text.clone()).unwrap().serialize(serializer),
            Json::Text(text) => text.serialize(serializer),
            Json::Array(elements) => elements.serialize(serializer),
            Json::Object(members) => members.serialize(serializer),
        }
    }
}

impl fmt::Display for Json {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&serde_json::to_string(self).unwrap())
    }
}
