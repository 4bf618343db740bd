//! The report for programs.

use serde::Serialize;

use super::redacted::{CleanFinding, Redacted};
use super::terminal::printable_json;
use super::{Tally, is_default};
use crate::finding::{Outcome, Severity, Suppression};
use crate::secrets::{Clean, Place};

#[derive(Serialize)]
struct Document<'a> {
    version: u8,
    verdict: &'static str,
    findings: Vec<Entry<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    suppressed: Vec<Entry<'a>>,
    summary: Summary<'a>,
}

#[derive(Serialize)]
struct Entry<'a> {
    rule: &'a Clean,
    severity: Severity,
    outcome: Outcome,
    message: &'a Clean,
    #[serde(skip_serializing_if = "Option::is_none")]
    address: &'a Option<Clean>,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: &'a Option<Clean>,
    #[serde(flatten)]
    place: &'a Option<Place>,
    related: Vec<Related<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    help: &'a Option<Clean>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    environments: &'a Vec<Clean>,
    #[serde(skip_serializing_if = "Option::is_none")]
    suppression: &'a Option<Suppression<Clean>>,
    fingerprint: &'a str,
}

#[derive(Serialize)]
struct Related<'a> {
    #[serde(flatten)]
    place: &'a Place,
    label: &'a Clean,
}

#[derive(Serialize)]
struct Summary<'a> {
    errors: usize,
    warnings: usize,
    notes: usize,
    #[serde(skip_serializing_if = "is_default")]
    waived: usize,
    #[serde(skip_serializing_if = "is_default")]
    baselined: usize,
    #[serde(flatten)]
    checked: &'a Tally<Clean>,
}

pub fn render(report: &Redacted) -> String {
    let document = Document {
        version: 1,
        verdict: if report.blocks { "fail" } else { "pass" },
        findings: report.findings.iter().map(entry).collect(),
        suppressed: report.suppressed.iter().map(entry).collect(),
        summary: Summary {
            errors: report.count(Severity::Error),
            warnings: report.count(Severity::Warning),
            notes: report.count(Severity::Note),
            waived: report.waived(),
            baselined: report.baselined(),
            checked: &report.checked,
        },
    };
    printable_json(&document) + "\n"
}

fn entry(finding: &CleanFinding) -> Entry<'_> {
    let CleanFinding {
        rule,
        severity,
        outcome,
        message,
        address,
        place,
        file,
        related,
        help,
        environments,
        suppression,
        fingerprint,
    } = finding;
    let related = related.iter().map(|(place, label)| Related { place, label }).collect();
    Entry {
        rule,
        severity: *severity,
        outcome: *outcome,
        message,
        address,
        file,
        place,
        related,
        help,
        environments,
        suppression,
        fingerprint,
    }
}
