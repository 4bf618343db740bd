//! The findings of the walks, with each one kept once however many instances give rise to it.
//!
//! Here `code` is the span of the expression or block that gave rise to a finding. The finding itself may point
//! elsewhere, such as at an input.

use rustc_hash::FxHashSet;

use super::Caveat;
use crate::finding::{Certainty, Finding, Outcome, Severity};
use crate::rules::terraform;
use crate::source::Span;

#[derive(Default)]
pub struct Log {
    /// How many conditions are undecided and have no finding, because their cause has one.
    pub quietly_undecided: usize,
    findings: Vec<Finding>,
    softened_errors: Vec<SoftenedError>,
    /// The code that has given rise to an error in some instance.
    code_with_errors: FxHashSet<Span>,
    /// The code that is faulty whatever the inputs. What its instances would add only follows from that.
    faulty_code: FxHashSet<Span>,
    seen: FxHashSet<Identity>,
}

/// An error that a caveat has made a warning. It is dropped if the same code gives rise to a certain error.
struct SoftenedError {
    code: Span,
    finding: Finding,
}

/// Two findings that have all this in common are the same one.
#[derive(PartialEq, Eq, Hash)]
struct Identity {
    code: Span,
    span: Span,
    severity: Severity,
    wording: String,
}

impl Log {
    /// Takes what was found before the walks. The code that has an error there is faulty.
    pub fn starting_with(findings: Vec<Finding>) -> Log {
        let errors = findings.iter().filter(|finding| finding.is_error());
        Log { faulty_code: errors.map(|error| error.span).collect(), findings, ..Log::default() }
    }

    pub fn findings(&self) -> Vec<Finding> {
        let mut findings = self.findings.clone();
        for SoftenedError { code, finding } in &self.softened_errors {
            if !self.code_with_errors.contains(code) {
                findings.push(finding.clone());
            }
        }
        findings
    }

    pub fn has_errors(&self) -> bool {
        !self.faulty_code.is_empty() || !self.code_with_errors.is_empty()
    }

    pub fn is_faulty(&self, code: Span) -> bool {
        self.faulty_code.contains(&code)
    }

    pub fn mark_faulty(&mut self, code: Span) {
        self.faulty_code.insert(code);
    }

    /// Adds a finding, unless another instance has given the same. With a caveat, an error becomes a warning.
    pub fn add(&mut self, code: Span, finding: Finding, caveat: Caveat) {
        if let Some(reason) = caveat
            && finding.is_error()
        {
            self.add_softened(code, finding, reason);
        } else if self.is_new(code, &finding) {
            if finding.is_error() {
                self.code_with_errors.insert(code);
            }
            self.findings.push(finding);
        }
    }

    fn add_softened(&mut self, code: Span, error: Finding, reason: &str) {
        let finding = error.certainty(Certainty::Likely);
        if self.is_new(code, &finding) {
            let help = match &finding.help {
                Some(advice) => format!("{reason}; {advice}"),
                None => reason.into(),
            };
            self.softened_errors.push(SoftenedError { code, finding: finding.help(help) });
        }
    }

    /// Notes that a finding has been seen, and says whether this is the first time.
    fn is_new(&mut self, code: Span, finding: &Finding) -> bool {
        self.seen.insert(Identity { code, span: finding.span, severity: finding.severity(), wording: wording(finding) })
    }
}

/// The part of a message that tells one fault from another.
fn wording(finding: &Finding) -> String {
    let is_users_message = [terraform::VALIDATION, terraform::CONDITION, terraform::CHECK].contains(&finding.rule);
    if !is_users_message {
        // Our own messages for one fault differ only in an instance's key or in a number.
        let after_keys = finding.message.rsplit(']').next().unwrap_or_default();
        return after_keys.replace(|c: char| c.is_ascii_digit(), "");
    }
    match finding.outcome() {
        Outcome::Fail => finding.message.clone(),
        Outcome::Undecided => String::new(),
    }
}
