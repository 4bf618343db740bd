//! The user's policies in one run, with the values for their inputs.

use std::collections::BTreeSet;

use super::{InputChannel, InputSource, Reaches};
use crate::failure::Failure;
use crate::files::Files;
use crate::finding::Finding;
use crate::inventory::{Kind, Operations};
use crate::policy::{Engine, EngineContext, InputValues, Policy, SelectedPolicies};
use crate::project::{FILE_NAME, Pattern, Project};
use crate::report::Exception;
use crate::rules::{POLICY_PREFIX, lint};
use crate::source::{Fault, Span};
use crate::suggest::suggestion;

pub struct Policies<'a> {
    pub(super) selections: Vec<SelectedPolicies>,
    pub reaches: Reaches,
    /// The strongest first.
    pub(super) input_sources: Vec<InputSource>,
    /// What the policies take from each of those, in the environment at hand.
    pub(super) effective_inputs: Vec<InputValues>,
    /// True if those are for an environment with no inputs of its own, and so serve the next such one too.
    pub(super) has_only_project_inputs: bool,
    /// A warning for each value that a mandatory policy does not take.
    pub(super) refused_inputs: Vec<Finding>,
    /// Those that `rules`, `exclude` and inputs make, whether or not there is a finding.
    pub(super) exceptions: BTreeSet<Exception>,
    pub(super) files: &'a Files,
    pub(super) now: i64,
}

impl<'a> Policies<'a> {
    /// They have no inputs until `take_inputs` is called.
    pub fn new(
        selections: Vec<SelectedPolicies>,
        input_sources: Vec<InputSource>,
        reaches: Reaches,
        files: &'a Files,
        now: i64,
    ) -> Policies<'a> {
        Policies {
            selections,
            reaches,
            input_sources,
            effective_inputs: Vec::new(),
            has_only_project_inputs: false,
            refused_inputs: Vec::new(),
            exceptions: BTreeSet::new(),
            files,
            now,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.selections.is_empty()
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &Policy> {
        self.selections.iter().flat_map(SelectedPolicies::policies)
    }

    pub(super) fn engine(&self) -> Result<Engine<'_>, Failure> {
        let context = EngineContext { files: self.files, input_values: &self.effective_inputs, now: self.now };
        Engine::new(&self.selections, context).map_err(|mut faults| {
            // A value that was refused may be why an input has none.
            faults.extend(self.refused_inputs.iter().map(|refusal| Fault::new(refusal.span, &refusal.message)));
            self.failure(&faults)
        })
    }

    pub(super) fn failure(&self, faults: &[Fault]) -> Failure {
        Failure::at(faults, &self.files.sources)
    }

    /// False if the pattern matches a policy that is only for plans, or may be for policies that this run lacks.
    pub(super) fn runs_all_matching_on_source(&self, pattern: &Pattern) -> bool {
        if self.is_empty() {
            return !pattern.may_match_with_prefix(POLICY_PREFIX);
        }
        let mut matching = self.all().filter(|policy| pattern.matches_rule(&policy.rule));
        matching.all(|policy| policy.kind != Kind::Plan && policy.operations.contains(Operations::CREATE))
    }

    /// What is wrong with the policy files, and with the values for their inputs.
    pub(super) fn warnings(&self) -> Vec<Finding> {
        let mut warnings: Vec<Finding> = self.selections.iter().flat_map(SelectedPolicies::warnings).cloned().collect();
        for source in &self.input_sources {
            let channel = match source.channel {
                InputChannel::Flag => "--input",
                InputChannel::Settings if !self.is_empty() => FILE_NAME,
                _ => continue,
            };
            for name in source.given.names() {
                if !self.selections.iter().any(|selection| selection.has_input(name)) {
                    let message = format!("{channel} sets \"{name}\", but no policy has such an input");
                    warnings.push(Finding::new(lint::POLICY, Span::NONE, message));
                }
            }
        }
        warnings.extend(self.refused_inputs.iter().cloned());
        warnings
    }

    /// A warning for each policy that `rules` names and that does not exist.
    pub(super) fn warnings_on_levels(&self, project: &Project) -> Vec<Finding> {
        let mut warnings = Vec::new();
        // A run with no policies at all may just have been given none.
        if self.is_empty() {
            return warnings;
        }
        for name in project.policies_named_in_rules() {
            if self.all().all(|policy| policy.name != name) {
                let message = format!("{FILE_NAME} gives {POLICY_PREFIX}{name} a level, but there is no such policy");
                let help = suggestion(name, self.all().map(|policy| policy.name.as_str()));
                warnings.push(Finding::new(lint::POLICY, Span::NONE, message).help(help));
            }
        }
        warnings
    }
}
