//! A policy's `enforcement_level`.

use super::functions::find_pure;
use super::inputs::{self, InputValues};
use super::load::{Meaning, Namespace};
use super::scope::LazyValue;
use super::{Policy, SelectedPolicies};
use crate::eval::functions::{Function, Outcome};
use crate::eval::{Evaluator, Reference, Runtime, Scope, function_names, result_in_policy};
use crate::files::Files;
use crate::finding::Severity;
use crate::meter::Budget;
use crate::source::{Fault, Span};
use crate::syntax::{Call, Expr, ExprKind};
use crate::value::{Type, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EnforcementLevel {
    /// The level of a policy that sets none.
    Mandatory,
    MandatoryOverridable,
    Advisory,
    Informational,
}

impl EnforcementLevel {
    pub const ALL: [EnforcementLevel; 4] = [
        EnforcementLevel::Mandatory,
        EnforcementLevel::MandatoryOverridable,
        EnforcementLevel::Advisory,
        EnforcementLevel::Informational,
    ];

    pub fn name(self) -> &'static str {
        match self {
            EnforcementLevel::Mandatory => "mandatory",
            EnforcementLevel::MandatoryOverridable => "mandatory_overridable",
            EnforcementLevel::Advisory => "advisory",
            EnforcementLevel::Informational => "informational",
        }
    }

    fn named(name: &str) -> Option<EnforcementLevel> {
        EnforcementLevel::ALL.into_iter().find(|level| level.name() == name)
    }

    pub fn severity(self) -> Severity {
        match self {
            EnforcementLevel::Mandatory | EnforcementLevel::MandatoryOverridable => Severity::Error,
            EnforcementLevel::Advisory => Severity::Warning,
            EnforcementLevel::Informational => Severity::Note,
        }
    }

    pub fn is_mandatory(self) -> bool {
        self.severity() == Severity::Error
    }
}

impl Policy {
    /// The level, if it can be told without evaluating anything.
    pub fn literal_level(&self) -> Option<EnforcementLevel> {
        let Some(expr) = self.level_expr() else { return Some(EnforcementLevel::Mandatory) };
        let ExprKind::String(name) = &expr.kind else { return None };
        EnforcementLevel::named(name)
    }

    pub(super) fn evaluate_level(&self, evaluator: &mut Evaluator) -> Result<EnforcementLevel, Fault> {
        let Some(expr) = self.level_expr() else { return Ok(EnforcementLevel::Mandatory) };
        let value = evaluator.first_result(expr)?;
        if let Some(name) = value.as_str()
            && let Some(level) = EnforcementLevel::named(name)
        {
            return Ok(level);
        }
        let levels = "\"mandatory\", \"mandatory_overridable\", \"advisory\" or \"informational\"";
        Err(Fault::new(expr.span, format!("the level must be {levels}")))
    }

    fn level_expr(&self) -> Option<&Expr> {
        self.block.body.expr("enforcement_level")
    }
}

impl SelectedPolicies {
    /// Whether a policy is mandatory with these inputs. `None` if that depends on what it judges, or on an input
    /// that has no value.
    pub fn is_mandatory(&self, policy: &Policy, input_values: &[InputValues], files: &Files) -> Option<bool> {
        if let Some(level) = policy.literal_level() {
            return Some(level.is_mandatory());
        }
        let _budget = Budget::open();
        let namespace = &self.namespace;
        let runtime = Runtime::new(files, &namespace.folder);
        let scope = ScopeWithoutEntity {
            namespace,
            policy,
            input_values,
            runtime: &runtime,
            shared_locals: LazyValue::several(namespace.locals.all.len()),
            own_locals: LazyValue::several(policy.locals.len()),
        };
        let level = policy.evaluate_level(&mut Evaluator::new(&scope, &runtime)).ok()?;
        Some(level.is_mandatory())
    }
}

/// A policy's names before there is an entity to judge. Inputs and locals have values, and all else is unknown.
struct ScopeWithoutEntity<'a> {
    namespace: &'a Namespace,
    policy: &'a Policy,
    input_values: &'a [InputValues],
    runtime: &'a Runtime<'a>,
    shared_locals: Vec<LazyValue>,
    own_locals: Vec<LazyValue>,
}

impl ScopeWithoutEntity<'_> {
    fn value_of(&self, meaning: Meaning) -> Result<Value, Fault> {
        match meaning {
            Meaning::Input(index) => {
                inputs::value_of(&self.namespace.inputs.all[index], self.input_values, self.runtime)
            }
            Meaning::SharedLocal(index) => {
                self.shared_locals[index].get(&self.namespace.locals.all[index].definition, self, self.runtime)
            }
            Meaning::OwnLocal(index) => {
                self.own_locals[index].get(&self.policy.locals[index].value, self, self.runtime)
            }
        }
    }
}

impl Scope for ScopeWithoutEntity<'_> {
    fn resolve(&self, reference: Reference) -> Result<(Value, usize), Fault> {
        if let Some(meaning) = self.namespace.meaning_of(reference)
            && let Ok(value) = self.value_of(meaning)
        {
            return Ok((value, 1));
        }
        // This is an unknown rather than a fault, which `try` would turn into an answer.
        Ok((Value::unknown(Type::Dynamic), 1))
    }

    /// Only the functions that need nothing but their arguments can be answered here.
    fn call(&self, evaluator: &mut Evaluator, call: &Call, span: Span) -> Option<Value> {
        if let Some(function) = find_pure(call.function()) {
            return Some(evaluator.apply(call, span, |_, arguments| call_if_known(function, arguments)));
        }
        let is_terraform_function = function_names().any(|name| name == call.function());
        if is_terraform_function { None } else { Some(Value::unknown(Type::Dynamic)) }
    }

    /// The level must come out as it does when the policy runs, where `==` and others follow the rules of policies.
    fn is_policy(&self) -> bool {
        true
    }
}

/// An unknown here may be known once there is an entity, so not even `isknown` may draw a conclusion from it.
fn call_if_known(function: &Function, arguments: &[Value]) -> Outcome {
    if !arguments.iter().all(Value::is_wholly_known) {
        return Ok(Value::unknown(Type::Dynamic));
    }
    result_in_policy(function, arguments, function.call(arguments))
}
