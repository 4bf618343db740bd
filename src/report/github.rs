//! Workflow commands, which GitHub Actions turns into annotations on the pull request.

use super::clean_finding::CleanFinding;
use super::redacted::Redacted;
use super::{Setting, exception, printable, wording};
use crate::finding::Severity;

pub fn render(report: &Redacted, setting: &Setting) -> String {
    // GitHub keeps only the first few annotations of a step.
    let commands: String = report.gravest_first().map(|finding| command(finding, report, setting)).collect();
    let exceptions: String = exception::lines(&report.exceptions).into_iter().map(|line| line + "\n").collect();
    commands + &exceptions + &wording::summary(report) + "\n"
}

fn command(finding: &CleanFinding, report: &Redacted, setting: &Setting) -> String {
    let level = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "notice",
    };
    let mut properties = Vec::from_iter(finding.path().map(|path| ("file", setting.in_repository(path))));
    if let Some(place) = &finding.place {
        properties.extend([("line", place.line.to_string()), ("endLine", place.end_line.to_string())]);
        // Columns are allowed only within one line, and the last is included.
        if place.line == place.end_line {
            let last = place.column.max(place.end_column - 1);
            properties.extend([("col", place.column.to_string()), ("endColumn", last.to_string())]);
        }
    }
    properties.push(("title", finding.rule.to_string()));
    let properties: Vec<_> = properties.iter().map(|(name, value)| format!("{name}={}", property(value))).collect();
    format!("::{level} {}::{}\n", properties.join(","), data(&finding.description(report)))
}

fn data(text: &str) -> String {
    printable(text).replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
