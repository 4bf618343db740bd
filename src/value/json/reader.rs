//! Reading typed structures from JSON with `scan`, so that what they ignore or keep as `Raw` costs little.

use std::borrow::Cow;
use std::fmt;

use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, IntoDeserializer, Visitor};
use serde_json::value::RawValue;

use super::{JsonError, scan};
use crate::limits::JSON_DEPTH;

/// The text of one well-formed value. Only a `Reader` can give one.
#[derive(Clone, Copy)]
pub struct Raw<'a>(&'a str);

impl<'a> Raw<'a> {
    /// Asks a `Reader` for a value's text.
    const REQUEST: &'static str = "Raw";

    pub const NULL: Raw<'static> = Raw("null");

    /// A text that holds one value and nothing else.
    pub fn whole(text: &'a str) -> Result<Raw<'a>, JsonError> {
        let mut reader = Reader::new(text);
        match reader.raw() {
            Some(raw) if scan::after_space(text.as_bytes(), reader.offset) == text.len() => Ok(raw),
            _ => Err(serde_json::from_str::<&RawValue>(text).map_or_else(JsonError::from, |_| JsonError::TooDeep)),
        }
    }

    pub fn text(self) -> &'a str {
        self.0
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

    /// Moves to the value of an object's next member, or past its end. Given names, it passes over the others.
    pub(super) fn next_member(&mut self, only: Option<&[&str]>) -> Option<Option<Cow<'a, str>>> {
        while self.has_part(b'}')? {
            let name = self.key()?;
            if only.is_none_or(|names| names.contains(&&*name)) {
                return Some(Some(name));
            }
            self.offset = scan::value_end(self.text.as_bytes(), self.offset, self.depth)?;
        }
        Some(None)
    }

    #[inline(always)]
    pub(super) fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.offset).copied()
    }

    pub(super) fn raw(&mut self) -> Option<Raw<'a>> {
        let start = self.offset;
        self.offset = scan::value_end(self.text.as_bytes(), start, self.depth)?;
        self.text.get(start..self.offset).map(Raw)
    }

    #[inline(always)]
    pub(super) fn string(&mut self) -> Option<Cow<'a, str>> {
        let start = self.offset;
        let (end, has_escape) = scan::string_end(self.text.as_bytes(), start)?;
        self.offset = end;
        let inside = self.text.get(start + 1..end - 1)?;
        if has_escape { unescaped(inside).map(Cow::Owned) } else { Some(Cow::Borrowed(inside)) }
    }

    #[inline(always)]
    fn key(&mut self) -> Option<Cow<'a, str>> {
        let key = self.string()?;
        self.offset = scan::after_colon(self.text.as_bytes(), self.offset)?;
        Some(key)
    }

    pub(super) fn enter(&mut self) -> Option<()> {
        (self.offset, self.depth, self.is_first) = (self.offset + 1, self.depth + 1, true);
        (self.depth <= JSON_DEPTH).then_some(())
    }

    fn inside<T>(&mut self, open: u8, read: impl FnOnce(&mut Self) -> Result<T, Error>) -> Result<T, Error> {
        let depth = self.depth;
        sound(self.peek().filter(|next| *next == open).and_then(|_| self.enter()))?;
        let value = read(self)?;
        // A visitor that stops early has been given more than its shape holds.
        sound((self.depth == depth).then_some(value))
    }

    /// Moves to the next part of an object or array, or past its end.
    #[inline(always)]
    pub(super) fn has_part(&mut self, close: u8) -> Option<bool> {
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

/// The inside of a well-formed string. Half a surrogate pair becomes U+FFFD, as in Terraform.
#[inline(never)]
fn unescaped(mut rest: &str) -> Option<String> {
    let mut text = String::with_capacity(rest.len());
    while let Some(backslash) = rest.bytes().position(|byte| byte == b'\\') {
        text += rest.get(..backslash)?;
        rest = rest.get(backslash..)?;
        let character = match rest.as_bytes().get(1)? {
            b'u' => {
                let units = std::iter::from_fn(|| {
                    let (digits, after) = rest.strip_prefix("\\u")?.split_at_checked(4)?;
                    rest = after;
                    u16::from_str_radix(digits, 16).ok()
                });
                text.extend(char::decode_utf16(units).map(|decoded| decoded.unwrap_or(char::REPLACEMENT_CHARACTER)));
                continue;
            }
            b'b' => '\u{8}',
            b'f' => '\u{c}',
            b'n' => '\n',
            b'r' => '\r',
            b't' => '\t',
            same => char::from(*same),
        };
        text.push(character);
        rest = rest.get(2..)?;
    }
    Some(text + rest)
}

fn sound<T>(result: Option<T>) -> Result<T, Error> {
    result.ok_or(Error)
}

/// It says nothing more, since serde's own messages would quote the text.
#[derive(Debug)]
pub struct Error;

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("not JSON of the expected shape")
    }
}

impl std::error::Error for Error {}

impl de::Error for Error {
    fn custom<T>(_: T) -> Error {
        Error
    }
}

impl<'a> Deserializer<'a> for &mut Reader<'a> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        match sound(self.peek())? {
            b'"' => self.deserialize_str(visitor),
            b'{' => self.deserialize_map(visitor),
            b'[' => self.deserialize_seq(visitor),
            _ => match sound(self.raw())?.0 {
                "null" => visitor.visit_unit(),
                "true" => visitor.visit_bool(true),
                "false" => visitor.visit_bool(false),
                digits => visitor.visit_u64(sound(digits.parse().ok())?),
            },
        }
    }

    fn deserialize_str<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        match sound(self.string())? {
            Cow::Borrowed(text) => visitor.visit_borrowed_str(text),
            Cow::Owned(text) => visitor.visit_string(text),
        }
    }

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        self.inside(b'{', |reader| visitor.visit_map(reader))
    }

    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        self.inside(b'[', |reader| visitor.visit_seq(reader))
    }

    fn deserialize_struct<V: Visitor<'a>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Error> {
        self.deserialize_map(visitor)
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
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char string bytes byte_buf unit unit_struct tuple
        tuple_struct identifier
    }
}

impl<'a> de::MapAccess<'a> for Reader<'a> {
    type Error = Error;

    fn next_key_seed<K: DeserializeSeed<'a>>(&mut self, seed: K) -> Result<Option<K::Value>, Error> {
        sound(self.next_member(None))?.map(|name| seed.deserialize(name.into_deserializer())).transpose()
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
