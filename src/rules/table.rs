//! The types of the table that `build/table.rs` writes.

use std::ops::Range;

use super::{Rule, Severity};

/// One section of a `rules.md`.
pub struct BuiltInRule {
    pub id: &'static str,
    pub level: Severity,
    /// False if no setting, waiver or baseline may hide or lower one of its errors.
    pub errors_can_be_waived: bool,
    pub aliases: &'static [&'static str],
    /// What is at stake: `correctness`, `safety` or `advice`.
    pub tier: &'static str,
    /// Patterns for the resource types that its policies judge. With none, it may concern any change.
    pub types: &'static [&'static str],
    pub summary: &'static str,
    pub why: &'static str,
    /// The bad and the good example, as Markdown.
    pub examples: &'static str,
}

/// One folder of `rules/`. Its name is the first part of its rules' ids.
pub struct Group {
    pub name: &'static str,
    pub title: &'static str,
    /// Markdown. Its code blocks belong to every example.
    pub preamble: &'static str,
    /// The path within the folder and the text of each file, in order.
    pub files: &'static [(&'static str, &'static str)],
    pub blocks: &'static [PolicyBlock],
}

/// Where one top-level block of a policy file is, so that it can be parsed without the others.
pub struct PolicyBlock {
    pub file: &'static str,
    pub bytes: Range<usize>,
    /// The rule that a policy reports. Locals, functions and views have none.
    pub rule: Option<Rule>,
}

impl Group {
    pub fn file(&self, name: &str) -> Option<&'static str> {
        self.files.iter().find(|(path, _)| *path == name).map(|(_, text)| *text)
    }

    pub fn rules(&self) -> impl Iterator<Item = Rule> {
        Rule::all_built_in().filter(|rule| rule.group() == self.name)
    }
}
