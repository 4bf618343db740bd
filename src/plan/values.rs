//! Parts of a plan that are still text, and the masks that say what in them is unknown or sensitive.

use std::sync::LazyLock;

use memchr::memmem;
use serde::{Deserialize, Deserializer};

use super::PlanError;
use crate::value::json::{Attributes, Decoder, JsonError, Mask, Raw, Reader};
use crate::value::{Marks, Value};

/// With more names than this, comparing each attribute with them all costs more than decoding it.
const FEW_NAMES: usize = 16;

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
        self.raw().text()
    }

    pub(super) fn is_object(self) -> bool {
        self.text().starts_with('{')
    }

    /// The default if it is absent or null.
    pub(super) fn parse<T: Deserialize<'a> + Default>(self) -> Result<T, PlanError> {
        Reader::new(self.text()).read::<Option<T>>().map(Option::unwrap_or_default).ok_or(PlanError::Malformed)
    }

    fn raw(self) -> Raw<'a> {
        self.0.unwrap_or(Raw::NULL)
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

    fn as_mask(self, only: Option<&[&str]>) -> Result<Mask<'a>, JsonError> {
        if self.may_cover_some() { Mask::read(self.raw(), only).ok_or(JsonError::TooDeep) } else { Ok(Mask::Nothing) }
    }
}

/// A value with its masks.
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
        let (unknown, sensitive) = (self.unknown.as_mask(only)?, self.sensitive.as_mask(only)?);
        let attributes = only.map_or(Attributes::All, Attributes::Named);
        Ok(Decoder::new(&unknown, &sensitive).decode(self.value.raw(), attributes)?)
    }

    /// It leaves out those of an object's known attributes whose name, JSON and sensitivity fail a test.
    pub fn decode_where(self, test: &dyn Fn(&str, &str, &Mask) -> bool) -> Result<Value, JsonError> {
        let sensitive = self.sensitive.as_mask(None)?;
        let test = |name: &str, json: &str| test(name, json, sensitive.attribute(name));
        Decoder::new(&Mask::Nothing, &sensitive).decode(self.value.raw(), Attributes::Passing(&test))
    }

    /// The sensitive parts with their names, decoding only the attributes that hold one.
    pub fn sensitive_parts(self, name: &str, found: &mut dyn FnMut(&str, &Value)) -> Result<(), JsonError> {
        if self.value.text() == "null" {
            return Ok(());
        }
        let sensitive = self.sensitive.as_mask(None)?;
        let names: Vec<&str>;
        let attributes = match &sensitive {
            Mask::Nothing => return Ok(()),
            Mask::Attributes(covered) if covered.len() <= FEW_NAMES => {
                names = covered.iter().map(|(name, _)| &**name).collect();
                Attributes::Named(&names)
            }
            _ => Attributes::All,
        };
        marked_parts(name, &Decoder::new(&Mask::Nothing, &sensitive).decode(self.value.raw(), attributes)?, found);
        Ok(())
    }

    /// The value with only the attributes that are not sensitive and whose JSON passes a test, if the whole does.
    pub fn exposed(self, test: &dyn Fn(&str) -> bool) -> Result<Option<Value>, JsonError> {
        if self.sensitive.covers_all() || !test(self.value.text()) {
            return Ok(None);
        }
        self.decode_where(&|_, json, sensitive| !matches!(sensitive, Mask::All) && test(json)).map(Some)
    }
}

fn marked_parts(name: &str, value: &Value, found: &mut dyn FnMut(&str, &Value)) {
    if value.marks.contains(Marks::SENSITIVE) {
        found(name, value);
    } else if value.deep_marks().contains(Marks::SENSITIVE) {
        value.as_items().unwrap_or_default().iter().for_each(|item| marked_parts(name, item, found));
        value.as_entries().unwrap_or_default().iter().for_each(|(name, part)| marked_parts(name, part, found));
    }
}
