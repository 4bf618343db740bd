//! Parts of a plan that are still text, and the masks that say what in them is unknown or sensitive.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use memchr::memmem;
use serde::{Deserialize, Deserializer};

use super::PlanError;
use crate::limits::NESTING;
use crate::source::Str;
use crate::value::json::{JsonError, Node, Raw, Reader, decode_raw};
use crate::value::{Marks, Type, Value};

/// Valid JSON that has not been decoded. Unlike an `Option`, it tells `null` from absent.
#[derive(Clone, Copy, Default)]
pub struct Lazy<'a>(Option<Raw<'a>>);

impl<'de: 'a, 'a> Deserialize<'de> for Lazy<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Lazy<'a>, D::Error> {
        Deserialize::deserialize(deserializer).map(|raw| Lazy(Some(raw)))
    }
}

impl<'a> Lazy<'a> {
    pub fn is_present(self) -> bool {
        self.0.is_some()
    }

    /// Null if it is absent.
    pub fn decode(self) -> Result<Value, PlanError> {
        Masked { value: self, ..Masked::default() }.decode(None)
    }

    pub(super) fn text(self) -> &'a str {
        self.0.map_or("null", Raw::text)
    }

    pub(super) fn is_object(self) -> bool {
        self.text().starts_with('{')
    }

    /// The default if it is absent or null.
    pub(super) fn parse<T: Deserialize<'a> + Default>(self) -> Result<T, PlanError> {
        Reader::new(self.text()).read::<Option<T>>().map(Option::unwrap_or_default).ok_or(PlanError::Malformed)
    }

    /// Given names, it leaves out an object's other members.
    fn parts(self, only: Option<&[&str]>) -> Result<Vec<(Key<'a>, Lazy<'a>)>, JsonError> {
        Ok(match self.0.map(|raw| Node::open_only(raw, only)).transpose()? {
            Some(Node::Object(members)) => {
                members.into_iter().map(|(name, raw)| (Key::Name(name), Lazy(Some(raw)))).collect()
            }
            Some(Node::Array(items)) => {
                items.into_iter().enumerate().map(|(at, raw)| (Key::Index(at), Lazy(Some(raw)))).collect()
            }
            _ => Vec::new(),
        })
    }

    /// As a mask: whether it covers the whole value.
    fn covers_all(self) -> bool {
        self.text() == "true"
    }

    /// As a mask: false if it certainly covers nothing. Most are empty skeletons, which this spares opening.
    pub(super) fn may_cover_some(self) -> bool {
        static TRUE: LazyLock<memmem::Finder> = LazyLock::new(|| memmem::Finder::new("true"));
        TRUE.find(self.text().as_bytes()).is_some()
    }

    /// As a mask: those of its parts that may cover something.
    fn mask_parts(self, only: Option<&[&str]>) -> Result<BTreeMap<Key<'a>, Lazy<'a>>, JsonError> {
        let mut covering = BTreeMap::new();
        if self.may_cover_some() {
            covering.extend(self.parts(only)?.into_iter().filter(|(_, mask)| mask.may_cover_some()));
        }
        Ok(covering)
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Key<'a> {
    Index(usize),
    Name(Cow<'a, str>),
}

/// A value with its masks, which have its shape and are `true` where they apply.
#[derive(Clone, Copy, Default)]
pub struct Masked<'a> {
    pub value: Lazy<'a>,
    pub unknown: Lazy<'a>,
    pub sensitive: Lazy<'a>,
}

impl<'a> Masked<'a> {
    pub fn known(value: Lazy<'a>, sensitive: Lazy<'a>) -> Masked<'a> {
        Masked { value, sensitive, unknown: Lazy::default() }
    }

    /// Given names, it leaves out an object's other attributes.
    pub fn decode(self, only: Option<&[&str]>) -> Result<Value, PlanError> {
        Ok(self.decode_at(0, only)?)
    }

    fn decode_at(self, depth: usize, only: Option<&[&str]>) -> Result<Value, JsonError> {
        let (is_object, is_array) = (self.value.is_object(), self.value.text().starts_with('['));
        let is_scalar = !is_object && !is_array;
        // A mask for parts that a value lacks is taken to cover all of it.
        let covers = |mask: Lazy| mask.covers_all() || is_scalar && mask.may_cover_some();
        let marks = if covers(self.sensitive) { Marks::SENSITIVE } else { Marks::empty() };
        if covers(self.unknown) {
            return Ok(Value::unknown(Type::Dynamic).marked(marks));
        }
        if is_scalar || depth > NESTING {
            return Ok(self
                .value
                .0
                .map_or(Ok(Value::null(Type::Dynamic)), |raw| decode_raw(raw, depth))?
                .marked(marks));
        }

        let (mut items, mut entries) = (Vec::new(), Vec::new());
        for (key, part) in self.parts(only)? {
            match key {
                Key::Index(_) => items.push(part.decode_at(depth + 1, None)?),
                Key::Name(name) => entries.push((Str::new(name), part.decode_at(depth + 1, None)?)),
            }
        }
        Ok(if is_object { Value::object(entries) } else { Value::tuple(items) }.marked(marks))
    }

    /// With those that only the mask has: an unknown attribute is missing from the value.
    fn parts(self, only: Option<&[&str]>) -> Result<Vec<(Key<'a>, Masked<'a>)>, JsonError> {
        let (mut unknown, sensitive) = (self.unknown.mask_parts(only)?, self.sensitive.mask_parts(only)?);
        let masked = |key: Key<'a>, value, unknown| {
            let sensitive = sensitive.get(&key).copied().unwrap_or_default();
            (key, Masked { value, unknown, sensitive })
        };
        let present = self.value.parts(only)?.into_iter().map(|(key, value)| {
            let unknown = unknown.remove(&key).unwrap_or_default();
            masked(key, value, unknown)
        });
        let mut all: Vec<_> = present.collect();
        all.extend(unknown.into_iter().map(|(key, unknown)| masked(key, Lazy::default(), unknown)));
        Ok(all)
    }

    /// The sensitive parts with their names, without decoding the rest.
    pub fn sensitive_parts(
        self,
        name: &str,
        depth: usize,
        found: &mut impl FnMut(&str, Value),
    ) -> Result<(), JsonError> {
        if !self.sensitive.may_cover_some() || self.value.text() == "null" {
            return Ok(());
        }
        if self.sensitive.covers_all() || !self.value.text().starts_with(['{', '[']) || depth > NESTING {
            found(name, self.decode_at(depth, None)?);
            return Ok(());
        }
        self.parts(None)?.into_iter().try_for_each(|(key, part)| match key {
            Key::Name(name) => part.sensitive_parts(&name, depth + 1, found),
            Key::Index(_) => part.sensitive_parts(name, depth + 1, found),
        })
    }

    /// The value with only the attributes that are not sensitive and whose JSON passes a test, if the whole does.
    pub fn exposed(self, test: &dyn Fn(&str) -> bool) -> Result<Option<Value>, JsonError> {
        if self.sensitive.covers_all() || !test(self.value.text()) {
            return Ok(None);
        }
        self.decode_where(&|_, part| !part.sensitive.covers_all() && test(part.value.text())).map(Some)
    }

    /// It leaves out those of an object's attributes that fail a test.
    pub fn decode_where(self, test: &dyn Fn(&str, Masked) -> bool) -> Result<Value, JsonError> {
        if !self.value.is_object() {
            return self.decode_at(0, None);
        }
        let entries = self.parts(None)?.into_iter().filter_map(|(key, part)| match key {
            Key::Name(name) if test(&name, part) => Some(part.decode_at(1, None).map(|value| (Str::new(name), value))),
            _ => None,
        });
        Ok(Value::object(entries.collect::<Result<Vec<_>, _>>()?))
    }
}
