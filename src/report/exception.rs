//! The exceptions that a run has made to mandatory policies, which a report names so that a reviewer sees them.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::terminal::one_line;
use crate::rules::Rule;
use crate::secrets::{Clean, Redactor};
use crate::source::{Sources, Span, Str};

/// How many waivers of one policy the text names, and how much of a reason it shows. JSON has all of both.
const MOST_WAIVERS_NAMED: usize = 20;
const MOST_BYTES_SHOWN: usize = 300;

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
    /// The patterns of `exclude`.
    pub paths: Vec<Str>,
    pub input: Option<Str>,
    pub reason: Option<String>,
}

impl Exception {
    pub fn new(rule: &Rule, kind: ExceptionKind, by: &str, span: Span) -> Exception {
        Exception {
            rule: rule.id().into(),
            kind,
            by: by.into(),
            span,
            file: None,
            paths: Vec::new(),
            input: None,
            reason: None,
        }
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
    /// The patterns of `exclude`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    paths: Vec<Clean>,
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
            paths: exception.paths.iter().map(|path| Clean::of_name(path)).collect(),
            input: exception.input.as_deref().map(Clean::of_name),
            reason: exception.reason.as_deref().map(|reason| redactor.clean(reason)),
        }
    }

    /// Such as "waived by a comment at main.tf:3: it is a demo".
    fn phrase(&self) -> String {
        let mut phrase = match self.kind {
            ExceptionKind::SwitchedOff if !self.paths.is_empty() => {
                let paths: Vec<&str> = self.paths.iter().map(|path| &**path).collect();
                format!("switched off in {} by ", shortened(&paths.join(", ")))
            }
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
            phrase += &format!(": {}", shortened(reason));
        }
        phrase
    }
}

fn shortened(text: &str) -> String {
    let (shown, rest) = text.split_at(text.floor_char_boundary(MOST_BYTES_SHOWN));
    if rest.is_empty() { shown.into() } else { format!("{shown}…") }
}

/// Such as "mandatory policy/size, policy/tags: lowered by rules at tfgate.hcl:4". Waivers come last, as they may be many.
pub fn lines(exceptions: &[CleanException]) -> Vec<String> {
    let mut rules_by_phrase = BTreeMap::<(bool, String), BTreeSet<&str>>::new();
    let mut waivers_by_rule = BTreeMap::<&str, usize>::new();
    for exception in exceptions {
        let is_waiver = exception.kind == ExceptionKind::Waived;
        let waivers = waivers_by_rule.entry(&exception.rule).or_default();
        *waivers += usize::from(is_waiver);
        let phrase = if is_waiver && *waivers > MOST_WAIVERS_NAMED {
            "waived in more places, which the JSON report lists".into()
        } else {
            exception.phrase()
        };
        rules_by_phrase.entry((is_waiver, phrase)).or_default().insert(&exception.rule);
    }
    let mut lines = Vec::new();
    for ((_, phrase), rules) in rules_by_phrase {
        lines.push(one_line(&format!("mandatory {}: {phrase}", Vec::from_iter(rules).join(", "))));
    }
    lines
}
