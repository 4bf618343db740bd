//! Finding environments, and putting them together from the command line.

use std::collections::{BTreeMap, BTreeSet};

use super::Workspace;
use crate::failure::Failure;
use crate::files::{path, project_folder};
use crate::module::config::is_source_file;
use crate::module::inputs::Argument;
use crate::project::discovery::{self, Discovered};
use crate::project::{Environment, FolderContents, is_variables_file};

/// The environment of a module that the user has named, with one more variables file before those in the options.
pub async fn environment_in(workspace: &Workspace<'_>, folder: String, file: Option<Argument>) -> Environment {
    let mut environment = Environment { folder, ..Environment::default() };
    if let Some(interface) = workspace.named_interface().await
        && environment.folder == workspace.locate(&interface.name)
    {
        environment.interface = Some(interface.name.clone());
        environment.folder = workspace.files.cwd.clone();
    }
    workspace.files.boundary.allow_project(workspace.host, &environment.folder).await;
    environment.arguments.extend(file);
    environment.arguments.extend(command_line_values(workspace).await);
    environment
}

/// Adds `--var` and `--var-file` after each environment's own files.
pub(super) async fn with_command_line_values(
    workspace: &Workspace<'_>,
    mut environments: Vec<Environment>,
) -> Vec<Environment> {
    let values = command_line_values(workspace).await;
    for environment in &mut environments {
        environment.arguments.extend_from_slice(&values);
    }
    environments
}

/// `--var` and `--var-file`, with absolute paths. Naming a file allows it to be read.
async fn command_line_values(workspace: &Workspace<'_>) -> Vec<Argument> {
    let mut arguments = workspace.options.variables.clone();
    for argument in &mut arguments {
        if let Argument::File(file) = argument {
            *file = workspace.locate(file);
            workspace.files.boundary.allow(workspace.host, file).await;
        }
    }
    arguments
}

/// The environments that the layout below a folder shows.
pub(super) async fn discover(workspace: &Workspace<'_>, folder: &str) -> Result<Vec<Environment>, Failure> {
    Ok(layout_below(workspace, folder).await?.environments)
}

/// As `discover`, but a root that has no values there gets those that the rest of the project has for it.
pub(super) async fn discover_with_values_from_above(
    workspace: &Workspace<'_>,
    folder: &str,
) -> Result<Vec<Environment>, Failure> {
    let Discovered { mut environments, roots_without_values, .. } = layout_below(workspace, folder).await?;
    let top = &workspace.project.folder;
    if roots_without_values.is_empty() || folder == top || !path::is_within(folder, top) {
        return Ok(environments);
    }
    // What cannot be read elsewhere in the project is no fault of this folder.
    let mut with_values = discover(workspace, top).await.unwrap_or_default();
    with_values
        .retain(|environment| roots_without_values.contains(&environment.folder) && !environment.arguments.is_empty());
    let replaced_roots: BTreeSet<&String> = with_values.iter().map(|environment| &environment.folder).collect();
    environments.retain(|environment| !replaced_roots.contains(&environment.folder));
    Ok([environments, with_values].concat())
}

pub(super) async fn layout_below(workspace: &Workspace<'_>, folder: &str) -> Result<Discovered, Failure> {
    workspace.load(|runtime| discovery::discover(runtime, &workspace.library, &workspace.project, folder)).await
}

/// The modules, variables files and policy files below a folder.
pub(super) async fn folder_contents(workspace: &Workspace<'_>, folder: &str) -> Result<FolderContents, Failure> {
    workspace.load(|_| FolderContents::of(&workspace.files, &workspace.project, folder)).await
}

/// A module's folder, and those of all the modules that it reaches by a plain path.
pub(super) async fn local_modules(workspace: &Workspace<'_>, root: &str) -> Result<BTreeSet<String>, Failure> {
    workspace.load(|runtime| Ok(discovery::local_modules(runtime, &workspace.library, root))).await
}

/// The environments that a module's file, a variables file or a folder of those takes part in: those of `tfgate.hcl`,
/// or if it declares none, those that the layout around it shows. The path is absolute.
pub async fn environments_of(workspace: &Workspace<'_>, file: &str) -> Result<Vec<Environment>, Failure> {
    if !workspace.project.environments.is_empty() {
        return those_that_read(workspace, file, workspace.project.environments.clone()).await;
    }
    let top = project_folder(workspace.host, &workspace.files.cwd).await;
    let own_folder = path::join(file, "..");
    let mut module_by_itself = Vec::new();
    for folder in path::ancestors(file).skip(1).take_while(|folder| path::is_within(folder, &top)) {
        // What cannot be read elsewhere in the project is no fault of this file.
        let Ok(around) = discover(workspace, &folder).await else { break };
        let found = those_that_read(workspace, file, around).await?;
        if found.iter().any(|environment| !environment.arguments.is_empty() || environment.folder != own_folder) {
            return Ok(found);
        }
        // A module with no values of its own may be called from further up, so the search goes on.
        if module_by_itself.is_empty() {
            module_by_itself = found;
        }
    }
    Ok(module_by_itself)
}

/// The environments that read a file: themselves, through a module that they call, or through a link.
async fn those_that_read(
    workspace: &Workspace<'_>,
    file: &str,
    mut environments: Vec<Environment>,
) -> Result<Vec<Environment>, Failure> {
    let mut root_reads_it = BTreeMap::new();
    for Environment { folder: root, .. } in &environments {
        if root_reads_it.contains_key(root) {
            continue;
        }
        let reads_it = if is_source_file(file) {
            let modules = local_modules(workspace, root).await?;
            modules.contains(&path::join(file, "..")) || is_linked_into(workspace, file, &modules).await?
        } else {
            is_variables_file(file) && is_linked_into(workspace, file, &BTreeSet::from([root.clone()])).await?
        };
        root_reads_it.insert(root.clone(), reads_it);
    }
    environments.retain(|environment| environment.reads(file) || root_reads_it[&environment.folder]);
    Ok(environments)
}

async fn is_linked_into(workspace: &Workspace<'_>, file: &str, modules: &BTreeSet<String>) -> Result<bool, Failure> {
    let files = &workspace.files;
    workspace.load(|_| Ok(discovery::targets_of_links(files, modules).contains(&files.real_file(file)))).await
}
