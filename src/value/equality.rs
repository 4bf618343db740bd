//! Terraform's `==`.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHashSet;

use super::{Kind, Marks, Type, Value};
use crate::meter;
use crate::source::Str;

impl Value {
    /// `None` when the answer depends on an unknown. Marks and origins play no part.
    pub fn equals(&self, other: &Value) -> Option<bool> {
        meter::spend(1);
        match (&self.kind, &other.kind) {
            (Kind::String(a), Kind::String(b)) => {
                meter::spend_on_bytes(a.len().min(b.len()) / 4);
                Some(a == b)
            }
            (Kind::Number(a), Kind::Number(b)) => Some(a == b),
            (Kind::Bool(a), Kind::Bool(b)) => Some(a == b),
            (Kind::Unknown(_), Kind::Unknown(_)) => {
                let (a, b) = self.comparable_symbol().zip(other.comparable_symbol())?;
                if a == b {
                    return Some(true);
                }
                let differ = a.is_identity() && b.is_identity() && a.instance != b.instance && !a.may_share_id_with(b);
                differ.then_some(false)
            }
            (Kind::Unknown(unknown), _) => unknown.excludes(other).then_some(false),
            (_, Kind::Unknown(unknown)) => unknown.excludes(self).then_some(false),
            (Kind::Null(_), _) | (_, Kind::Null(_)) => Some(self.is_null() == other.is_null()),
            _ => self.structure_equals(other),
        }
    }

    /// A policy's `==`. A plan does not say which kind of collection a value is, so that plays no part either.
    /// It is also `None` when the answer depends on how a value is converted.
    pub fn resembles(&self, other: &Value) -> Option<bool> {
        if self.has_member_not_in(other) || other.has_member_not_in(self) {
            return Some(false);
        }
        let is_like = |value: &Value, is_kind: fn(&Type) -> bool| match &value.kind {
            Kind::Null(_) | Kind::Bool(_) | Kind::Number(_) | Kind::String(_) => false,
            _ => is_kind(&value.ty()),
        };
        let are_both = |is_kind| is_like(self, is_kind) && is_like(other, is_kind);
        if !are_both(Type::is_sequence) && !are_both(Type::is_mapping) || !self.is_known() && !other.is_known() {
            let answer = self.equals(other);
            let may_change = answer == Some(false) && (self.may_become(other) || other.may_become(self));
            return if may_change { None } else { answer };
        }
        meter::spend(meter::EXPRESSION);
        let ((least, most), (other_least, other_most)) = (self.length_bounds(), other.length_bounds());
        if most < other_least || other_most < least {
            return Some(false);
        }
        if !self.is_known() || !other.is_known() {
            return None;
        }
        if matches!(self.kind, Kind::Set(_)) || matches!(other.kind, Kind::Set(_)) {
            return self.has_same_elements(other);
        }
        let answers =
            self.parts().zip(other.parts()).map(|(a, b)| self.part_as_seen(a).resembles(&other.part_as_seen(b)));
        let answers: Vec<_> = answers.chain([Some(self.keys().eq(other.keys()))]).collect();
        if answers.contains(&Some(false)) { Some(false) } else { (!answers.contains(&None)).then_some(true) }
    }

    fn part_as_seen(&self, part: &Value) -> Value {
        part.clone().marked(self.marks & Marks::UNCONVERTED)
    }

    fn has_same_elements(&self, other: &Value) -> Option<bool> {
        if !self.is_wholly_known() || !other.is_wholly_known() {
            return None;
        }
        let are_same = |key: fn(&Value) -> Value| {
            let [own, others] = [self, other].map(|value| value.parts().map(key).collect::<FxHashSet<_>>());
            own == others
        };
        if are_same(Value::clone) {
            return Some(true);
        }
        let is_unconverted = (self.deep_marks() | other.deep_marks()).contains(Marks::UNCONVERTED);
        if is_unconverted && are_same(Value::conversion_key) { None } else { Some(false) }
    }

    /// Whether it is an unknown that is certain to hold something that a known value lacks.
    fn has_member_not_in(&self, other: &Value) -> bool {
        let Some(members) = self.members().filter(|_| other.is_known()) else { return false };
        let certain = &members.certain;
        let differs =
            |own: &Value, part: &Value| certain.part_as_seen(own).resembles(&other.part_as_seen(part)) == Some(false);
        match certain.as_entries() {
            Some(entries) => entries.iter().any(|(key, own)| other.get(key).is_none_or(|part| differs(own, part))),
            None => certain.parts().any(|own| meter::check().is_ok() && other.parts().all(|part| differs(own, part))),
        }
    }

    fn keys(&self) -> impl Iterator<Item = &Str> {
        self.as_entries().unwrap_or_default().iter().map(|(key, _)| key).inspect(|key| meter::spend_on_bytes(key.len()))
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
        if self.length_bounds() != other.length_bounds() || !self.keys().eq(other.keys()) {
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
        meter::spend(4);
        match &self.kind {
            Kind::String(text) => text.hash(state),
            Kind::Number(number) => number.hash(state),
            Kind::Bool(truth) => truth.hash(state),
            Kind::Map(_) | Kind::Object(_) => self.as_entries().hash(state),
            _ => self.as_items().hash(state),
        }
    }
}
