//! One run of the checks, over everything that its paths stand for.

use rustc_hash::FxHashSet;

use super::repositories::Repositories;
use super::subject::{self, Subject};
use super::{
    Workspace, baseline_file, evaluate, inherited_values, left_out, plan_file, policy_files, progress, selection,
    settings_file, unchecked,
};
use crate::check::{self, Checked, Ruleset};
use crate::failure::Failure;
use crate::finding::Finding;
use crate::inventory::{Change, PlanFile};
use crate::meter::RoomForPlan;
use crate::packs::Packs;
use crate::project::{Environment, WaiverTracker};
use crate::rules::terraform;
use crate::source::Span;

/// With this set, a built-in rule that cannot be evaluated ends the run. Our tests set it.
const STRICT_VARIABLE: &str = "TFGATE_STRICT_RULES";

/// What `tfgate check` does.
pub async fn check_paths(workspace: &Workspace<'_>, paths: &[String]) -> Result<Checked, Failure> {
    let mut run = Run::start(workspace, paths).await?;
    subject::refuse_dot_for_other_module(workspace, paths).await?;
    let subjects = selection::subjects(workspace, paths).await?;
    refuse_interface_without_values(&subjects)?;
    settings_file::refuse_inner_projects(workspace, &subjects).await?;

    let mut all = Checked::default();
    for (index, subject) in subjects.iter().enumerate() {
        let line = progress::of_many(index, subjects.len());
        all.absorb(progress::show_during(workspace, line, run.check_subject(subject)).await?);
    }
    run.drop_warnings_on_shared_values(&mut all.report.findings);
    left_out::check_environments_left_out(&mut run, paths, &subjects, &mut all).await?;
    let set_aside = unchecked::passed_over::note_all(&run, paths, &subjects, &mut all.report).await?;
    left_out::check_modules_set_aside(&mut run, &set_aside, &mut all).await?;
    settings_file::note_outer_settings(workspace, &mut all.report.checked).await;

    let covers_project = covers_project(workspace, paths, all.report.checked.environments);
    run.finish(all, covers_project).await
}

/// As `check_paths`, for environments that are known already.
pub async fn check_environments(workspace: &Workspace<'_>, environments: &[Environment]) -> Result<Checked, Failure> {
    let mut run = Run::start(workspace, &[]).await?;
    let mut all = Checked::default();
    for environment in environments {
        all.absorb(run.check_source(environment).await?);
    }
    run.drop_warnings_on_shared_values(&mut all.report.findings);
    run.finish(all, false).await
}

/// Checks one environment, or a plan that was made from it, given as its name and its JSON.
pub async fn check_environment(
    workspace: &Workspace<'_>,
    environment: &Environment,
    plan: Option<(&str, &[u8])>,
) -> Result<Checked, Failure> {
    let _room = plan.map(|(_, json)| RoomForPlan::new(json));
    let mut run = Run::start(workspace, &[]).await?;
    let checked = match plan {
        Some((name, json)) => plan_file::check_plan(&mut run, name, json, Some(environment)).await?,
        None => run.check_source(environment).await?,
    };
    run.finish(checked, false).await
}

/// What the checks of one run share.
pub(super) struct Run<'w> {
    pub workspace: &'w Workspace<'w>,
    pub ruleset: Ruleset<'w>,
    /// What has been learnt of the waivers so far.
    pub waivers: WaiverTracker,
    repositories: Repositories,
    /// Where the variables files name a variable that some checked root declares.
    declared_inputs: FxHashSet<Span>,
}

impl<'w> Run<'w> {
    async fn start(workspace: &'w Workspace<'w>, paths: &[String]) -> Result<Run<'w>, Failure> {
        let (policies, repositories) = policy_files::load_for_run(workspace, paths).await?;
        let ruleset = Ruleset {
            packs: Packs::new(&workspace.files),
            policies,
            project: &workspace.project,
            is_strict: workspace.environment_variable(STRICT_VARIABLE).is_some(),
        };
        Ok(Run {
            workspace,
            ruleset,
            waivers: WaiverTracker::default(),
            repositories,
            declared_inputs: FxHashSet::default(),
        })
    }

    async fn check_subject(&mut self, subject: &Subject) -> Result<Checked, Failure> {
        match subject {
            Subject::Source(environment) => self.check_source(environment).await,
            Subject::PlanFile(path) => plan_file::check_plan_file(self, Some(path)).await,
            Subject::PipedPlan => plan_file::check_plan_file(self, None).await,
        }
    }

    async fn check_source(&mut self, environment: &Environment) -> Result<Checked, Failure> {
        self.prepare_policies_for(Some(environment)).await;
        let mut checked = self.evaluate_and_check(environment, None).await?;
        left_out::recheck_without_settings(self, environment, None, &mut checked).await?;
        checked.report.checked.add_gap(
            usize::from(inherited_values::are_withheld_from(self.workspace, environment)),
            "environment checked without the values in TF_CLI_ARGS",
            "environments checked without the values in TF_CLI_ARGS",
        );
        Ok(checked)
    }

    /// Gives the policies the inputs of one environment, or of a plan with no source.
    pub async fn prepare_policies_for(&mut self, environment: Option<&Environment>) {
        let policies = &mut self.ruleset.policies;
        if policies.is_empty() {
            return;
        }
        if let Some(environment) = environment {
            let folder = self.workspace.staged_from.as_ref().unwrap_or(&environment.folder);
            policies.reaches.comments = self.repositories.reach_from(self.workspace.host, folder).await;
        }
        policies.take_inputs(&self.workspace.project, environment);
    }

    /// Evaluates an environment, and checks it together with the plan that was made from it, if there is one.
    pub async fn evaluate_and_check(
        &mut self,
        environment: &Environment,
        plan: Option<&PlanFile<'_>>,
    ) -> Result<Checked, Failure> {
        let workspace = self.workspace;
        evaluate(workspace, environment, plan, |source| {
            let declared =
                source.inputs().names_in_files().filter(|name| source.config().root().variable(&name.text).is_some());
            self.declared_inputs.extend(declared.map(|name| name.span));
            let Some(plan) = plan else { return self.check_and_waive(Change::Source(source), Some(environment)) };
            let mut checked = self.check_and_waive(Change::PlanWithSource { plan, source }, Some(environment))?;
            checked.report.findings.extend(unchecked::values_overruled_by_plan(workspace, source.inputs(), &plan.name));
            Ok(checked)
        })
        .await
    }

    /// Checks one change, and marks the findings that a waiver covers.
    pub fn check_and_waive(&mut self, change: Change, environment: Option<&Environment>) -> Result<Checked, Failure> {
        let Workspace { project, files, host, .. } = self.workspace;
        let mut checked = check::check(change, &self.ruleset)?;
        checked.report.findings.extend(unchecked::providers_not_shipped(&self.workspace.store, change));
        let name = environment.and_then(|environment| environment.name.as_ref());
        checked.report.checked.environments = usize::from(name.is_some());
        // If a policy has asked for a file, this attempt will be thrown away, and must not count as using a waiver.
        if !files.is_waiting() {
            self.waivers.waive(project, change.source(), name, &mut checked.report.findings, host.context().now);
        }
        Ok(checked)
    }

    /// A file that several roots share sets the variables of them all, so a name is only stray if none declares it.
    fn drop_warnings_on_shared_values(&self, findings: &mut Vec<Finding>) {
        findings.retain(|finding| {
            finding.rule != terraform::UNDECLARED_VARIABLE || !self.declared_inputs.contains(&finding.span)
        });
    }

    async fn finish(self, mut checked: Checked, covers_project: bool) -> Result<Checked, Failure> {
        check::conclude(&mut checked.report, &self.ruleset, &self.waivers, covers_project);
        baseline_file::hide_known_findings(self.workspace, &mut checked).await?;
        Ok(checked)
    }
}

fn refuse_interface_without_values(subjects: &[Subject]) -> Result<(), Failure> {
    if let [Subject::Source(Environment { interface: Some(name), arguments, .. })] = subjects
        && arguments.is_empty()
    {
        let failure = Failure::new(format!("there are no values to check against the built-in module {name}"));
        return Err(failure.help("name a variables file as the path"));
    }
    Ok(())
}

/// True if the run was of every environment, just as the project has it.
fn covers_project(workspace: &Workspace, paths: &[String], environments_checked: usize) -> bool {
    let Workspace { project, options, files, .. } = workspace;
    let names_whole_project = match paths {
        [] => !project.environments.is_empty() || files.cwd == project.folder,
        [only] => workspace.locate(only) == project.folder,
        _ => false,
    };
    names_whole_project
        && environments_checked >= project.environments.len()
        && !options.picks_environments()
        && options.variables.is_empty()
}
