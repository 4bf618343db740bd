//! Giving a variable its value: finding it, converting it, and validating it.

use std::rc::Rc;

use super::conditions::Verdict;
use super::visit::Visit;
use crate::eval::{Reference, references};
use crate::finding::{Finding, Fix};
use crate::module::config::{Node, Variable};
use crate::module::fixes::{self, MismatchFixes};
use crate::module::inputs::Given;
use crate::module::lints;
use crate::module::place::{self, Usage};
use crate::rules::{lint, terraform};
use crate::source::{Fault, Span};
use crate::syntax::Block;
use crate::value::{Marks, Mismatch, Type, Value};

pub struct Assignment {
    pub value: Value,
    /// It is required, has no value, and is left unknown.
    pub is_unset: bool,
    /// It failed a validation.
    pub is_refused: bool,
}

impl Visit<'_> {
    pub fn variable(&self, variable: &Variable) -> Assignment {
        let variable = self.fittest_form(variable);
        let unknown = || Value::excused(variable.ty.concrete()).marked(variable.marks);
        let without_value = |is_unset| Assignment { value: unknown(), is_unset, is_refused: false };
        let given = match self.site {
            0 if !self.is_planning() => Some(Given::of_value(unknown())),
            _ => self.given(variable),
        };
        let value = match (&given, &variable.default) {
            (Some(given), _) => self.accept(variable, given),
            _ if self.site == 0 && self.walk.inputs().supplied_later.contains(&variable.name) => {
                return without_value(true);
            }
            (None, Some(default)) => Some(default.clone()),
            (None, None) => return without_value(self.site == 0 && self.may_be_unset(variable)),
        };
        // Filling in defaults can make a value far larger than what was given.
        let value = value.filter(|value| self.walk.runtime().passes(value.size().check(), variable.block.header()));
        let Some(value) = value else { return without_value(false) };
        // What a call passes on is concealed already.
        let value = if self.site == 0 || variable.is_hidden() { variable.protected(&value) } else { value };
        let visit = Visit { itself: Some(value.clone()), ..self.clone() };
        let failures = variable
            .block
            .body
            .blocks_of("validation")
            .filter(|rule| !visit.validate(variable, rule, &value, given.as_ref()));
        Assignment { is_refused: failures.count() > 0, value, is_unset: false }
    }

    fn given(&self, variable: &Variable) -> Option<Given<'_>> {
        if self.site == 0 {
            self.walk.inputs().given_to(variable, self.walk.runtime())
        } else {
            self.argument(variable)
        }
    }

    /// Where the module's release is open, the newest of the declarations that suit the value best.
    fn fittest_form<'v>(&self, variable: &'v Variable) -> &'v Variable {
        let misfits = |form: &&Variable| {
            self.given(form).map_or(0, |given| {
                given.faults.len() + given.value.convert_all(&form.ty).err().map_or(0, |all| all.len())
            })
        };
        if variable.older_forms.is_empty() {
            variable
        } else {
            variable.forms().min_by_key(misfits).unwrap_or(variable)
        }
    }

    /// What the call to this module passes for a variable.
    fn argument(&self, variable: &Variable) -> Option<Given<'_>> {
        let (config, instance) = (self.walk.config(), self.module_instance());
        let Node { site, item } = config.sites[self.site].call?;
        let expr = config.call_of(self.site)?.argument(&variable.name)?;
        let caller = Visit {
            repetition: instance.repetition.clone(),
            ..Visit::new(self.walk, site, instance.parent, Some(item))
        };
        let value = caller.with_caveat(self.caveat).eval(expr);
        if value.has_certain(Marks::EPHEMERAL) && !variable.marks.contains(Marks::EPHEMERAL) {
            let help = format!("set ephemeral = true in the module's variable \"{}\"", variable.name);
            self.fault(
                terraform::SENSITIVE,
                Fault::new(expr.span, "this variable cannot take an ephemeral value").help(help),
            );
        }
        Some(Given::of_argument(value, expr))
    }

    /// The given value as the module sees it, or `None` after a fault.
    fn accept(&self, variable: &Variable, given: &Given) -> Option<Value> {
        let report =
            |finding: Finding| self.report(variable.block.header(), self.placed(finding, variable, Some(given)));
        given.faults.iter().for_each(|fault| {
            report(Finding::from_fault(terraform::EXPRESSION, fault.clone()).address(self.address()))
        });
        let sites = &self.walk.config().sites;
        if sites[self.site]
            .call
            .map_or(self.is_planning(), |call| !self.is_planning() && !sites[call.site].is_installed)
        {
            self.advise(variable, given).into_iter().for_each(report);
        }
        // Each instance of a module may be given the same large map.
        let (recall, operands) = (&self.walk.runtime().recall, std::slice::from_ref(&given.value));
        let convert = || given.value.convert_all(&variable.ty);
        match (recall.or_compute(variable.block.header(), &variable.name, operands, convert), &variable.default) {
            (Ok(value), _) if variable.nullable || !value.is_null() => return Some(value),
            (Ok(_), Some(default)) => return Some(default.clone()),
            (Ok(value), None) => {
                let message = format!("{} cannot be null: it is not nullable, and has no default", self.address());
                report(Finding::new(terraform::REQUIRED_VARIABLE, value.origin, message).address(self.address()));
            }
            (Err(mismatches), _) => {
                let mut fixes = MismatchFixes::new(self.walk.sources());
                for mismatch in
                    mismatches.into_iter().filter(|mismatch| is_certain(mismatch, &given.value, &variable.ty))
                {
                    report(variable.mismatch(&self.address(), mismatch, &mut fixes));
                }
            }
        }
        None
    }

    /// The warnings about a value. A call's arguments get theirs in the first walk, which meets each once.
    fn advise(&self, variable: &Variable, given: &Given) -> Vec<Finding> {
        let mut findings = lints::silent_changes(variable, &self.address(), &given.value, given.spelling);
        findings.extend(variable.deprecation.iter().filter(|_| !given.value.is_null()).map(|advice| {
            let message = format!("{} is deprecated: {advice}", self.address());
            Finding::new(terraform::DEPRECATED, given.span, message).address(self.address())
        }));
        findings
    }

    /// Takes a finding whose span is the value's origin, and adds the way by which the value came.
    fn placed(&self, mut finding: Finding, variable: &Variable, given: Option<&Given>) -> Finding {
        let argument = given.map_or(Span::NONE, |given| given.span);
        if let Some(channel) = given.and_then(|given| given.channel_name.as_ref()) {
            let advice = finding.help.take().map(|help| format!("; {help}")).unwrap_or_default();
            finding.help = Some(format!("the value comes from {channel}{advice}"));
        }
        let origin = finding.span;
        place::point(
            finding,
            Usage::Variable { argument, declaration: variable.block.header() },
            origin,
            Some(self.walk),
        )
    }

    /// Whether the value is not refused.
    fn validate(&self, variable: &Variable, validation: &Block, value: &Value, given: Option<&Given>) -> bool {
        let (condition, message, culprit) = match self.judge(validation, &terraform::VALIDATION) {
            Verdict::Failed { condition, message, culprit } => (condition, message, culprit),
            verdict => return matches!(verdict, Verdict::Tolerated),
        };
        let path = value.path_to(culprit).filter(|_| !culprit.is_none());
        let span = if path.is_some() { culprit } else { value.origin };
        let path = path.filter(|_| !value.marks.intersects(Marks::SECRET)).unwrap_or_default();
        let address = format!("{}{path}", self.address());
        let finding = Finding::new(terraform::VALIDATION, span, message).address(address);
        // A real default that breaks its own rule is wrong for every caller that leaves it alone.
        let is_own = |reference: &Reference| reference.name == "var" && reference.attribute(0) == Some(&variable.name);
        let is_certain = self.site == 0
            && !variable.has_placeholder()
            && validation.body.expr("condition").is_some_and(|expr| references(expr).iter().all(is_own));
        let visit = Visit { caveat: self.caveat.filter(|_| !is_certain), ..self.clone() };
        visit.report(condition, self.placed(finding, variable, given).related(condition, "fails this condition"));
        false
    }

    /// Reports a required root variable with no value, unless we are to take it as unknown.
    fn may_be_unset(&self, variable: &Variable) -> bool {
        let (setup, header) = (self.walk.setup, variable.block.header());
        if self.walk.is_reusable {
            if self.walk.unset.is_empty() {
                let finding = Finding::new(
                    lint::NO_VALUES,
                    header,
                    "no values were given, so the required variables are unknown",
                );
                self.report(header, finding.help("pass --var-file to check the module with its inputs".to_string()));
            }
            return true;
        }
        if self.is_left_to_pipeline(variable) {
            return true;
        }
        if !setup.inputs.is_damaged && !self.module().is_damaged {
            let strays = setup.inputs.names_in_files().filter(|name| self.module().variable(&name.text).is_none());
            let help = match (
                self.walk.speller.did_you_mean(&variable.name, strays.map(|name| name.text.as_str())),
                setup.inputs.files.last(),
            ) {
                (Some(stray), _) => format!("is \"{stray}\" a misspelling of it?"),
                (None, file) => format!("set it in {}", file.map_or("a .tfvars file", String::as_str)),
            };
            let finding = Finding::new(
                terraform::REQUIRED_VARIABLE,
                header,
                format!("var.{} is required, and has no value", variable.name),
            );
            let fix = self.walk.missing_variables_fix.get_or_init(|| self.add_missing_variables());
            self.report(header, finding.help(help).address(self.address()).fix(fix.clone()));
        }
        false
    }

    /// True if a root variable needs no value here, since a pipeline may supply it.
    fn is_left_to_pipeline(&self, variable: &Variable) -> bool {
        let is_secret_from_elsewhere = variable.is_secret() && !self.walk.setup.first_plan;
        is_secret_from_elsewhere || self.walk.inputs().supplied_later.contains(&variable.name)
    }

    /// The fix that adds every missing root variable to the last variables file.
    fn add_missing_variables(&self) -> Option<Rc<Fix>> {
        let inputs = self.walk.inputs();
        let mut missing = Vec::new();
        for variable in self.module().variables() {
            if variable.default.is_none() && !inputs.sets(&variable.name) && !self.is_left_to_pipeline(variable) {
                missing.push(variable);
            }
        }
        fixes::add_to_variables_file(inputs.last_file.as_ref()?, &missing)
    }
}

/// Whether Terraform is sure to find the same mismatch, whatever providers make of their values.
fn is_certain(mismatch: &Mismatch, whole: &Value, ty: &Type) -> bool {
    let trail = || whole.along(&mismatch.path);
    let depends_on_unseen_types = ty.has_dynamic() && trail().last().is_some_and(Value::has_uncertain_type);
    !depends_on_unseen_types && !trail().any(|part| part.marks.contains(Marks::INEXACT))
}
