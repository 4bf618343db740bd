//! Applying one policy to one entity.
//!
//! Most entities pass, so a first, quick run only asks whether this one does. If not, a second run explains why:
//! `answer` evaluates the filter and each condition, `recheck` looks again at an answer that is not certain, and
//! `explain` and `undecided` write the findings.

mod answer;
mod explain;
mod findings;
mod part_origins;
mod recheck;
mod undecided;

use answer::Answer;
use explain::{Explainer, FailureTerms};
use part_origins::with_part_origins;
use recheck::Recheck;

use super::level::EnforcementLevel;
use super::scope::PolicyOnEntity;
use crate::finding::{Finding, Mandate};
use crate::source::Fault;
use crate::value::Marks;

/// The most values or unknowns that one message names.
const MOST_NAMED_IN_MESSAGE: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Pass,
    /// Undecided, for a reason that the report gives already.
    Excused,
    Undecided,
    Fail,
    /// The policy could not be evaluated.
    Error,
}

/// One thing that a policy has to say of an entity. A pass has one only for an `info_message`, or to warn of a message
/// that cannot be evaluated.
pub struct Judgement {
    pub verdict: Verdict,
    pub finding: Finding,
}

impl<'a> PolicyOnEntity<'a> {
    /// Adds what the policy has to say of the entity.
    pub fn judge(&self, judgements: &mut Vec<Judgement>) {
        // `isliteral` needs the origins that only the second run gives to the parts of `attrs`.
        if !self.policy.calls_isliteral && self.passes_with_nothing_to_say() {
            return;
        }
        for mut judgement in self.copy_for_explaining().judge_and_explain() {
            if judgement.verdict != Verdict::Pass {
                judgement.finding.mandate = self.mandate();
            }
            judgements.push(judgement);
        }
    }

    /// True if the filter leaves the entity out, or if every condition holds and none has an `info_message`.
    fn passes_with_nothing_to_say(&self) -> bool {
        match self.filter_answer().truth() {
            Some(true) => {}
            Some(false) => return true,
            None => return false,
        }
        if self.level().is_err() {
            return false;
        }
        let mut passes = true;
        for condition in self.policy.conditions() {
            passes &= condition.enforce.attribute("info_message").is_none();
            self.for_each_answer(condition, |answer, _| passes &= answer.truth() == Some(true));
        }
        passes
    }

    /// A copy in which the secrets are marked, and each part of `attrs` has an origin of its own.
    fn copy_for_explaining(&self) -> PolicyOnEntity<'a> {
        let lookup = self.shared.lookup;
        let mut copy = self.fresh_copy();
        copy.attrs = with_part_origins(&lookup.conceal(&self.attrs));
        copy.prior_attrs = lookup.conceal(&self.prior_attrs);
        copy
    }

    fn judge_and_explain(&self) -> Vec<Judgement> {
        let filter = self.rechecked_filter_answer();
        let level = self.level();
        let filter_is_assumed = match &filter {
            Answer::Known { truth: false, .. } => return Vec::new(),
            Answer::Faulty(fault) => return vec![self.evaluation_error(fault.clone())],
            Answer::Known { truth: true, result } => result.marks.contains(Marks::ASSUMED),
            Answer::Undecided(_) => false,
        };
        let severity = match level {
            Ok(level) => level.severity(),
            Err(fault) => return vec![self.evaluation_error(fault)],
        };

        let judgements = self.explain_conditions(FailureTerms { severity, filter_is_assumed });
        let all_conditions_hold = judgements.iter().all(|judgement| judgement.verdict == Verdict::Pass);

        // Whether the policy applies may be undecided. That matters only if some condition does not hold.
        if !all_conditions_hold && self.policy.may_match_unknown_source(self.entity) {
            return vec![self.undecided_on_module_source()];
        }
        match filter {
            Answer::Undecided(_) if all_conditions_hold => Vec::new(),
            Answer::Undecided(undecided) if let Some(expr) = self.policy.filter() => {
                vec![self.undecided(undecided, expr.span, severity)]
            }
            _ => judgements,
        }
    }

    fn rechecked_filter_answer(&self) -> Answer {
        let answer = self.excuse_assumed_default(self.filter_answer());
        match self.policy.filter() {
            Some(filter) => Recheck::of_filter(self, filter).improve(answer, &[]),
            None => answer,
        }
    }

    fn explain_conditions(&self, terms: FailureTerms) -> Vec<Judgement> {
        let mut judgements = Vec::new();
        for condition in self.policy.conditions() {
            // Each condition gets fresh locals, so that it meets the unknowns in them for itself.
            let scope = self.fresh_copy();
            let recheck = Recheck::of_condition(self, condition);
            scope.for_each_answer(condition, |answer, evaluator| {
                let answer = recheck.improve(scope.excuse_assumed_default(answer), &evaluator.bindings);
                Explainer { scope: &scope, condition, evaluator, judgements: &mut judgements }.explain(answer, terms);
            });
        }
        judgements
    }

    fn level(&self) -> Result<EnforcementLevel, Fault> {
        self.policy.evaluate_level(&mut self.evaluator())
    }

    /// What a finding must remember if the policy is mandatory for this entity.
    fn mandate(&self) -> Option<Mandate> {
        // A built-in rule's level is only a default, which any project may change.
        if self.policy.is_built_in {
            return None;
        }
        let level = self.level().ok()?;
        if !level.is_mandatory() {
            return None;
        }
        let is_overridable = level == EnforcementLevel::MandatoryOverridable;
        Some(Mandate::new(&self.shared.namespace.folder, is_overridable))
    }
}
