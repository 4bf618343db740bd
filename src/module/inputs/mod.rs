//! The values that are given for a root module's variables.
//!
//! An `Input` is one value, with where it was written and the channel that it came by. `Inputs` holds them in
//! Terraform's order. `read.rs` and `plan.rs` make inputs, and any other front end can do the same with `Inputs::add`.

mod input;
mod plan;
mod read;
mod secrets;
#[cfg(test)]
mod tests;

use std::rc::Rc;

pub use input::{Channel, Given, Input};
pub use plan::OverruledInput;
pub use read::Argument;
use rustc_hash::FxHashMap;

use super::config::{Module, Variable};
use crate::eval::Runtime;
use crate::finding::{Finding, Severity};
use crate::rules::terraform;
use crate::source::{Source, Str};
use crate::suggest::Speller;
use crate::syntax::Name;

/// What a module is evaluated for, as far as the layout of its repository tells.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Purpose {
    #[default]
    Deployed,
    /// Nothing here calls or deploys it, so it is for other repositories to call.
    Reusable,
    /// Its variables files only show what real ones look like.
    Sample,
}

#[derive(Default)]
pub struct Inputs {
    /// Every input in the order given, including those that a later one overrides.
    all: Vec<Input>,
    /// For each name, the position in `all` of the input that counts.
    last_by_name: FxHashMap<Str, usize>,
    /// The names of the variables files that were read.
    pub files: Vec<String>,
    /// The last of them, to which a fix adds the variables that are missing.
    pub last_file: Option<Rc<Source>>,
    /// The variables that a pipeline sets, with values that we cannot see.
    pub supplied_later: Vec<Str>,
    /// The variables that seem to be left to a pipeline, though no setting says so.
    pub presumed_supplied: Vec<Str>,
    /// There is a variables file that we cannot read, and it may set anything.
    pub has_unseen_file: bool,
    pub purpose: Purpose,
    /// The module is copied to start new ones, and may get more files then.
    pub is_for_scaffold: bool,
    /// A file did not parse, so a value that seems to be missing may not be.
    pub is_damaged: bool,
    /// What is wrong with the files themselves. A fault in a value is reported when a variable takes the value.
    pub findings: Vec<Finding>,
    pub overruled: Vec<OverruledInput>,
}

impl Inputs {
    /// Leaves every variable unknown, whatever its default.
    pub fn all_supplied_later(module: &Module) -> Inputs {
        Inputs { supplied_later: module.variable_names().map(Str::from).collect(), ..Inputs::default() }
    }

    /// Adds an input, which overrides any earlier one of the same name.
    pub fn add(&mut self, input: Input) {
        self.last_by_name.insert(input.name.text.clone(), self.all.len());
        self.all.push(input);
    }

    /// Takes the note that names the file.
    pub fn add_unseen_file(&mut self, note: Finding) {
        self.findings.push(note);
        self.has_unseen_file = true;
    }

    /// What a variable is given. As in Terraform, only the last input counts, so a fault in an earlier one is ignored.
    pub fn given_to(&self, variable: &Variable, runtime: &Runtime) -> Option<Given<'_>> {
        let position = *self.last_by_name.get(&variable.name)?;
        Some(self.all[position].given_to(variable, runtime))
    }

    /// True if some input has this name.
    pub fn sets(&self, name: &str) -> bool {
        self.last_by_name.contains_key(name)
    }

    /// The name of each input that is written in a file, with its place there.
    pub fn names_in_files(&self) -> impl Iterator<Item = &Name> {
        self.all.iter().filter(|input| input.is_in_file()).map(|input| &input.name)
    }

    /// True if the user has given any values for this module. Without any, it is taken for a reusable module.
    pub fn has_any_for(&self, module: &Module) -> bool {
        let mut names = self.last_by_name.keys().chain(&self.supplied_later);
        !self.files.is_empty() || names.any(|name| module.variable(name).is_some())
    }

    /// The findings for the inputs that no variable takes.
    pub fn undeclared(&self, module: &Module) -> Vec<Finding> {
        let mut findings = Vec::new();
        if module.is_damaged {
            return findings;
        }
        let speller = Speller::default();
        for input in &self.all {
            let name = &input.name.text;
            if module.variable(name).is_none()
                && let Some(finding) = undeclared_finding(input)
            {
                let respelling = speller.respelling(name, module.variable_names());
                findings.push(finding.suggest(respelling).address(format!("var.{name}")));
            }
        }
        findings
    }
}

/// Terraform warns of an undeclared variable in a file, refuses one in `--var`, and ignores one in the environment.
fn undeclared_finding(input: &Input) -> Option<Finding> {
    let Name { text: name, span } = &input.name;
    match input.channel {
        Channel::VariablesFile => {
            let message = format!("the module has no variable \"{name}\", so this value is ignored");
            Some(Finding::new(terraform::UNDECLARED_VARIABLE, *span, message))
        }
        Channel::Flag => {
            let message = format!("--var sets \"{name}\", but the module has no such variable");
            Some(Finding::new(terraform::UNDECLARED_VARIABLE, *span, message).level(Severity::Error))
        }
        Channel::Environment | Channel::Plan => None,
    }
}
