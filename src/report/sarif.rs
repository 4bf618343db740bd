//! SARIF 2.1.0, within what GitHub's code scanning accepts.

use std::collections::BTreeMap;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use serde_json::{Value, json};

use super::clean_finding::{CleanFinding, CleanRelated};
use super::redacted::Redacted;
use super::{Setting, counted, exception, printable_json, wording};
use crate::finding::{Outcome, Severity, Suppression};
use crate::secrets::{Clean, Place};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ESCAPED_IN_URI: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// GitHub refuses a run with more.
const MOST_RESULTS: usize = 25_000;
/// GitHub allows 1,024 characters, and escaping may double a text.
const DESCRIPTION_BYTES: usize = 500;

// What there is one of for each finding has a type, since a tree of `Value`s takes many times the size of its text.

#[derive(Serialize)]
struct Log<'a> {
    #[serde(rename = "$schema")]
    schema: &'a str,
    version: &'a str,
    runs: [Run<'a>; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Run<'a> {
    tool: Value,
    column_kind: &'a str,
    invocations: Value,
    results: Vec<Entry<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Entry<'a> {
    rule_id: &'a str,
    level: Severity,
    message: Message,
    locations: [Location<'a>; 1],
    related_locations: Vec<Location<'a>>,
    partial_fingerprints: Fingerprints<'a>,
    suppressions: Vec<Value>,
    properties: Properties<'a>,
}

#[derive(Serialize)]
struct Message {
    text: String,
}

#[derive(Serialize)]
struct Fingerprints<'a> {
    #[serde(rename = "tfgate/v1")]
    own: &'a str,
    #[serde(rename = "primaryLocationLineHash", skip_serializing_if = "Option::is_none")]
    line_hash: Option<String>,
}

#[derive(Serialize)]
struct Properties<'a> {
    outcome: Outcome,
    environments: &'a [Clean],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Location<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<usize>,
    physical_location: Physical,
    #[serde(skip_serializing_if = "Option::is_none")]
    logical_locations: Option<[Logical<'a>; 1]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<Message>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Physical {
    artifact_location: Artifact,
    region: Region,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Artifact {
    uri: String,
    uri_base_id: &'static str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Region {
    start_line: usize,
    start_column: usize,
    end_line: usize,
    end_column: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Logical<'a> {
    fully_qualified_name: &'a str,
}

pub fn render(report: &Redacted, setting: &Setting) -> String {
    let mut kept: Vec<_> = report.findings.iter().chain(&report.suppressed).collect();
    let mut notifications = vec![notification("note", &wording::summary(report))];
    notifications.extend(exception::lines(&report.exceptions).iter().map(|line| notification("note", line)));
    if kept.len() > MOST_RESULTS {
        let left_out = counted(kept.len() - MOST_RESULTS, "finding", "findings");
        notifications.push(notification("warning", &format!("left out for length: {left_out}, the least grave")));
        kept = report.gravest_first().chain(&report.suppressed).take(MOST_RESULTS).collect();
    }
    let findings = || kept.iter().copied();
    let rules = findings().rev().map(|finding| (&*finding.rule, finding)).collect::<BTreeMap<_, _>>();
    let run = Run {
        tool: json!({ "driver": {
            "name": "tfgate",
            "semanticVersion": env!("CARGO_PKG_VERSION"),
            "rules": rules.values().map(|first| rule(first, setting)).collect::<Value>(),
        }}),
        column_kind: "unicodeCodePoints",
        invocations: json!([{ "executionSuccessful": true, "toolExecutionNotifications": notifications }]),
        results: findings().map(|finding| result(finding, report, setting)).collect(),
    };
    printable_json(&Log { schema: SCHEMA, version: "2.1.0", runs: [run] }) + "\n"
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

fn result<'a>(finding: &'a CleanFinding, report: &Redacted, setting: &Setting) -> Entry<'a> {
    // GitHub refuses a result with no file and line, so one from a plan stands at the top of the plan.
    let primary = Location {
        logical_locations: finding.address.as_deref().map(|name| [Logical { fully_qualified_name: name }]),
        ..location(finding.path().unwrap_or("."), finding.place.as_ref(), setting)
    };
    let related = finding.related.iter().zip(1..).map(|(CleanRelated { place, label, .. }, id)| Location {
        id: Some(id),
        message: Some(message(label)),
        ..location(&place.file, Some(place), setting)
    });
    // GitHub shows a related location only where the message links to it.
    let mut text = escaped(&finding.description(report));
    for (CleanRelated { place, label, .. }, id) in finding.related.iter().zip(1..) {
        let name = link_text(&format!("{}:{}", &*place.file, place.line));
        text += &format!("\n[{name}]({id}): {}", escaped(label));
    }
    // It knows an alert by this key alone, which its uploader makes from the line: the same for all of a plan.
    let line_hash = finding.place.is_none().then(|| format!("{}:1", finding.fingerprint));
    Entry {
        rule_id: &finding.rule,
        level: finding.severity,
        message: Message { text },
        locations: [primary],
        related_locations: related.collect(),
        partial_fingerprints: Fingerprints { own: &finding.fingerprint, line_hash },
        suppressions: finding.suppression.iter().map(suppression).collect(),
        properties: Properties { outcome: finding.outcome, environments: &finding.environments },
    }
}

fn location<'a>(path: &str, place: Option<&Place>, setting: &Setting) -> Location<'a> {
    let uri = utf8_percent_encode(&setting.in_repository(path), ESCAPED_IN_URI).to_string();
    let [start_line, start_column, end_line, end_column] =
        place.map_or([1; 4], |place| [place.line, place.column, place.end_line, place.end_column]);
    let physical_location = Physical {
        artifact_location: Artifact { uri, uri_base_id: "%SRCROOT%" },
        region: Region { start_line, start_column, end_line, end_column },
    };
    Location { id: None, physical_location, logical_locations: None, message: None }
}

fn suppression(suppression: &Suppression<Clean>) -> Value {
    let (kind, justification) = match suppression {
        Suppression::Inline { reason } => ("inSource", &**reason),
        Suppression::Waiver { reason } => ("external", &**reason),
        Suppression::Baseline => ("external", "in the baseline"),
    };
    json!({ "kind": kind, "status": "accepted", "justification": justification })
}

fn message(text: &str) -> Message {
    Message { text: escaped(text) }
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
