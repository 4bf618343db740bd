//! Types, and type constraints: a constraint is a type that may hold `any` and optional attributes.

use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::rc::Rc;

use super::{Size, Value};
use crate::meter;
use crate::source::Str;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// `any`, and the type of a bare `null`.
    Dynamic,
    Bool,
    Number,
    String,
    List(Rc<Type>),
    Set(Rc<Type>),
    Map(Rc<Type>),
    Tuple(Rc<Members<Type>>),
    /// Sorted by name.
    Object(Rc<Members<Field>>),
}

/// The parts of a tuple or an object, with what would otherwise take a walk through them all.
#[derive(Debug)]
pub struct Members<T> {
    all: Vec<T>,
    size: Size,
    has_dynamic: bool,
    has_optional: bool,
    /// The object may have more attributes than these. Comparisons ignore this.
    is_open: bool,
}

impl<T> Members<T> {
    fn new(all: Vec<T>, describe: fn(&T) -> (&str, &Type, bool)) -> Members<T> {
        meter::spend(meter::EXPRESSION + all.len());
        let (mut size, mut has_dynamic, mut has_optional) = (Size::default(), false, false);
        for (name, ty, is_optional) in all.iter().map(describe) {
            size = size.beside(Size::of_text(name.len())).beside(ty.size().as_element());
            has_dynamic |= ty.has_dynamic();
            has_optional |= is_optional || ty.has_optional();
        }
        Members { all, size, has_dynamic, has_optional, is_open: false }
    }
}

impl<T> Deref for Members<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.all
    }
}

impl<T: Eq> PartialEq for Members<T> {
    fn eq(&self, other: &Members<T>) -> bool {
        self.size == other.size && {
            meter::spend(self.len());
            self.all == other.all
        }
    }
}

impl<T: Eq> Eq for Members<T> {}

impl<T: Hash> Hash for Members<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        meter::spend(self.len());
        self.all.hash(state);
    }
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: Str,
    pub ty: Type,
    /// What an optional attribute becomes when it is absent or null. Only a constraint has one.
    pub default: Option<Value>,
}

impl Field {
    pub fn required(name: impl Into<Str>, ty: Type) -> Field {
        Field { name: name.into(), ty, default: None }
    }
}

impl PartialEq for Field {
    fn eq(&self, other: &Field) -> bool {
        self.name == other.name && self.ty == other.ty && self.default.is_some() == other.default.is_some()
    }
}

impl Eq for Field {}

impl Hash for Field {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.name, &self.ty).hash(state);
    }
}

fn sorted_members(mut fields: Vec<Field>) -> Members<Field> {
    fields.sort_by(|a, b| a.name.cmp(&b.name));
    Members::new(fields, |field| (&field.name, &field.ty, field.default.is_some()))
}

impl Type {
    pub fn list(element: Type) -> Type {
        Type::List(Rc::new(element))
    }

    pub fn set(element: Type) -> Type {
        Type::Set(Rc::new(element))
    }

    pub fn map(element: Type) -> Type {
        Type::Map(Rc::new(element))
    }

    pub fn tuple(elements: impl IntoIterator<Item = Type>) -> Type {
        Type::Tuple(Rc::new(Members::new(elements.into_iter().collect(), |ty| ("", ty, false))))
    }

    pub fn object(fields: impl IntoIterator<Item = Field>) -> Type {
        Type::Object(Rc::new(sorted_members(fields.into_iter().collect())))
    }

    /// The type of a resource or of one of its blocks, if a newer release of its provider may have more attributes.
    pub fn open_object(fields: impl IntoIterator<Item = Field>) -> Type {
        Type::Object(Rc::new(Members { is_open: true, ..sorted_members(fields.into_iter().collect()) }))
    }

    pub fn is_open(&self) -> bool {
        matches!(self, Type::Object(fields) if fields.is_open)
    }

    pub fn is_primitive(&self) -> bool {
        matches!(self, Type::Bool | Type::Number | Type::String)
    }

    pub fn is_sequence(&self) -> bool {
        matches!(self, Type::List(_) | Type::Set(_) | Type::Tuple(_))
    }

    pub fn is_mapping(&self) -> bool {
        matches!(self, Type::Map(_) | Type::Object(_))
    }

    /// The element type of a list, set or map.
    pub fn element(&self) -> Option<&Type> {
        match self {
            Type::List(element) | Type::Set(element) | Type::Map(element) => Some(element),
            _ => None,
        }
    }

    pub fn element_or_any(&self) -> Type {
        self.element().cloned().unwrap_or(Type::Dynamic)
    }

    pub fn fields(&self) -> &[Field] {
        if let Type::Object(fields) = self { fields } else { &[] }
    }

    pub fn field(&self, name: &str) -> Option<&Field> {
        let fields = self.fields();
        fields.binary_search_by(|field| field.name.as_str().cmp(name)).ok().map(|index| &fields[index])
    }

    /// The types directly inside this one.
    pub fn parts(&self) -> impl Iterator<Item = &Type> {
        let positions = if let Type::Tuple(types) = self { &types[..] } else { &[] };
        self.element().into_iter().chain(positions).chain(self.fields().iter().map(|field| &field.ty))
    }

    /// The same kind of collection, of other elements.
    pub fn with_element(&self, element: Type) -> Type {
        match self {
            Type::Set(_) => Type::set(element),
            Type::Map(_) | Type::Object(_) => Type::map(element),
            _ => Type::list(element),
        }
    }

    /// Nothing for a primitive.
    pub fn size(&self) -> Size {
        match self {
            Type::Tuple(types) => types.size,
            Type::Object(fields) => fields.size,
            _ => self.element().map_or(Size::default(), |element| element.size().as_element()),
        }
    }

    pub fn has_dynamic(&self) -> bool {
        match self {
            Type::Dynamic => true,
            Type::Tuple(types) => types.has_dynamic,
            Type::Object(fields) => fields.has_dynamic,
            _ => self.element().is_some_and(Type::has_dynamic),
        }
    }

    fn has_optional(&self) -> bool {
        match self {
            Type::Tuple(types) => types.has_optional,
            Type::Object(fields) => fields.has_optional,
            _ => self.element().is_some_and(Type::has_optional),
        }
    }

    /// The type of the values that meet this constraint: no attribute is optional.
    pub fn concrete(&self) -> Type {
        match self {
            _ if !self.has_optional() => self.clone(),
            Type::Object(fields) => {
                Type::object(fields.iter().map(|f| Field::required(f.name.clone(), f.ty.concrete())))
            }
            Type::Tuple(types) => Type::tuple(types.iter().map(Type::concrete)),
            _ => self.with_element(self.element().map_or(Type::Dynamic, Type::concrete)),
        }
    }

    /// Whether this is that type, apart from where that one says `any`.
    pub fn conforms_to(&self, constraint: &Type) -> bool {
        meter::spend(2);
        *constraint == Type::Dynamic
            || self.has_shape_of(constraint) && self.parts().zip(constraint.parts()).all(|(a, b)| a.conforms_to(b))
    }

    /// The same kind of type, with the same attribute names or number of elements.
    pub(super) fn has_shape_of(&self, other: &Type) -> bool {
        match (self, other) {
            (Type::Tuple(a), Type::Tuple(b)) => a.len() == b.len(),
            (Type::Object(a), Type::Object(b)) => a.iter().map(|f| &f.name).eq(b.iter().map(|f| &f.name)),
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }

    /// For a message: "a list of strings". A tuple is a list here, as it is to those who write one.
    pub fn describe(&self) -> String {
        match self {
            Type::Dynamic => "any value".into(),
            Type::Object(_) => "an object".into(),
            _ => match self.element() {
                None | Some(Type::Dynamic) => format!("a {}", self.noun()),
                Some(element) => format!("a {} of {}s", self.noun(), element.noun()),
            },
        }
    }

    fn noun(&self) -> &'static str {
        match self {
            Type::Dynamic => "value",
            Type::Bool => "bool",
            Type::Number => "number",
            Type::String => "string",
            Type::List(_) | Type::Tuple(_) => "list",
            Type::Set(_) => "set",
            Type::Map(_) => "map",
            Type::Object(_) => "object",
        }
    }
}
