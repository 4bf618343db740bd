//! Findings and values, as people and programs read them.
//!
//! A renderer is handed only what `secrets` has cleaned: never a finding, a source or a value.

mod clean_finding;
mod exception;
mod github;
mod gitlab;
mod identity;
mod json;
mod junit;
mod markdown;
mod merge;
mod redacted;
mod repeats;
mod result;
mod sarif;
mod snippet;
mod terminal;
mod text;
mod wording;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

pub use clean_finding::{CleanFinding, CleanFix};
pub use exception::{Exception, ExceptionKind};
pub use json::Document;
pub use redacted::Redacted;
pub use result::{Results, Shown, error_json, nested, result_json, result_text};
pub use terminal::{printable, printable_json};

use crate::files::path;
use crate::finding::{Finding, Outcome, Severity, Suppression};
use crate::plan::Counts;
use crate::release::Release;
use crate::secrets::{Clean, Secrets};
use crate::source::{Sources, Str};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[default]
    Text,
    Json,
    Sarif,
    Junit,
    Github,
    Gitlab,
    Markdown,
}

/// What some formats need beside the report.
#[derive(Default)]
pub struct Setting {
    pub colour: bool,
    /// The way from the top of the repository to the working folder.
    pub folder: Option<Clean>,
    /// Where the files really are, with links resolved, from the top of the repository.
    pub real_paths: BTreeMap<String, String>,
    /// By rule.
    pub explanations: BTreeMap<String, Explanation>,
}

pub struct Explanation {
    pub summary: Clean,
    pub details: Clean,
}

impl Setting {
    /// CI systems know a file by its path from the top of the repository.
    fn in_repository(&self, file: &str) -> String {
        self.real_paths.get(file).cloned().unwrap_or_else(|| path::join(self.folder.as_deref().unwrap_or("."), file))
    }
}

#[derive(Debug, Default)]
pub struct Report {
    pub findings: Vec<Finding>,
    pub checked: Tally,
    pub exceptions: BTreeSet<Exception>,
}

/// What was checked, and what could not be.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(concrete(Text = Clean, ReleaseText = Clean)))]
pub struct Tally<Text = Gap, ReleaseText = TakenRelease> {
    #[serde(default, skip_serializing_if = "is_default")]
    pub environments: usize,
    pub variables: usize,
    pub resources: usize,
    pub policies: usize,
    /// Rules that depend on an unknown value and have no finding of their own.
    pub undecided: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub changes: Option<Counts>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub tests: Option<Score>,
    /// Phrases such as "2 modules not on disk".
    pub gaps: Vec<Text>,
    /// The releases whose verdict was given in place of the default one, such as "OpenTofu 1.9.1 (from tfgate.hcl)".
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub releases: Vec<ReleaseText>,
    /// Most of the variables files that were found were not checked.
    #[serde(default, skip_serializing_if = "is_default")]
    pub incomplete: bool,
    #[serde(flatten)]
    pub strictness: Strictness,
}

/// How many there are of one kind of thing that could not be checked, with the words for one and for many.
#[derive(Clone, Debug, Default)]
pub struct Gap {
    count: usize,
    words: [&'static str; 2],
    /// What to name after those words.
    names: BTreeSet<Str>,
}

impl Gap {
    fn phrase(&self) -> String {
        const MOST_NAMED: usize = 10;
        let Gap { count, words: [one, many], names } = self;
        let mut shown: Vec<&str> = names.iter().take(MOST_NAMED).map(Str::as_str).collect();
        if names.len() > MOST_NAMED {
            shown.push("...");
        }
        let phrase = counted(*count, one, many);
        if shown.is_empty() { phrase } else { format!("{phrase} ({})", shown.join(", ")) }
    }
}

/// A release whose verdict was given, with whatever named it for some environment.
#[derive(Clone, Debug, Default)]
pub struct TakenRelease {
    name: String,
    sources: BTreeSet<Str>,
}

impl TakenRelease {
    fn phrase(&self) -> String {
        let first = self.sources.first().map_or("", Str::as_str);
        match self.sources.len() {
            0 | 1 => format!("{} (from {first})", self.name),
            count => format!("{} (from {first} and {} more)", self.name, count - 1),
        }
    }
}

impl Tally {
    pub fn add_gap(&mut self, count: usize, one: &'static str, many: &'static str) {
        self.absorb_gap(Gap { count, words: [one, many], names: BTreeSet::new() });
    }

    pub fn add_named_gap(&mut self, name: &str, one: &'static str, many: &'static str) {
        self.absorb_gap(Gap { count: 1, words: [one, many], names: BTreeSet::from([name.into()]) });
    }

    pub fn add_release(&mut self, release: &Release) {
        let sources = BTreeSet::from([release.source.clone()]);
        self.absorb_release(TakenRelease { name: release.to_string(), sources });
    }

    fn absorb_release(&mut self, more: TakenRelease) {
        match self.releases.iter_mut().find(|release| release.name == more.name) {
            Some(release) => release.sources.extend(more.sources),
            None => self.releases.push(more),
        }
    }

    fn absorb_gap(&mut self, more: Gap) {
        if let Some(gap) = self.gaps.iter_mut().find(|gap| gap.words == more.words) {
            gap.count += more.count;
            gap.names.extend(more.names);
        } else if more.count > 0 {
            self.gaps.push(more);
        }
    }
}

/// What a project blocks on, beside errors.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Strictness {
    #[serde(default, skip_serializing_if = "is_default")]
    pub warnings_block: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub undecided_blocks: bool,
}

impl Strictness {
    fn blocks(self, severity: Severity, outcome: Outcome) -> bool {
        match (severity, outcome) {
            (Severity::Error, _) => true,
            (_, Outcome::Undecided) => self.undecided_blocks,
            (severity, Outcome::Fail) => self.warnings_block && severity == Severity::Warning,
        }
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// How the mocks of policy tests came out.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Score {
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
}

impl Report {
    /// Adds the report on another change, checked against the same policies.
    pub fn absorb(&mut self, Report { findings, checked, exceptions }: Report) {
        self.exceptions.extend(exceptions);
        self.findings.extend(findings);
        let own = &mut self.checked;
        own.environments += checked.environments;
        own.variables += checked.variables;
        own.resources += checked.resources;
        own.undecided += checked.undecided;
        own.policies = checked.policies;
        own.changes = own.changes.into_iter().chain(checked.changes).reduce(|all, more| all + more);
        for gap in checked.gaps {
            own.absorb_gap(gap);
        }
        for release in checked.releases {
            own.absorb_release(release);
        }
    }

    /// Notes each waiver of a mandatory policy among the exceptions.
    pub fn note_waivers(&mut self) {
        for finding in self.findings.iter().filter(|finding| finding.mandate.is_some()) {
            let (by, reason) = match &finding.suppression {
                Some(Suppression::Waiver { reason }) => ("waiver", reason),
                Some(Suppression::Inline { reason }) => ("comment", reason),
                Some(Suppression::Baseline) | None => continue,
            };
            let exception = Exception::new(&finding.rule, ExceptionKind::Waived, by, finding.waiver);
            self.exceptions.insert(Exception { reason: Some(reason.clone()), ..exception });
        }
    }

    pub fn blocks(&self) -> bool {
        let mut standing = self.findings.iter().filter(|finding| finding.suppression.is_none());
        standing.any(|finding| self.checked.strictness.blocks(finding.severity(), finding.outcome()))
    }

    /// In one format, with paths from the working folder. Ends with a newline.
    pub fn render(&self, format: Format, sources: &Sources, secrets: &Secrets, colour: bool) -> String {
        Redacted::new(self, sources, secrets).render(format, &Setting { colour, ..Setting::default() })
    }
}

impl Redacted {
    /// Ends with a newline.
    pub fn render(&self, format: Format, setting: &Setting) -> String {
        match format {
            Format::Text => text::render(self, setting.colour),
            Format::Json => printable_json(&Document::of(self)) + "\n",
            Format::Sarif => sarif::render(self, setting),
            Format::Junit => junit::render(self, setting),
            Format::Github => github::render(self, setting),
            Format::Gitlab => gitlab::render(self, setting),
            Format::Markdown => markdown::render(self),
        }
    }
}

/// "1 error", "2 errors".
pub fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

#[cfg(test)]
mod tests;
