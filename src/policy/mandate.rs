//! Which policies are mandatory, and which inputs have a say in them.

use std::collections::BTreeSet;

use super::definition::Policy;
use super::inputs::{self, InputValues};
use super::namespace::{Meaning, Namespace};
use super::scope::{Case, Lazy};
use super::{SelectedPolicies, level_named};
use crate::eval::{Evaluator, Reference, Runtime, Scope, function_names, references};
use crate::files::Files;
use crate::finding::{Mandate, Severity};
use crate::meter::Budget;
use crate::source::{Fault, Span, Str};
use crate::syntax::{Call, Expr, ExprKind};
use crate::value::{Type, Value};

const LEVEL: &str = "enforcement_level";

impl Case<'_> {
    /// What a finding of this case must remember, if the policy is mandatory here.
    pub fn mandate(&self) -> Option<Mandate> {
        // A built-in rule's level is only a default, which any project may change.
        if self.policy.is_built_in {
            return None;
        }
        let level = match self.policy.block.body.expr(LEVEL) {
            Some(expr) => self.evaluator().first_result(expr).ok()?.as_str()?.clone(),
            None => "mandatory".into(),
        };
        if level_named(&level) != Some(Severity::Error) {
            return None;
        }
        Some(Mandate::new(&self.session.namespace.folder, level == "mandatory_overridable"))
    }
}

/// An `input` block. Two files of one folder may use one name, so its place tells it apart.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct DeclaredInput {
    pub name: Str,
    pub header: Span,
}

impl SelectedPolicies {
    pub fn folder(&self) -> &str {
        &self.namespace.folder
    }

    /// Whether a policy is mandatory with these inputs. `None` if that depends on what it judges, or on an input
    /// that has no value.
    pub fn is_mandatory(&self, policy: &Policy, given: &[InputValues], files: &Files) -> Option<bool> {
        let Some(expr) = policy.block.body.expr(LEVEL) else { return Some(true) };
        let namespace = &self.namespace;
        let _budget = Budget::open();
        let runtime = &Runtime::new(files, &namespace.folder);
        let shared_locals = namespace.locals.all.iter().map(|_| Lazy::default()).collect();
        let own_locals = policy.locals.iter().map(|_| Lazy::default()).collect();
        let scope = InputsOnly { namespace, policy, given, runtime, shared_locals, own_locals };
        let level = Evaluator::new(&scope, runtime).first_result(expr).ok()?;
        Some(level_named(level.as_str()?)? == Severity::Error)
    }

    /// The inputs that a policy reads, itself or through locals and functions.
    pub fn inputs_of(&self, policy: &Policy) -> BTreeSet<DeclaredInput> {
        let namespace = &self.namespace;
        let mut pending: Vec<&Expr> = policy.block.body.roots().collect();
        pending.extend(policy.locals.iter().map(|local| &local.value));
        let mut visited = BTreeSet::new();
        let mut inputs = BTreeSet::new();
        while let Some(expr) = pending.pop() {
            if !visited.insert(expr.span) {
                continue;
            }
            for reference in references(expr) {
                match namespace.meanings.get(&reference.span.start) {
                    Some(&Meaning::Input(at)) => {
                        let (name, block) = &namespace.inputs.all[at];
                        inputs.insert(DeclaredInput { name: name.text.clone(), header: block.header() });
                    }
                    Some(&Meaning::SharedLocal(at)) => pending.push(&namespace.locals.all[at].1),
                    Some(Meaning::OwnLocal(_)) | None => {}
                }
            }
            for inner in expr.walk() {
                if let ExprKind::Call(call) = &inner.kind
                    && let Ok(Some(at)) = namespace.functions.find(call.function(), inner.span)
                {
                    pending.push(&namespace.functions.all[at].1.result);
                }
            }
        }
        inputs
    }
}

/// A policy's names before there is anything to judge.
struct InputsOnly<'a> {
    namespace: &'a Namespace,
    policy: &'a Policy,
    given: &'a [InputValues],
    runtime: &'a Runtime<'a>,
    shared_locals: Vec<Lazy>,
    own_locals: Vec<Lazy>,
}

impl Scope for InputsOnly<'_> {
    fn resolve(&self, reference: Reference) -> Result<(Value, usize), Fault> {
        let InputsOnly { namespace, policy, given, runtime, .. } = *self;
        let value = match namespace.meanings.get(&reference.span.start) {
            Some(&Meaning::Input(at)) => {
                let (name, block) = &namespace.inputs.all[at];
                inputs::value(&name.text, block, given, runtime).ok()
            }
            Some(&Meaning::SharedLocal(at)) => {
                self.shared_locals[at].get(&namespace.locals.all[at].1, self, runtime).ok()
            }
            Some(&Meaning::OwnLocal(at)) => self.own_locals[at].get(&policy.locals[at].value, self, runtime).ok(),
            None => None,
        };
        // An unknown rather than a fault, which `try` would turn into an answer.
        Ok((value.unwrap_or(Value::unknown(Type::Dynamic)), 1))
    }

    /// Only Terraform's own functions can be answered here.
    fn call(&self, _evaluator: &mut Evaluator, call: &Call, _span: Span) -> Option<Value> {
        let is_terraforms = function_names().any(|name| name == call.function());
        (!is_terraforms).then(|| Value::unknown(Type::Dynamic))
    }
}
