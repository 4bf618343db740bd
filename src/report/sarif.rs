//! SARIF 2.1.0, within what GitHub's code scanning accepts.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::redacted::{CleanFinding, Redacted};
use super::{Setting, counted, printable_json, wording};
use crate::finding::Suppression;
use crate::order::Gather;
use crate::secrets::{Clean, Place};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ESCAPED_IN_URI: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// GitHub refuses a run with more.
const MOST_RESULTS: usize = 25_000;
/// GitHub allows 1,024 characters, and escaping may double a text.
const DESCRIPTION_BYTES: usize = 500;

pub fn render(report: &Redacted, setting: &Setting) -> String {
    let mut kept: Vec<_> = report.findings.iter().chain(&report.suppressed).collect();
    let mut notifications = vec![notification("note", &wording::summary(report))];
    if kept.len() > MOST_RESULTS {
        let left_out = counted(kept.len() - MOST_RESULTS, "finding", "findings");
        notifications.push(notification("warning", &format!("left out for length: {left_out}, the least grave")));
        kept = report.gravest_first().chain(&report.suppressed).take(MOST_RESULTS).collect();
    }
    let findings = || kept.iter().copied();
    let rules = findings().rev().map(|finding| (&*finding.rule, finding)).into_map();
    let log = json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "tfgate",
                "semanticVersion": env!("CARGO_PKG_VERSION"),
                "rules": rules.values().map(|first| rule(first, setting)).collect::<Value>(),
            }},
            "columnKind": "unicodeCodePoints",
            "invocations": [{
                "executionSuccessful": true,
                "toolExecutionNotifications": notifications,
            }],
            "results": findings().map(|finding| result(finding, report, setting)).collect::<Value>(),
        }],
    });
    printable_json(&log) + "\n"
}

fn notification(level: &str, text: &str) -> Value {
    json!({ "level": level, "message": message(text) })
}

fn rule(first: &CleanFinding, setting: &Setting) -> Value {
    let id = &*first.rule;
    let explanation = setting.explanations.get(id).filter(|explanation| !explanation.summary.trim().is_empty());
    let summary = explanation.map_or(id, |explanation| &explanation.summary);
    let summary = &summary[..summary.floor_char_boundary(DESCRIPTION_BYTES)];
    let details = explanation.map_or(id, |explanation| &explanation.details);
    json!({
        "id": id,
        "shortDescription": message(summary),
        "fullDescription": message(summary),
        "help": message(details),
        "defaultConfiguration": { "level": first.severity },
    })
}

fn result(finding: &CleanFinding, report: &Redacted, setting: &Setting) -> Value {
    // GitHub refuses a result with no file and line, so one from a plan stands at the top of the plan.
    let mut primary = location(finding.path().unwrap_or("."), finding.place.as_ref(), setting);
    if let Some(address) = &finding.address {
        primary["logicalLocations"] = json!([{ "fullyQualifiedName": address }]);
    }
    let related = finding.related.iter().zip(1..).map(|((place, label), id)| {
        let mut related = location(&place.file, Some(place), setting);
        (related["id"], related["message"]) = (json!(id), message(label));
        related
    });
    // GitHub shows a related location only where the message links to it.
    let mut text = escaped(&finding.description(report));
    for ((place, label), id) in finding.related.iter().zip(1..) {
        let name = link_text(&format!("{}:{}", &*place.file, place.line));
        text += &format!("\n[{name}]({id}): {}", escaped(label));
    }
    let mut fingerprints = json!({ "tfgate/v1": finding.fingerprint });
    // It knows an alert by this key alone, which its uploader makes from the line: the same for all of a plan.
    if finding.place.is_none() {
        fingerprints["primaryLocationLineHash"] = json!(format!("{}:1", finding.fingerprint));
    }
    json!({
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": { "text": text },
        "locations": [primary],
        "relatedLocations": related.collect::<Value>(),
        "partialFingerprints": fingerprints,
        "suppressions": finding.suppression.iter().map(suppression).collect::<Value>(),
        "properties": { "outcome": finding.outcome, "environments": finding.environments },
    })
}

fn location(path: &str, place: Option<&Place>, setting: &Setting) -> Value {
    let uri = utf8_percent_encode(&setting.in_repository(path), ESCAPED_IN_URI).to_string();
    let [line, column, end_line, end_column] =
        place.map_or([1; 4], |place| [place.line, place.column, place.end_line, place.end_column]);
    json!({ "physicalLocation": {
        "artifactLocation": { "uri": uri, "uriBaseId": "%SRCROOT%" },
        "region": { "startLine": line, "startColumn": column, "endLine": end_line, "endColumn": end_column },
    }})
}

fn suppression(suppression: &Suppression<Clean>) -> Value {
    let (kind, justification) = match suppression {
        Suppression::Inline { reason } => ("inSource", &**reason),
        Suppression::Waiver { reason } => ("external", &**reason),
        Suppression::Baseline => ("external", "in the baseline"),
    };
    json!({ "kind": kind, "status": "accepted", "justification": justification })
}

fn message(text: &str) -> Value {
    json!({ "text": escaped(text) })
}

/// Even in plain text, SARIF reads `{0}` as a placeholder and `[text](target)` as a link.
fn escaped(text: &str) -> String {
    if text.contains("](") { link_text(text) } else { without_placeholders(text) }
}

fn link_text(text: &str) -> String {
    without_placeholders(text).replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]")
}

fn without_placeholders(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}
