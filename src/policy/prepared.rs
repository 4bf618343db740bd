//! The selected policies of one namespace, with values for their inputs.

use rustc_hash::FxHashSet;

use super::inputs::{self, InputValues};
use super::load::Namespace;
use super::lookup::Lookup;
use super::scope::NamespaceScope;
use super::{Policy, SelectedPolicies};
use crate::eval::Runtime;
use crate::files::{Files, path};
use crate::meter::Budget;
use crate::secrets::Secrets;
use crate::source::{Fault, Span};
use crate::syntax::ExprKind;
use crate::value::Value;

pub struct PreparedPolicies<'a> {
    pub selected: SelectedPolicies,
    /// The headers of the selected policies that are switched off.
    skipped_headers: FxHashSet<Span>,
    runtime: Runtime<'a>,
    /// One for each input of the namespace, in the same order.
    inputs: Vec<Result<Value, Fault>>,
}

impl<'a> PreparedPolicies<'a> {
    pub fn new(selected: &SelectedPolicies, input_values: &[InputValues], files: &'a Files) -> PreparedPolicies<'a> {
        let _budget = Budget::open();
        let runtime = Runtime::new(files, selected.folder());
        let mut inputs = Vec::new();
        for input in &selected.namespace.inputs.all {
            inputs.push(inputs::value_of(input, input_values, &runtime));
        }
        request_data_files(&selected.namespace, files);
        PreparedPolicies { selected: selected.clone(), skipped_headers: FxHashSet::default(), runtime, inputs }
    }

    /// The faults in the selected files, and in the values of the inputs that those files declare.
    pub fn faults(&self) -> Vec<Fault> {
        let mut faults: Vec<Fault> = self.selected.faults().cloned().collect();
        for input in &self.inputs {
            if let Err(fault) = input
                && self.selected.includes(fault.span)
            {
                faults.push(fault.clone());
            }
        }
        faults
    }

    pub fn skip(&mut self, is_skipped: &impl Fn(&SelectedPolicies, &Policy) -> bool) {
        for policy in self.selected.policies() {
            if is_skipped(&self.selected, policy) {
                self.skipped_headers.insert(policy.block.header());
            }
        }
    }

    pub fn policies_to_run(&self) -> impl Iterator<Item = &Policy> {
        self.selected.policies().filter(|policy| !self.skipped_headers.contains(&policy.block.header()))
    }

    pub fn scope<'s>(&'s self, lookup: &'s Lookup<'s>, now: i64) -> NamespaceScope<'s> {
        NamespaceScope::new(&self.selected.namespace, &self.runtime, lookup, &self.inputs, now)
    }

    /// Adds the secrets in the inputs' values. The default of a marked input is hidden in the policy's text too.
    pub fn collect_secrets(&self, secrets: &mut Secrets) {
        for (input, value) in self.selected.namespace.inputs.all.iter().zip(&self.inputs) {
            let Ok(value) = value else { continue };
            secrets.add(&input.name.text, value);
            if !value.marks.is_empty()
                && let Some(default) = input.definition.body.expr("default")
            {
                secrets.hide_span(default.span);
            }
        }
    }

    /// The limit that evaluation has reached, or else its attempt to read a file outside the project.
    pub fn fatal_fault(&self) -> Option<Fault> {
        if let Some(fault) = self.runtime.limit_reached() {
            return Some(fault.clone());
        }
        let span = *self.runtime.refused_reads.borrow().first()?;
        let help = "to have it read, pass --allow-read with its folder".to_string();
        Some(Fault::limit(span, "this file is outside the project").help(help))
    }
}

/// Asks for each file that a top-level local reads by a literal path. If those were first asked for while judging, a
/// large plan would be judged again once they were loaded.
fn request_data_files(namespace: &Namespace, files: &Files) {
    for local in &namespace.locals.all {
        for expr in local.definition.walk() {
            if let ExprKind::Call(call) = &expr.kind
                && call.function() == "file"
                && let [argument] = &call.arguments[..]
                && let ExprKind::String(file) = &argument.kind
            {
                _ = files.node(&path::join(&namespace.folder, file));
            }
        }
    }
}
