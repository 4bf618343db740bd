//! "Could not check": exit status 2.

use std::fmt;
use std::rc::Rc;

use crate::plan::PlanError;
use crate::source::{Fault, Source, Sources};

/// It names files and causes, and never quotes what is in a file.
#[derive(Clone, Debug)]
pub struct Failure {
    pub message: String,
    pub help: Option<String>,
    /// Those in the message that have a place, for an editor to mark.
    pub faults: Vec<(Rc<Source>, Fault)>,
}

impl Failure {
    pub fn new(message: impl Into<String>) -> Failure {
        Failure { message: message.into(), help: None, faults: Vec::new() }
    }

    pub fn help(self, help: impl Into<String>) -> Failure {
        Failure { help: Some(help.into()), ..self }
    }

    pub fn unreadable(path: &str, why: impl fmt::Display) -> Failure {
        Failure::new(format!("cannot read {path}: {why}"))
    }

    pub fn of_plan(name: &str, error: PlanError) -> Failure {
        Failure::new(format!("cannot check {name}: {error}")).help(error.cure())
    }

    /// A line for each fault, with its place.
    pub fn at(faults: &[Fault], sources: &Sources) -> Failure {
        let mut lines = Vec::new();
        let mut placed = Vec::new();
        for fault in faults {
            match sources.find(fault.span) {
                Some(source) => {
                    let (line, column) = source.position(fault.span);
                    lines.push(format!("{}:{line}:{column}: {}", source.name, fault.explained()));
                    placed.push((source, fault.clone()));
                }
                None => lines.push(fault.explained()),
            }
        }
        Failure { faults: placed, ..Failure::new(lines.join("\nerror: ")) }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "error: {}", self.message)?;
        match &self.help {
            Some(help) => writeln!(f, "  help: {help}"),
            None => Ok(()),
        }
    }
}
