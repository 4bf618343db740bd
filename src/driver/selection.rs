//! What the paths of a command stand for, and which environments `--env` and `--module` leave.

use std::collections::BTreeSet;

use super::environments::{self, environment_in, environments_of, with_command_line_values};
use super::subject::{self, Subject};
use super::{Workspace, inherited_values};
use crate::failure::Failure;
use crate::files::path;
use crate::host::Kind;
use crate::module::config::is_source_file;
use crate::project::{self, Environment, FILE_NAME, Pattern};
use crate::suggest::suggestion;
use crate::value::normalize;

/// Everything to check, in order. A path stands for the environments that it takes part in, or else for itself.
pub(super) async fn subjects(workspace: &Workspace<'_>, paths: &[String]) -> Result<Vec<Subject>, Failure> {
    if paths.is_empty()
        && let Some(environments) = environments_in_and_below_module(workspace).await?
    {
        let environments = with_command_line_values(workspace, environments).await;
        return Ok(environments.into_iter().map(Subject::Source).collect());
    }
    subjects_at(workspace, paths).await
}

/// With no path and no settings, a working folder that is a module is searched too.
async fn environments_in_and_below_module(workspace: &Workspace<'_>) -> Result<Option<Vec<Environment>>, Failure> {
    let Workspace { options, files, project, .. } = workspace;
    let user_picked_values = options.picks_environments()
        || !options.variables.is_empty()
        || options.first_plan
        || inherited_values::are_given(workspace);
    if user_picked_values || options.module.is_some() || !project.environments.is_empty() {
        return Ok(None);
    }
    if !workspace.is_module(&files.cwd).await {
        return Ok(None);
    }
    let mut environments = environments::discover_with_values_from_above(workspace, &files.cwd).await?;
    if let [only] = &mut environments[..]
        && only.folder == files.cwd
        && only.arguments.is_empty()
    {
        only.name = None;
    }
    Ok(if environments.is_empty() { None } else { Some(environments) })
}

/// As `subjects`, but with no path a module in the working folder stands for itself alone.
async fn subjects_at(workspace: &Workspace<'_>, paths: &[String]) -> Result<Vec<Subject>, Failure> {
    subject::refuse_empty_path(paths)?;
    let uses_interface = workspace.named_interface().await.is_some();
    if paths.is_empty() && !uses_interface && means_declared_environments(workspace).await {
        let environments = with_command_line_values(workspace, declared_environments(workspace)?).await;
        return Ok(environments.into_iter().map(Subject::Source).collect());
    }
    let paths = if paths.is_empty() { vec![".".to_string()] } else { paths.to_vec() };
    let mut subjects = Vec::new();
    let mut seen = BTreeSet::new();
    for written in &paths {
        let environments =
            if uses_interface { Vec::new() } else { environments_at(workspace, &workspace.locate(written)).await? };
        if environments.is_empty() {
            subjects.extend(subject::of_path_itself(workspace, written).await?);
            continue;
        }
        for environment in with_command_line_values(workspace, environments).await {
            // Several paths may lead to one environment.
            if environment.name.is_none() || seen.insert((environment.name.clone(), environment.folder.clone())) {
                subjects.push(Subject::Source(environment));
            }
        }
    }
    Ok(subjects)
}

/// A run with no path is about the environments of `tfgate.hcl`, unless it gives a variables file to the module here.
async fn means_declared_environments(workspace: &Workspace<'_>) -> bool {
    let gives_file_to_this_module = !workspace.options.picks_environments()
        && workspace.options.last_var_file().is_some()
        && workspace.is_module(&workspace.files.cwd).await;
    !workspace.project.environments.is_empty() && !gives_file_to_this_module
}

fn declared_environments(workspace: &Workspace) -> Result<Vec<Environment>, Failure> {
    let chosen = chosen_by_options(workspace, workspace.project.environments.clone(), &workspace.project.folder)?;
    if chosen.is_empty() {
        let failure = Failure::new(format!("no environment of {FILE_NAME} has the module that --module names"));
        return Err(failure.help("to check that module alone, name its folder as the path"));
    }
    Ok(chosen)
}

/// For the commands that show a single environment.
pub async fn one_environment(workspace: &Workspace<'_>, written: Option<&str>) -> Result<Environment, Failure> {
    let paths = Vec::from_iter(written.map(String::from));
    let mut environments = Vec::new();
    for subject in subjects_at(workspace, &paths).await? {
        let Subject::Source(environment) = subject else {
            return Err(Failure::new("this takes a module's folder or a .tfvars file")
                .help("for a plan, run tfgate check; pass a variables file with another ending by --var-file"));
        };
        environments.push(environment);
    }
    if let [only] = &environments[..] {
        return Ok(only.clone());
    }
    if let Some(folder) = written.map(|written| workspace.locate(written))
        && !workspace.options.picks_environments()
        && workspace.is_module(&folder).await
    {
        return Ok(environment_in(workspace, folder, None).await);
    }
    if environments.first().is_some_and(|environment| environment.name.is_none()) {
        return Err(Failure::new("there are several variables files").help("name one of them as the path"));
    }
    let help = format!("pick one with --env: {}", list_of_names(&environments));
    Err(Failure::new("there are several environments").help(help))
}

/// The environments that a named path stands for. With none, the path stands for itself.
async fn environments_at(workspace: &Workspace<'_>, named: &str) -> Result<Vec<Environment>, Failure> {
    let Ok(found) = workspace.files.inspect_named(workspace.host, named).await else { return Ok(Vec::new()) };
    let environments = if found.kind == Kind::Directory {
        environments_at_folder(workspace, named).await?
    } else if is_source_file(named) || project::is_variables_file(named) {
        environments_at_file(workspace, named).await?
    } else {
        return Ok(Vec::new());
    };
    chosen_by_options(workspace, environments, named)
}

async fn environments_at_file(workspace: &Workspace<'_>, file: &str) -> Result<Vec<Environment>, Failure> {
    if !workspace.project.environments.is_empty() || workspace.options.picks_environments() {
        let environments = environments_of(workspace, file).await?;
        if !environments.is_empty() || !is_source_file(file) {
            return Ok(environments);
        }
        // Its folder may be a link, and environments know a module by the link's target.
        let folder = workspace.load(|runtime| Ok(runtime.files.resolved_folder(&path::join(file, "..")))).await?;
        return environments_of(workspace, &path::join(&folder, path::file_name(file))).await;
    }
    let module_is_at_hand = workspace.options.module.is_some() || workspace.is_module(&path::join(file, "..")).await;
    if module_is_at_hand {
        return Ok(Vec::new());
    }
    let mut environments = environments_of(workspace, file).await?;
    // Names that depend on where the search began would mean nothing to a baseline.
    if let [only] = &mut environments[..] {
        only.name = None;
    }
    Ok(environments)
}

async fn environments_at_folder(workspace: &Workspace<'_>, folder: &str) -> Result<Vec<Environment>, Failure> {
    let options = &workspace.options;
    workspace.files.boundary.allow_project(workspace.host, folder).await;
    let mut declared_within = workspace.project.environments.clone();
    declared_within.retain(|environment| path::is_within(&environment.folder, folder));

    let means_this_module = workspace.is_module(folder).await
        && !options.picks_environments()
        && workspace.named_module().is_none_or(|module| module == folder);
    if means_this_module {
        let declared_here: Vec<_> = declared_within.iter().filter(|environment| environment.folder == folder).collect();
        if let Some(written) = options.last_var_file() {
            return Ok(Vec::from_iter(settings_for_var_file(&declared_here, &workspace.locate(written))));
        }
        if declared_here.is_empty() {
            return Ok(Vec::new());
        }
    }
    if !declared_within.is_empty() {
        return Ok(declared_within);
    }
    if options.last_var_file().is_some() && !options.picks_environments() {
        return Ok(Vec::new());
    }
    let discovered = environments::discover_with_values_from_above(workspace, folder).await?;
    if discovered.is_empty() { environments_of(workspace, folder).await } else { Ok(discovered) }
}

/// The one declared environment that reads this file, without its own files: the command line names those.
fn settings_for_var_file(declared: &[&Environment], file: &str) -> Option<Environment> {
    let readers: Vec<&Environment> = declared.iter().copied().filter(|environment| environment.reads(file)).collect();
    match readers[..] {
        [only] => Some(Environment { arguments: Vec::new(), ..only.clone() }),
        _ => None,
    }
}

/// Those that `--env` and `--module` leave, among the environments at a path.
fn chosen_by_options(
    workspace: &Workspace,
    mut environments: Vec<Environment>,
    place: &str,
) -> Result<Vec<Environment>, Failure> {
    if let Some(module) = workspace.named_module() {
        environments.retain(|environment| environment.folder == module);
    }
    let wanted_names = &workspace.options.environments;
    for wanted in wanted_names {
        if !environments.iter().any(|environment| is_named(environment, wanted)) {
            let failure =
                Failure::new(format!("there is no environment \"{wanted}\" at {}", workspace.files.display(place)));
            return Err(failure.help(help_with_unknown_name(wanted, &environments)));
        }
    }
    if !wanted_names.is_empty() {
        environments.retain(|environment| wanted_names.iter().any(|wanted| is_named(environment, wanted)));
    }
    Ok(environments)
}

/// Both sides are normalised, since a name may come from a file's name, which can have its accents apart.
fn is_named(environment: &Environment, pattern: &str) -> bool {
    let Some(name) = &environment.name else { return false };
    Pattern::new(&normalize(pattern.into())).matches(&normalize(name.clone()))
}

fn help_with_unknown_name(wanted: &str, environments: &[Environment]) -> String {
    if environments.is_empty() {
        return format!("declare it in {FILE_NAME}");
    }
    let names = environments.iter().filter_map(|environment| environment.name.as_deref());
    suggestion(wanted, names).unwrap_or_else(|| format!("the environments there are {}", list_of_names(environments)))
}

fn list_of_names(environments: &[Environment]) -> String {
    const MOST_NAMED: usize = 20;
    let mut names: Vec<&str> = environments.iter().filter_map(|environment| environment.name.as_deref()).collect();
    if names.len() > MOST_NAMED {
        names.truncate(MOST_NAMED);
        names.push("...");
    }
    names.join(", ")
}
