//! The policies of one namespace that a run has asked for.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::load::{Meaning, Namespace};
use super::{DeclaredInput, Policy};
use crate::eval::references;
use crate::finding::Finding;
use crate::source::{Fault, Span};
use crate::syntax::{Expr, ExprKind};

/// The policies of a namespace that are to run. They may use the inputs, locals and functions of the whole namespace.
#[derive(Clone)]
pub struct SelectedPolicies {
    pub(super) namespace: Rc<Namespace>,
    /// The text that is selected, in order: whole files of the user's, or single blocks of a pack.
    selected_spans: Vec<Span>,
}

/// Fails with every fault that keeps the selected files from loading, whatever values their inputs have.
pub fn refuse_faulty(selections: &[SelectedPolicies]) -> Result<(), Vec<Fault>> {
    let faults: Vec<Fault> = selections.iter().flat_map(SelectedPolicies::faults).cloned().collect();
    if faults.is_empty() { Ok(()) } else { Err(faults) }
}

impl SelectedPolicies {
    pub(super) fn new(namespace: Rc<Namespace>, mut selected_spans: Vec<Span>) -> SelectedPolicies {
        selected_spans.sort();
        SelectedPolicies { namespace, selected_spans }
    }

    /// True if the span is in the selected text.
    pub(super) fn includes(&self, span: Span) -> bool {
        let starting_before = self.selected_spans.partition_point(|selected| selected.start <= span.start);
        starting_before > 0 && self.selected_spans[starting_before - 1].contains(span)
    }

    pub fn spans(&self) -> &[Span] {
        &self.selected_spans
    }

    pub fn folder(&self) -> &str {
        &self.namespace.folder
    }

    pub fn policies(&self) -> impl Iterator<Item = &Policy> {
        self.namespace.policies.iter().filter(|policy| self.includes(policy.block.header()))
    }

    pub fn faults(&self) -> impl Iterator<Item = &Fault> {
        self.namespace.faults.iter().filter(|fault| self.includes(fault.span))
    }

    pub fn warnings(&self) -> impl Iterator<Item = &Finding> {
        self.namespace.warnings.iter().filter(|warning| self.includes(warning.span))
    }

    /// True if any file of the namespace declares this input.
    pub fn has_input(&self, name: &str) -> bool {
        self.namespace.inputs.first_named(name).is_some()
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
                match namespace.meaning_of(reference) {
                    Some(Meaning::Input(index)) => {
                        inputs.insert(DeclaredInput::of(&namespace.inputs.all[index]));
                    }
                    Some(Meaning::SharedLocal(index)) => pending.push(&namespace.locals.all[index].definition),
                    Some(Meaning::OwnLocal(_)) | None => {}
                }
            }
            for inner in expr.walk() {
                if let ExprKind::Call(call) = &inner.kind
                    && let Ok(Some(index)) = namespace.functions.find(call.function(), inner.span)
                {
                    pending.push(&namespace.functions.all[index].definition.result);
                }
            }
        }
        inputs
    }
}
