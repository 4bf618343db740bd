//! Types, and type constraints: a constraint is a type that may hold `any` and optional attributes.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use super::Value;
use crate::order::Sort;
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
    Tuple(Rc<Vec<Type>>),
    /// Sorted by name.
    Object(Rc<Vec<Field>>),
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
        Type::Tuple(Rc::new(elements.into_iter().collect()))
    }

    pub fn object(fields: impl IntoIterator<Item = Field>) -> Type {
        let mut fields: Vec<Field> = fields.into_iter().collect();
        fields.order_by(|a, b| a.name.cmp(&b.name));
        Type::Object(Rc::new(fields))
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
        let positions = if let Type::Tuple(types) = self { types.as_slice() } else { &[] };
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

    pub fn has_dynamic(&self) -> bool {
        *self == Type::Dynamic || self.parts().any(Type::has_dynamic)
    }

    fn has_optional(&self) -> bool {
        self.fields().iter().any(|field| field.default.is_some()) || self.parts().any(Type::has_optional)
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
