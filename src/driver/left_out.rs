//! Checking what `tfgate.hcl` keeps out of a run, since that is another way to switch a policy off.
//!
//! It can exclude a module, declare only the environments that pass, call a variable unknown, or name a schema or a
//! workspace that misleads. A mandatory policy that it has no say over still blocks.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::run::Run;
use super::subject::{Subject, environments_among};
use super::{Workspace, environments, evaluate, selection};
use crate::check::Checked;
use crate::eval::Runtime;
use crate::failure::Failure;
use crate::files::{path, project_folder};
use crate::finding::Finding;
use crate::inventory::PlanFile;
use crate::module::walk::Evaluation;
use crate::project::{Environment, Project, discovery};

/// Checks an environment again with no `supplied_later`, `schemas` or `workspace` from `tfgate.hcl`, with none of
/// the project's learnt providers, and with no release that the repository names.
pub async fn recheck_without_settings(
    run: &mut Run<'_>,
    environment: &Environment,
    plan: Option<&PlanFile<'_>>,
    checked: &mut Checked,
) -> Result<(), Failure> {
    let project = &run.workspace.project;
    // On source, unless the pipeline names its workspace, the declared one is all that we have to go by.
    let workspace_is_known_otherwise = plan.is_some() || run.workspace.environment_variable("TF_WORKSPACE").is_some();
    let drops_workspace = environment.workspace.is_some() && workspace_is_known_otherwise;
    let has_hints = drops_workspace
        || !project.schemas.is_empty()
        || run.workspace.store.users_files.get().is_some_and(|files| !files.is_empty())
        || !project.supplied_later.is_empty()
        || !environment.supplied_later.is_empty()
        || !environment.presumed_supplied.is_empty()
        || environment.is_sample
        || !checked.report.checked.releases.is_empty();
    if !run.ruleset.policies.has_mandatory_beyond_settings() {
        return Ok(());
    }
    if !has_hints && !may_be_taken_for_reusable(run.workspace, environment).await? {
        return Ok(());
    }
    let mut without_hints = Environment { ignores_hints: true, ..environment.clone() };
    if drops_workspace {
        without_hints.workspace = None;
    }
    add_errors_beyond_settings(run, &without_hints, plan, checked).await?;
    // A `.tofu` file must not hide the `.tf` file of its name, which is the one that Terraform reads.
    let replaces_files = |source: &Evaluation| Ok(source.config().has_replaced_files());
    if plan.is_none() && evaluate(run.workspace, &without_hints, None, replaces_files).await? {
        without_hints.ignores_tofu_files = true;
        add_errors_beyond_settings(run, &without_hints, None, checked).await?;
    }
    Ok(())
}

async fn may_be_taken_for_reusable(workspace: &Workspace<'_>, environment: &Environment) -> Result<bool, Failure> {
    let is_reusable = |runtime: &Runtime| {
        let module = workspace.library.module(runtime, &environment.folder);
        Ok(module.is_ok_and(|module| discovery::is_reusable(&module, &workspace.project.folder)))
    };
    Ok(environment.name.is_some() && environment.arguments.is_empty() && workspace.load(is_reusable).await?)
}

/// Checks the modules that were taken for templates or for tests' fixtures, since a name is all that says so.
pub async fn check_modules_set_aside(run: &mut Run<'_>, folders: &[String], all: &mut Checked) -> Result<(), Failure> {
    if !run.ruleset.policies.has_mandatory_beyond_settings() {
        return Ok(());
    }
    for folder in folders {
        let environment = Environment { folder: folder.clone(), ignores_hints: true, ..Environment::default() };
        run.prepare_policies_for(Some(&environment)).await;
        add_errors_beyond_settings(run, &environment, None, all).await?;
    }
    Ok(())
}

/// Checks the environments that the same command would have checked if there were no `tfgate.hcl`.
pub async fn check_environments_left_out(
    run: &mut Run<'_>,
    paths: &[String],
    subjects: &[Subject],
    all: &mut Checked,
) -> Result<(), Failure> {
    let workspace = run.workspace;
    // `--env` is the user's own choice of the declared environments.
    if workspace.project.file.is_none()
        || workspace.options.picks_environments()
        || !run.ruleset.policies.has_mandatory_beyond_settings()
    {
        return Ok(());
    }
    let checked = environments_among(subjects);
    let Some(first) = checked.first() else { return Ok(()) };
    for found in environments_left_out(workspace, paths, &checked).await? {
        // The project's own policies must load, and may have an input that only its declared environments set.
        let environment = Environment { policy_inputs: first.policy_inputs.clone(), ignores_hints: true, ..found };
        run.prepare_policies_for(Some(&environment)).await;
        add_errors_beyond_settings(run, &environment, None, all).await?;
    }
    Ok(())
}

/// Checks an environment for the errors that the settings have no say over, and shows nothing else of it.
async fn add_errors_beyond_settings(
    run: &mut Run<'_>,
    environment: &Environment,
    plan: Option<&PlanFile<'_>>,
    checked: &mut Checked,
) -> Result<(), Failure> {
    // Its waivers count, but their faults are not this run's to report.
    let main_waivers = std::mem::take(&mut run.waivers);
    let Checked { report, secrets } = run.evaluate_and_check(environment, plan).await?;
    let side_waivers = std::mem::replace(&mut run.waivers, main_waivers);
    run.waivers.add_uses_from(side_waivers);
    checked.secrets.absorb(secrets);

    let errors: Vec<Finding> = report.findings.into_iter().filter(is_error_beyond_settings).collect();
    if errors.is_empty() {
        return Ok(());
    }
    let identity = |finding: &Finding| (finding.rule.clone(), finding.address.clone(), finding.environment.clone());
    let findings = &mut checked.report.findings;
    let known: FxHashSet<_> =
        findings.iter().filter(|finding| is_error_beyond_settings(finding)).map(identity).collect();
    for mut error in errors {
        if !known.contains(&identity(&error)) {
            error.explain_refusal();
            findings.push(error);
        }
    }
    Ok(())
}

fn is_error_beyond_settings(finding: &Finding) -> bool {
    finding.is_error() && finding.mandate.as_ref().is_some_and(|mandate| mandate.is_beyond_settings)
}

/// Those with a module that was not checked, or with a variables file that nothing read.
async fn environments_left_out(
    workspace: &Workspace<'_>,
    paths: &[String],
    checked: &[&Environment],
) -> Result<Vec<Environment>, Failure> {
    let mut seen: BTreeSet<&String> = checked.iter().map(|environment| &environment.folder).collect();
    // The layout only guesses which module a file is for, so a declaration overrules it.
    for environment in checked.iter().copied().chain(&workspace.project.environments) {
        seen.extend(environment.var_files());
    }
    let mut left_out = Vec::new();
    for environment in environments_without_settings(workspace, paths, checked).await? {
        let is_seen = seen.contains(&environment.folder) && environment.var_files().all(|file| seen.contains(file));
        if !is_seen && workspace.is_module(&environment.folder).await {
            left_out.push(environment);
        }
    }
    Ok(left_out)
}

/// What the paths stand for by the layout alone.
async fn environments_without_settings(
    workspace: &Workspace<'_>,
    paths: &[String],
    checked: &[&Environment],
) -> Result<Vec<Environment>, Failure> {
    let Workspace { host, project, options, files, .. } = workspace;
    let mut plain = Workspace::without_settings(*host, options.clone()).await;
    plain.project = Project::without_file(project_folder(*host, &files.cwd).await);

    let declares_environments = !project.environments.is_empty();
    let paths = match paths {
        [] if declares_environments => vec![project.folder.clone()],
        [] => vec![".".into()],
        _ => paths.to_vec(),
    };
    let mut found = Vec::new();
    let mut other_paths = Vec::new();
    for written in paths {
        let folder = workspace.locate(&written);
        let holds_named_environment = checked
            .iter()
            .any(|environment| environment.name.is_some() && path::is_within(&environment.folder, &folder));
        // A folder that stood for its declared environments stands for all below it, even if it is a module.
        if declares_environments && options.module.is_none() && holds_named_environment {
            plain.files.boundary.allow_project(*host, &folder).await;
            let discovered = environments::discover(&plain, &folder).await?;
            found.extend(environments::with_command_line_values(&plain, discovered).await);
        } else {
            other_paths.push(written);
        }
    }
    if !other_paths.is_empty() {
        let subjects = selection::subjects(&plain, &other_paths).await?;
        found.extend(environments_among(&subjects).into_iter().cloned());
    }
    Ok(found)
}
