//! What Terraform itself found while it planned.

use serde::Deserialize;

use super::Plan;
use crate::finding::{Finding, Severity};
use crate::rules::terraform;
use crate::source::Span;
use crate::value::json::Text;

/// The conditions of one variable, resource, output or `check` block, or of one instance of it.
#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Check<'a> {
    pub address: CheckAddress<'a>,
    pub status: CheckStatus,
    #[serde(default)]
    pub instances: Vec<Check<'a>>,
    #[serde(default)]
    pub problems: Vec<Problem<'a>>,
}

#[derive(Deserialize)]
pub struct CheckAddress<'a> {
    /// An instance does not repeat this.
    pub kind: Option<CheckKind>,
    #[serde(borrow)]
    pub to_display: Text<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CheckKind {
    Var,
    Check,
    /// The preconditions and postconditions of a resource or an output.
    #[serde(other)]
    Condition,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CheckStatus {
    Pass,
    Fail,
    Unknown,
    /// It could not be evaluated, or has a status that is new to us.
    #[serde(other)]
    Error,
}

#[derive(Deserialize)]
pub struct Problem<'a> {
    #[serde(borrow)]
    pub message: Text<'a>,
}

impl<'a> Check<'a> {
    /// Its instances, and itself where none of them accounts for its status.
    fn results(&self) -> impl Iterator<Item = &Check<'a>> {
        let is_explained = self.instances.iter().any(|instance| instance.status == self.status);
        self.instances.iter().chain((!is_explained).then_some(self))
    }

    fn failures(&self) -> Vec<&str> {
        match self.status {
            CheckStatus::Pass | CheckStatus::Unknown => Vec::new(),
            _ if !self.problems.is_empty() => self.problems.iter().map(|problem| &*problem.message).collect(),
            CheckStatus::Fail => vec!["a condition failed, and Terraform left its message out of the plan"],
            CheckStatus::Error => vec!["a condition could not be evaluated"],
        }
    }
}

impl Plan<'_> {
    /// They name this file, and have no span.
    pub fn findings(&self, file: &str) -> Vec<Finding> {
        let mut findings = Vec::new();
        if self.errored {
            let message = "planning failed, so this plan is partial and cannot be applied";
            let help = "mend the errors that `terraform plan` printed, and plan again";
            findings.push(Finding::new(terraform::ERRORED_PLAN, Span::NONE, message).help(help.to_string()));
        }
        // With -refresh-only, Terraform only warns of a condition that fails.
        let is_refresh = !self.errored && self.resource_changes.is_empty();
        for check in &self.checks {
            let rule = match check.address.kind {
                Some(CheckKind::Var) => terraform::VALIDATION,
                Some(CheckKind::Check) => terraform::CHECK,
                Some(CheckKind::Condition) | None => terraform::CONDITION,
            };
            for result in check.results() {
                for message in result.failures() {
                    let mut finding =
                        Finding::new(rule.clone(), Span::NONE, message).address(&*result.address.to_display);
                    if is_refresh && check.address.kind == Some(CheckKind::Condition) {
                        finding = finding.level(Severity::Warning);
                    }
                    findings.push(finding);
                }
            }
        }
        findings.extend(self.notes());
        findings.into_iter().map(|finding| Finding { file: Some(file.into()), ..finding }).collect()
    }

    fn notes(&self) -> impl Iterator<Item = Finding> {
        let notes = [
            (
                self.complete == Some(false) && !self.errored,
                terraform::INCOMPLETE_PLAN,
                "this plan covers only part of the configuration, as with -target; the rest was not checked",
            ),
            (
                !self.deferred_changes.is_empty() || !self.deferred_action_invocations.is_empty(),
                terraform::DEFERRED_CHANGES,
                "this plan leaves some changes for a later one; they were not checked",
            ),
            (
                !self.action_invocations.is_empty(),
                terraform::ACTION_INVOCATIONS,
                "applying this plan also runs provider actions; they were not checked",
            ),
        ];
        notes.into_iter().filter(|(applies, ..)| *applies).map(|(_, rule, text)| Finding::new(rule, Span::NONE, text))
    }

    /// How many checks Terraform will decide only when it applies.
    pub fn undecided(&self) -> usize {
        self.checks.iter().flat_map(Check::results).filter(|result| result.status == CheckStatus::Unknown).count()
    }
}
