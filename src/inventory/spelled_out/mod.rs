//! What the configuration spells out, whether or not it is evaluated: the same from source as from a plan.
//!
//! `in_source` and `in_plan` turn each block into a `SpelledOut`, and `literals` finds the strings in it.

mod expression;
mod in_plan;
mod in_source;
mod literals;

pub use literals::{Literal, Sensitivity};

use super::Inventory;
use crate::address::Address;
use crate::source::Str;
use crate::value::{Marks, Type, Value};
use in_plan::PlannedMarks;

/// What one block, local, default or output spells out.
struct SpelledOut<'a> {
    /// Without keys.
    address: Address,
    /// The name that says what the whole holds.
    name: &'a str,
    /// Whatever is computed is unknown in it. A template keeps its own text, and is marked `INEXACT`.
    value: Value,
    is_default: bool,
    sensitivity: Sensitivity,
    /// Values in the same shape, which are marked where the source's evaluation and the plan mark this block.
    marks_in_source: Option<&'a Value>,
    marks_in_plan: Option<&'a Value>,
}

type Visitor<'v> = &'v mut dyn FnMut(SpelledOut);

impl Inventory<'_> {
    /// The strings that the user's own modules spell out and that may be secrets. All of them are hidden.
    pub fn possible_secrets(&self) -> &[Literal] {
        self.possible_secrets.get_or_init(|| {
            let mut found = Vec::new();
            self.visit_spelled_out(&mut |spelled_out| literals::find_possible_secrets(&spelled_out, &mut found));
            found
        })
    }

    fn visit_spelled_out(&self, visitor: Visitor) {
        let planned_marks = self.plan().map(PlannedMarks::of).unwrap_or_default();
        if let Some(source) = self.source() {
            in_source::visit(source, &planned_marks, visitor);
        } else if let Some(file) = self.plan() {
            in_plan::visit(file, &planned_marks, visitor);
        }
    }
}

impl<'a> SpelledOut<'a> {
    fn new(address: Address, name: &'a str, value: Value) -> SpelledOut<'a> {
        SpelledOut {
            address,
            name,
            value,
            is_default: false,
            sensitivity: Sensitivity::Unmarked,
            marks_in_source: None,
            marks_in_plan: None,
        }
    }

    /// `None` for a root variable that is not marked. Its default is judged as its value is, by another rule.
    fn of_default(module: &Address, name: &'a str, default: Value, marks: Marks) -> Option<SpelledOut<'a>> {
        if module.is_empty() && marks.is_empty() {
            return None;
        }
        let address = module.join(format_args!("var.{name}"));
        Some(SpelledOut { is_default: true, ..SpelledOut::new(address, name, default.marked(marks)) })
    }

    fn of_output(module: &Address, name: &'a str, value: Value, is_marked: bool) -> SpelledOut<'a> {
        // An output is often marked for the sake of one part, or of a value that it will have later.
        let sensitivity = if is_marked { Sensitivity::NearMark } else { Sensitivity::Unmarked };
        let address = module.join(format_args!("output.{name}"));
        SpelledOut { sensitivity, ..SpelledOut::new(address, name, value) }
    }
}

/// Stands for a module's inputs: an object with a null for each variable, which has that variable's marks.
fn marked_inputs<'v>(variables: impl Iterator<Item = (&'v Str, Marks)>) -> Value {
    Value::object(variables.map(|(name, marks)| (name.clone(), Value::null(Type::Dynamic).marked(marks))))
}
