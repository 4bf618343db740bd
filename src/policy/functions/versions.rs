//! `semvercmp`, `semverconstraint` and `semveroverlaps`.

use crate::eval::functions::{Arguments, CallError, Outcome};
use crate::value::Number;
use crate::version::{Constraint, Version};

/// -1, 0 or 1, as the first version is older than the second, the same, or newer.
pub fn semvercmp(arguments: &Arguments) -> Outcome {
    let ordering = version(arguments, 0)?.cmp(&version(arguments, 1)?);
    Ok(Number::integer(ordering as i64).into())
}

pub fn semverconstraint(arguments: &Arguments) -> Outcome {
    Ok(constraint(arguments, 1)?.allows(&version(arguments, 0)?).into())
}

pub fn semveroverlaps(arguments: &Arguments) -> Outcome {
    Ok(constraint(arguments, 0)?.overlaps(&constraint(arguments, 1)?).into())
}

fn version(arguments: &Arguments, index: usize) -> Outcome<Version> {
    Version::parse(arguments.text(index))
        .ok_or_else(|| CallError::argument(index, "this is not a version, such as 1.2.3"))
}

fn constraint(arguments: &Arguments, index: usize) -> Outcome<Constraint> {
    Constraint::parse(arguments.text(index))
        .ok_or_else(|| CallError::argument(index, "this is not a version constraint, such as >= 1.2"))
}
