//! The error of any work that reads files and parses them.

use super::Unread;
use crate::source::Fault;

/// Why settings, policies, tests or values could not be loaded.
#[derive(Debug)]
pub enum LoadError {
    /// The file or folder at this path could not be read.
    Unread(String, Unread),
    /// The files were read, and have these faults.
    Faulty(Vec<Fault>),
}

impl From<Fault> for LoadError {
    fn from(fault: Fault) -> LoadError {
        LoadError::Faulty(vec![fault])
    }
}
