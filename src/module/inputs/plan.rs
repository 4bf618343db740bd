//! Taking inputs from the variables that a plan records.

use std::collections::BTreeMap;

use super::{Channel, Input, Inputs};
use crate::eval::Runtime;
use crate::module::config::{Module, Variable};
use crate::source::{Span, Str};
use crate::syntax::Name;
use crate::value::{Marks, Type, Value};

/// An input that is ignored, since the plan was made with another value.
pub struct OverruledInput {
    pub name: Str,
    /// The place of its value, or `Span::NONE` if it is in no file.
    pub span: Span,
}

impl Inputs {
    /// The plan's values, and no others.
    pub fn planned(values: &BTreeMap<Str, Value>) -> Inputs {
        let mut inputs = Inputs::default();
        for (name, value) in values {
            inputs.add_planned(name, value.clone());
        }
        inputs
    }

    /// Overrides these inputs with a plan's values. An input or a default that agrees is kept, since it has the lines.
    pub fn take_from_plan(&mut self, module: &Module, planned: &BTreeMap<Str, Value>, runtime: &Runtime) {
        for variable in module.variables() {
            let given = self.given_to(variable, runtime);
            // A plan withholds an ephemeral value, and shows the default in its place.
            if variable.marks.contains(Marks::EPHEMERAL) {
                if given.is_none() {
                    self.add_planned(&variable.name, Value::excused(Type::Dynamic));
                }
                continue;
            }
            let Some(planned_value) = planned.get(&variable.name) else { continue };
            let own_value = given.as_ref().map(|given| &given.value).or(variable.default.as_ref());
            if own_value.is_some_and(|own_value| are_the_same_to(variable, own_value, planned_value)) {
                continue;
            }
            if let Some(given) = given {
                self.overruled.push(OverruledInput { name: variable.name.clone(), span: given.span });
            }
            self.add_planned(&variable.name, planned_value.clone());
        }
    }

    fn add_planned(&mut self, name: &Str, value: Value) {
        self.add(Input::of_value(Name { text: name.clone(), span: Span::NONE }, value, Channel::Plan));
    }
}

/// True if two values are equal, as they are or once they are converted to the variable's type.
fn are_the_same_to(variable: &Variable, own: &Value, planned: &Value) -> bool {
    if own == planned {
        return true;
    }
    let Ok(own) = own.convert(&variable.ty) else { return false };
    planned.convert(&variable.ty).is_ok_and(|planned| own == planned)
}
