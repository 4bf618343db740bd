//! What a check has to say.
//!
//! A rule says what is wrong and how certain that is. `severity.rs` turns that into a severity, `acceptance.rs` says
//! what may hide or lower the finding, and `module/place.rs` chooses the line that it points at.

mod acceptance;
mod severity;

pub use acceptance::{Mandate, Means, Suppression};
pub use severity::{Certainty, LevelSetting, Outcome};

use crate::address::Address;
use crate::rules::Rule;
pub use crate::rules::Severity;
use crate::source::{Fault, Span, Str};
use crate::suggest::Respelling;

/// Its texts may hold secrets until a report redacts them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Finding {
    pub rule: Rule,
    /// The severity that it would have if it were certain and the project said nothing. Ask `severity` instead.
    pub level: Severity,
    pub certainty: Certainty,
    /// What `tfgate.hcl` says of its rule's level.
    pub level_setting: LevelSetting,
    pub message: String,
    /// Such as `var.servers[1].name` or `module.a.aws_vpc.this`.
    pub address: Option<Address>,
    /// The place to edit, if it is in a source file.
    pub span: Span,
    /// The file to name when there is no span, such as a plan, whose text is never shown.
    pub file: Option<String>,
    pub related: Vec<Related>,
    pub help: Option<String>,
    pub respelling: Option<Box<Respelling>>,
    /// The name of the environment that it was found in.
    pub environment: Option<Str>,
    pub suppression: Option<Suppression>,
    /// The `waiver` block or the comment behind its suppression.
    pub waiver: Span,
    /// Present if it comes from a user's policy that is mandatory.
    pub mandate: Option<Mandate>,
}

/// A second place that helps to understand a finding.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Related {
    pub span: Span,
    pub label: String,
}

impl Finding {
    /// A certain failure, at its rule's level.
    pub fn new(rule: Rule, span: Span, message: impl Into<String>) -> Finding {
        Finding {
            level: rule.level(),
            rule,
            certainty: Certainty::Certain,
            level_setting: LevelSetting::default(),
            message: message.into(),
            address: None,
            span,
            file: None,
            related: Vec::new(),
            help: None,
            respelling: None,
            environment: None,
            suppression: None,
            waiver: Span::NONE,
            mandate: None,
        }
    }

    pub fn from_fault(rule: Rule, fault: Fault) -> Finding {
        Finding { respelling: fault.respelling, ..Finding::new(rule, fault.span, fault.message).help(fault.help) }
    }

    /// For a finding that is about a whole file and no line of it.
    pub fn about_file(rule: Rule, file: impl Into<String>, message: impl Into<String>) -> Finding {
        Finding { file: Some(file.into()), ..Finding::new(rule, Span::NONE, message) }
    }

    /// For a policy's own level, and for the few cases of a built-in rule that are graver or milder than the rule.
    pub fn level(self, level: Severity) -> Finding {
        Finding { level, ..self }
    }

    pub fn certainty(self, certainty: Certainty) -> Finding {
        Finding { certainty, ..self }
    }

    pub fn address(self, address: impl Into<Address>) -> Finding {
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
