//! What a check has to say.
//!
//! A rule says what is wrong and how certain that is. `severity.rs` turns that into a severity, `acceptance.rs` says
//! what may hide or lower the finding, and `module/place.rs` chooses the line that it points at.

mod acceptance;
mod fix;
mod severity;

use std::rc::Rc;

pub use acceptance::{Mandate, Means, Suppression};
pub use fix::{Fix, FixEffect};
pub use severity::{Certainty, LevelSetting, Outcome};

use crate::address::Address;
pub use crate::rules::{Rule, Severity};
use crate::source::{Edit, Fault, Span, Str};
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
    pub fix: Option<Rc<Fix>>,
    /// The name of the environment that it was found in.
    pub environment: Option<Str>,
    pub suppression: Option<Suppression>,
    /// The `waiver` block or the comment behind its suppression.
    pub waiver: Span,
    /// Present if it comes from a user's policy that is mandatory.
    pub mandate: Option<Mandate>,
    /// It refuses a word that the language lacks, and that a newer release may add.
    pub is_about_unknown_word: bool,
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
            fix: None,
            environment: None,
            suppression: None,
            waiver: Span::NONE,
            mandate: None,
            is_about_unknown_word: false,
        }
    }

    pub fn from_fault(rule: Rule, fault: Fault) -> Finding {
        let fix = Fix::of_fault(&fault).map(Rc::new);
        Finding::new(rule, fault.span, fault.message).help(fault.help).fix(fix)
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

    /// Makes it a warning at most, and starts its help with the reason why it may not hold.
    pub fn only_likely(self, reason: &str) -> Finding {
        let help = match &self.help {
            Some(advice) => format!("{reason}; {advice}"),
            None => reason.into(),
        };
        self.certainty(Certainty::Likely).help(help)
    }

    /// As `only_likely`, for a doubt about a provider's release. That is long, so it comes last, on a line of its own.
    pub fn doubted(self, reason: &str) -> Finding {
        let help = match &self.help {
            Some(advice) => format!("{advice}\n{reason}"),
            None => reason.into(),
        };
        self.certainty(Certainty::Likely).help(help)
    }

    pub fn about_unknown_word(self) -> Finding {
        Finding { is_about_unknown_word: true, ..self }
    }

    pub fn address(self, address: impl Into<Address>) -> Finding {
        Finding { address: Some(address.into()), ..self }
    }

    pub fn help(self, help: impl Into<Option<String>>) -> Finding {
        Finding { help: help.into(), ..self }
    }

    pub fn fix(self, fix: Option<Rc<Fix>>) -> Finding {
        Finding { fix, ..self }
    }

    /// Offers to respell the word that the finding points at. That is also the help, unless there is some already.
    pub fn suggest(mut self, respelling: Option<Respelling>) -> Finding {
        if let Some(respelling) = respelling {
            self.help.get_or_insert_with(|| respelling.help());
            self.fix = Edit::respelling(self.span, &respelling).map(|edit| Rc::new(Fix::respelling(edit)));
        }
        self
    }

    /// Adds a second place, unless it is nowhere or is shown already.
    pub fn related(mut self, span: Span, label: impl Into<String>) -> Finding {
        if !span.is_none() && span != self.span && self.related.iter().all(|other| other.span != span) {
            self.related.push(Related { span, label: label.into() });
        }
        self
    }
}
