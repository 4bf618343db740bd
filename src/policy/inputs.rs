//! The values of `input` blocks.

use std::collections::BTreeMap;

use super::DeclaredInput;
use crate::eval::{Constants, Evaluator, Runtime, constraint};
use crate::source::{Fault, Span, Str, Tier};
use crate::syntax::{self, Block};
use crate::value::{Marks, Type, Value};

/// One source of values for inputs.
#[derive(Clone)]
pub enum InputValues {
    /// From the command line or the environment, read as `-var` is.
    Text(BTreeMap<Str, String>),
    Values(BTreeMap<Str, Value>),
    /// Values that the `input` blocks with these headers do not take.
    Except(Box<InputValues>, Vec<Span>),
}

enum Offer<'a> {
    Text(&'a String),
    Value(&'a Value),
}

impl InputValues {
    /// The environment variables with this prefix, without it.
    pub fn environment(variables: &BTreeMap<String, String>, prefix: &str) -> InputValues {
        InputValues::Text(
            variables
                .iter()
                .filter_map(|(name, text)| Some((name.strip_prefix(prefix)?.into(), text.clone())))
                .collect::<BTreeMap<_, _>>(),
        )
    }

    pub fn names(&self) -> Vec<&Str> {
        match self {
            InputValues::Text(texts) => texts.keys().collect(),
            InputValues::Values(values) => values.keys().collect(),
            InputValues::Except(given, _) => given.names(),
        }
    }

    pub fn sets(&self, input: &DeclaredInput) -> bool {
        self.offer_to(&input.name, input.header).is_some()
    }

    fn offer_to(&self, name: &Str, header: Span) -> Option<Offer<'_>> {
        match self {
            InputValues::Text(texts) => texts.get(name).map(Offer::Text),
            InputValues::Values(values) => values.get(name).map(Offer::Value),
            InputValues::Except(_, withheld) if withheld.contains(&header) => None,
            InputValues::Except(given, _) => given.offer_to(name, header),
        }
    }
}

/// The value of an input, from the first source that has one, or else its default.
pub fn value(name: &Str, block: &Block, given: &[InputValues], runtime: &Runtime) -> Result<Value, Fault> {
    let refuse = |problem: &str| Fault::new(block.header(), format!("input.{name} {problem}"));
    let constant = |expr| Evaluator::new(&Constants, runtime).first_result(expr);
    let flag = |name| {
        Ok::<_, Fault>(block.body.expr(name).map(constant).transpose()?.and_then(|value| value.as_bool()) == Some(true))
    };
    let ty = constraint::parse(block.body.expr("type").ok_or_else(|| refuse("needs a type"))?, runtime)?;

    let from_text = |text: &String| match syntax::parse_expression(text, Tier::Scratch.start()) {
        _ if ty.is_primitive() => Ok(Value::string(text)),
        (expr, faults) => {
            let value = Evaluator::new(&Constants, runtime).result(&expr).ok().filter(|_| faults.is_empty());
            value.ok_or_else(|| refuse(&format!("is given text that is not {}", ty.describe())))
        }
    };
    let supplied = given.iter().find_map(|source| source.offer_to(name, block.header())).map(|offer| match offer {
        Offer::Text(text) => from_text(text),
        Offer::Value(value) => Ok(value.clone()),
    });
    let value = supplied
        .or_else(|| block.body.expr("default").map(constant))
        .transpose()?
        .unwrap_or(Value::null(Type::Dynamic));
    // A default of null says plainly enough that null is meant.
    if value.is_null()
        && !flag("nullable")?
        && !block.body.expr("default").is_some_and(|default| default.kind == syntax::ExprKind::Null)
    {
        return Err(refuse("has no value").help(format!("pass --input {name}=VALUE, or give it a default")));
    }
    let converted = value.convert(&ty).map_err(|mismatch| refuse(&mismatch.problem))?;
    Ok(converted.without_origins().marked(if flag("sensitive")? { Marks::SENSITIVE } else { Marks::empty() }))
}
