//! A report as the renderers and the editor get it: cleaned, merged and sorted.

use std::collections::BTreeSet;

use super::clean_finding::{CleanFinding, FindingCleaner};
use super::exception::CleanException;
use super::merge::merge_environments;
use super::{Report, Tally, identity};
use crate::finding::{Outcome, Severity, Suppression};
use crate::secrets::{Clean, Redactor, Secrets};
use crate::source::Sources;

pub struct Redacted {
    pub findings: Vec<CleanFinding>,
    /// The findings that are waived or in the baseline.
    pub suppressed: Vec<CleanFinding>,
    /// Here `undecided` also counts the undecided findings.
    pub checked: Tally<Clean, Clean>,
    pub exceptions: Vec<CleanException>,
    pub blocks: bool,
}

impl Redacted {
    pub fn new(report: &Report, sources: &Sources, secrets: &Secrets) -> Redacted {
        let redactor = report.redactor(sources, secrets);
        let mut cleaner = FindingCleaner::new(&redactor, sources);
        let mut findings = merge_environments(report.findings.iter().map(|finding| cleaner.clean(finding)));
        findings.sort_by(|a, b| sort_key(a).cmp(&sort_key(b)));
        identity::add_fingerprints(&mut findings);
        let suppressed = findings.extract_if(.., |finding| finding.suppression.is_some()).collect();

        let mut checked = clean_tally(&report.checked, &redactor);
        checked.undecided += findings.iter().filter(|finding| finding.outcome == Outcome::Undecided).count();
        let exceptions = report.exceptions.iter().map(|each| CleanException::new(each, sources, &redactor)).collect();
        Redacted { findings, suppressed, checked, exceptions, blocks: report.blocks() }
    }

    pub fn baselined(&self) -> usize {
        self.suppressed.iter().filter(|finding| finding.suppression == Some(Suppression::Baseline)).count()
    }

    pub fn waived(&self) -> usize {
        self.suppressed.len() - self.baselined()
    }

    pub fn is_blocked_by(&self, finding: &CleanFinding) -> bool {
        self.checked.strictness.blocks(finding.severity, finding.outcome)
    }

    /// The findings that block, and then the rest by severity. This is for readers that may drop the last ones.
    pub fn gravest_first(&self) -> impl Iterator<Item = &CleanFinding> {
        let mut findings: Vec<_> = self.findings.iter().collect();
        findings.sort_by_key(|finding| (!self.is_blocked_by(finding), finding.severity));
        findings.into_iter()
    }

    /// Every file that a finding points at.
    pub fn files(&self) -> BTreeSet<&str> {
        let mut files = BTreeSet::new();
        for finding in self.findings.iter().chain(&self.suppressed) {
            files.extend(finding.path());
            for related in &finding.related {
                files.insert(&*related.place.file);
            }
        }
        files
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }
}

impl Report {
    /// A redactor for the files that the findings point at. It leaves rules, environments and files their names.
    pub fn redactor<'a>(&self, sources: &'a Sources, secrets: &Secrets) -> Redactor<'a> {
        let mut shown_spans = Vec::new();
        for finding in &self.findings {
            shown_spans.extend(finding.related.iter().map(|related| related.span));
            shown_spans.push(finding.span);
        }
        let mut redactor = Redactor::new(sources, secrets, shown_spans.into_iter());
        for finding in &self.findings {
            redactor.keep_name_visible(finding.rule.id());
            if let Some(environment) = &finding.environment {
                redactor.keep_name_visible(environment);
            }
            if let Some(file) = &finding.file {
                redactor.keep_name_visible(file);
            }
        }
        redactor
    }
}

/// The file, the line and the column. A finding on a whole file comes before those on its lines.
fn sort_key(finding: &CleanFinding) -> (Option<&str>, usize, usize) {
    match &finding.place {
        Some(place) => (finding.path(), place.line, place.column),
        None => (finding.path(), 0, 0),
    }
}

fn clean_tally(tally: &Tally, redactor: &Redactor) -> Tally<Clean, Clean> {
    let mut gaps = Vec::new();
    for gap in &tally.gaps {
        gaps.push(redactor.clean(&gap.phrase()));
    }
    Tally {
        environments: tally.environments,
        variables: tally.variables,
        resources: tally.resources,
        policies: tally.policies,
        undecided: tally.undecided,
        changes: tally.changes,
        tests: tally.tests,
        gaps,
        releases: tally.releases.iter().map(|release| redactor.clean(&release.phrase())).collect(),
        incomplete: tally.incomplete,
        strictness: tally.strictness,
    }
}
