//! The `-var` and `-var-file` options that `terraform plan` would take from its environment.

use super::Workspace;
use crate::failure::Failure;
use crate::files::{Unread, path};
use crate::finding::Finding;
use crate::host::HostError;
use crate::module::inputs::Argument;
use crate::project::Environment;
use crate::rules::lint;

/// In Terraform's order. The command line comes after both.
const VARIABLES: [&str; 2] = ["TF_CLI_ARGS_plan", "TF_CLI_ARGS"];

#[derive(Default)]
pub struct InheritedValues {
    pub arguments: Vec<Argument>,
    /// One for each file that is not there, which the pipeline may write later.
    pub missing_file_notes: Vec<Finding>,
}

pub async fn read(workspace: &Workspace<'_>, environment: &Environment) -> Result<InheritedValues, Failure> {
    let mut inherited = InheritedValues::default();
    for variable in VARIABLES {
        let Some(text) = workspace.environment_variable(variable) else { continue };
        if !are_meant_for(workspace, environment) || !workspace.is_module(&environment.folder).await {
            break;
        }
        let Some(arguments) = value_arguments(text, &environment.folder) else {
            return Err(Failure::new(format!(
                "{variable} has an open quote, or a -var or -var-file that is not complete"
            )));
        };
        for argument in arguments {
            if let Argument::File(file) = &argument
                && workspace.files.inspect_named(workspace.host, file).await == Err(Unread::Failed(HostError::NotFound))
            {
                let message = format!("{variable} names this file, which is not there, so it was not checked");
                let note = Finding::about_file(lint::UNCHECKED_FILE, workspace.files.display(file), message);
                inherited.missing_file_notes.push(note);
            } else {
                inherited.arguments.push(argument);
            }
        }
    }
    Ok(inherited)
}

/// True if there are inherited values, and this environment does not get them.
pub fn are_withheld_from(workspace: &Workspace, environment: &Environment) -> bool {
    are_given(workspace) && !are_meant_for(workspace, environment)
}

pub fn are_given(workspace: &Workspace) -> bool {
    for variable in VARIABLES {
        if let Some(text) = workspace.environment_variable(variable)
            && value_arguments(text, &workspace.files.cwd).is_none_or(|arguments| !arguments.is_empty())
        {
            return true;
        }
    }
    false
}

/// A shell's options are written for one module, so they are not tried on each of several.
fn are_meant_for(workspace: &Workspace, environment: &Environment) -> bool {
    let declared = &workspace.project.environments;
    let is_only_module = !declared.is_empty() && declared.iter().all(|other| other.folder == environment.folder);
    environment.name.is_none() || is_only_module
}

/// The `-var` and `-var-file` options in a text, or `None` if it is malformed.
/// Terraform runs in the module's folder, so paths start there.
fn value_arguments(text: &str, module: &str) -> Option<Vec<Argument>> {
    let mut arguments = Vec::new();
    let mut words = shlex::split(text)?.into_iter();
    while let Some(word) = words.next() {
        let (option, attached) = match word.split_once('=') {
            Some((option, value)) => (option, Some(value.to_string())),
            None => (word.as_str(), None),
        };
        match option {
            "-var" | "--var" => {
                let assignment = attached.or_else(|| words.next())?;
                let (name, value) = assignment.split_once('=')?;
                arguments.push(Argument::Assignment(name.into(), value.into()));
            }
            "-var-file" | "--var-file" => {
                arguments.push(Argument::File(path::join(module, &attached.or_else(|| words.next())?)));
            }
            _ => {}
        }
    }
    Some(arguments)
}
