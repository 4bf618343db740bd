//! Writing a first `tfgate.hcl`, which passes wherever a check without it did.

use std::collections::{BTreeMap, BTreeSet};

use super::{Workspace, check_environment, environments, evaluate, progress, save, settings_file};
use crate::check::check_as_terraform;
use crate::failure::Failure;
use crate::files::path;
use crate::host::DeployHost;
use crate::project::discovery::Discovered;
use crate::project::init::{Proposal, Revealed, Workspaces, revealed_workspaces, starter_file};
use crate::project::{Environment, FILE_NAME};
use crate::source::Str;

/// More names than this come from a map that is not about workspaces.
const MOST_WORKSPACES: usize = 30;

/// What `init` has found and declared.
pub struct Found {
    pub discovered: Discovered,
    pub proposals: Vec<Proposal>,
}

/// Writes a `tfgate.hcl` in the working folder.
pub async fn init(workspace: &Workspace<'_>, writer: &dyn DeployHost) -> Result<Found, Failure> {
    let top = &workspace.files.cwd;
    if settings_file::is_in(workspace, top).await? {
        return Err(Failure::new(format!("there is a {FILE_NAME} here already")).help("edit it, or remove it first"));
    }
    let discovered = environments::layout_below(workspace, top).await?;
    let real: Vec<&Environment> = discovered.environments.iter().filter(|environment| !environment.is_sample).collect();
    if real.is_empty() {
        return Err(Failure::new("there are no Terraform files in or below this folder")
            .help("run this at the top of the repository"));
    }
    let mut names_by_root = BTreeMap::<&str, BTreeSet<Str>>::new();
    for environment in &real {
        names_by_root.entry(&environment.folder).or_default().insert(short_name(environment));
    }
    let mut proposals = Vec::new();
    for (index, &environment) in real.iter().enumerate() {
        let work = workspaces_of(workspace, environment, &names_by_root[environment.folder.as_str()]);
        let workspaces = progress::show_during(workspace, progress::of_many(index, real.len()), work).await?;
        proposals.push(Proposal { environment: environment.clone(), workspaces });
    }
    let text = workspace.load(|runtime| Ok(starter_file(runtime, &discovered, &proposals))).await?;
    save(workspace, writer, FILE_NAME, &text).await?;
    Ok(Found { discovered, proposals })
}

fn short_name(environment: &Environment) -> Str {
    path::file_name(environment.name.as_deref().unwrap_or_default()).into()
}

/// `names_in_root` has the short name of each environment of the same root.
async fn workspaces_of(
    workspace: &Workspace<'_>,
    environment: &Environment,
    names_in_root: &BTreeSet<Str>,
) -> Result<Workspaces, Failure> {
    let revealed = evaluate(workspace, environment, None, |evaluation| {
        let needs_workspace = evaluation.unknown_workspace_use.get().is_some() && !evaluation.is_for_callers();
        Ok(needs_workspace.then(|| revealed_workspaces(evaluation, &check_as_terraform(evaluation).secrets)))
    });
    let Some(Revealed { listed, compared }) = revealed.await? else { return Ok(Workspaces::NotRead) };
    let mut names: BTreeSet<Str> = listed.union(&compared).cloned().collect();

    // Where each variables file has a workspace, the two have the same name.
    let own_name = short_name(environment);
    let has_siblings = names_in_root.len() > 1;
    let has_own_files = !environment.arguments.is_empty();
    if has_own_files
        && names.is_subset(names_in_root)
        && (names.contains(&own_name) || (has_siblings && listed.is_empty()))
    {
        let passes = passes_in(workspace, environment, &own_name).await?;
        return Ok(if passes { Workspaces::One(own_name) } else { Workspaces::WithErrors(vec![own_name]) });
    }
    if has_siblings || names.is_empty() || names.len() > MOST_WORKSPACES {
        return Ok(Workspaces::Unknown);
    }
    for name in &names {
        if !passes_in(workspace, environment, name).await? {
            return Ok(Workspaces::WithErrors(names.iter().cloned().collect()));
        }
    }
    // This one stands for the workspaces that no comparison names.
    if listed.is_empty() && passes_in(workspace, environment, "default").await? {
        names.insert("default".into());
    }
    Ok(Workspaces::Several(names.into_iter().collect()))
}

/// True if naming the workspace brings no error that was not there before.
async fn passes_in(workspace: &Workspace<'_>, environment: &Environment, name: &str) -> Result<bool, Failure> {
    let named = Environment { workspace: Some(name.into()), ..environment.clone() };
    let errors = count_errors(workspace, &named).await?;
    Ok(errors == 0 || errors <= count_errors(workspace, environment).await?)
}

async fn count_errors(workspace: &Workspace<'_>, environment: &Environment) -> Result<usize, Failure> {
    let checked = check_environment(workspace, environment, None).await?;
    Ok(checked.report.findings.iter().filter(|finding| finding.is_error()).count())
}
