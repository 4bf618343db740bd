//! Findings and values, as people and programs read them.
//!
//! A renderer is handed only what `secrets` has cleaned: never a finding, a source or a value.

mod identity;
mod json;
mod redacted;
mod result;
mod terminal;
mod text;

use serde::Serialize;

pub use identity::Identity;
pub use result::{error_json, result_json, result_text};
pub use terminal::printable;

use crate::finding::{Finding, Outcome, Severity};
use crate::plan::Counts;
use crate::secrets::Secrets;
use crate::source::Sources;
use redacted::Redacted;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

#[derive(Debug, Default)]
pub struct Report {
    pub findings: Vec<Finding>,
    pub checked: Tally,
}

/// What was checked, and what could not be.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Tally<Text = String> {
    #[serde(skip_serializing_if = "is_default")]
    pub environments: usize,
    pub variables: usize,
    pub resources: usize,
    pub policies: usize,
    /// Rules that depend on an unknown value and have no finding of their own.
    pub undecided: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changes: Option<Counts>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tests: Option<Score>,
    /// Phrases such as "2 modules not on disk".
    pub gaps: Vec<Text>,
    #[serde(flatten)]
    pub strictness: Strictness,
}

/// What a project blocks on, beside errors.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Strictness {
    #[serde(skip_serializing_if = "is_default")]
    pub warnings_block: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub undecided_blocks: bool,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// How the mocks of policy tests came out.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Score {
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
}

impl Report {
    /// Adds the report on another change, checked against the same policies.
    pub fn absorb(&mut self, Report { findings, checked }: Report) {
        self.findings.extend(findings);
        let own = &mut self.checked;
        own.environments += checked.environments;
        own.variables += checked.variables;
        own.resources += checked.resources;
        own.undecided += checked.undecided;
        own.policies = checked.policies;
        own.changes = own.changes.into_iter().chain(checked.changes).reduce(|all, more| all + more);
        own.gaps.extend(checked.gaps);
    }

    pub fn blocks(&self) -> bool {
        let Strictness { warnings_block, undecided_blocks } = self.checked.strictness;
        self.findings.iter().filter(|finding| finding.suppression.is_none()).any(|finding| {
            match (finding.severity, finding.outcome) {
                (Severity::Error, _) => true,
                (_, Outcome::Undecided) => undecided_blocks,
                (severity, Outcome::Fail) => warnings_block && severity == Severity::Warning,
            }
        })
    }

    /// Ends with a newline.
    pub fn render(&self, format: Format, sources: &Sources, secrets: &Secrets, colour: bool) -> String {
        let report = Redacted::new(self, sources, secrets);
        match format {
            Format::Text => text::render(&report, colour),
            Format::Json => json::render(&report),
        }
    }
}

/// "1 error", "2 errors".
pub fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

#[cfg(test)]
mod tests;
