//! Applying a project's `exclude`, `rules` and `undecided_blocks` to the findings of a run.

use rustc_hash::FxHashSet;

use super::Project;
use super::pattern::Pattern;
use crate::files::{Files, path};
use crate::finding::{LevelSetting, Means, Outcome, Severity};
use crate::report::{Exception, ExceptionKind, Report};
use crate::rules::{POLICY_PREFIX, Rule};
use crate::source::Span;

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
    pub fn policies_named_in_rules(&self) -> impl Iterator<Item = &str> {
        self.levels.iter().filter_map(|level| level.rule.as_plain_text()?.strip_prefix(POLICY_PREFIX))
    }

    /// What `rules` and `exclude` do to a mandatory policy.
    pub fn exceptions_to(&self, rule: &Rule) -> Vec<Exception> {
        let mut exceptions = Vec::new();
        if let Some(level) = self.level_of(rule) {
            match level.severity {
                None => return vec![Exception::new(rule, ExceptionKind::SwitchedOff, "rules", level.span)],
                Some(Severity::Error) => {}
                Some(_) => exceptions.push(Exception::new(rule, ExceptionKind::Lowered, "rules", level.span)),
            }
        }
        if let Some(first) = self.exclusions.first() {
            let paths = self.exclusions.iter().map(|exclusion| exclusion.written.text.clone()).collect();
            exceptions.push(Exception {
                paths,
                ..Exception::new(rule, ExceptionKind::SwitchedOff, "exclude", first.written.span)
            });
        }
        exceptions
    }

    /// Tells each finding what the project says of its rule's level, and drops those whose rule is off.
    pub fn apply_levels(&self, report: &mut Report) {
        for mut finding in std::mem::take(&mut report.findings) {
            let is_off = self.switches_off(&finding.rule);
            let setting = LevelSetting {
                level: self.level_of(&finding.rule).and_then(|level| level.severity),
                undecided_never_blocks: self.undecided_never_blocks.is_some(),
            };
            let is_lowered = finding.severity_under(setting).is_milder_than(finding.severity());
            if (is_off || is_lowered) && !finding.yields_to(Means::Settings) {
                finding.explain_refusal();
                report.findings.push(finding);
                continue;
            }
            if is_off {
                continue;
            }
            if let Some(span) = self.undecided_never_blocks
                && is_lowered
                && finding.outcome() == Outcome::Undecided
                && finding.mandate.is_some()
            {
                let exception = Exception::new(&finding.rule, ExceptionKind::Lowered, "undecided_blocks", span);
                report.exceptions.insert(exception);
            }
            finding.level_setting = setting;
            report.findings.push(finding);
        }
    }

    /// True if `rules` sets a rule to "off". Whether it has the power to do so is another question.
    pub fn switches_off(&self, rule: &Rule) -> bool {
        self.level_of(rule).is_some_and(|level| level.severity.is_none())
    }

    fn level_of(&self, rule: &Rule) -> Option<&Level> {
        self.levels.iter().find(|level| level.rule.matches_rule(rule))
    }
}
