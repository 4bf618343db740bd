//! Judging what `tfgate.hcl` keeps out of a run, since that is another way to switch a policy off.
//!
//! It can exclude a module, declare only the environments that pass, call a variable unknown, or name a schema that
//! misleads. A mandatory policy that it has no say over still blocks. One that it has a say over is named.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::policies::Policies;
use super::{Checked, Environment, Failure, Subject, Workspace};
use crate::files::{path, project_folder};
use crate::finding::{Finding, Means, Severity};
use crate::inventory::PlanFile;
use crate::project::Project;
use crate::report::Exception;

impl Workspace<'_> {
    /// Judges an environment again with no `supplied_later` and none of the project's `schemas`.
    pub(super) async fn judge_without_hints(
        &self,
        environment: &Environment,
        plan: Option<&PlanFile<'_>>,
        policies: &Policies<'_>,
        checked: &mut Checked,
    ) -> Result<(), Failure> {
        let has_hints = !self.project.schemas.is_empty()
            || !self.project.supplied_later.is_empty()
            || !environment.supplied_later.is_empty();
        if has_hints && policies.has_mandatory_beyond_settings() {
            let plain = Environment { ignores_hints: true, ..environment.clone() };
            add_errors_beyond_settings(checked, self.judge(&plain, plan, policies).await?);
        }
        Ok(())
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
        if self.project.file.is_none() || !self.options.environments.is_empty() {
            return Ok(());
        }
        if policies.has_mandatory_beyond_settings() {
            return self.judge_each_left_out(paths, subjects, false, policies, all).await;
        }
        if policies.has_mandatory && self.project.has_exclusions() {
            // Modules are often excluded because they cannot be checked, and the project has the right to do that.
            let is_faulty = self.judge_each_left_out(paths, subjects, true, policies, all).await.is_err();
            let words = "run of the mandatory policies on excluded files not finished";
            all.report.checked.add_gap(usize::from(is_faulty), words, words);
        }
        Ok(())
    }

    async fn judge_each_left_out(
        &self,
        paths: &[String],
        subjects: &[Subject],
        only_excluded: bool,
        policies: &mut Policies<'_>,
        all: &mut Checked,
    ) -> Result<(), Failure> {
        let checked: Vec<&Environment> = subjects.iter().filter_map(Subject::as_source).collect();
        // The project's own policies may have an input that only its declared environments set.
        let Some(policy_inputs) = checked.first().map(|first| &first.policy_inputs) else { return Ok(()) };
        for found in self.left_out(paths, &checked).await? {
            let mut places = found.var_files().chain([&found.folder]);
            let exclusion = places.find_map(|place| self.project.exclusion_of(place));
            drop(places);
            if only_excluded && exclusion.is_none() {
                continue;
            }
            let environment = Environment { policy_inputs: policy_inputs.clone(), ignores_hints: true, ..found };
            self.enter(policies, Some(&environment)).await;
            let judged = self.judge(&environment, None, policies).await?;
            if let Some(entry) = exclusion {
                for finding in judged.report.findings.iter().filter(|finding| is_mandatory_error(finding)) {
                    if finding.yields_to(Means::Settings) && finding.suppression.is_none() {
                        all.report.exceptions.insert(Exception::excluded(&finding.rule, entry));
                    }
                }
            }
            add_errors_beyond_settings(all, judged);
        }
        Ok(())
    }

    /// Those whose module was not checked, or not with one of their variables files.
    async fn left_out(&self, paths: &[String], checked: &[&Environment]) -> Result<Vec<Environment>, Failure> {
        let mut seen = BTreeSet::new();
        for environment in checked {
            seen.insert((&environment.folder, None));
            seen.extend(environment.var_files().map(|file| (&environment.folder, Some(file))));
        }
        let mut left_out: Vec<Environment> = Vec::new();
        for environment in self.environments_by_layout(paths, checked).await? {
            let folder = &environment.folder;
            let is_seen = seen.contains(&(folder, None))
                && environment.var_files().all(|file| seen.contains(&(folder, Some(file))));
            if !is_seen && self.is_module(folder).await {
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

fn is_mandatory_error(finding: &Finding) -> bool {
    finding.mandate.is_some() && finding.severity == Severity::Error
}

/// Adds the errors that the settings have no say over, unless the policy blocks at that address already.
fn add_errors_beyond_settings(checked: &mut Checked, other: Checked) {
    let is_beyond_settings = |finding: &Finding| {
        finding.severity == Severity::Error && finding.mandate.as_ref().is_some_and(|it| it.is_beyond_settings)
    };
    let subject = |finding: &Finding| (finding.rule.clone(), finding.address.clone(), finding.environment.clone());
    let known: FxHashSet<_> = checked.report.findings.iter().filter(|it| is_beyond_settings(it)).map(subject).collect();
    let mut has_added = false;
    for mut finding in other.report.findings {
        if is_beyond_settings(&finding) && !known.contains(&subject(&finding)) {
            finding.explain_refusal();
            checked.report.findings.push(finding);
            has_added = true;
        }
    }
    if has_added {
        checked.secrets.absorb(other.secrets);
    }
}
