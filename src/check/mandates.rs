//! Keeping mandatory policies out of the reach of another repository's files, and noting the exceptions to them.

use std::collections::{BTreeMap, BTreeSet};

use super::Workspace;
use super::policies::Policies;
use super::policy_inputs::{Giver, Supply};
use crate::files::path;
use crate::finding::{Finding, Outcome};
use crate::policy::{Given, Input, Policy, Selection};
use crate::project::{Environment, Project, Reach, Repositories, Role, Subjects};
use crate::rules::lint;

/// The say of each kind of file that can make an exception.
#[derive(Default)]
pub struct Reaches {
    pub settings: Reach,
    pub baseline: Reach,
    /// In the environment that was entered last.
    pub comments: Reach,
}

impl Workspace<'_> {
    pub(super) async fn repositories(&self, paths: &[String], policy_folders: &[&str]) -> Repositories {
        if policy_folders.is_empty() {
            return Repositories::default();
        }
        let mut subjects = Subjects { settings: self.project.file.clone(), ..Subjects::default() };
        for place in self.targets(paths).await {
            let is_piped = place == self.files.cwd && paths.iter().any(|path| path == "-");
            if is_piped && !self.is_module(&place).await || !self.is_source(&place).await {
                subjects.plans.push(place);
            } else {
                subjects.sources.push(if Role::of(&place).is_some() { path::join(&place, "..") } else { place });
            }
        }
        subjects.sources.extend(self.staged_from.clone());
        Repositories::find(self.host, &subjects, policy_folders).await
    }

    pub(super) async fn reaches(&self, repositories: &Repositories) -> Reaches {
        let settings = match &self.options.config {
            Some(written) => repositories.reach_of_named(self.host, &self.locate(written)).await,
            None => repositories.reach_from(self.host, &self.project.folder).await,
        };
        let named_baseline = self.options.write_baseline.as_ref().or(self.options.baseline.as_ref());
        let baseline = match (named_baseline, &self.project.baseline) {
            (Some(written), _) => repositories.reach_of_named(self.host, &self.locate(written)).await,
            (None, Some(file)) => repositories.reach_of_named(self.host, file).await.shared_with(&settings),
            (None, None) => Reach::default(),
        };
        Reaches { settings, baseline, comments: Reach::default() }
    }
}

impl Policies<'_> {
    /// Works out the inputs for an environment, and notes what the settings and inputs do to mandatory policies.
    pub fn take_inputs(&mut self, project: &Project, environment: Option<&Environment>) {
        let own = environment.map(|environment| environment.policy_inputs.clone()).unwrap_or_default();
        // Most environments have no inputs of their own, and then the last one's work stands.
        if own.is_empty() && self.has_common_inputs {
            return;
        }
        self.has_common_inputs = own.is_empty();
        let declared = project.policy_inputs.clone().into_iter().chain(own).collect::<BTreeMap<_, _>>();
        for supply in &mut self.supplies {
            if supply.giver == Giver::Settings {
                *supply = Supply::of_settings(declared.clone(), self.reaches.settings.clone());
            }
        }
        self.given.clear();
        self.refused_inputs.clear();
        for supply in &self.supplies {
            let withheld = self.inputs_beyond(supply);
            self.given.push(supply.withheld_from(&withheld));
            for input in withheld.into_iter().filter(|input| supply.given.sets(input)) {
                self.refused_inputs.push(refusal(supply, &input));
            }
        }
        self.note_exceptions(project);
    }

    /// The inputs of the mandatory policies that a giver has no say over.
    fn inputs_beyond(&self, supply: &Supply) -> BTreeSet<Input> {
        let mut inputs = BTreeSet::new();
        if supply.given.names().is_empty() {
            return inputs;
        }
        for (selection, policy) in self.mandatory_beyond(&supply.reach) {
            inputs.extend(selection.inputs_of(policy));
        }
        inputs
    }

    /// A level can itself be an input, so it is read with only the values from those who have a say.
    fn mandatory_beyond(&self, reach: &Reach) -> Vec<(&Selection, &Policy)> {
        let mut found = Vec::new();
        for selection in self.selections.iter().filter(|selection| !reach.includes(selection.folder())) {
            let with_a_say = self.supplies.iter().filter(|supply| supply.reach.includes(selection.folder()));
            let given: Vec<Given> = with_a_say.map(|supply| supply.given.clone()).collect();
            for policy in selection.policies() {
                if selection.is_mandatory(policy, &given, self.files) != Some(false) {
                    found.push((selection, policy));
                }
            }
        }
        found
    }

    /// True if some policy may be mandatory, and `tfgate.hcl` has no say over it.
    pub fn has_mandatory_beyond_settings(&self) -> bool {
        !self.mandatory_beyond(&self.reaches.settings).is_empty()
    }

    fn note_exceptions(&mut self, project: &Project) {
        for selection in &self.selections {
            for policy in selection.policies() {
                // One that an input has made advisory was lowered by that input.
                let is_mandatory = selection.is_mandatory(policy, &self.given, self.files) != Some(false)
                    || selection.is_mandatory(policy, &[], self.files) == Some(true);
                if !is_mandatory {
                    continue;
                }
                let rule = policy.rule.clone();
                if self.reaches.settings.includes(selection.folder()) {
                    self.exceptions.extend(project.exceptions_to(&rule));
                }
                for input in selection.inputs_of(policy) {
                    if let Some(at) = self.given.iter().position(|given| given.sets(&input)) {
                        self.exceptions.insert(self.supplies[at].exception(&rule, &input));
                    }
                }
            }
        }
    }

    /// Tells each finding of a mandatory policy which files have no say over it.
    pub fn guard(&self, findings: &mut [Finding]) {
        for finding in findings {
            let Some(mandate) = &mut finding.mandate else { continue };
            mandate.is_beyond_settings = !self.reaches.settings.includes(&mandate.folder);
            mandate.is_beyond_baseline = !self.reaches.baseline.includes(&mandate.folder);
            mandate.is_beyond_comments = !self.reaches.comments.includes(&mandate.folder);
            // Its help would otherwise end with the advice to waive it.
            let is_unwaivable = mandate.is_beyond_settings && !mandate.is_overridable;
            if is_unwaivable && finding.outcome() == Outcome::Undecided && finding.is_error() {
                finding.explain_refusal();
            }
        }
    }
}

fn refusal(supply: &Supply, input: &Input) -> Finding {
    let message = format!(
        "this value for \"{}\" is ignored: a mandatory policy from outside the repository reads it",
        input.name
    );
    let help = "give it with --input, or in a --config from outside the repository";
    Finding::new(lint::POLICY, supply.place_of(input), message).help(help.to_string())
}
