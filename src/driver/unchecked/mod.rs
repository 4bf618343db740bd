//! Saying so when values or providers that seem to be part of a change are not checked.

pub mod passed_over;

use super::{Workspace, schemas};
use crate::finding::{Finding, Severity};
use crate::inventory::{Change, used_types};
use crate::module::config::{Config, Item};
use crate::module::inputs::{Argument, Inputs, OverruledInput};
use crate::module::walk::Evaluation;
use crate::rules::lint;
use crate::schema::{Store, without_public_host};
use crate::source::Span;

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
