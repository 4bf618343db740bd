//! Validations, preconditions, postconditions and assertions. Each is a condition with its author's message.

use super::visit::Visit;
use crate::finding::{Certainty, Finding};
use crate::module::config::Item;
use crate::module::place::{self, Usage};
use crate::rules::{Rule, terraform};
use crate::source::Span;
use crate::syntax::{Block, Expr};
use crate::value::{Marks, Type, Value};

pub enum Verdict {
    /// It holds, or is undecided.
    NotFailed,
    /// It could not be evaluated, which has been reported.
    Faulty,
    Failed(FailedCondition),
}

pub struct FailedCondition {
    pub condition: Span,
    pub message: String,
    /// The origin of the value that made it false.
    pub origin: Span,
}

impl Visit<'_> {
    /// Evaluates a block that has a `condition` and an `error_message`. It is for the caller to report a failure.
    pub fn judge(&self, block: &Block, rule: &Rule) -> Verdict {
        let Some(condition) = block.body.expr("condition") else { return Verdict::NotFailed };
        if self.is_faulty(condition.span) {
            return Verdict::NotFailed;
        }
        // Terraform evaluates the message even when the condition holds, and reports its faults.
        let message_expr = self.checked_message(block, rule);
        let Some(result) = self.try_eval(condition) else { return Verdict::Faulty };
        // Terraform does not look at the type of a resource's condition until it plans.
        if !self.is_planning() && matches!(self.visited_item(), Item::Resource(_)) {
            return Verdict::NotFailed;
        }
        let Some(result) = self.require(&result, condition, &Type::Bool, "the condition") else {
            return Verdict::Faulty;
        };
        match result.as_bool() {
            Some(true) => Verdict::NotFailed,
            Some(false) if !result.marks.contains(Marks::INEXACT) => {
                let message = message_expr.and_then(|expr| self.evaluator().message(expr));
                let message = message.unwrap_or("the condition is false".into());
                Verdict::Failed(FailedCondition { condition: condition.span, message, origin: result.origin })
            }
            _ => {
                self.report_undecided(condition.span, rule, result.marks);
                Verdict::NotFailed
            }
        }
    }

    /// The block's `error_message`, if it gives a string.
    fn checked_message<'b>(&self, block: &'b Block, rule: &Rule) -> Option<&'b Expr> {
        let expr = block.body.expr("error_message")?;
        let message = self.eval(expr);
        if *rule == terraform::VALIDATION && message.is_null() {
            return None;
        }
        self.require(&message, expr, &Type::String, "error_message")?;
        Some(expr)
    }

    /// The value in the type that is needed, or `None` after a fault.
    fn require(&self, value: &Value, expr: &Expr, ty: &Type, role: &str) -> Option<Value> {
        let mut evaluator = self.evaluator();
        let converted = evaluator.require(value, ty, role, expr.span).unwrap_or_else(|unknown| unknown);
        if let Some(fault) = evaluator.faults.pop() {
            self.report_fault(terraform::EXPRESSION, fault);
            return None;
        }
        Some(converted)
    }

    fn report_undecided(&self, condition: Span, rule: &Rule, marks: Marks) {
        if !self.is_planning() {
            return;
        }
        // The report gives the cause already: a fault, or a lack of values.
        if marks.contains(Marks::EXCUSED) || self.evaluation.is_reusable {
            self.evaluation.log.borrow_mut().quietly_undecided += 1;
            return;
        }
        let finding = Finding::new(rule.clone(), condition, "this condition depends on a value that is not known yet");
        self.report(condition, finding.certainty(Certainty::Undecided).address(self.address()));
    }

    /// Reports each condition that fails, which one can only in the second walk. True if none fails or is faulty.
    pub fn enforce<'b>(&self, conditions: impl Iterator<Item = &'b Block>, rule: &Rule) -> bool {
        let mut may_go_on = true;
        for block in conditions {
            match self.judge(block, rule) {
                Verdict::Failed(failure) if self.is_planning() => {
                    self.report_failure(failure, rule);
                    may_go_on = false;
                }
                Verdict::Faulty => may_go_on = false,
                Verdict::Failed(_) | Verdict::NotFailed => {}
            }
        }
        may_go_on
    }

    fn report_failure(&self, FailedCondition { condition, message, origin }: FailedCondition, rule: &Rule) {
        let finding = Finding::new(rule.clone(), condition, message).address(self.address());
        let usage = Usage::Condition { code: condition, site: self.site };
        self.report(condition, place::point(finding, usage, origin, Some(self.evaluation)));
    }

    /// Evaluates a `check` block.
    pub fn enforce_assertions(&self, check: &Block) {
        self.enforce(check.body.blocks_of("assert"), &terraform::CHECK);
    }
}
