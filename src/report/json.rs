//! The report for programs.

use serde::Serialize;

use super::clean_finding::{CleanFinding, CleanRelated};
use super::exception::CleanException;
use super::redacted::Redacted;
use super::{Tally, is_default};
use crate::finding::{Outcome, Severity, Suppression};
use crate::secrets::{Clean, Place};

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "Report"))]
pub struct Document<'a> {
    version: u8,
    verdict: Verdict,
    findings: Vec<Entry<'a>>,
    /// Those that are waived or in the baseline.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    suppressed: Vec<Entry<'a>>,
    /// The mandatory policies that were switched off, lowered, waived or given an input.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    exceptions: Vec<&'a CleanException>,
    summary: Summary<'a>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
enum Verdict {
    Pass,
    Fail,
}

/// Lines and columns count characters from 1, and the end is just past the last. A finding in a plan has none.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "Finding", optional_fields))]
struct Entry<'a> {
    rule: &'a str,
    severity: Severity,
    outcome: Outcome,
    message: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    address: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    column: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    end_line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    end_column: Option<usize>,
    related: Vec<Related<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    help: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    environments: Option<&'a [Clean]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    suppression: Option<&'a Suppression<Clean>>,
    fingerprint: &'a str,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Related<'a> {
    #[serde(flatten)]
    place: &'a Place,
    label: &'a str,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Summary<'a> {
    errors: usize,
    warnings: usize,
    notes: usize,
    #[serde(default, skip_serializing_if = "is_default")]
    waived: usize,
    #[serde(default, skip_serializing_if = "is_default")]
    baselined: usize,
    #[serde(flatten)]
    checked: &'a Tally<Clean, Clean>,
}

impl Document<'_> {
    pub fn of(report: &Redacted) -> Document<'_> {
        Document {
            version: 1,
            verdict: if report.blocks { Verdict::Fail } else { Verdict::Pass },
            findings: report.findings.iter().map(entry).collect(),
            suppressed: report.suppressed.iter().map(entry).collect(),
            exceptions: report.exceptions.iter().collect(),
            summary: Summary {
                errors: report.count(Severity::Error),
                warnings: report.count(Severity::Warning),
                notes: report.count(Severity::Note),
                waived: report.waived(),
                baselined: report.baselined(),
                checked: &report.checked,
            },
        }
    }
}

fn entry(finding: &CleanFinding) -> Entry<'_> {
    let place = finding.place.as_ref();
    Entry {
        rule: &finding.rule,
        severity: finding.severity,
        outcome: finding.outcome,
        message: &finding.message,
        address: finding.address.as_deref(),
        file: finding.path(),
        line: place.map(|place| place.line),
        column: place.map(|place| place.column),
        end_line: place.map(|place| place.end_line),
        end_column: place.map(|place| place.end_column),
        related: finding.related.iter().map(|CleanRelated { place, label, .. }| Related { place, label }).collect(),
        help: finding.help.as_deref(),
        environments: Some(&finding.environments[..]).filter(|names| !names.is_empty()),
        suppression: finding.suppression.as_ref(),
        fingerprint: &finding.fingerprint,
    }
}
