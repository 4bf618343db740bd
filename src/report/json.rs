//! The report for programs.

use serde::Serialize;

use super::Tally;
use super::redacted::{CleanFinding, Redacted};
use super::terminal::printable_json;
use crate::finding::{Outcome, Severity};
use crate::secrets::{Clean, Place};

#[derive(Serialize)]
struct Document<'a> {
    version: u8,
    verdict: &'static str,
    findings: Vec<Entry<'a>>,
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
    #[serde(flatten)]
    checked: &'a Tally<Clean>,
}

pub fn render(report: &Redacted) -> String {
    let document = Document {
        version: 1,
        verdict: if report.blocks { "fail" } else { "pass" },
        findings: report.findings.iter().map(entry).collect(),
        summary: Summary {
            errors: report.count(Severity::Error),
            warnings: report.count(Severity::Warning),
            notes: report.count(Severity::Note),
            checked: &report.checked,
        },
    };
    printable_json(&document) + "\n"
}

fn entry(finding: &CleanFinding) -> Entry<'_> {
    let CleanFinding { rule, severity, outcome, message, address, place, file, related, help } = finding;
    let related = related.iter().map(|(place, label)| Related { place, label }).collect();
    Entry { rule, severity: *severity, outcome: *outcome, message, address, file, place, related, help }
}
