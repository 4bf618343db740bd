//! What a check has to say.

use serde::{Deserialize, Serialize};

use crate::source::{Fault, Span, Str};
use crate::suggest::Respelling;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum Severity {
    /// Blocks.
    Error,
    Warning,
    Note,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum Outcome {
    Fail,
    /// It depends on a value that is not known yet.
    Undecided,
}

/// Its texts may hold secrets until a report redacts them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Finding {
    pub rule: Str,
    pub severity: Severity,
    pub outcome: Outcome,
    pub message: String,
    /// Such as `var.servers[1].name` or `module.a.aws_vpc.this`.
    pub address: Option<String>,
    /// The place to edit, if it is in a source file.
    pub span: Span,
    /// The file to name when there is no span: a plan, whose text is never shown.
    pub file: Option<String>,
    pub related: Vec<Related>,
    pub help: Option<String>,
    pub respelling: Option<Box<Respelling>>,
    /// The name of the environment that it was found in.
    pub environment: Option<Str>,
    /// The check itself broke down, so nothing may accept this in its place.
    pub is_breakdown: bool,
    pub suppression: Option<Suppression>,
}

/// Why a finding is only counted, and does not block.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[cfg_attr(test, derive(ts_rs::TS), ts(concrete(Text = crate::secrets::Clean)))]
pub enum Suppression<Text = String> {
    /// A `waiver` block in `tfgate.hcl`.
    Waiver {
        reason: Text,
    },
    /// A `tfgate:ignore` comment.
    Inline {
        reason: Text,
    },
    Baseline,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Related {
    pub span: Span,
    pub label: String,
}

impl Finding {
    pub fn new(severity: Severity, rule: impl Into<Str>, span: Span, message: impl Into<String>) -> Finding {
        Finding {
            rule: rule.into(),
            severity,
            outcome: Outcome::Fail,
            message: message.into(),
            address: None,
            span,
            file: None,
            related: Vec::new(),
            help: None,
            respelling: None,
            environment: None,
            is_breakdown: false,
            suppression: None,
        }
    }

    pub fn error(rule: impl Into<Str>, span: Span, message: impl Into<String>) -> Finding {
        Finding::new(Severity::Error, rule, span, message)
    }

    pub fn warning(rule: impl Into<Str>, span: Span, message: impl Into<String>) -> Finding {
        Finding::new(Severity::Warning, rule, span, message)
    }

    pub fn note(rule: impl Into<Str>, span: Span, message: impl Into<String>) -> Finding {
        Finding::new(Severity::Note, rule, span, message)
    }

    pub fn from_fault(rule: impl Into<Str>, fault: Fault) -> Finding {
        Finding { respelling: fault.respelling, ..Finding::error(rule, fault.span, fault.message).help(fault.help) }
    }

    /// Whether no setting, waiver or baseline may hide it or lower it.
    pub fn is_firm(&self) -> bool {
        self.is_breakdown || self.severity == Severity::Error && self.rule.starts_with("terraform/")
    }

    pub fn undecided(self) -> Finding {
        Finding { outcome: Outcome::Undecided, ..self }
    }

    pub fn address(self, address: impl Into<String>) -> Finding {
        Finding { address: Some(address.into()), ..self }
    }

    pub fn help(self, help: impl Into<Option<String>>) -> Finding {
        Finding { help: help.into(), ..self }
    }

    /// Offers a correction, which is also the help unless there is some already.
    pub fn suggest(self, respelling: Option<Respelling>) -> Finding {
        let help = self.help.or_else(|| respelling.as_ref().map(Respelling::help));
        Finding { help, respelling: respelling.map(Box::new), ..self }
    }

    /// Adds a second place, unless it is nowhere or is shown already.
    pub fn related(mut self, span: Span, label: impl Into<String>) -> Finding {
        if !span.is_none() && span != self.span && self.related.iter().all(|other| other.span != span) {
            self.related.push(Related { span, label: label.into() });
        }
        self
    }
}
