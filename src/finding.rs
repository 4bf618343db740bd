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
    /// The `waiver` block or the comment behind its suppression.
    pub waiver: Span,
    /// Present if it comes from a user's policy that is mandatory.
    pub mandate: Option<Mandate>,
}

/// Where a mandatory policy lies, and which files therefore have no say over it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Mandate {
    /// The folder of the policy's file.
    pub folder: Str,
    /// True for `mandatory_overridable`, which anyone may waive with a reason.
    pub is_overridable: bool,
    pub is_beyond_settings: bool,
    pub is_beyond_baseline: bool,
    pub is_beyond_comments: bool,
}

impl Mandate {
    pub fn new(folder: &str, is_overridable: bool) -> Mandate {
        Mandate {
            folder: folder.into(),
            is_overridable,
            is_beyond_settings: false,
            is_beyond_baseline: false,
            is_beyond_comments: false,
        }
    }
}

/// A way to hide or lower a finding.
#[derive(Clone, Copy)]
pub enum Means {
    /// `rules`, `exclude` and `undecided_blocks` in `tfgate.hcl`.
    Settings,
    WaiverBlock,
    Comment,
    Baseline,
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
            waiver: Span::NONE,
            mandate: None,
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

    /// Whether it may be hidden or lowered in this way.
    pub fn yields_to(&self, means: Means) -> bool {
        if self.is_firm() {
            return false;
        }
        let Some(mandate) = &self.mandate else { return true };
        match means {
            Means::Settings => !mandate.is_beyond_settings,
            Means::WaiverBlock => !mandate.is_beyond_settings || mandate.is_overridable,
            Means::Comment => !mandate.is_beyond_comments || mandate.is_overridable,
            Means::Baseline => !mandate.is_beyond_baseline,
        }
    }

    /// Says in the help why the repository's own files do not get past a mandatory policy.
    pub fn explain_refusal(&mut self) {
        let reason = match &self.mandate {
            Some(_) if self.is_firm() => return,
            Some(mandate) if mandate.is_overridable => {
                "this policy lies outside the repository, so only a waiver with a reason makes an exception to it"
            }
            Some(_) => {
                "this policy is mandatory and lies outside the repository, so only a --config from outside makes an \
                 exception to it"
            }
            None => return,
        };
        match &mut self.help {
            Some(help) if help.ends_with(reason) => {}
            Some(help) => *help += &format!("\n{reason}"),
            None => self.help = Some(reason.into()),
        }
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
