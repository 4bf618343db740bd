//! The rules of one run, and which of them are on.

use super::Policies;
use crate::packs::Packs;
use crate::policy::{Policy, SelectedPolicies};
use crate::project::{Pattern, Project};
use crate::rules::Rule;

pub struct Ruleset<'a> {
    pub packs: Packs<'a>,
    /// The user's own.
    pub policies: Policies<'a>,
    pub project: &'a Project,
    /// True to end the run if a built-in rule cannot be evaluated. Users only get a note, but tests must fail.
    pub is_strict: bool,
}

impl Ruleset<'_> {
    /// A built-in rule that is off still runs if its errors cannot be waived.
    pub fn runs_built_in(&self, rule: &Rule) -> bool {
        !self.project.switches_off(rule) || !rule.errors_can_be_waived()
    }

    /// A policy that is off still runs if it may be mandatory and `tfgate.hcl` has no say over it.
    pub fn runs_policy(&self, selection: &SelectedPolicies, policy: &Policy) -> bool {
        !self.project.switches_off(&policy.rule) || self.policies.is_beyond_settings(selection, policy)
    }

    /// True if checking the source runs every rule that a pattern matches.
    pub fn runs_all_matching_on_source(&self, pattern: &Pattern) -> bool {
        let mut rules = Rule::all_built_in().chain(self.policies.all().map(|policy| policy.rule.clone()));
        let matches_one_that_is_off = rules.any(|rule| pattern.matches_rule(&rule) && self.project.switches_off(&rule));
        !matches_one_that_is_off && self.policies.runs_all_matching_on_source(pattern)
    }
}
