//! Saying so when values, modules or policies that seem to be part of a run are not.

use rustc_hash::FxHashSet;

use super::run::Run;
use super::subject::{Subject, environments_among};
use super::{Workspace, environments, inherited_values, schemas};
use crate::failure::Failure;
use crate::files::path;
use crate::finding::{Finding, Severity};
use crate::inventory::{Change, used_types};
use crate::module::config::{Config, Item};
use crate::module::inputs::{Argument, Inputs, OverruledInput};
use crate::module::walk::Evaluation;
use crate::project::{Environment, FILE_NAME, FolderContents, is_loaded_automatically};
use crate::report::{Report, Tally};
use crate::rules::lint;
use crate::schema::{Store, without_public_host};
use crate::source::Span;

/// The modules and the variables files that a run has checked, or that `tfgate.hcl` declares.
#[derive(Default)]
struct Covered {
    modules: FxHashSet<String>,
    files: FxHashSet<String>,
}

/// Looks through the checked folders for what the run has passed over.
pub async fn note_unchecked_files(
    run: &Run<'_>,
    paths: &[String],
    subjects: &[Subject],
    report: &mut Report,
) -> Result<(), Failure> {
    let workspace = run.workspace;
    let options = &workspace.options;
    let has_policies = !run.ruleset.policies.is_empty();
    // Whoever picks the values knows that there are other variables files.
    let user_picked_values = options.picks_environments() || options.last_var_file().is_some() || options.first_plan;
    if user_picked_values && has_policies {
        return Ok(());
    }
    let mut covered = covered_by(workspace, &environments_among(subjects)).await?;
    for folder in checked_folders(workspace, paths).await {
        let contents = environments::folder_contents(workspace, &folder).await?;
        if !has_policies {
            report.checked.add_gap(
                contents.policy_file_count,
                "policy file not applied without --policy",
                "policy files not applied without --policy",
            );
        }
        let stands_for_project = !workspace.project.environments.is_empty() && folder == workspace.project.folder;
        let stands_for_module = !stands_for_project && workspace.is_module(&folder).await;
        if workspace.project.environments.is_empty() {
            if stands_for_module {
                count_other_modules(workspace, &folder, &contents, &covered, &mut report.checked).await?;
            } else {
                report.checked.add_gap(
                    contents.deployed_copy_count,
                    "deployed copy not checked",
                    "deployed copies not checked",
                );
            }
        }
        if !user_picked_values {
            let module = workspace.named_module().or(stands_for_module.then_some(folder));
            report
                .findings
                .extend(unread_variables_files(workspace, module.as_deref(), &contents, &mut covered).await?);
        }
    }
    Ok(())
}

async fn covered_by(workspace: &Workspace<'_>, checked: &[&Environment]) -> Result<Covered, Failure> {
    let mut covered = Covered::default();
    for environment in checked.iter().copied().chain(&workspace.project.environments) {
        covered.modules.insert(environment.folder.clone());
        covered.files.extend(environment.var_files().cloned());
    }
    for environment in checked {
        for argument in inherited_values::read(workspace, environment).await?.arguments {
            if let Argument::File(file) = argument {
                covered.files.insert(file);
            }
        }
    }
    covered.files.extend(workspace.options.input_files.iter().map(|written| workspace.locate(written)));
    Ok(covered)
}

/// The folders among the paths. With no path, the one that the run was about.
async fn checked_folders(workspace: &Workspace<'_>, paths: &[String]) -> Vec<String> {
    if paths.is_empty() {
        let declares_environments = !workspace.project.environments.is_empty();
        return vec![if declares_environments {
            workspace.project.folder.clone()
        } else {
            workspace.files.cwd.clone()
        }];
    }
    let mut folders = Vec::new();
    for written in paths.iter().filter(|written| *written != "-") {
        let place = workspace.locate(written);
        if workspace.is_folder(&place).await {
            folders.push(place);
        }
    }
    folders
}

/// Counts the modules below a checked one that it does not call.
async fn count_other_modules(
    workspace: &Workspace<'_>,
    module: &str,
    contents: &FolderContents,
    covered: &Covered,
    tally: &mut Tally,
) -> Result<(), Failure> {
    if contents.modules.len() > 1 {
        let called = environments::local_modules(workspace, module).await?;
        let others = contents.modules.difference(&called).filter(|folder| !covered.modules.contains(*folder));
        tally.add_gap(others.count(), "other module below not checked", "other modules below not checked");
    }
    Ok(())
}

/// A note for each, once in a run.
async fn unread_variables_files(
    workspace: &Workspace<'_>,
    module: Option<&str>,
    contents: &FolderContents,
    covered: &mut Covered,
) -> Result<Vec<Finding>, Failure> {
    let mut notes = Vec::new();
    for file in
        workspace.load(|runtime| Ok(contents.extra_variables_files(module, runtime, &workspace.library))).await?
    {
        let is_loaded_by_itself = is_loaded_automatically(&file) && covered.modules.contains(&path::join(&file, ".."));
        if !is_loaded_by_itself && covered.files.insert(file.clone()) {
            let message = "no environment has this file, so it was not checked";
            let help = format!("name it as a path; or in {FILE_NAME}, give it an environment or exclude it");
            notes.push(Finding::about_file(lint::UNCHECKED_FILE, workspace.files.display(&file), message).help(help));
        }
    }
    Ok(notes)
}

/// A warning for each provider of a change whose built-in file the program does not have.
pub fn providers_not_shipped(store: &Store, change: Change) -> Vec<Finding> {
    let mut warnings = Vec::new();
    if store.files_not_shipped.borrow().is_empty() {
        return warnings;
    }
    let config = change.source().map(Evaluation::config);
    for provider in schemas::providers_of(&used_types(config, change.plan())) {
        if !store.is_not_shipped(provider) {
            continue;
        }
        let message = format!("this program lacks the file for {provider}, so that provider's rules were not checked");
        let help = "copy the folder tfgate/providers, and tell load() where it is";
        let span = config.and_then(|config| first_use(config, provider)).unwrap_or(Span::NONE);
        let mut warning = Finding::new(lint::UNCHECKED_FILE, span, message).level(Severity::Warning);
        if span.is_none() {
            warning.file = change.plan().map(|plan| plan.name.clone());
        }
        warnings.push(warning.help(help.to_string()));
    }
    warnings
}

/// The header of the first resource that belongs to a provider.
fn first_use(config: &Config, provider: &str) -> Option<Span> {
    for node in config.nodes() {
        if let Item::Resource(resource) = config.item(node)
            && without_public_host(&config.sites[node.site].module.provider_source(&resource.provider)) == provider
        {
            return Some(resource.block.header());
        }
    }
    None
}

/// The warning for `--var` or `--var-file` beside a plan that has no source.
pub fn values_ignored_by_plan(workspace: &Workspace, plan_name: &str) -> Option<Finding> {
    if workspace.options.variables.is_empty() {
        return None;
    }
    let message = "a plan has its own values, so --var and --var-file are ignored";
    let help = "leave them out; or pass --module, to compare them with the plan's and to get their lines";
    Some(Finding::about_file(lint::IGNORED_VALUE, plan_name, message).help(help.to_string()))
}

/// A warning for each value of `--var` and `--var-file` that a plan was not made with.
/// Any other value may well have been overridden by the pipeline.
pub fn values_overruled_by_plan(workspace: &Workspace, inputs: &Inputs, plan_name: &str) -> Vec<Finding> {
    let mut warnings = Vec::new();
    for OverruledInput { name, span } in &inputs.overruled {
        if !is_on_command_line(workspace, name, *span) {
            continue;
        }
        let message = format!("the plan was made with another value for var.{name}, so this one is ignored");
        let warning = if span.is_none() {
            Finding::about_file(lint::IGNORED_VALUE, plan_name, message)
        } else {
            Finding::new(lint::IGNORED_VALUE, *span, message)
        };
        let help = "pass the values that the plan was made with, or plan again";
        warnings.push(warning.address(format!("var.{name}")).help(help.to_string()));
    }
    warnings
}

/// True if `--var` sets this variable, or if `--var-file` names the file that its value is written in.
fn is_on_command_line(workspace: &Workspace, variable: &str, value: Span) -> bool {
    let file = workspace.files.sources.find(value).map(|source| workspace.locate(&source.name));
    workspace.options.variables.iter().any(|argument| match argument {
        Argument::File(written) => file == Some(workspace.locate(written)),
        Argument::Assignment(name, _) => name == variable,
    })
}
