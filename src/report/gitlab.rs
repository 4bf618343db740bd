//! GitLab's Code Quality report.

use serde_json::{Value, json};

use super::clean_finding::CleanFinding;
use super::redacted::Redacted;
use super::{Setting, printable_json};
use crate::finding::Severity;

pub fn render(report: &Redacted, setting: &Setting) -> String {
    // Each is written at once, since its text is far smaller than its tree.
    let issues = report.findings.iter().map(|finding| printable_json(&issue(finding, report, setting)));
    format!("[{}]", issues.collect::<Vec<_>>().join(",")) + "\n"
}

fn issue(finding: &CleanFinding, report: &Redacted, setting: &Setting) -> Value {
    let severity = match finding.severity {
        _ if report.is_blocked_by(finding) => "blocker",
        Severity::Note => "info",
        _ => "minor",
    };
    let (begin, end) = finding.place.as_ref().map_or((1, 1), |place| (place.line, place.end_line));
    json!({
        "check_name": finding.rule,
        "description": finding.description(report),
        "fingerprint": finding.fingerprint,
        "severity": severity,
        "location": {
            "path": setting.in_repository(finding.path().unwrap_or(".")),
            "lines": { "begin": begin, "end": end },
        },
    })
}
