//! The instances that a block has, and their keys.

use std::fmt;

use super::Caveat;
use crate::source::Str;
use crate::value::{Kind, Marks, PathStep, Type, Value};

/// What tells one instance from the next. Both parts are `None` in a block that is not repeated.
#[derive(Clone, Debug, Default)]
pub struct Repetition {
    /// `count.index` or `each.key`.
    pub key: Option<Value>,
    /// `each.value`.
    pub value: Option<Value>,
}

impl Repetition {
    fn text_key(&self) -> Option<&Str> {
        self.key.as_ref()?.as_str()
    }
}

impl fmt::Display for Repetition {
    /// The end of an instance's address: nothing, `[0]`, `["a"]`, or `[*]` for keys that are not known.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Some(key) = &self.key else { return Ok(()) };
        match &key.kind {
            Kind::Number(index) => write!(f, "[{index}]"),
            Kind::String(text) => PathStep::Key(text.clone()).fmt(f),
            _ => f.write_str("[*]"),
        }
    }
}

pub struct Expansion {
    pub form: Form,
    /// One for each instance, in the order of their keys.
    pub repetitions: Vec<Repetition>,
    pub caveat: Caveat,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// One instance, or none if it is not enabled.
    Single,
    /// It has `count`.
    Counted,
    /// It has `for_each`.
    Keyed,
    /// The number is not known, so one instance stands for them all. The marks say why it is not known.
    Unknown(Marks),
}

impl Expansion {
    pub fn new(form: Form, repetitions: Vec<Repetition>) -> Expansion {
        Expansion { form, repetitions, caveat: None }
    }

    /// The expansion of a block whose `count` or `for_each` has a fault. It has no instance.
    pub fn failed() -> Expansion {
        Expansion::new(Form::Unknown(Marks::UNSEEN | Marks::EXCUSED), Vec::new())
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self.form, Form::Unknown(_))
    }

    /// The value of the whole block, from those of its instances.
    pub fn assemble(&self, mut values: impl Iterator<Item = Value>) -> Value {
        match self.form {
            Form::Single => values.next().unwrap_or(Value::null(Type::Dynamic)),
            Form::Counted => Value::tuple(values),
            Form::Keyed => {
                let keys = self.repetitions.iter().map(|repetition| repetition.text_key().cloned().unwrap_or_default());
                Value::object(keys.zip(values))
            }
            Form::Unknown(marks) => Value::unseen(Type::Dynamic).marked(marks),
        }
    }

    /// The position of the instance with this key.
    pub fn position(&self, key: &Value) -> Option<usize> {
        match (self.form, &key.kind) {
            (Form::Counted, Kind::Number(index)) => {
                let position = usize::try_from(index.to_i64()?).ok()?;
                if position < self.repetitions.len() { Some(position) } else { None }
            }
            (Form::Keyed, Kind::String(key)) => {
                self.repetitions.binary_search_by_key(&Some(key), Repetition::text_key).ok()
            }
            _ => None,
        }
    }
}
