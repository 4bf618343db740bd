//! The findings of the walks, with each one kept once however many instances give rise to it.
//!
//! Here `code` is the span of the expression or block that gave rise to a finding. The finding itself may point
//! elsewhere, such as at an input.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::finding::{Finding, Outcome, Severity};
use crate::rules::{Rule, terraform};
use crate::source::Span;

#[derive(Default)]
pub struct Log {
    /// How many conditions are undecided and have no finding, because their cause has one.
    pub quietly_undecided: usize,
    findings: Vec<Finding>,
    /// The errors that a caveat has made warnings. One is dropped if the same code gives rise to a certain error.
    softened_errors: Vec<CodeFinding>,
    /// The errors of the walks as they were before any caveat, whether or not one applies.
    faults: Vec<CodeFinding>,
    /// The code that has given rise to an error in some instance.
    code_with_errors: FxHashSet<Span>,
    /// The code that is faulty whatever the inputs. What its instances would add only follows from that.
    faulty_code: FxHashSet<Span>,
    /// The code that is faulty whatever the inputs, if doubtful knowledge is right.
    doubted_code: FxHashSet<Span>,
    /// The findings about what a provider refuses in a value, by their rule and place.
    refusals: FxHashMap<(Rule, Span), Stage>,
    /// The validations that failed in the first walk, by their condition and site.
    early_failures: FxHashMap<(Span, usize), EarlyFailure>,
    seen: FxHashSet<Identity>,
}

#[derive(Clone)]
pub struct CodeFinding {
    pub code: Span,
    pub finding: Finding,
}

struct EarlyFailure {
    /// Where its finding is in `findings`, until the second walk has given that its message.
    position: Option<usize>,
    has_caveat: bool,
}

/// The first of Terraform's commands at which a provider gets to refuse something.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Validate,
    Plan,
    Apply,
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
        for CodeFinding { code, finding } in &self.softened_errors {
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

    pub fn is_doubted(&self, code: Span) -> bool {
        self.doubted_code.contains(&code)
    }

    pub fn mark_doubted(&mut self, code: Span) {
        self.doubted_code.insert(code);
    }

    pub fn note_refusal(&mut self, finding: &Finding, stage: Stage) {
        let first_stage = self.refusals.entry((finding.rule.clone(), finding.span)).or_insert(stage);
        *first_stage = stage.min(*first_stage);
    }

    pub fn stage_of(&self, finding: &Finding) -> Option<Stage> {
        self.refusals.get(&(finding.rule.clone(), finding.span)).copied()
    }

    /// Adds a finding, unless another instance has given the same. With a caveat, an error becomes a warning.
    pub fn add(&mut self, code: Span, finding: Finding, caveat: Option<&str>) {
        let wording = wording(&finding);
        self.add_worded(code, finding, caveat, wording);
    }

    /// As `add`, with the wording that tells this fault from others in the same code.
    pub fn add_worded(&mut self, code: Span, finding: Finding, caveat: Option<&str>, wording: String) {
        let softening = if finding.is_error() { caveat } else { None };
        let severity = if softening.is_some() { Severity::Warning } else { finding.severity() };
        if !self.seen.insert(Identity { code, span: finding.span, severity, wording }) {
            return;
        }
        if finding.is_error() {
            self.faults.push(CodeFinding { code, finding: finding.clone() });
        }
        if let Some(reason) = softening {
            self.softened_errors.push(CodeFinding { code, finding: finding.only_likely(reason) });
            return;
        }
        if finding.is_error() {
            self.code_with_errors.insert(code);
        }
        self.findings.push(finding);
    }

    /// Adds a validation that fails in the first walk, and so whatever the inputs.
    pub fn add_early_failure(&mut self, condition: Span, site: usize, finding: Finding, caveat: Option<&str>) {
        let count_before = self.findings.len();
        self.add(condition, finding, caveat);
        let position = if self.findings.len() > count_before { Some(count_before) } else { None };
        self.early_failures.insert((condition, site), EarlyFailure { position, has_caveat: caveat.is_some() });
    }

    /// Adds a validation that fails in the second walk. If it failed as surely in the first, only its message is new,
    /// since that may show values which the first did not know.
    pub fn add_late_failure(&mut self, condition: Span, site: usize, finding: Finding, caveat: Option<&str>) {
        match self.early_failures.get_mut(&(condition, site)) {
            Some(early) if !early.has_caveat || caveat.is_some() => {
                if let Some(position) = early.position.take() {
                    self.findings[position].message = finding.message;
                }
            }
            _ => self.add(condition, finding, caveat),
        }
    }

    pub fn drop_errors_within(&mut self, extent: Span) {
        let is_within = |finding: &Finding| {
            extent.contains(finding.span)
                || (finding.rule == terraform::CYCLE
                    && finding.related.iter().any(|related| extent.contains(related.span)))
        };
        self.findings.retain(|finding| !(finding.is_error() && is_within(finding)));
    }

    pub fn has_faults_of_walks(&self) -> bool {
        !self.faults.is_empty()
    }

    /// True if it has a fault that the other lacks, or an error where the other only warns.
    pub fn has_faults_beyond(&self, other: &Log) -> bool {
        !self.code_with_errors.is_subset(&other.code_with_errors) || !self.faults_not_in(other).is_empty()
    }

    /// The faults in code that has none in the other log.
    pub fn faults_not_in(&self, other: &Log) -> Vec<CodeFinding> {
        let other_code = other.code_with_faults();
        self.faults.iter().filter(|fault| !other_code.contains(&fault.code)).cloned().collect()
    }

    /// Adds another log's faults as warnings, unless this one has a fault in the same code.
    pub fn add_doubted(&mut self, faults: Vec<CodeFinding>, reason: &str) {
        let own_code = self.code_with_faults();
        for CodeFinding { code, finding } in faults {
            if !own_code.contains(&code) {
                self.faults.push(CodeFinding { code, finding: finding.clone() });
                self.findings.push(finding.doubted(reason));
            }
        }
    }

    fn code_with_faults(&self) -> FxHashSet<Span> {
        self.faults.iter().map(|fault| fault.code).collect()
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
