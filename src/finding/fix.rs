//! A change to the source that mends a finding, as data that an editor or the command line can apply.

use std::hash::{Hash, Hasher};

use crate::source::{Edit, Fault, Source};

/// Its texts may hold secrets until a report has checked them.
///
/// Several findings may share one fix, as when it adds all the variables that are missing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    /// What a menu calls it, such as `Change to "name"`.
    pub title: String,
    /// They are all in one file, which need not be the finding's. They are in order, and do not overlap.
    pub edits: Vec<Edit>,
    pub effect: FixEffect,
}

/// What a fix does to the meaning of the source, and so who may apply it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FixEffect {
    /// The source means what it did, so the fix can be applied without asking.
    KeepsMeaning,
    /// The source means what its author probably intended. A respelling is such a guess.
    ChangesMeaning,
    /// It writes placeholders such as `""`, which a person must then replace.
    AddsPlaceholders,
}

impl Fix {
    /// The fix that replaces a misspelt word.
    pub fn respelling(edit: Edit) -> Fix {
        Fix { title: format!("Change to \"{}\"", edit.new_text), edits: vec![edit], effect: FixEffect::ChangesMeaning }
    }

    /// The respelling that a fault offers, if it offers one.
    pub fn of_fault(fault: &Fault) -> Option<Fix> {
        let edit = fault.correction.as_deref()?;
        Some(Fix::respelling(edit.clone()))
    }

    /// True if every edit finds its old text in this file. Otherwise the fix must not be applied: the name that it
    /// would correct may be computed, or written with escapes.
    pub fn fits(&self, source: &Source) -> bool {
        self.edits.iter().all(|edit| source.span().contains(edit.span) && source.slice(edit.span) == edit.old_text)
    }
}

/// The edits are left out, since one long fix may be shared by many findings.
impl Hash for Fix {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.title.hash(state);
        self.edits.first().map(|edit| edit.span).hash(state);
    }
}
