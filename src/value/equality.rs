//! Terraform's `==`.

use std::hash::{Hash, Hasher};

use super::{Kind, Value};

impl Value {
    /// `None` when the answer depends on an unknown. Marks and origins play no part.
    pub fn equals(&self, other: &Value) -> Option<bool> {
        match (&self.kind, &other.kind) {
            (Kind::String(a), Kind::String(b)) => Some(a == b),
            (Kind::Number(a), Kind::Number(b)) => Some(a == b),
            (Kind::Bool(a), Kind::Bool(b)) => Some(a == b),
            (Kind::Unknown(_), Kind::Unknown(_)) => {
                let (a, b) = self.comparable_symbol().zip(other.comparable_symbol())?;
                (a == b || a.is_identity() && b.is_identity() && a.instance != b.instance).then(|| a == b)
            }
            (Kind::Unknown(unknown), _) => unknown.excludes(other).then_some(false),
            (_, Kind::Unknown(unknown)) => unknown.excludes(self).then_some(false),
            (Kind::Null(_), _) | (_, Kind::Null(_)) => Some(self.is_null() == other.is_null()),
            _ => self.structure_equals(other),
        }
    }

    fn structure_equals(&self, other: &Value) -> Option<bool> {
        let (own_type, other_type) = (self.ty(), other.ty());
        if self.summary().has_unknown_type || other.summary().has_unknown_type {
            return (!own_type.conforms_to(&other_type) && !other_type.conforms_to(&own_type)).then_some(false);
        }
        if own_type != other_type {
            return Some(false);
        }
        if matches!(self.kind, Kind::Set(_)) && !(self.is_wholly_known() && other.is_wholly_known()) {
            return None;
        }
        let [own_keys, other_keys] =
            [self, other].map(|value| value.as_entries().unwrap_or_default().iter().map(|(key, _)| key));
        if self.length_bounds() != other.length_bounds() || !own_keys.eq(other_keys) {
            return Some(false);
        }
        self.parts().zip(other.parts()).map(|(a, b)| a.equals(b)).find(|same| *same != Some(true)).unwrap_or(Some(true))
    }
}

/// Certain equality, for hash tables of wholly known values.
impl PartialEq for Value {
    fn eq(&self, other: &Value) -> bool {
        self.equals(other) == Some(true)
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match &self.kind {
            Kind::String(text) => text.hash(state),
            Kind::Number(number) => number.hash(state),
            Kind::Bool(truth) => truth.hash(state),
            Kind::Map(_) | Kind::Object(_) => self.as_entries().hash(state),
            _ => self.as_items().hash(state),
        }
    }
}
