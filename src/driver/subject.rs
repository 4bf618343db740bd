//! What a path is taken for when it stands for no environment.

use super::Workspace;
use super::environments::{self, environment_in};
use crate::failure::Failure;
use crate::files::{Unread, path};
use crate::host::Kind;
use crate::module::inputs::Argument;
use crate::project::discovery::has_no_values_for;
use crate::project::{Environment, Role};
use crate::suggest::suggestion;

/// One thing to check.
pub enum Subject {
    Source(Environment),
    /// The path of a plan.
    PlanFile(String),
    /// A plan on standard input.
    PipedPlan,
}

pub fn environments_among(subjects: &[Subject]) -> Vec<&Environment> {
    let mut environments = Vec::new();
    for subject in subjects {
        if let Subject::Source(environment) = subject {
            environments.push(environment);
        }
    }
    environments
}

/// An empty path would mean the working folder, but it comes from a script's variable that was never set.
pub fn refuse_empty_path(paths: &[String]) -> Result<(), Failure> {
    if paths.iter().any(String::is_empty) {
        return Err(Failure::new("a path is empty").help("for the working folder, write a dot"));
    }
    Ok(())
}

/// True for a folder, a module's file or a variables file, and false for a plan.
pub async fn is_source(workspace: &Workspace<'_>, place: &str) -> bool {
    Role::of(place).is_some() || workspace.is_folder(place).await
}

pub async fn of_path_itself(workspace: &Workspace<'_>, written: &str) -> Result<Vec<Subject>, Failure> {
    if written == "-" {
        return Ok(vec![Subject::PipedPlan]);
    }
    if let Some(interface) = workspace.named_interface().await
        && (written == "." || written == interface.name)
    {
        return Ok(vec![Subject::Source(environment_in(workspace, workspace.locate(&interface.name), None).await)]);
    }
    let place = workspace.locate(written);
    let found = match workspace.files.inspect_named(workspace.host, &place).await {
        Ok(found) => found,
        Err(Unread::Outside) => return Err(Failure::unreadable(written, Unread::Outside)),
        Err(why) => {
            let help = help_with_missing_path(workspace, written).await;
            return Err(Failure { help, ..Failure::unreadable(written, why) });
        }
    };
    if found.kind == Kind::Directory {
        return of_folder(workspace, place, written).await;
    }
    match Role::of(&place) {
        None => Ok(vec![Subject::PlanFile(place)]),
        Some(Role::Module) => of_folder(workspace, path::join(&place, ".."), written).await,
        Some(Role::Variables) => Ok(vec![of_variables_file(workspace, place).await]),
        Some(Role::Policy) => Err(Failure::new(format!("{written} holds policies, and nothing to check with them"))
            .help(format!("to apply them, pass --policy {written}"))),
        Some(Role::Test) => {
            Err(Failure::new(format!("{written} holds the tests of policies"))
                .help(format!("run tfgate test {written}")))
        }
        Some(Role::Settings) => Err(Failure::new(format!("{written} holds tfgate's settings"))
            .help(format!("to check its environments, pass --config {written} and no path"))),
    }
}

/// Names an environment that is called so, or a file with a name like it.
async fn help_with_missing_path(workspace: &Workspace<'_>, written: &str) -> Option<String> {
    let mut environments = workspace.project.environments.clone();
    if environments.is_empty() && !written.contains(['/', '.']) {
        environments = environments::discover(workspace, &workspace.files.cwd).await.unwrap_or_default();
    }
    if environments.iter().any(|environment| environment.name.as_deref() == Some(written)) {
        return Some(format!("for the environment of that name, pass --env {written}"));
    }
    let missing = workspace.locate(written);
    let siblings = workspace.host.list_dir(&path::parent(&missing)?).await.ok()?;
    suggestion(path::file_name(&missing), siblings.iter().map(|entry| entry.name.as_str()))
}

/// A folder is a module. With `--module`, any other folder holds variables files for that module.
async fn of_folder(workspace: &Workspace<'_>, folder: String, written: &str) -> Result<Vec<Subject>, Failure> {
    let module = workspace.named_module().unwrap_or(folder.clone());
    if module == folder || written == "." {
        return Ok(vec![Subject::Source(environment_in(workspace, module, None).await)]);
    }
    let mut subjects = Vec::new();
    if !workspace.is_module(&folder).await {
        workspace.files.boundary.allow(workspace.host, &folder).await;
        workspace.files.boundary.allow_project(workspace.host, &module).await;
        let contents = environments::folder_contents(workspace, &folder).await?;
        for file in contents.variables_files.iter().filter(|file| contents.may_be_passed_to(&module, file)) {
            if !workspace.load(|runtime| has_no_values_for(runtime, &workspace.library, &module, file)).await? {
                subjects.push(of_variables_file(workspace, file.clone()).await);
            }
        }
    }
    if subjects.is_empty() {
        return Err(overruled_by_module_option(written));
    }
    Ok(subjects)
}

/// With no path, `--module` alone says what to check. A dot that the user wrote asks for the module here.
pub async fn refuse_dot_for_other_module(workspace: &Workspace<'_>, paths: &[String]) -> Result<(), Failure> {
    let here = &workspace.files.cwd;
    // With declared environments, the dot stands for those, and `--module` chooses among them.
    if paths.iter().any(|written| written == ".")
        && workspace.project.environments.is_empty()
        && workspace.named_module().is_some_and(|module| module != *here)
        && workspace.named_interface().await.is_none()
        && workspace.is_module(here).await
    {
        return Err(overruled_by_module_option("."));
    }
    Ok(())
}

fn overruled_by_module_option(written: &str) -> Failure {
    Failure::new(format!("--module names the module, so {written} would not be checked"))
        .help("leave out --module, or name variables files or a plan as the path")
}

async fn of_variables_file(workspace: &Workspace<'_>, file: String) -> Subject {
    workspace.files.boundary.allow(workspace.host, &file).await;
    let module = workspace.named_module().unwrap_or(path::join(&file, ".."));
    Subject::Source(environment_in(workspace, module, Some(Argument::File(file))).await)
}
