//! Keeping mandatory policies out of the reach of another repository's files, and noting the exceptions to them.

use std::collections::BTreeSet;

use super::{InputChannel, InputSource, Policies};
use crate::finding::{Finding, Outcome};
use crate::policy::{DeclaredInput, InputValues, Policy, SelectedPolicies};
use crate::project::{Environment, Project, Reach};
use crate::rules::lint;

/// The mandatory policies that each kind of file may make an exception to.
pub struct Reaches {
    pub settings: Reach,
    pub baseline: Reach,
    /// The comments in the environment at hand.
    pub comments: Reach,
}

impl Policies<'_> {
    /// Works out the inputs for an environment, and notes what the settings and inputs do to mandatory policies.
    pub fn take_inputs(&mut self, project: &Project, environment: Option<&Environment>) {
        let own_inputs = environment.map(|environment| environment.policy_inputs.clone()).unwrap_or_default();
        if own_inputs.is_empty() && self.has_only_project_inputs {
            return;
        }
        self.has_only_project_inputs = own_inputs.is_empty();

        let mut from_settings = project.policy_inputs.clone();
        from_settings.extend(own_inputs);
        if let Some(source) = self.input_sources.iter_mut().find(|source| source.channel == InputChannel::Settings) {
            source.given = InputValues::Values(from_settings);
        }

        self.effective_inputs.clear();
        self.refused_inputs.clear();
        for source in &self.input_sources {
            let withheld = self.inputs_beyond_reach_of(source);
            self.effective_inputs.push(source.withheld_from(&withheld));
            for input in withheld.iter().filter(|input| source.given.sets(input)) {
                self.refused_inputs.push(refusal(source, input));
            }
        }
        self.note_exceptions(project);
    }

    /// The inputs of the mandatory policies that a source has no say over.
    fn inputs_beyond_reach_of(&self, source: &InputSource) -> BTreeSet<DeclaredInput> {
        let mut inputs = BTreeSet::new();
        if source.given.names().is_empty() {
            return inputs;
        }
        for (selection, policy) in self.mandatory_beyond(&source.reach) {
            inputs.extend(selection.inputs_of(policy));
        }
        inputs
    }

    /// The policies that may be mandatory, and that a file with this reach may not override.
    fn mandatory_beyond(&self, reach: &Reach) -> Vec<(&SelectedPolicies, &Policy)> {
        let mut found = Vec::new();
        for selection in self.selections.iter().filter(|selection| !reach.includes(selection.folder())) {
            let given = self.inputs_from_trusted_sources(selection);
            for policy in selection.policies() {
                if selection.is_mandatory(policy, &given, self.files) != Some(false) {
                    found.push((selection, policy));
                }
            }
        }
        found
    }

    /// A level can itself be an input, so it is read with only the values from those who have a say over it.
    fn inputs_from_trusted_sources(&self, selection: &SelectedPolicies) -> Vec<InputValues> {
        let sources = self.input_sources.iter().filter(|source| source.reach.includes(selection.folder()));
        sources.map(|source| source.given.clone()).collect()
    }

    /// True if some policy may be mandatory, and `tfgate.hcl` has no say over it.
    pub fn has_mandatory_beyond_settings(&self) -> bool {
        !self.mandatory_beyond(&self.reaches.settings).is_empty()
    }

    /// The same for one policy.
    pub(super) fn is_beyond_settings(&self, selection: &SelectedPolicies, policy: &Policy) -> bool {
        !self.reaches.settings.includes(selection.folder())
            && selection.is_mandatory(policy, &self.inputs_from_trusted_sources(selection), self.files) != Some(false)
    }

    fn note_exceptions(&mut self, project: &Project) {
        for selection in &self.selections {
            for policy in selection.policies() {
                // One that an input has made advisory was lowered by that input.
                let is_mandatory = selection.is_mandatory(policy, &self.effective_inputs, self.files) != Some(false)
                    || selection.is_mandatory(policy, &[], self.files) == Some(true);
                if !is_mandatory {
                    continue;
                }
                if self.reaches.settings.includes(selection.folder()) {
                    self.exceptions.extend(project.exceptions_to(&policy.rule));
                }
                for input in selection.inputs_of(policy) {
                    if let Some(strongest) = self.effective_inputs.iter().position(|given| given.sets(&input)) {
                        self.exceptions.insert(self.input_sources[strongest].exception(&policy.rule, &input));
                    }
                }
            }
        }
    }

    /// Tells each finding of a mandatory policy which files have no say over it.
    pub(super) fn mark_reach(&self, findings: &mut [Finding]) {
        for finding in findings {
            let Some(mandate) = &mut finding.mandate else { continue };
            mandate.is_beyond_settings = !self.reaches.settings.includes(&mandate.folder);
            mandate.is_beyond_baseline = !self.reaches.baseline.includes(&mandate.folder);
            mandate.is_beyond_comments = !self.reaches.comments.includes(&mandate.folder);
            // Its help would otherwise end with the advice to waive it.
            let cannot_be_waived = mandate.is_beyond_settings && !mandate.is_overridable;
            if cannot_be_waived && finding.outcome() == Outcome::Undecided && finding.is_error() {
                finding.explain_refusal();
            }
        }
    }
}

fn refusal(source: &InputSource, input: &DeclaredInput) -> Finding {
    let name = &input.name;
    let message =
        format!("this value for \"{name}\" is ignored: a mandatory policy from outside the repository reads it");
    let help = "give it with --input, or in a --config from outside the repository";
    Finding::new(lint::POLICY, source.place_of(input), message).help(help.to_string())
}
