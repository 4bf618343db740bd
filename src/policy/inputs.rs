//! The values of `input` blocks.

use std::collections::BTreeMap;

use super::load::Declaration;
use crate::eval::{Constants, Evaluator, Runtime, constraint};
use crate::source::{Fault, Span, Str, Tier};
use crate::syntax::{self, Block, Expr, ExprKind};
use crate::value::{Marks, Type, Value};

/// Identifies an `input` block. Two files of one folder may use one name, so its header tells it apart.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct DeclaredInput {
    pub name: Str,
    pub header: Span,
}

impl DeclaredInput {
    pub(super) fn of(input: &Declaration<Block>) -> DeclaredInput {
        DeclaredInput { name: input.name.text.clone(), header: input.definition.header() }
    }
}

/// Values for inputs, by name, from one source such as the command line or a file.
#[derive(Clone)]
pub enum InputValues {
    /// From the command line or the environment. Each is read as Terraform reads `-var`.
    Text(BTreeMap<Str, String>),
    Values(BTreeMap<Str, Value>),
    /// Values that the `input` blocks with these headers do not take.
    Withheld {
        values: Box<InputValues>,
        from_headers: Vec<Span>,
    },
}

/// What one source has for one input.
enum SuppliedValue<'a> {
    Text(&'a str),
    Value(&'a Value),
}

impl InputValues {
    /// The environment variables whose names have this prefix, named without it.
    pub fn environment(variables: &BTreeMap<String, String>, prefix: &str) -> InputValues {
        let mut texts = BTreeMap::new();
        for (variable, text) in variables {
            if let Some(name) = variable.strip_prefix(prefix) {
                texts.insert(name.into(), text.clone());
            }
        }
        InputValues::Text(texts)
    }

    pub fn names(&self) -> Vec<&Str> {
        match self {
            InputValues::Text(texts) => texts.keys().collect(),
            InputValues::Values(values) => values.keys().collect(),
            InputValues::Withheld { values, .. } => values.names(),
        }
    }

    pub fn sets(&self, input: &DeclaredInput) -> bool {
        self.supplied_to(input).is_some()
    }

    fn supplied_to(&self, input: &DeclaredInput) -> Option<SuppliedValue<'_>> {
        match self {
            InputValues::Text(texts) => Some(SuppliedValue::Text(texts.get(&input.name)?)),
            InputValues::Values(values) => Some(SuppliedValue::Value(values.get(&input.name)?)),
            InputValues::Withheld { from_headers, .. } if from_headers.contains(&input.header) => None,
            InputValues::Withheld { values, .. } => values.supplied_to(input),
        }
    }
}

/// The value of an input: from the first source that has one, or else its default.
pub fn value_of(declaration: &Declaration<Block>, sources: &[InputValues], runtime: &Runtime) -> Result<Value, Fault> {
    let reader = InputReader { input: DeclaredInput::of(declaration), block: &declaration.definition, runtime };
    let ty = reader.declared_type()?;
    let value = reader.supplied_or_default(sources, &ty)?;
    if value.is_null() && !reader.allows_null()? {
        let help = format!("pass --input {}=VALUE, or give it a default", reader.input.name);
        return Err(reader.fault("has no value").help(help));
    }
    let converted = value.convert(&ty).map_err(|mismatch| reader.fault(&mismatch.problem))?;
    let marks = if reader.is_true("sensitive")? { Marks::SENSITIVE } else { Marks::empty() };
    Ok(converted.without_origins().marked(marks))
}

/// Reads the arguments of one `input` block.
struct InputReader<'a> {
    input: DeclaredInput,
    block: &'a Block,
    runtime: &'a Runtime<'a>,
}

impl InputReader<'_> {
    fn declared_type(&self) -> Result<Type, Fault> {
        let Some(expr) = self.block.body.expr("type") else { return Err(self.fault("needs a type")) };
        constraint::parse(expr, self.runtime)
    }

    /// Null if nothing supplies a value and there is no default.
    fn supplied_or_default(&self, sources: &[InputValues], ty: &Type) -> Result<Value, Fault> {
        for source in sources {
            match source.supplied_to(&self.input) {
                Some(SuppliedValue::Text(text)) => return self.parse_text(text, ty),
                Some(SuppliedValue::Value(value)) => return Ok(value.clone()),
                None => {}
            }
        }
        match self.block.body.expr("default") {
            Some(default) => self.constant(default),
            None => Ok(Value::null(Type::Dynamic)),
        }
    }

    /// Text for a primitive type is taken as it is. For any other type it is an expression.
    fn parse_text(&self, text: &str, ty: &Type) -> Result<Value, Fault> {
        if ty.is_primitive() {
            return Ok(Value::string(text));
        }
        let (expr, syntax_faults) = syntax::parse_expression(text, Tier::Scratch.start());
        match self.constant(&expr) {
            Ok(value) if syntax_faults.is_empty() => Ok(value),
            _ => Err(self.fault(&format!("is given text that is not {}", ty.describe()))),
        }
    }

    /// A default of `null` allows null, as `nullable` does.
    fn allows_null(&self) -> Result<bool, Fault> {
        let has_null_default = self.block.body.expr("default").is_some_and(|default| default.kind == ExprKind::Null);
        Ok(self.is_true("nullable")? || has_null_default)
    }

    fn is_true(&self, argument: &str) -> Result<bool, Fault> {
        let Some(expr) = self.block.body.expr(argument) else { return Ok(false) };
        Ok(self.constant(expr)?.as_bool() == Some(true))
    }

    fn constant(&self, expr: &Expr) -> Result<Value, Fault> {
        Evaluator::new(&Constants, self.runtime).first_result(expr)
    }

    fn fault(&self, problem: &str) -> Fault {
        Fault::new(self.input.header, format!("input.{} {problem}", self.input.name))
    }
}
