//! Judging what `tfgate.hcl` keeps out of a run, since that is another way to switch a policy off.
//!
//! It can exclude a module, declare only the environments that pass, call a variable unknown, or name a schema or a
//! workspace that misleads. A mandatory policy that it has no say over still blocks.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::policies::Policies;
use super::{Checked, Environment, Failure, Subject, Workspace};
use crate::files::{path, project_folder};
use crate::finding::Finding;
use crate::inventory::PlanFile;
use crate::project::Project;

impl Workspace<'_> {
    /// Judges an environment again with no `supplied_later`, `schemas` or `workspace` from `tfgate.hcl`.
    pub(super) async fn judge_without_hints(
        &self,
        environment: &Environment,
        plan: Option<&PlanFile<'_>>,
        policies: &Policies<'_>,
        checked: &mut Checked,
    ) -> Result<(), Failure> {
        // On source, unless the pipeline names its workspace, the declared one is all that we have to go by.
        let drops_workspace =
            environment.workspace.is_some() && (plan.is_some() || self.variable("TF_WORKSPACE").is_some());
        let has_hints = drops_workspace
            || !self.project.schemas.is_empty()
            || !self.project.supplied_later.is_empty()
            || !environment.supplied_later.is_empty();
        if !has_hints || !policies.has_mandatory_beyond_settings() {
            return Ok(());
        }
        let workspace = if drops_workspace { None } else { environment.workspace.clone() };
        let plain = Environment { ignores_hints: true, workspace, ..environment.clone() };
        self.add_errors_beyond_settings(&plain, plan, policies, checked).await
    }

    /// Judges the environments that the same command would have checked if there were no `tfgate.hcl`.
    pub(super) async fn judge_left_out(
        &self,
        paths: &[String],
        subjects: &[Subject],
        policies: &mut Policies<'_>,
        all: &mut Checked,
    ) -> Result<(), Failure> {
        // `--env` is the user's own choice of the declared environments.
        let is_chosen = !self.options.environments.is_empty();
        if self.project.file.is_none() || is_chosen || !policies.has_mandatory_beyond_settings() {
            return Ok(());
        }
        let checked: Vec<&Environment> = subjects.iter().filter_map(Subject::as_source).collect();
        // The project's own policies must load, and may have an input that only its declared environments set.
        let Some(policy_inputs) = checked.first().map(|first| &first.policy_inputs) else { return Ok(()) };
        for found in self.left_out(paths, &checked).await? {
            let environment = Environment { policy_inputs: policy_inputs.clone(), ignores_hints: true, ..found };
            self.enter(policies, Some(&environment)).await;
            self.add_errors_beyond_settings(&environment, None, policies, all).await?;
        }
        Ok(())
    }

    /// Judges an environment for the errors that the settings have no say over, and shows nothing else of it.
    async fn add_errors_beyond_settings(
        &self,
        environment: &Environment,
        plan: Option<&PlanFile<'_>>,
        policies: &Policies<'_>,
        checked: &mut Checked,
    ) -> Result<(), Failure> {
        // Its waivers count, but their faults are not this run's to report.
        let mut review = self.review.take();
        let judged = self.judge(environment, plan, policies).await?;
        review.absorb_uses(self.review.take());
        self.review.replace(review);

        checked.secrets.absorb(judged.secrets);
        let subject = |finding: &Finding| (finding.rule.clone(), finding.address.clone(), finding.environment.clone());
        let errors: Vec<Finding> = judged.report.findings.into_iter().filter(is_error_beyond_settings).collect();
        if errors.is_empty() {
            return Ok(());
        }
        let findings = &mut checked.report.findings;
        let known: FxHashSet<_> = findings.iter().filter(|it| is_error_beyond_settings(it)).map(subject).collect();
        for mut finding in errors {
            if !known.contains(&subject(&finding)) {
                finding.explain_refusal();
                findings.push(finding);
            }
        }
        Ok(())
    }

    /// Those with a module that was not checked, or with a variables file that nothing read.
    async fn left_out(&self, paths: &[String], checked: &[&Environment]) -> Result<Vec<Environment>, Failure> {
        let mut seen = BTreeSet::new();
        for environment in checked {
            seen.insert(&environment.folder);
        }
        // The layout only guesses which module a file is for, so a declaration overrules it.
        for environment in checked.iter().copied().chain(&self.project.environments) {
            seen.extend(environment.var_files());
        }
        let mut left_out = Vec::new();
        for environment in self.environments_by_layout(paths, checked).await? {
            let is_seen = seen.contains(&environment.folder) && environment.var_files().all(|file| seen.contains(file));
            if !is_seen && self.is_module(&environment.folder).await {
                left_out.push(environment);
            }
        }
        Ok(left_out)
    }

    /// What the paths stand for by the layout alone.
    async fn environments_by_layout(
        &self,
        paths: &[String],
        checked: &[&Environment],
    ) -> Result<Vec<Environment>, Failure> {
        let mut plain = Workspace::without_settings(self.host, self.options.clone()).await;
        plain.project = Project::without_file(project_folder(self.host, &self.files.cwd).await);
        let mut environments = Vec::new();
        let mut other_paths = Vec::new();
        let is_declared = !self.project.environments.is_empty();
        let whole = [if is_declared { self.project.folder.clone() } else { ".".into() }];
        for written in if paths.is_empty() { &whole } else { paths } {
            // A folder that stood for its declared environments stands for all below it, even if it is a module.
            let folder = self.locate(written);
            let holds = |environment: &&Environment| {
                environment.name.is_some() && path::is_within(&environment.folder, &folder)
            };
            if is_declared && self.options.module.is_none() && checked.iter().any(holds) {
                plain.files.boundary.allow_project(self.host, &folder).await;
                let found = plain.discovered(&folder).await?.environments;
                environments.extend(plain.completed(found).await);
            } else {
                other_paths.push(written.clone());
            }
        }
        if !other_paths.is_empty() {
            let subjects = plain.subjects(&other_paths).await?;
            environments.extend(subjects.iter().filter_map(Subject::as_source).cloned());
        }
        Ok(environments)
    }
}

fn is_error_beyond_settings(finding: &Finding) -> bool {
    finding.is_error() && finding.mandate.as_ref().is_some_and(|mandate| mandate.is_beyond_settings)
}
