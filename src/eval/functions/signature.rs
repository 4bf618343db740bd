//! How a function is declared, and the one place that handles null, unknown and marked arguments for all of them.

use crate::limits::{self, Limit};
use crate::meter;
use crate::value::{Marks, Number, NumberError, Type, Value};

pub type Outcome<T = Value> = Result<T, CallError>;

#[derive(Clone, Debug)]
pub struct CallError {
    /// The argument at fault, if it is one alone.
    pub argument: Option<usize>,
    /// Shown after the function's name. It never quotes an argument, which may be a secret.
    pub message: String,
    /// A limit was reached, which `try` and `can` must not catch.
    pub fatal: bool,
}

impl CallError {
    pub fn new(message: impl Into<String>) -> CallError {
        CallError { argument: None, message: message.into(), fatal: false }
    }

    pub fn argument(index: usize, message: impl Into<String>) -> CallError {
        CallError { argument: Some(index), ..CallError::new(message) }
    }

    pub fn mixed_elements() -> CallError {
        CallError::new("the elements must be of one type")
    }
}

/// To be asked before building a collection of this many elements.
pub fn room_for(count: usize) -> Outcome<()> {
    if count > limits::ELEMENTS { Err(Limit::Elements.into()) } else { Ok(meter::check()?) }
}

/// If any of the value is unknown, an unknown result that points at that part.
pub fn awaiting(value: &Value, result: Type) -> Option<Value> {
    let culprit = || value.parts().find(|part| !part.is_wholly_known()).unwrap_or(value);
    (!value.is_wholly_known()).then(|| Value::unknown(result).at(culprit().origin))
}

impl From<Limit> for CallError {
    fn from(limit: Limit) -> CallError {
        CallError { fatal: true, ..CallError::new(format!("this is {limit}")) }
    }
}

impl From<NumberError> for CallError {
    fn from(error: NumberError) -> CallError {
        match error {
            NumberError::TooLarge => Limit::Number.into(),
            NumberError::Undefined => CallError::new("the result is not a number"),
            NumberError::Syntax => CallError::new("this text is not a number"),
        }
    }
}

/// By default an argument is converted to the type, must not be null, makes the result unknown if it is unknown
/// itself (not merely in some part), and hands all its marks, at any depth, to the result.
#[derive(Clone, Copy)]
pub struct Parameter {
    ty: fn() -> Type,
    takes_null: bool,
    takes_unknown: bool,
    takes_untyped: bool,
    keeps_marks: bool,
    /// The body may look at few of its elements, and counts its own steps.
    is_searched: bool,
}

pub const ANY: Parameter = Parameter::of(|| Type::Dynamic);
pub const SEARCHED: Parameter = Parameter { is_searched: true, ..ANY };
pub const LIST: Parameter = Parameter::of(|| Type::list(Type::Dynamic));
pub const NUMBER: Parameter = Parameter::of(|| Type::Number);
pub const STRING: Parameter = Parameter::of(|| Type::String);

impl Parameter {
    pub const fn of(ty: fn() -> Type) -> Parameter {
        Parameter {
            ty,
            takes_null: false,
            takes_unknown: false,
            takes_untyped: false,
            keeps_marks: false,
            is_searched: false,
        }
    }

    pub const fn or_null(self) -> Parameter {
        Parameter { takes_null: true, ..self }
    }

    pub const fn or_unknown(self) -> Parameter {
        Parameter { takes_unknown: true, ..self }
    }

    /// Without this, a null or unknown of no type makes the result an unknown of no type.
    pub const fn or_untyped(self) -> Parameter {
        Parameter { takes_untyped: true, ..self }
    }

    /// The body sees the argument's marks and decides where they go.
    pub const fn with_marks(self) -> Parameter {
        Parameter { keeps_marks: true, ..self }
    }
}

/// The type of the result, asked for only when an unknown argument keeps the body from running.
#[derive(Clone, Copy)]
pub enum Returns {
    Always(fn() -> Type),
    /// May also reject arguments by their types alone.
    Depending(fn(&Arguments) -> Outcome<Type>),
}

pub const A_BOOL: Returns = Returns::Always(|| Type::Bool);
pub const A_NUMBER: Returns = Returns::Always(|| Type::Number);
pub const A_STRING: Returns = Returns::Always(|| Type::String);
pub const ANYTHING: Returns = Returns::Always(|| Type::Dynamic);

#[derive(Clone, Copy)]
pub struct Function {
    pub name: &'static str,
    parameters: &'static [Parameter],
    rest: Option<Parameter>,
    returns: Returns,
    may_return_null: bool,
    body: fn(&Arguments) -> Outcome,
}

impl Function {
    pub const fn new(
        name: &'static str,
        parameters: &'static [Parameter],
        returns: Returns,
        body: fn(&Arguments) -> Outcome,
    ) -> Function {
        Function { name, parameters, rest: None, returns, may_return_null: false, body }
    }

    /// Takes any number of further arguments.
    pub const fn then_any_number_of(self, rest: Parameter) -> Function {
        Function { rest: Some(rest), ..self }
    }

    /// Without this, an unknown result is noted not to be null.
    pub const fn may_return_null(self) -> Function {
        Function { may_return_null: true, ..self }
    }

    pub fn call(&self, given: &[Value]) -> Outcome {
        let parameters = || self.parameters.iter().chain(self.rest.iter().cycle());
        self.check_count(given.len())?;
        let converted = given
            .iter()
            .zip(parameters())
            .enumerate()
            .map(|(index, (value, p))| convert_argument(index, value, &(p.ty)()));
        let mut arguments = Arguments(converted.collect::<Outcome<_>>()?);

        let (mut marks, mut waits, mut untyped) = (Marks::empty(), false, false);
        for (index, (value, parameter)) in arguments.0.iter_mut().zip(parameters()).enumerate() {
            if value.is_null() && !parameter.takes_null && !untyped {
                return Err(CallError::argument(index, format!("argument {} must not be null", index + 1)));
            }
            untyped |= value.is_dynamic() && !parameter.takes_untyped;
            waits |= !value.is_known() && !parameter.takes_unknown;
            meter::spend(value.as_str().map_or(0, |text| text.len() / 4));
            if !parameter.keeps_marks {
                meter::spend(value.as_items().filter(|_| !parameter.is_searched).map_or(0, |items| items.len() / 4));
                marks |= value.deep_marks();
                *value = value.without(Marks::SECRET);
            }
        }

        meter::check()?;
        let result = match self.returns {
            _ if untyped => Value::unknown(Type::Dynamic),
            Returns::Always(ty) if waits => Value::unknown(ty()),
            Returns::Depending(ty) if waits => Value::unknown(ty(&arguments)?),
            _ => (self.body)(&arguments)?,
        };
        // A collection that is made from others keeps their concealed parts as they are.
        if result.as_str().is_none()
            && result.as_number().is_none()
            && !given.iter().any(|value| value.marks.contains(Marks::CONCEALED))
        {
            marks -= Marks::CONCEALED;
        }
        if !result.is_known() {
            marks |= given.iter().fold(Marks::empty(), |all, value| all | value.deep_marks()) & Marks::UNCERTAIN;
            // These two may leave an argument out of their result.
            if !matches!(self.name, "ephemeralasnull" | "lookup") {
                marks = given.iter().fold(marks, |all, value| all | value.unseen_ephemeral());
            }
        }
        Ok(if self.may_return_null { result } else { result.not_null() }.marked(marks))
    }

    fn check_count(&self, count: usize) -> Outcome<()> {
        let needed = self.parameters.len();
        if count == needed || count > needed && self.rest.is_some() {
            return Ok(());
        }
        let (at_least, plural) =
            (if self.rest.is_some() { "at least " } else { "" }, if needed == 1 { "" } else { "s" });
        Err(CallError::new(format!("it takes {at_least}{needed} argument{plural}, not {count}")))
    }
}

fn convert_argument(index: usize, value: &Value, to: &Type) -> Outcome {
    value.convert(to).map_err(|mismatch| CallError::argument(index, mismatch.about(&format!("argument {}", index + 1))))
}

/// Arguments that meet their parameters. The accessors are for those that are known and not null.
pub struct Arguments(Vec<Value>);

impl std::ops::Deref for Arguments {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        &self.0
    }
}

impl Arguments {
    pub fn text(&self, index: usize) -> &str {
        self[index].as_str().map_or("", |text| text)
    }

    pub fn number(&self, index: usize) -> Number {
        self[index].as_number().cloned().unwrap_or(Number::integer(0))
    }

    pub fn whole(&self, index: usize) -> Outcome<i64> {
        let problem = || {
            CallError::argument(index, format!("argument {} must be a whole number that fits in 64 bits", index + 1))
        };
        self.number(index).to_i64().ok_or_else(problem)
    }

    pub fn items(&self, index: usize) -> &[Value] {
        self[index].as_items().unwrap_or_default()
    }

    /// The elements of an argument that was declared as `ANY`, but must be a list, set or tuple.
    pub fn sequence(&self, index: usize) -> Outcome<&[Value]> {
        self[index].as_items().ok_or_else(|| self.wrong_type(index, "a list or a set"))
    }

    /// The type of an argument that must be a list, set or tuple, known or not.
    pub fn sequence_type(&self, index: usize) -> Outcome<Type> {
        Some(self[index].ty()).filter(Type::is_sequence).ok_or_else(|| self.wrong_type(index, "a list or a set"))
    }

    /// The type of an argument that must be a list or tuple, known or not.
    pub fn ordered_type(&self, index: usize) -> Outcome<Type> {
        let is_ordered = |ty: &Type| matches!(ty, Type::List(_) | Type::Tuple(_));
        Some(self[index].ty()).filter(is_ordered).ok_or_else(|| self.wrong_type(index, "a list"))
    }

    pub fn types(&self) -> Vec<Type> {
        self.iter().map(Value::ty).collect()
    }

    /// The marks on the arguments themselves, not on their parts.
    pub fn marks(&self) -> Marks {
        self.iter().map(|value| value.marks).collect()
    }

    pub fn converted(&self, index: usize, to: &Type) -> Outcome {
        convert_argument(index, &self[index], to)
    }

    pub fn all_converted(&self, to: &Type) -> Outcome<Vec<Value>> {
        (0..self.len()).map(|index| self.converted(index, to)).collect()
    }

    pub fn wrong_type(&self, index: usize, wanted: &str) -> CallError {
        CallError::argument(index, format!("argument {} must be {wanted}, not {}", index + 1, self[index].describe()))
    }
}
