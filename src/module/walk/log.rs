//! The findings of a walk, each once.

use rustc_hash::FxHashSet;

use super::Caveat;
use crate::finding::{Certainty, Finding, Outcome, Severity};
use crate::rules::terraform;
use crate::source::Span;

#[derive(Default)]
pub struct Log {
    pub quietly_undecided: usize,
    findings: Vec<Finding>,
    /// Errors that a caveat has made warnings, with their code. A certain error in the same code replaces one.
    softened: Vec<(Span, Finding)>,
    refused_code: FxHashSet<Span>,
    /// The code that is faulty whatever the inputs. What its instances would add only follows from that.
    faulty_code: FxHashSet<Span>,
    seen: FxHashSet<(Span, Span, Severity, String)>,
}

impl Log {
    pub fn after(findings: impl Iterator<Item = Finding>) -> Log {
        let findings: Vec<Finding> = findings.collect();
        let errors = findings.iter().filter(|finding| finding.is_error());
        Log { faulty_code: errors.map(|finding| finding.span).collect(), findings, ..Log::default() }
    }

    pub fn findings(&self) -> Vec<Finding> {
        let standing = self.softened.iter().filter(|(code, _)| !self.refused_code.contains(code));
        self.findings.iter().chain(standing.map(|(_, finding)| finding)).cloned().collect()
    }

    pub fn has_errors(&self) -> bool {
        !self.faulty_code.is_empty() || !self.refused_code.is_empty()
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
        let is_authored = [terraform::VALIDATION, terraform::CONDITION, terraform::CHECK].contains(&finding.rule);
        let detail = match (is_authored, finding.outcome()) {
            (true, Outcome::Fail) => finding.message.clone(),
            (true, Outcome::Undecided) => String::new(),
            (false, _) => {
                finding.message.rsplit(']').next().unwrap_or_default().replace(|c: char| c.is_ascii_digit(), "")
            }
        };
        let caveat = caveat.filter(|_| finding.is_error());
        if caveat.is_some() {
            finding.certainty = Certainty::Likely;
        }
        if !self.seen.insert((code, finding.span, finding.severity(), detail)) {
            return;
        }
        if finding.is_error() {
            self.refused_code.insert(code);
        }
        match caveat {
            Some(reason) => {
                let help = finding.help.as_ref().map_or(reason.into(), |advice| format!("{reason}; {advice}"));
                self.softened.push((code, finding.help(help)));
            }
            None => self.findings.push(finding),
        }
    }
}
