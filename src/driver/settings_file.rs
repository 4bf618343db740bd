//! Which `tfgate.hcl` a run reads. Any other that lies above what is checked is refused or named, never passed over.

use rustc_hash::FxHashSet;

use super::Workspace;
use super::subject::{self, Subject, environments_among};
use crate::failure::Failure;
use crate::files::{path, project_folder, repository};
use crate::host::HostError;
use crate::project::{FILE_NAME, Project};
use crate::report::Tally;

/// From `--config`, or the nearest above the working folder, or else the one that all the targets lie under.
pub(super) async fn read_project(workspace: &Workspace<'_>, targets: &[String]) -> Result<Project, Failure> {
    let file = match &workspace.options.config {
        Some(written) => {
            let named = workspace.locate(written);
            workspace.files.boundary.allow_project(workspace.host, &path::join(&named, "..")).await;
            workspace.files.boundary.allow(workspace.host, &named).await;
            Some(named)
        }
        None => match settings_of_working_folder(workspace).await? {
            Some(file) => Some(file),
            None => settings_shared_by(workspace, targets).await,
        },
    };
    match file {
        Some(file) => workspace.load(|runtime| Project::read(runtime, &file)).await,
        None => Ok(Project::without_file(project_folder(workspace.host, &workspace.files.cwd).await)),
    }
}

async fn settings_of_working_folder(workspace: &Workspace<'_>) -> Result<Option<String>, Failure> {
    let top = project_folder(workspace.host, &workspace.files.cwd).await;
    for folder in path::ancestors(&workspace.files.cwd).take_while(|folder| path::is_within(folder, &top)) {
        if is_in(workspace, &folder).await? {
            return Ok(Some(path::join(&folder, FILE_NAME)));
        }
    }
    Ok(None)
}

/// The `tfgate.hcl` that all the targets lie under.
/// It must lie in the project, since anyone may have left one further up, as in `/tmp`.
async fn settings_shared_by(workspace: &Workspace<'_>, targets: &[String]) -> Option<String> {
    let mut shared = None;
    for target in targets {
        let Some(file) = settings_above(workspace, target).await else {
            // A plan is often kept away from its source.
            if subject::is_source(workspace, target).await {
                return None;
            }
            continue;
        };
        if shared.get_or_insert(file.clone()) != &file {
            return None;
        }
        workspace.files.boundary.allow_project(workspace.host, target).await;
    }
    let file = shared?;
    workspace.files.boundary.inspect(workspace.host, &file).await.is_ok().then_some(file)
}

/// The nearest `tfgate.hcl` up to the top of the repository, or up to the root where there is no repository.
async fn settings_above(workspace: &Workspace<'_>, start: &str) -> Option<String> {
    let top = repository(workspace.host, start).await;
    for folder in path::ancestors(start) {
        let file = path::join(&folder, FILE_NAME);
        if workspace.host.inspect(&file).await.is_ok() {
            return Some(file);
        }
        if top.as_ref() == Some(&folder) {
            break;
        }
    }
    None
}

/// Fails if a path is under a `tfgate.hcl` that this run has not read, unless `--config` has chosen.
pub async fn refuse_other_project(workspace: &Workspace<'_>, place: &str) -> Result<(), Failure> {
    match settings_above(workspace, place).await {
        Some(file) => refuse_unread(workspace, &file),
        None => Ok(()),
    }
}

/// The same for the environments that were declared or found below the paths.
pub(super) async fn refuse_inner_projects(workspace: &Workspace<'_>, subjects: &[Subject]) -> Result<(), Failure> {
    let mut seen = FxHashSet::default();
    seen.insert(workspace.project.folder.clone());
    for environment in environments_among(subjects) {
        for folder in path::ancestors(&environment.folder) {
            let file = path::join(&folder, FILE_NAME);
            if !seen.insert(folder) {
                break;
            }
            if workspace.host.inspect(&file).await.is_ok()
                && workspace.files.boundary.inspect(workspace.host, &file).await.is_ok()
            {
                refuse_unread(workspace, &file)?;
            }
        }
    }
    Ok(())
}

fn refuse_unread(workspace: &Workspace<'_>, file: &str) -> Result<(), Failure> {
    if workspace.options.config.is_some() || workspace.project.file.as_deref() == Some(file) {
        return Ok(());
    }
    let name = workspace.files.display(file);
    let help = match &workspace.project.file {
        None => format!("pass --config {name}"),
        Some(own) => format!(
            "a run reads one {FILE_NAME}: pass --config {name}, or --config {} to go without it",
            workspace.files.display(own)
        ),
    };
    Err(Failure::new(format!("{name} is not read from this working folder, so its policies would be left out"))
        .help(help))
}

/// Counts a `tfgate.hcl` above the one in use as unread, since a pull request can hide it by adding a nearer one.
pub(super) async fn note_outer_settings(workspace: &Workspace<'_>, tally: &mut Tally) {
    if workspace.options.config.is_some() || workspace.project.file.is_none() {
        return;
    }
    let top = repository(workspace.host, &workspace.project.folder).await;
    if let Some(above) = path::parent(&workspace.project.folder)
        && top.as_ref() != Some(&workspace.project.folder)
        && settings_above(workspace, &above).await.is_some()
    {
        tally.add_gap(1, "tfgate.hcl further up not read", "tfgate.hcl files further up not read");
    }
}

/// True if the folder has a `tfgate.hcl`. A link that leads nowhere counts, so that it is reported.
pub(super) async fn is_in(workspace: &Workspace<'_>, folder: &str) -> Result<bool, Failure> {
    match workspace.host.list_dir(folder).await {
        Ok(entries) => Ok(entries.iter().any(|entry| entry.name == FILE_NAME)),
        Err(HostError::NotFound) => Ok(false),
        Err(why) => {
            Err(Failure::new(format!("cannot look for {FILE_NAME} in {}: {why}", workspace.files.display(folder))))
        }
    }
}
