//! Choosing the function that a call in a policy means, and calling it.

use super::lookups::{self, RecordQuestion};
use super::{find_pure, is_plugin};
use crate::eval::functions::{CallError, Function, Outcome, timestamp_at};
use crate::eval::{Evaluator, PolicyMode, result_in_policy};
use crate::policy::load::UserFunction;
use crate::policy::scope::NamespaceScope;
use crate::source::{Fault, Span};
use crate::syntax::Call;
use crate::value::{Type, Value};

impl NamespaceScope<'_> {
    /// The result of a call. `None` leaves the call to Terraform's own functions.
    pub fn call_function(
        &self,
        evaluator: &mut Evaluator,
        call: &Call,
        span: Span,
        record_question: RecordQuestion,
    ) -> Option<Value> {
        let name = call.function();
        if let Some(function) = find_pure(name) {
            let mode = &self.runtime.policy_mode;
            return Some(evaluator.apply(call, span, |_, arguments| call_pure(function, arguments, mode)));
        }
        if let Some(fault) = refusal(name, span) {
            return Some(evaluator.fail(fault));
        }
        let result = match name {
            "getresources" => {
                evaluator.apply(call, span, |_, arguments| lookups::getresources(self, arguments, record_question))
            }
            "getdatasource" => {
                evaluator.apply(call, span, |_, arguments| lookups::getdatasource(self, arguments, record_question))
            }
            "getinstances" => evaluator.apply(call, span, |_, arguments| lookups::getinstances(self, arguments)),
            "timestamp" => Value::string(timestamp_at(self.now)),
            _ => match self.namespace.functions.find(name, span) {
                Ok(Some(index)) => {
                    let function = &self.namespace.functions.all[index].definition;
                    evaluator
                        .apply(call, span, |caller, arguments| self.call_user_function(function, arguments, caller))
                }
                Ok(None) => return None,
                Err(ambiguity) => evaluator.fail(ambiguity),
            },
        };
        Some(result)
    }

    /// The faults in the function's body become the caller's.
    fn call_user_function(&self, function: &UserFunction, arguments: &[Value], caller: &mut Evaluator) -> Outcome {
        let expected_count = function.parameters.len();
        if arguments.len() != expected_count {
            return Err(CallError::new(format!("it takes {expected_count} arguments, not {}", arguments.len())));
        }
        let mut evaluator = Evaluator::new(self, self.runtime);
        evaluator.bindings.extend(function.parameters.iter().cloned().zip(arguments.iter().cloned()));
        let result = evaluator.eval(&function.result);
        caller.faults.append(&mut evaluator.faults);
        Ok(result)
    }
}

/// The fault for a function that cannot be called here. One that tfgate never runs is fatal, so that `try` cannot turn
/// it into a pass.
fn refusal(name: &str, span: Span) -> Option<Fault> {
    match name {
        // `PolicyOnEntity` has answered the calls that are inside a policy.
        "isliteral" => Some(Fault::new(span, "isliteral() works only inside a policy, on a part of attrs")),
        "gethttprequest" => {
            let help = "save the data beside the policy, and read it with jsondecode(file(\"data.json\"))".to_string();
            Some(Fault::limit(span, "tfgate works offline, so a policy cannot make an HTTP request").help(help))
        }
        _ if is_plugin(name) => {
            Some(Fault::limit(span, "tfgate does not run plugins").help("write it as a function block".to_string()))
        }
        _ => None,
    }
}

fn call_pure(function: &Function, arguments: &[Value], mode: &PolicyMode) -> Outcome {
    let result = result_in_policy(function, arguments, function.call(arguments))?;
    if !mode.omitted_is_unknown() {
        return Ok(result);
    }
    // These two tell an unknown from a known value. In this mode an unknown may stand for a value that a plan will
    // know, and a known value may rest on a guess.
    match function.name {
        "isknown" if result.as_bool() == Some(false) || mode.has_guesses() => Ok(Value::from(None)),
        "elements" if result.parts().any(|element| !element.is_known()) => {
            Ok(unknown_list_with_known_elements(&result))
        }
        _ => Ok(result),
    }
}

fn unknown_list_with_known_elements(list: &Value) -> Value {
    let known_elements = Value::tuple(list.parts().filter(|element| element.is_known()).cloned());
    let count_before_first_unknown = list.parts().take_while(|element| element.is_known()).count();
    Value::unknown(Type::list(Type::Dynamic)).not_null().with_members(known_elements, count_before_first_unknown)
}
