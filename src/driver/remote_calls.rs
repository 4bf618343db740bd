//! What `tfgate fetch` needs of the driver: the environments, and the module calls of each.

use super::evaluation::Start;
use super::subject::Subject;
use super::{Workspace, evaluation, plan_file, selection};
use crate::eval::Runtime;
use crate::failure::Failure;
use crate::module::config::{Config, Lookup, Package};
use crate::project::Environment;

/// The environments whose source `tfgate check` would read for these paths.
pub async fn environments_to_check(workspace: &Workspace<'_>, paths: &[String]) -> Result<Vec<Environment>, Failure> {
    let mut environments = Vec::new();
    for subject in selection::subjects(workspace, paths).await? {
        let plan = match subject {
            Subject::Source(environment) => {
                environments.push(environment);
                continue;
            }
            Subject::PlanFile(file) => Some(file),
            Subject::PipedPlan => None,
        };
        if let Some(module) = plan_file::module_of_plan(workspace, plan.as_deref()).await {
            environments.push(super::environment_in(workspace, module, None).await);
        }
    }
    Ok(environments)
}

/// Follows an environment's module calls, and hands the tree of them to `finish`. It goes into only those packages
/// that are ready, and not into what `terraform init` has installed, which another checkout will not have.
pub async fn follow_calls<T>(
    workspace: &Workspace<'_>,
    environment: &Environment,
    is_ready: &dyn Fn(&Package) -> bool,
    finish: impl Fn(&Config, &Runtime) -> T,
) -> Result<T, Failure> {
    let Start { root, inputs, release } = evaluation::load_start(workspace, environment, None).await?;
    let lookup = Lookup { data_folder: None, is_ready_in_cache: is_ready, needs_pinned: false };
    let attempt = |runtime: &Runtime| {
        runtime.set_release(release.clone());
        let config = Config::load(root.clone(), runtime, &workspace.library, &inputs, lookup);
        if workspace.files.is_waiting() { Ok(None) } else { Ok(Some(finish(&config, runtime))) }
    };
    workspace.run_until_loaded(&environment.folder, attempt).await
}
