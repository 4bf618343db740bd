//! Terraform's values: typed, immutable and cheap to clone, and possibly unknown or marked in any part.

mod collection;
mod convert;
mod equality;
pub mod json;
mod members;
mod number;
mod path;
mod set_order;
mod size;
mod types;
mod unconverted;
mod unify;
mod unknown;

use std::rc::Rc;

use unicode_normalization::{UnicodeNormalization, is_nfc_stream_safe};

pub use collection::{Entries, Items, Summary};
pub use convert::{IncompleteObject, Mismatch, convertible};
pub use members::Members;
pub use number::{Number, NumberError};
pub use path::{Path, PathStep};
pub use size::Size;
pub use types::{Field, Type};
pub use unify::{shared_type, unify};
pub use unknown::{Bounds, Symbol, Unknown};

use crate::meter;
use crate::source::{Span, Str};

bitflags::bitflags! {
    /// Facts that follow a value into whatever is computed from it.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Marks: u8 {
        const SENSITIVE = 1;
        const EPHEMERAL = 2;
        /// Unknown to us, though Terraform may know it when it plans: a data source, say.
        const UNSEEN = 4;
        /// Known, but a provider may convert it, so no error may rest on it.
        const INEXACT = 8;
        /// Unknown for a reason that the report gives already: a fault, or a variable with no value.
        const EXCUSED = 16;
        /// In a policy: it rests on an attribute that the source leaves out, and that a provider may set.
        const ASSUMED = 32;
        /// Text made from what a name or a mark says is a secret. Terraform knows nothing of this: it only hides.
        const CONCEALED = 64;
        /// In a policy: it is as written, and Terraform may yet convert it to a string, a number or a bool.
        const UNCONVERTED = 128;

        const SECRET = Self::SENSITIVE.bits() | Self::EPHEMERAL.bits();
        /// No message may show it.
        const HIDDEN = Self::SECRET.bits() | Self::CONCEALED.bits();
        /// Terraform may know more of it than we do, or hold it in another form.
        const UNCERTAIN = Self::UNSEEN.bits() | Self::INEXACT.bits() | Self::EXCUSED.bits() | Self::ASSUMED.bits();
    }
}

#[derive(Clone, Debug)]
pub struct Value {
    pub kind: Kind,
    /// The marks on this value as a whole. Its parts may have more.
    pub marks: Marks,
    /// Where it was written. Comparisons ignore this.
    pub origin: Span,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Null(Type),
    Unknown(Rc<Unknown>),
    Bool(bool),
    Number(Number),
    /// In Unicode normal form C.
    String(Str),
    List(Rc<Items>),
    /// In Terraform's order, with the elements' marks moved to the set.
    Set(Rc<Items>),
    Tuple(Rc<Items>),
    Map(Rc<Entries>),
    Object(Rc<Entries>),
}

/// Terraform keeps every string and key in Unicode normal form C, with a joiner after each 30 combining marks.
pub fn normalize(text: Str) -> Str {
    meter::spend_on_bytes(text.len());
    if text.is_ascii() {
        return text;
    }
    meter::spend(text.len());
    if is_nfc_stream_safe(&text) { text } else { text.stream_safe().nfc().collect() }
}

impl Value {
    pub fn new(kind: Kind) -> Value {
        Value { kind, marks: Marks::empty(), origin: Span::NONE }
    }

    pub fn null(ty: Type) -> Value {
        Value::new(Kind::Null(ty))
    }

    pub fn string(text: impl Into<Str>) -> Value {
        Value::new(Kind::String(normalize(text.into())))
    }

    pub fn marked(mut self, marks: Marks) -> Value {
        self.marks |= marks;
        self
    }

    pub fn at(mut self, origin: Span) -> Value {
        self.origin = origin;
        self
    }

    /// This value as taken out of, or made to stand for, another: it gains those marks, and that origin if it has none.
    pub fn within(mut self, whole: &Value) -> Value {
        self.origin = self.origin.or(whole.origin);
        self.marked(whole.marks)
    }

    pub fn ty(&self) -> Type {
        match &self.kind {
            Kind::Null(ty) => ty.clone(),
            Kind::Unknown(unknown) => unknown.ty.clone(),
            Kind::Bool(_) => Type::Bool,
            Kind::Number(_) => Type::Number,
            Kind::String(_) => Type::String,
            Kind::List(items) | Kind::Set(items) | Kind::Tuple(items) => items.ty(),
            Kind::Map(entries) | Kind::Object(entries) => entries.ty(),
        }
    }

    /// A null or unknown whose very type is open.
    pub fn is_dynamic(&self) -> bool {
        matches!(self.kind, Kind::Null(Type::Dynamic)) || self.as_unknown().is_some_and(|u| u.ty == Type::Dynamic)
    }

    pub fn is_null(&self) -> bool {
        matches!(self.kind, Kind::Null(_))
    }

    /// Known at the top: its parts may not be.
    pub fn is_known(&self) -> bool {
        !matches!(self.kind, Kind::Unknown(_))
    }

    pub fn is_wholly_known(&self) -> bool {
        !self.summary().has_unknown
    }

    pub fn size(&self) -> Size {
        self.summary().size
    }

    /// The marks on this value and on all its parts.
    pub fn deep_marks(&self) -> Marks {
        self.summary().marks
    }

    /// Whether some part has this mark for Terraform too. What we cannot see may get more marks from us than it should,
    /// unless it is simply a resource's attribute.
    pub fn has_certain(&self, mark: Marks) -> bool {
        let is_exact = |unknown: &Unknown| unknown.symbol.is_some() || !self.marks.contains(Marks::UNSEEN);
        self.deep_marks().contains(mark)
            && self.as_unknown().is_none_or(is_exact)
            && (self.marks.contains(mark) || self.parts().any(|part| part.has_certain(mark)))
    }

    /// The ephemeral mark of what only we cannot see. It goes wherever it would from a known value.
    pub fn unseen_ephemeral(&self) -> Marks {
        if self.marks.contains(Marks::UNSEEN) { self.marks & Marks::EPHEMERAL } else { Marks::empty() }
    }

    /// Whether Terraform may hold some part of it in a type other than ours.
    pub fn has_uncertain_type(&self) -> bool {
        let Summary { marks, has_unknown_type, .. } = self.summary();
        marks.contains(Marks::INEXACT) || marks.contains(Marks::UNSEEN) && has_unknown_type
    }

    /// Without any of these marks, at any depth.
    pub fn without(&self, marks: Marks) -> Value {
        if !self.deep_marks().intersects(marks) {
            return self.clone();
        }
        Value { marks: self.marks - marks, ..self.map_parts(|part| part.without(marks)) }
    }

    /// As if written nowhere, at any depth.
    pub fn without_origins(&self) -> Value {
        self.map_parts(Value::without_origins).at(Span::NONE)
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Kind::Bool(value) = self.kind { Some(value) } else { None }
    }

    pub fn as_number(&self) -> Option<&Number> {
        if let Kind::Number(number) = &self.kind { Some(number) } else { None }
    }

    pub fn as_str(&self) -> Option<&Str> {
        if let Kind::String(text) = &self.kind { Some(text) } else { None }
    }

    pub fn as_unknown(&self) -> Option<&Unknown> {
        if let Kind::Unknown(unknown) = &self.kind { Some(unknown) } else { None }
    }

    /// What it is, for a message: "null", "a list of strings".
    pub fn describe(&self) -> String {
        if self.is_null() { "null".into() } else { self.ty().describe() }
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Value {
        Value::new(Kind::Bool(value))
    }
}

/// `None` is a bool that is not known yet.
impl From<Option<bool>> for Value {
    fn from(value: Option<bool>) -> Value {
        value.map_or_else(|| Value::unknown(Type::Bool).not_null(), Value::from)
    }
}

impl From<Number> for Value {
    fn from(number: Number) -> Value {
        Value::new(Kind::Number(number))
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Value {
        Number::from(count).into()
    }
}
