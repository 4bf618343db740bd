//! The `-var` and `-var-file` options that `terraform plan` would take from its environment.

use super::{Environment, Failure, Workspace};
use crate::files::{Unread, path};
use crate::finding::Finding;
use crate::host::HostError;
use crate::module::inputs::Argument;
use crate::rules::lint;
use crate::source::Span;

/// In Terraform's order. The command line comes after both.
const VARIABLES: [&str; 2] = ["TF_CLI_ARGS_plan", "TF_CLI_ARGS"];

#[derive(Default)]
pub struct InheritedValues {
    pub arguments: Vec<Argument>,
    /// One for each file that is not there, which the pipeline may write later.
    pub notes: Vec<Finding>,
}

impl Workspace<'_> {
    /// A shell's options are written for one module, so they are not tried on each of several.
    fn inherits_values(&self, environment: &Environment) -> bool {
        let declared = &self.project.environments;
        environment.name.is_none()
            || !declared.is_empty() && declared.iter().all(|other| other.folder == environment.folder)
    }

    /// True if there are inherited values, and this environment does not get them.
    pub(super) fn misses_inherited_values(&self, environment: &Environment) -> bool {
        let has_values = |text: &String| value_arguments(text, &environment.folder).is_none_or(|all| !all.is_empty());
        VARIABLES.iter().filter_map(|name| self.variable(name)).any(has_values) && !self.inherits_values(environment)
    }

    pub(super) async fn inherited_values(&self, environment: &Environment) -> Result<InheritedValues, Failure> {
        let mut inherited = InheritedValues::default();
        let module = &environment.folder;
        for variable in VARIABLES {
            let Some(text) = self.variable(variable) else { continue };
            if !self.inherits_values(environment) || !self.is_module(module).await {
                break;
            }
            let Some(arguments) = value_arguments(text, module) else {
                let message = format!("{variable} has an open quote, or a -var or -var-file that is not complete");
                return Err(Failure::new(message));
            };
            for argument in arguments {
                if let Argument::File(file) = &argument
                    && self.files.inspect_named(self.host, file).await == Err(Unread::Failed(HostError::NotFound))
                {
                    let message = format!("{variable} names this file, which is not there, so it was not checked");
                    let note = Finding::new(lint::UNCHECKED_FILE, Span::NONE, message);
                    inherited.notes.push(Finding { file: Some(self.files.display(file)), ..note });
                } else {
                    inherited.arguments.push(argument);
                }
            }
        }
        Ok(inherited)
    }
}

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
