//! Required variables that have no value.

use std::rc::Rc;

use super::variables::Assignment;
use super::visit::Visit;
use crate::finding::{Finding, Fix};
use crate::module::config::Variable;
use crate::module::fixes;
use crate::rules::{lint, terraform};
use crate::source::Span;

impl Visit<'_> {
    /// Reports a required variable that has no value, unless it is to be left unknown.
    pub fn assign_missing(&self, variable: &Variable) -> Assignment {
        // A call that leaves one out was reported when the tree was loaded.
        if !self.is_in_root() {
            return Assignment::failed(variable);
        }
        if self.evaluation.is_reusable {
            if self.evaluation.unset.is_empty() {
                self.report_no_values(variable.block.header());
            }
            return Assignment::unset(variable);
        }
        if self.is_left_to_pipeline(variable) {
            return Assignment::unset(variable);
        }
        // A syntax error may have swallowed the value or the default.
        if !self.evaluation.inputs().is_damaged && !self.module().has_syntax_errors {
            self.report_required(variable);
        }
        Assignment::failed(variable)
    }

    fn report_no_values(&self, header: Span) {
        let finding =
            Finding::new(lint::NO_VALUES, header, "no values were given, so the required variables are unknown");
        self.report(header, finding.help("pass --var-file to check the module with its inputs".to_string()));
    }

    /// For a root variable that seems to be left to the pipeline.
    pub fn assign_presumed(&self, variable: &Variable) -> Assignment {
        self.report_presumed(variable);
        Assignment::unset(variable)
    }

    /// One warning names them all, at the first of them.
    fn report_presumed(&self, variable: &Variable) {
        let inputs = self.evaluation.inputs();
        let mut names = Vec::new();
        for other in self.module().variables() {
            let is_presumed = inputs.presumed_supplied.contains(&other.name) && !self.is_left_to_pipeline(other);
            if is_presumed && !inputs.sets(&other.name) {
                names.push(other.name.as_str());
            }
        }
        if names.first() != Some(&variable.name.as_str()) {
            return;
        }
        let message = format!("no variables file gives a value to {}, which the pipeline may set", names.join(", "));
        let help = "if it does, run tfgate init, which lists such variables in supplied_later";
        let header = variable.block.header();
        self.report(header, Finding::new(lint::UNSET_VARIABLE, header, message).help(help.to_string()));
    }

    fn report_required(&self, variable: &Variable) {
        let inputs = self.evaluation.inputs();
        let undeclared = inputs.names_in_files().filter(|name| self.module().variable(&name.text).is_none());
        let help = match self.evaluation.speller.did_you_mean(&variable.name, undeclared.map(|name| name.text.as_str()))
        {
            Some(misspelt) => format!("is \"{misspelt}\" a misspelling of it?"),
            None => format!("set it in {}", inputs.files.last().map_or("a .tfvars file", String::as_str)),
        };
        let header = variable.block.header();
        let message = format!("var.{} is required, and has no value", variable.name);
        let finding = Finding::new(terraform::REQUIRED_VARIABLE, header, message).help(help).address(self.address());
        let fix = self.evaluation.missing_variables_fix.get_or_init(|| self.add_missing_variables());
        self.report(header, finding.fix(fix.clone()));
    }

    /// True if a root variable needs no value here, since a pipeline may supply it.
    fn is_left_to_pipeline(&self, variable: &Variable) -> bool {
        let is_secret_from_elsewhere = variable.is_secret() && !self.evaluation.is_first_plan();
        is_secret_from_elsewhere || self.evaluation.inputs().supplied_later.contains(&variable.name)
    }

    /// The fix that adds every missing root variable to the last variables file.
    fn add_missing_variables(&self) -> Option<Rc<Fix>> {
        let inputs = self.evaluation.inputs();
        let mut missing = Vec::new();
        for variable in self.module().variables() {
            let is_from_elsewhere =
                self.is_left_to_pipeline(variable) || inputs.presumed_supplied.contains(&variable.name);
            if variable.default.is_none() && !inputs.sets(&variable.name) && !is_from_elsewhere {
                missing.push(variable);
            }
        }
        fixes::add_to_variables_file(inputs.last_file.as_ref()?, &missing)
    }
}
