//! "Could not check": exit status 2.

use std::fmt;

use crate::source::{Fault, Sources};

/// It names files and causes, and never quotes what is in a file.
#[derive(Clone, Debug)]
pub struct Failure {
    pub message: String,
    pub help: Option<String>,
}

impl Failure {
    pub fn new(message: impl Into<String>) -> Failure {
        Failure { message: message.into(), help: None }
    }

    pub fn help(self, help: impl Into<String>) -> Failure {
        Failure { help: Some(help.into()), ..self }
    }

    pub fn unreadable(path: &str, why: impl fmt::Display) -> Failure {
        Failure::new(format!("cannot read {path}: {why}"))
    }

    pub fn at(fault: &Fault, sources: &Sources) -> Failure {
        let place = sources.find(fault.span).map(|source| {
            let (line, column) = source.position(fault.span);
            format!("{}:{line}:{column}: ", source.name)
        });
        Failure { message: format!("{}{}", place.unwrap_or_default(), fault.message), help: fault.help.clone() }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "error: {}", self.message)?;
        self.help.iter().try_for_each(|help| writeln!(f, "  help: {help}"))
    }
}
