//! Applying a project's `exclude`, `rules` and `undecided_blocks` to the findings of a run.

use rustc_hash::FxHashSet;

use super::Project;
use super::pattern::Pattern;
use crate::files::{Files, path};
use crate::finding::{Finding, Means, Outcome, Severity};
use crate::report::{Exception, ExceptionKind, Report};
use crate::source::{Span, Str};

/// One entry of `rules`.
pub struct Level {
    pub rule: Pattern,
    /// `None` is off.
    pub severity: Option<Severity>,
    pub span: Span,
}

impl Project {
    /// Drops the findings in excluded files, and says how many.
    pub fn drop_excluded(&self, report: &mut Report, files: &Files) -> usize {
        if self.exclusions.is_empty() {
            return 0;
        }
        let mut dropped = FxHashSet::default();
        for mut finding in std::mem::take(&mut report.findings) {
            let source = files.sources.find(finding.span);
            if source.is_some_and(|source| self.excludes(&path::join(&files.cwd, &source.name))) {
                if finding.yields_to(Means::Settings) {
                    dropped.insert((finding.rule, finding.span));
                    continue;
                }
                finding.explain_refusal();
            }
            report.findings.push(finding);
        }
        dropped.len()
    }

    /// The policies that are given a level by name.
    pub fn levelled_policies(&self) -> impl Iterator<Item = &str> {
        self.levels.iter().filter_map(|level| level.rule.as_plain()?.strip_prefix("policy/"))
    }

    /// What `rules` and `exclude` do to a mandatory policy.
    pub fn exceptions_to(&self, rule: &Str) -> Vec<Exception> {
        let mut exceptions = Vec::new();
        if let Some(level) = self.level_of(rule) {
            match level.severity {
                None => return vec![Exception::new(rule, ExceptionKind::SwitchedOff, "rules", level.span)],
                Some(Severity::Error) => {}
                Some(_) => exceptions.push(Exception::new(rule, ExceptionKind::Lowered, "rules", level.span)),
            }
        }
        if let Some((_, first)) = self.exclusions.first() {
            let paths = self.exclusions.iter().map(|(_, pattern)| pattern.text.clone()).collect();
            exceptions
                .push(Exception { paths, ..Exception::new(rule, ExceptionKind::SwitchedOff, "exclude", first.span) });
        }
        exceptions
    }

    /// Gives each finding the level that the project gives its rule, and drops those whose rule is off.
    pub fn apply_levels(&self, report: &mut Report) {
        for mut finding in std::mem::take(&mut report.findings) {
            let wanted = self.severity_of(&finding);
            // Severities are ordered with the gravest first.
            let is_relaxed = wanted.is_none_or(|severity| severity > finding.severity);
            if is_relaxed && !finding.yields_to(Means::Settings) {
                finding.explain_refusal();
                report.findings.push(finding);
                continue;
            }
            let Some(severity) = wanted else { continue };
            if let Some(span) = self.undecided_never_blocks
                && is_relaxed
                && finding.outcome == Outcome::Undecided
                && finding.mandate.is_some()
            {
                report.exceptions.insert(Exception::new(
                    &finding.rule,
                    ExceptionKind::Lowered,
                    "undecided_blocks",
                    span,
                ));
            }
            report.findings.push(Finding { severity, ..finding });
        }
    }

    /// What the settings ask for. `None` is off.
    fn severity_of(&self, finding: &Finding) -> Option<Severity> {
        let level = match self.level_of(&finding.rule) {
            Some(level) => level.severity?,
            None => finding.severity,
        };
        Some(match finding.outcome {
            Outcome::Fail => level,
            Outcome::Undecided if self.undecided_never_blocks.is_some() => Severity::Note,
            // A level is for failures, so it can only lower what may yet pass.
            Outcome::Undecided => level.max(finding.severity),
        })
    }

    fn level_of(&self, rule: &str) -> Option<&Level> {
        self.levels.iter().find(|level| level.rule.matches(rule))
    }
}
