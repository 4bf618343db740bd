//! Reading a plan, and finding the source to check it with.

use super::run::Run;
use super::{Workspace, environments, left_out, one_environment, progress, schemas, unchecked};
use crate::check::Checked;
use crate::check::interfaces::PlanTyping;
use crate::eval::Runtime;
use crate::failure::Failure;
use crate::files::{Unread, is_stream, path};
use crate::inventory::{Change, PlanFile};
use crate::meter::{Budget, RoomForPlan};
use crate::plan::Plan;
use crate::project::Environment;
use crate::rules::lint;
use crate::source;

/// With no path, the plan is on standard input.
pub async fn check_plan_file(run: &mut Run<'_>, path: Option<&str>) -> Result<Checked, Failure> {
    let workspace = run.workspace;
    let (name, bytes) = match path {
        Some(path) => (workspace.files.display(path), workspace.files.read_named(workspace.host, path).await),
        None => ("standard input".into(), workspace.host.read_stdin().await.map_err(Unread::Failed)),
    };
    let bytes = bytes.map_err(|why| Failure::unreadable(&name, why))?;
    let _room = RoomForPlan::new(&bytes);

    let file = path.filter(|path| !is_stream(path));
    let environment = environment_of_plan(workspace, file).await?;
    let source_is_a_guess =
        file.is_none() && workspace.options.module.is_none() && !workspace.options.picks_environments();
    let work = async {
        let checked = check_plan(run, &name, &bytes, environment.as_ref()).await?;
        let source_is_stale = checked.report.findings.iter().any(|finding| finding.rule == lint::STALE_SOURCE);
        if !(source_is_a_guess && source_is_stale) {
            return Ok(checked);
        }
        // The working folder may be any module, and its faults are then not this plan's.
        let mut alone = check_plan(run, &name, &bytes, None).await?;
        alone.secrets.absorb(checked.secrets);
        alone.report.checked.add_gap(1, "plan that the working folder does not match", "plans that it does not match");
        Ok(alone)
    };
    progress::show_during(workspace, progress::of_plan(bytes.len()), work).await
}

/// The environment that a plan was made for: the one that `--env` picks, or the only one of its module.
async fn environment_of_plan(workspace: &Workspace<'_>, file: Option<&str>) -> Result<Option<Environment>, Failure> {
    if workspace.options.picks_environments() {
        return Ok(Some(one_environment(workspace, None).await?));
    }
    let Some(folder) = module_of_plan(workspace, file).await else { return Ok(None) };
    let mut declared = workspace.project.environments.clone();
    declared.retain(|environment| environment.folder == folder);
    if declared.len() == 1 {
        return Ok(environments::with_command_line_values(workspace, declared).await.pop());
    }
    Ok(Some(environments::environment_in(workspace, folder, None).await))
}

/// The one that `--module` names; or else the plan's own folder, or for a piped plan the working folder.
pub(super) async fn module_of_plan(workspace: &Workspace<'_>, file: Option<&str>) -> Option<String> {
    if workspace.named_interface().await.is_some() {
        return None;
    }
    if let Some(named) = workspace.named_module() {
        return Some(named);
    }
    let folder = match file {
        Some(file) => path::parent(file)?,
        None => workspace.files.cwd.clone(),
    };
    workspace.is_module(&folder).await.then_some(folder)
}

/// Checks a plan, together with its source if that is at hand.
pub async fn check_plan(
    run: &mut Run<'_>,
    name: &str,
    bytes: &[u8],
    environment: Option<&Environment>,
) -> Result<Checked, Failure> {
    let workspace = run.workspace;
    run.prepare_policies_for(environment).await;
    let text = source::decode(bytes);
    let plan = Plan::read(&text).map_err(|error| Failure::of_plan(name, error))?;
    let mut plan = PlanFile::new(name.into(), &plan).map_err(|error| Failure::of_plan(name, error))?;
    type_known_modules(workspace, &mut plan).await;

    let Some(environment) = environment else {
        plan.schemas = schemas::of_plan(workspace, &plan).await?;
        let attempt = |_: &Runtime| run.check_and_waive(Change::Plan(&plan), None).map(Some);
        let mut checked = workspace.run_until_loaded(&workspace.files.cwd, attempt).await?;
        checked.report.findings.extend(unchecked::values_ignored_by_plan(workspace, name));
        return Ok(checked);
    };
    let mut checked = run.evaluate_and_check(environment, Some(&plan)).await?;
    left_out::recheck_without_settings(run, environment, Some(&plan), &mut checked).await?;
    Ok(checked)
}

async fn type_known_modules(workspace: &Workspace<'_>, plan: &mut PlanFile<'_>) {
    let root_is_named = workspace.named_interface().await.is_some();
    let _budget = Budget::open();
    let runtime = workspace.runtime(&workspace.files.cwd);
    plan.typed_inputs =
        PlanTyping { plan, library: &workspace.library, runtime: &runtime, root_is_named }.typed_inputs();
}
