//! Validations, preconditions, postconditions and `check` blocks: a condition with its author's message.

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
    Tolerated,
    /// It could not be evaluated, which has been reported.
    Faulty,
    Failed {
        condition: Span,
        message: String,
        /// The origin of the value that decided it.
        culprit: Span,
    },
}

impl Visit<'_> {
    pub fn judge(&self, block: &Block, rule: &Rule) -> Verdict {
        let Some(condition) = block.body.expr("condition") else { return Verdict::Tolerated };
        if self.walk.log.borrow().is_faulty(condition.span) {
            return Verdict::Tolerated;
        }
        // Terraform evaluates the message even when the condition holds, and reports its faults.
        let message = block.body.expr("error_message").and_then(|expr| {
            let text = Some(self.eval(expr)).filter(|text| *rule != terraform::VALIDATION || !text.is_null())?;
            self.require(&text, expr, &Type::String, "error_message").and(Some(expr))
        });
        let Some(result) = self.try_eval(condition) else { return Verdict::Faulty };
        if !self.is_planning() && matches!(self.walk.config().item(self.node()), Item::Resource(_)) {
            return Verdict::Tolerated;
        }
        let Some(result) = self.require(&result, condition, &Type::Bool, "the condition") else {
            return Verdict::Faulty;
        };
        match result.as_bool().filter(|holds| *holds || !result.marks.contains(Marks::INEXACT)) {
            Some(true) => Verdict::Tolerated,
            Some(false) => {
                let message = message.and_then(|expr| self.evaluator().message(expr));
                Verdict::Failed {
                    condition: condition.span,
                    message: message.unwrap_or("the condition is false".into()),
                    culprit: result.origin,
                }
            }
            None => {
                self.leave_undecided(condition.span, rule, result.marks);
                Verdict::Tolerated
            }
        }
    }

    /// The value in the type that is needed, or `None` after a fault.
    fn require(&self, value: &Value, expr: &Expr, ty: &Type, role: &str) -> Option<Value> {
        let mut evaluator = self.evaluator();
        let converted = evaluator.require(value, ty, role, expr.span).unwrap_or_else(|unknown| unknown);
        let Some(fault) = evaluator.faults.pop() else { return Some(converted) };
        self.fault(terraform::EXPRESSION, fault);
        None
    }

    fn leave_undecided(&self, condition: Span, rule: &Rule, marks: Marks) {
        if !self.is_planning() {
            return;
        }
        if marks.contains(Marks::EXCUSED) || self.walk.is_reusable {
            return self.walk.log.borrow_mut().quietly_undecided += 1;
        }
        let finding = Finding::new(rule.clone(), condition, "this condition depends on a value that is not known yet");
        self.report(condition, finding.certainty(Certainty::Undecided).address(self.address()));
    }

    /// Reports each condition that fails, and says whether none did. Only the second walk gives verdicts.
    pub fn enforce<'b>(&self, conditions: impl Iterator<Item = &'b Block>, rule: &Rule) -> bool {
        let refused = conditions.filter(|block| match self.judge(block, rule) {
            Verdict::Failed { condition, message, culprit } if self.is_planning() => {
                let finding = Finding::new(rule.clone(), condition, message).address(self.address());
                let usage = Usage::Condition { code: condition, site: self.site };
                self.report(condition, place::point(finding, usage, culprit, Some(self.walk)));
                true
            }
            verdict => matches!(verdict, Verdict::Faulty),
        });
        refused.count() == 0
    }

    pub fn check(&self, block: &Block) {
        self.enforce(block.body.blocks_of("assert"), &terraform::CHECK);
    }
}
