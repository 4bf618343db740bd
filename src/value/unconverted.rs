//! Values that have not met their type yet. Terraform turns `"443"` into 443 for a provider that wants a number, and
//! `true` into `"true"` for one that wants text. Without the schema, we cannot tell which it will be.

use super::{Kind, Marks, Number, Type, Value};

/// No number that anyone writes in quotes is longer, and long texts are spared the parsing.
const LONGEST_NUMBER: usize = 100;

impl Value {
    /// Marks each part that could still become a value of another type.
    pub fn unconverted(&self) -> Value {
        let may_change = match &self.kind {
            Kind::Null(_) => false,
            Kind::Bool(_) | Kind::Number(_) => true,
            Kind::String(_) => self.as_any_number().is_some(),
            Kind::Unknown(unknown) => unknown.ty != Type::Dynamic,
            _ => return self.map_parts(Value::unconverted),
        };
        let marks = if may_change { Marks::UNCONVERTED } else { Marks::empty() };
        self.map_members(Value::unconverted).marked(marks)
    }

    /// True for a text such as `"22"` or `"true"` that may yet become what it spells.
    pub fn is_quoted(&self) -> bool {
        self.marks.contains(Marks::UNCONVERTED) && self.as_str().is_some() && self.as_any_number().is_some()
    }

    /// Whether it is of another type than a value, and yet may equal that value once it is converted.
    pub fn may_become(&self, other: &Value) -> bool {
        if !self.marks.contains(Marks::UNCONVERTED) || self.is_null() || other.is_null() {
            return false;
        }
        let ty = other.ty();
        ty.is_primitive() && ty != self.ty() && self.convert(&ty).is_ok_and(|it| it.equals(other) != Some(false))
    }

    /// A key for hash tables, which any two known values share if they may become equal.
    pub fn conversion_key(&self) -> Value {
        match &self.kind {
            Kind::Null(_) => Value::null(Type::Dynamic),
            Kind::Bool(_) | Kind::String(_) => self.as_any_number().map_or_else(|| self.clone(), Value::from),
            Kind::Number(_) | Kind::Unknown(_) => self.clone(),
            _ => self.rebuilt(self.parts().map(Value::conversion_key)),
        }
    }

    /// The number that a text spells. A bool counts as 1 or 0, since `"1"` converts to `true` as well as to 1.
    fn as_any_number(&self) -> Option<Number> {
        let text = match &self.kind {
            Kind::Bool(truth) => return Some(Number::integer(i64::from(*truth))),
            Kind::String(text) => text.as_str(),
            _ => return None,
        };
        match text {
            "true" => Some(Number::integer(1)),
            "false" => Some(Number::integer(0)),
            _ if text.len() > LONGEST_NUMBER => None,
            _ if text.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first)) => {
                Number::parse(text).ok()
            }
            _ => None,
        }
    }
}
