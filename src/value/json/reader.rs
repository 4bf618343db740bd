//! Reading typed structures from JSON with `scan`, so that what they ignore or keep as `Raw` costs little.

use std::borrow::Cow;
use std::fmt;

use serde::de::value::Error;
use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, IntoDeserializer, Visitor};

use super::{Text, scan};
use crate::limits::JSON_DEPTH;

/// The text of one well-formed value. Only a `Reader` can give one.
#[derive(Clone, Copy)]
pub struct Raw<'a>(&'a str);

impl<'a> Raw<'a> {
    /// Asks a `Reader` for a value's text.
    const REQUEST: &'static str = "Raw";

    pub fn text(self) -> &'a str {
        self.0
    }
}

impl<'a> From<&'a serde_json::value::RawValue> for Raw<'a> {
    fn from(raw: &'a serde_json::value::RawValue) -> Raw<'a> {
        Raw(raw.get())
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Raw<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Raw<'a>, D::Error> {
        struct Whole;
        impl<'de> Visitor<'de> for Whole {
            type Value = &'de str;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("JSON")
            }

            fn visit_borrowed_str<E>(self, text: &'de str) -> Result<&'de str, E> {
                Ok(text)
            }
        }
        deserializer.deserialize_newtype_struct(Raw::REQUEST, Whole).map(Raw)
    }
}

pub struct Reader<'a> {
    text: &'a str,
    pub offset: usize,
    depth: usize,
    /// No part of the innermost object or array has been read yet.
    is_first: bool,
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str) -> Reader<'a> {
        Reader { text, offset: scan::after_space(text.as_bytes(), 0), depth: 0, is_first: false }
    }

    /// The next value. `None` if it is not JSON, or not of this shape.
    pub fn read<T: Deserialize<'a>>(&mut self) -> Option<T> {
        T::deserialize(self).ok()
    }

    /// The members of the next value, which is an object. Given names, it leaves out the others.
    pub fn members(&mut self, only: Option<&[&str]>) -> Option<Vec<(Cow<'a, str>, Raw<'a>)>> {
        let mut members = Vec::new();
        self.enter()?;
        while self.has_part(b'}')? {
            let (key, value) = (self.key()?, self.raw()?);
            if only.is_none_or(|names| names.contains(&&*key)) {
                members.push((key, value));
            }
        }
        Some(members)
    }

    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.offset).copied()
    }

    fn raw(&mut self) -> Option<Raw<'a>> {
        let start = self.offset;
        self.offset = scan::value_end(self.text.as_bytes(), start, self.depth)?;
        self.text.get(start..self.offset).map(Raw)
    }

    pub fn string(&mut self) -> Option<Cow<'a, str>> {
        let start = self.offset;
        let (end, has_escape) = scan::string_end(self.text.as_bytes(), start)?;
        self.offset = end;
        match has_escape {
            false => self.text.get(start + 1..end - 1).map(Cow::Borrowed),
            true => serde_json::from_str::<Text>(self.text.get(start..end)?).ok().map(|text| text.0),
        }
    }

    fn key(&mut self) -> Option<Cow<'a, str>> {
        let key = self.string()?;
        self.offset = scan::after_colon(self.text.as_bytes(), self.offset)?;
        Some(key)
    }

    fn enter(&mut self) -> Option<()> {
        (self.offset, self.depth, self.is_first) = (self.offset + 1, self.depth + 1, true);
        (self.depth <= JSON_DEPTH).then_some(())
    }

    /// Moves to the next part of an object or array, or past its end.
    fn has_part(&mut self, close: u8) -> Option<bool> {
        self.offset = scan::after_space(self.text.as_bytes(), self.offset);
        match (self.peek()?, std::mem::take(&mut self.is_first)) {
            (next, _) if next == close => (self.offset, self.depth) = (self.offset + 1, self.depth - 1),
            (b',', false) => {
                self.offset = scan::after_space(self.text.as_bytes(), self.offset + 1);
                return Some(true);
            }
            (_, is_first) => return is_first.then_some(true),
        }
        Some(false)
    }
}

fn sound<T>(result: Option<T>) -> Result<T, Error> {
    result.ok_or_else(|| de::Error::custom("not JSON"))
}

fn visit_text<'a, V: Visitor<'a>>(text: Cow<'a, str>, visitor: V) -> Result<V::Value, Error> {
    match text {
        Cow::Borrowed(text) => visitor.visit_borrowed_str(text),
        Cow::Owned(text) => visitor.visit_string(text),
    }
}

impl<'a> Deserializer<'a> for &mut Reader<'a> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        match sound(self.peek())? {
            b'"' => visit_text(sound(self.string())?, visitor),
            open @ (b'{' | b'[') => {
                let depth = self.depth;
                sound(self.enter())?;
                let value = if open == b'{' { visitor.visit_map(&mut *self) } else { visitor.visit_seq(&mut *self) }?;
                // A visitor that stops early has been given more than its shape holds.
                sound((self.depth == depth).then_some(value))
            }
            _ => match sound(self.raw())?.0 {
                "null" => visitor.visit_unit(),
                "true" => visitor.visit_bool(true),
                "false" => visitor.visit_bool(false),
                digits => visitor.visit_u64(sound(digits.parse().ok())?),
            },
        }
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.peek() == Some(b'n') {
            sound(self.raw()).and_then(|_| visitor.visit_none())
        } else {
            visitor.visit_some(self)
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(self, name: &'static str, visitor: V) -> Result<V::Value, Error> {
        if name == Raw::REQUEST {
            visitor.visit_borrowed_str(sound(self.raw())?.0)
        } else {
            visitor.visit_newtype_struct(self)
        }
    }

    fn deserialize_enum<V: Visitor<'a>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Error> {
        visitor.visit_enum(sound(self.string())?.into_deserializer())
    }

    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        sound(self.raw()).and_then(|_| visitor.visit_unit())
    }

    serde::forward_to_deserialize_any! {
        <W: Visitor<'a>>
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct seq tuple
        tuple_struct map struct identifier
    }
}

impl<'a> de::MapAccess<'a> for Reader<'a> {
    type Error = Error;

    fn next_key_seed<K: DeserializeSeed<'a>>(&mut self, seed: K) -> Result<Option<K::Value>, Error> {
        if !sound(self.has_part(b'}'))? {
            return Ok(None);
        }
        seed.deserialize(sound(self.key())?.into_deserializer()).map(Some)
    }

    fn next_value_seed<V: DeserializeSeed<'a>>(&mut self, seed: V) -> Result<V::Value, Error> {
        seed.deserialize(self)
    }
}

impl<'a> de::SeqAccess<'a> for Reader<'a> {
    type Error = Error;

    fn next_element_seed<T: DeserializeSeed<'a>>(&mut self, seed: T) -> Result<Option<T::Value>, Error> {
        if sound(self.has_part(b']'))? { seed.deserialize(self).map(Some) } else { Ok(None) }
    }
}
