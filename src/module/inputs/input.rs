//! One value that is given for a root module's variable.

use crate::eval::{Constants, Evaluator, Runtime};
use crate::module::config::Variable;
use crate::source::{Fault, Span, Str, Tier};
use crate::syntax::{self, Expr, Name};
use crate::value::{Type, Value};

/// The way by which Terraform gets an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    VariablesFile,
    /// `--var`.
    Flag,
    /// `TF_VAR_name`.
    Environment,
    Plan,
}

pub struct Input {
    /// Its span is `Span::NONE` if the input is in no file.
    pub name: Name,
    pub channel: Channel,
    /// Where the value is written, or `Span::NONE`. Each part of the value has an origin of its own too.
    pub origin: Span,
    content: Content,
}

enum Content {
    Evaluated {
        /// If there are faults, this is as much as could be evaluated. It is then used only to find secrets.
        value: Value,
        faults: Vec<Fault>,
        /// The literal as it was written, if it was. Only the lints on spelling read it, to tell `1.10` from `1.1`.
        spelling: Option<Expr>,
    },
    /// The variable's type decides whether this is a string or an expression, so it is evaluated once that is known.
    Text(String),
}

/// What an input or a module call gives to a variable, before it is converted to the variable's type.
pub struct Given<'a> {
    pub value: Value,
    /// The place of the input's value or of the call's argument, or `Span::NONE`.
    pub span: Span,
    /// The expression at that place, if there is one.
    pub spelling: Option<&'a Expr>,
    /// How to tell the user where it came from if it is in no file, such as `--var size`.
    pub channel_name: Option<String>,
    /// If there are any, the value is unknown.
    pub faults: Vec<Fault>,
}

impl<'a> Given<'a> {
    /// A value that is written nowhere.
    pub fn of_value(value: Value) -> Given<'a> {
        Given { value, span: Span::NONE, spelling: None, channel_name: None, faults: Vec::new() }
    }

    /// The value of an argument in a module call.
    pub fn of_argument(value: Value, argument: &'a Expr) -> Given<'a> {
        Given { span: argument.span, spelling: Some(argument), ..Given::of_value(value) }
    }
}

impl Input {
    /// A value that is evaluated already. Findings about it point at its origin, and at the origins of its parts.
    pub fn of_value(name: Name, value: Value, channel: Channel) -> Input {
        let origin = value.origin;
        Input { name, channel, origin, content: Content::Evaluated { value, faults: Vec::new(), spelling: None } }
    }

    /// A literal in a variables file, with the result of evaluating it.
    pub(super) fn of_literal(name: Name, literal: Expr, value: Value, faults: Vec<Fault>) -> Input {
        let origin = literal.span;
        let content = Content::Evaluated { value, faults, spelling: Some(literal) };
        Input { name, channel: Channel::VariablesFile, origin, content }
    }

    /// The text of a `--var` or of an environment variable.
    pub(super) fn of_text(name: Str, text: String, channel: Channel) -> Input {
        Input { name: Name { text: name, span: Span::NONE }, channel, origin: Span::NONE, content: Content::Text(text) }
    }

    pub fn is_in_file(&self) -> bool {
        !self.name.span.is_none()
    }

    /// The value whatever its faults, with a text taken as a string.
    pub(super) fn raw_value(&self) -> Value {
        match &self.content {
            Content::Evaluated { value, .. } => value.clone(),
            Content::Text(text) => Value::string(text),
        }
    }

    pub(super) fn given_to(&self, variable: &Variable, runtime: &Runtime) -> Given<'_> {
        let (result, spelling) = match &self.content {
            Content::Evaluated { value, faults, spelling } if faults.is_empty() => {
                (Ok(value.clone()), spelling.as_ref())
            }
            Content::Evaluated { faults, spelling, .. } => (Err(faults.clone()), spelling.as_ref()),
            Content::Text(text) => (value_of_text(text, variable, runtime), None),
        };
        let (value, faults) = match result {
            Ok(value) => (value, Vec::new()),
            Err(faults) => (Value::excused(Type::Dynamic), faults),
        };
        Given { value, span: self.origin, spelling, channel_name: self.channel_name(), faults }
    }

    fn channel_name(&self) -> Option<String> {
        if self.is_in_file() {
            return None;
        }
        match self.channel {
            Channel::VariablesFile => None,
            Channel::Flag => Some(format!("--var {}", self.name.text)),
            Channel::Environment => Some(format!("TF_VAR_{}", self.name.text)),
            Channel::Plan => Some("the plan".into()),
        }
    }
}

/// The text is in no file, so the value has no origin, and its faults point at the variable's declaration.
fn value_of_text(text: &str, variable: &Variable, runtime: &Runtime) -> Result<Value, Vec<Fault>> {
    if variable.takes_plain_text() {
        return Ok(Value::string(text));
    }
    let (expr, mut faults) = syntax::parse_expression(text, Tier::Scratch.start());
    if let Some(limit) = faults.iter().find(|fault| fault.fatal) {
        runtime.halt(limit.clone());
    }
    if faults.is_empty() {
        match Evaluator::new(&Constants, runtime).result(&expr) {
            Ok(value) => return Ok(value.without_origins()),
            Err(evaluation_faults) => faults = evaluation_faults,
        }
    }
    for fault in &mut faults {
        fault.span = variable.block.header();
    }
    Err(faults)
}
