//! The exceptions that a run has made to mandatory policies, which a report names so that a reviewer sees them.

use std::collections::BTreeMap;

use serde::Serialize;

use super::terminal::one_line;
use crate::secrets::{Clean, Redactor};
use crate::source::{Sources, Span, Str};

/// How many waivers of one policy a line of text names. JSON has them all.
const MOST_WAIVERS_NAMED: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum ExceptionKind {
    SwitchedOff,
    Lowered,
    Waived,
    GivenInput,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Exception {
    pub rule: Str,
    pub kind: ExceptionKind,
    /// The setting, option or environment variable that makes it, or `waiver`, `comment` or `baseline`.
    pub by: Str,
    pub span: Span,
    /// The file to name when there is no span.
    pub file: Option<String>,
    pub input: Option<Str>,
    pub reason: Option<String>,
}

impl Exception {
    pub fn new(rule: &Str, kind: ExceptionKind, by: &str, span: Span) -> Exception {
        Exception { rule: rule.clone(), kind, by: by.into(), span, file: None, input: None, reason: None }
    }

    /// The policy has a finding in what an entry of `exclude` matches.
    pub fn excluded(rule: &Str, entry: Span) -> Exception {
        Exception::new(rule, ExceptionKind::SwitchedOff, "exclude", entry)
    }
}

/// A mandatory policy that was switched off, lowered, waived or given an input. An input's value is never shown.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "Exception", optional_fields))]
pub struct CleanException {
    rule: Clean,
    kind: ExceptionKind,
    /// A setting of `tfgate.hcl`, an option or an environment variable; or `waiver`, `comment` or `baseline`.
    by: Clean,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<Clean>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    input: Option<Clean>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<Clean>,
}

impl CleanException {
    pub(super) fn new(exception: &Exception, sources: &Sources, redactor: &Redactor) -> CleanException {
        let source = sources.find(exception.span);
        let file = source.as_ref().map(|source| &source.name).or(exception.file.as_ref());
        CleanException {
            rule: Clean::of_name(&exception.rule),
            kind: exception.kind,
            by: Clean::of_name(&exception.by),
            file: file.map(|file| Clean::of_name(file)),
            line: source.as_ref().map(|source| source.position(exception.span).0),
            input: exception.input.as_deref().map(Clean::of_name),
            reason: exception.reason.as_deref().map(|reason| redactor.clean(reason)),
        }
    }

    /// Such as "waived by a comment at main.tf:3: it is a demo".
    fn phrase(&self) -> String {
        let mut phrase = match self.kind {
            ExceptionKind::SwitchedOff => "switched off by ".to_string(),
            ExceptionKind::Lowered => "lowered by ".to_string(),
            ExceptionKind::Waived => "waived by the ".to_string(),
            ExceptionKind::GivenInput => format!("given input.{} by ", self.input.as_deref().unwrap_or_default()),
        };
        phrase += &self.by;
        match (self.file.as_deref(), self.line) {
            (Some(file), Some(line)) => phrase += &format!(" at {file}:{line}"),
            (Some(file), None) => phrase += &format!(" {file}"),
            (None, _) => {}
        }
        if let Some(reason) = self.reason.as_deref() {
            phrase += &format!(": {reason}");
        }
        phrase
    }
}

/// A line for each exception, such as "mandatory policy/tags: lowered by rules at tfgate.hcl:4".
pub fn lines(exceptions: &[CleanException]) -> Vec<String> {
    let mut by_policy = BTreeMap::<_, Vec<&CleanException>>::new();
    for exception in exceptions {
        by_policy.entry((&*exception.rule, exception.kind)).or_default().push(exception);
    }
    let mut lines = Vec::new();
    for ((rule, kind), alike) in by_policy {
        let named = if kind == ExceptionKind::Waived { alike.len().min(MOST_WAIVERS_NAMED) } else { alike.len() };
        for exception in &alike[..named] {
            lines.push(one_line(&format!("mandatory {rule}: {}", exception.phrase())));
        }
        if named < alike.len() {
            let more = alike.len() - named;
            lines.push(one_line(&format!(
                "mandatory {rule}: waived in {more} more places, which the JSON report lists"
            )));
        }
    }
    lines
}
