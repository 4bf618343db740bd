//! SARIF 2.1.0, within what GitHub's code scanning accepts.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::redacted::{CleanFinding, Redacted};
use super::{Setting, printable_json, wording};
use crate::finding::Suppression;
use crate::order::Gather;
use crate::secrets::{Clean, Place};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ESCAPED_IN_URI: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub fn render(report: &Redacted, setting: &Setting) -> String {
    let findings = || report.findings.iter().chain(&report.suppressed);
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
                "toolExecutionNotifications": [{ "level": "note", "message": message(&wording::summary(report)) }],
            }],
            "results": findings().map(|finding| result(finding, report, setting)).collect::<Value>(),
        }],
    });
    printable_json(&log) + "\n"
}

fn rule(first: &CleanFinding, setting: &Setting) -> Value {
    let id = &*first.rule;
    let explanation = setting.explanations.get(id);
    let summary = explanation.map_or(id, |explanation| &explanation.summary);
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
    json!({
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": message(&finding.description(report)),
        "locations": [primary],
        "relatedLocations": related.collect::<Value>(),
        "partialFingerprints": { "tfgate/v1": finding.fingerprint },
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

/// Even in plain text, SARIF reads `{0}` as a placeholder and `[text](target)` as a link.
fn message(text: &str) -> Value {
    let mut text = text.replace('{', "{{").replace('}', "}}");
    if text.contains("](") {
        text = text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]");
    }
    json!({ "text": text })
}
