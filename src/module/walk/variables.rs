//! Giving a variable its value: finding it, converting it, and validating it.

use super::conditions::{FailedCondition, Verdict};
use super::ephemeral::holds_ephemeral_as;
use super::visit::Visit;
use crate::eval::references;
use crate::finding::Finding;
use crate::module::config::Variable;
use crate::module::fixes::MismatchFixes;
use crate::module::inputs::Given;
use crate::module::lints;
use crate::module::place::{self, Usage};
use crate::rules::terraform;
use crate::source::{Fault, Span};
use crate::syntax::Block;
use crate::value::{Marks, Mismatch, Type, Value};

pub struct Assignment {
    pub value: Value,
    /// It is a root variable that has no value, and is left unknown with no error.
    pub is_unset: bool,
    /// It failed a validation.
    pub is_refused: bool,
}

impl Assignment {
    /// For a variable whose lack of a value has been reported.
    pub fn failed(variable: &Variable) -> Assignment {
        Assignment { value: unknown_value_of(variable), is_unset: false, is_refused: false }
    }

    pub fn unset(variable: &Variable) -> Assignment {
        Assignment { is_unset: true, ..Assignment::failed(variable) }
    }
}

fn unknown_value_of(variable: &Variable) -> Value {
    Value::excused(variable.ty.concrete()).marked(variable.marks)
}

impl Visit<'_> {
    pub fn assign_variable(&self, variable: &Variable) -> Assignment {
        let variable = self.best_fitting_form(variable);
        let given = if self.is_in_root() && !self.is_planning() {
            Some(Given::of_value(unknown_value_of(variable)))
        } else {
            self.given_to(variable)
        };
        let mut value = if let Some(given) = &given {
            let Some(value) = self.accept(variable, given) else { return Assignment::failed(variable) };
            value
        } else if self.is_in_root() && self.evaluation.inputs().supplied_later.contains(&variable.name) {
            return Assignment::unset(variable);
        } else if self.is_in_root() && self.evaluation.inputs().presumed_supplied.contains(&variable.name) {
            return self.assign_presumed(variable);
        } else if let Some(default) = &variable.default {
            default.clone()
        } else {
            return self.assign_missing(variable);
        };
        // Filling in defaults can make a value far larger than what was given.
        if !self.runtime().passes(value.size().check(), variable.block.header()) {
            return Assignment::failed(variable);
        }
        // What a call passes on is concealed already.
        if self.is_in_root() || variable.is_hidden() {
            value = variable.protected(&value);
        }
        let is_valid = self.validate(variable, &value, given.as_ref());
        Assignment { value, is_unset: false, is_refused: !is_valid }
    }

    /// An interface may declare a variable once for each release. This is the newest form that suits the value best.
    fn best_fitting_form<'v>(&self, variable: &'v Variable) -> &'v Variable {
        if variable.older_forms.is_empty() {
            return variable;
        }
        variable.forms().min_by_key(|form| self.count_misfits(form)).unwrap_or(variable)
    }

    fn count_misfits(&self, form: &Variable) -> usize {
        let Some(given) = self.given_to(form) else { return 0 };
        let mismatches = given.value.convert_all(&form.ty).err().unwrap_or_default();
        given.faults.len() + mismatches.len()
    }

    fn given_to(&self, variable: &Variable) -> Option<Given<'_>> {
        if self.is_in_root() {
            self.evaluation.inputs().given_to(variable, self.runtime())
        } else {
            self.argument_for(variable)
        }
    }

    /// Evaluates what the call to this module passes for a variable.
    fn argument_for(&self, variable: &Variable) -> Option<Given<'_>> {
        let call = self.config().sites[self.site].call?;
        let argument = self.config().call_of(self.site)?.argument(&variable.name)?;
        let instance = self.module_instance();
        let caller =
            Visit { repetition: instance.repetition.clone(), ..Visit::of_item(self.evaluation, call, instance.caller) };
        let value = caller.with_caveat(self.caveat).eval(argument);
        if holds_ephemeral_as(&value, &variable.ty) && !variable.marks.contains(Marks::EPHEMERAL) {
            let help = format!("set ephemeral = true in the module's variable \"{}\"", variable.name);
            let fault = Fault::new(argument.span, "this variable cannot take an ephemeral value");
            self.report_fault(terraform::SENSITIVE, fault.help(help));
            return Some(Given::of_value(unknown_value_of(variable)));
        }
        Some(Given::of_argument(value, argument))
    }

    /// Reports what is wrong with the given value, and gives it as the module sees it. `None` if it is refused.
    fn accept(&self, variable: &Variable, given: &Given) -> Option<Value> {
        for fault in &given.faults {
            let finding = Finding::from_fault(terraform::EXPRESSION, fault.clone()).address(self.address());
            self.report_on_given(finding, variable, given);
        }
        if self.should_warn_of_given() {
            self.warn_of_given(variable, given);
        }
        let value = self.convert_given(variable, given)?;
        if variable.nullable || !value.is_null() {
            return Some(value);
        }
        if variable.default.is_none() {
            let message = format!("{} cannot be null: it is not nullable, and has no default", self.address());
            let finding = Finding::new(terraform::REQUIRED_VARIABLE, value.origin, message).address(self.address());
            self.report_on_given(finding, variable, given);
        }
        variable.default.clone()
    }

    fn convert_given(&self, variable: &Variable, given: &Given) -> Option<Value> {
        // Each instance of a module may be given the same large map, so the last result is remembered.
        let operands = std::slice::from_ref(&given.value);
        let convert = || given.value.convert_all(&variable.ty);
        let mismatches =
            match self.runtime().recall.or_compute(variable.block.header(), &variable.name, operands, convert) {
                Ok(value) => return Some(value),
                Err(mismatches) => mismatches,
            };
        let mut fixes = MismatchFixes::new(self.evaluation.sources());
        for mismatch in mismatches {
            if is_certain(&mismatch, &given.value, &variable.ty) {
                self.report_on_given(variable.mismatch(&self.address(), mismatch, &mut fixes), variable, given);
            }
        }
        None
    }

    /// An input gets its warnings in the second walk. A call's argument gets them in the first, which meets it once,
    /// unless the call is in someone else's code.
    fn should_warn_of_given(&self) -> bool {
        let sites = &self.config().sites;
        match sites[self.site].call {
            None => self.is_planning(),
            Some(call) => !self.is_planning() && !sites[call.site].is_installed,
        }
    }

    fn warn_of_given(&self, variable: &Variable, given: &Given) {
        let address = self.address();
        for finding in lints::silent_changes(variable, &address, &given.value, given.spelling) {
            self.report_on_given(finding, variable, given);
        }
        if let Some(advice) = &variable.deprecation
            && !given.value.is_null()
        {
            let finding = Finding::new(terraform::DEPRECATED, given.span, format!("{address} is deprecated: {advice}"));
            self.report_on_given(finding.address(address), variable, given);
        }
    }

    fn report_on_given(&self, finding: Finding, variable: &Variable, given: &Given) {
        self.report(variable.block.header(), self.placed(finding, variable, Some(given)));
    }

    /// Takes a finding whose span is the value's origin, and adds the way by which the value came.
    fn placed(&self, mut finding: Finding, variable: &Variable, given: Option<&Given>) -> Finding {
        if let Some(channel) = given.and_then(|given| given.channel_name.as_ref()) {
            finding.help = Some(match &finding.help {
                Some(advice) => format!("the value comes from {channel}; {advice}"),
                None => format!("the value comes from {channel}"),
            });
        }
        let origin = finding.span;
        let argument = given.map_or(Span::NONE, |given| given.span);
        let usage = Usage::Variable { argument, declaration: variable.block.header() };
        place::point(finding, usage, origin, Some(self.evaluation))
    }

    /// Reports each validation that fails. True if none fails or is faulty.
    fn validate(&self, variable: &Variable, value: &Value, given: Option<&Given>) -> bool {
        let visit = Visit { itself: Some(value.clone()), ..self.clone() };
        let mut is_valid = true;
        for validation in variable.block.body.blocks_of("validation") {
            match visit.judge(validation, &terraform::VALIDATION) {
                Verdict::NotFailed => continue,
                Verdict::Faulty => {}
                Verdict::Failed(failure) => {
                    let condition = failure.condition;
                    let finding = self.placed(self.validation_finding(failure, value), variable, given);
                    let is_certain = given.is_none() && self.fails_for_every_caller(variable, validation);
                    let caveat = if is_certain { None } else { self.caveat };
                    let finding = finding.related(condition, "fails this condition");
                    let mut log = self.evaluation.log.borrow_mut();
                    if self.is_planning() {
                        log.add_late_failure(condition, self.site, finding, caveat);
                    } else {
                        log.add_early_failure(condition, self.site, finding, caveat);
                    }
                }
            }
            is_valid = false;
        }
        is_valid
    }

    /// It is about the part of the value that made the condition false if there is one, and otherwise the whole.
    fn validation_finding(&self, failure: FailedCondition, value: &Value) -> Finding {
        let finding = Finding::new(terraform::VALIDATION, value.origin, failure.message).address(self.address());
        if failure.origin.is_none() {
            return finding;
        }
        let Some(path) = value.path_to(failure.origin) else { return finding };
        let finding = Finding { span: failure.origin, ..finding };
        // The keys of a secret are part of it.
        if value.marks.intersects(Marks::SECRET) {
            finding
        } else {
            finding.address(format!("{}{path}", self.address()))
        }
    }

    /// A real default that fails a validation which reads nothing else is wrong for every caller that leaves it alone.
    fn fails_for_every_caller(&self, variable: &Variable, validation: &Block) -> bool {
        if !self.is_in_root() || variable.has_placeholder() {
            return false;
        }
        let Some(condition) = validation.body.expr("condition") else { return false };
        references(condition)
            .iter()
            .all(|reference| reference.name == "var" && reference.attribute(0) == Some(&variable.name))
    }
}

/// True if Terraform is sure to find the same mismatch, whatever providers make of their values.
fn is_certain(mismatch: &Mismatch, whole: &Value, ty: &Type) -> bool {
    let parts_on_path = || whole.along(&mismatch.path);
    let depends_on_unseen_types = ty.has_dynamic() && parts_on_path().last().is_some_and(Value::has_uncertain_type);
    !depends_on_unseen_types && !parts_on_path().any(|part| part.marks.contains(Marks::INEXACT))
}
