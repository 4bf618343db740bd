//! The findings of a walk, each once.

use rustc_hash::FxHashSet;

use super::Caveat;
use crate::finding::{Finding, Outcome, Severity};
use crate::module::rule;
use crate::source::Span;

#[derive(Default)]
pub struct Log {
    pub findings: Vec<Finding>,
    pub quietly_undecided: usize,
    /// The code that is faulty whatever the inputs. What its instances would add only follows from that.
    faulty_code: FxHashSet<Span>,
    seen: FxHashSet<(Span, Span, Severity, String)>,
}

impl Log {
    pub fn after(findings: impl Iterator<Item = Finding>) -> Log {
        let findings: Vec<Finding> = findings.collect();
        let errors = findings.iter().filter(|finding| finding.severity == Severity::Error);
        Log { faulty_code: errors.map(|finding| finding.span).collect(), findings, ..Log::default() }
    }

    pub fn is_faulty(&self, code: Span) -> bool {
        self.faulty_code.contains(&code)
    }

    pub fn mark_faulty(&mut self, code: Span) {
        self.faulty_code.insert(code);
    }

    /// Adds a finding that some code gave rise to, unless another instance has given the same.
    pub fn add(&mut self, code: Span, mut finding: Finding, caveat: Caveat) {
        // An author's messages differ in ways that matter. Ours differ only in the instance's name or index.
        let is_authored = [rule::VALIDATION, rule::CONDITION, rule::CHECK].contains(&finding.rule.as_str());
        let detail = match (is_authored, finding.outcome) {
            (true, Outcome::Fail) => finding.message.clone(),
            (true, Outcome::Undecided) => String::new(),
            (false, _) => {
                finding.message.rsplit(']').next().unwrap_or_default().replace(|c: char| c.is_ascii_digit(), "")
            }
        };
        let mut key = (code, finding.span, finding.severity, detail);
        if let Some(reason) = caveat.filter(|_| finding.severity == Severity::Error && !self.seen.contains(&key)) {
            finding = Finding { severity: Severity::Warning, ..finding }.help(reason.to_string());
            key.2 = Severity::Warning;
        }
        if self.seen.insert(key) {
            self.findings.push(finding);
        }
    }
}
