//! `try` and `can`, which turn a fault into a value.

use super::{Evaluator, references, texts};
use crate::release::feature;
use crate::source::{Fault, Span};
use crate::syntax::{Expr, ExprKind, Step};
use crate::value::{Marks, Symbol, Type, Unknown, Value};

impl Evaluator<'_> {
    /// The value, or the fault with the marks that whatever is used in its place should have.
    fn attempt(&mut self, expr: &Expr) -> Result<Value, (Fault, Marks)> {
        let policy_mode = &self.runtime.policy_mode;
        let assumed_before = policy_mode.assumed_value_count();
        self.evaluate_as_tried(expr, false).map_err(|fault| {
            let is_assumed = fault.is_absence || policy_mode.assumed_value_count() != assumed_before;
            (fault, if is_assumed { Marks::ASSUMED } else { Marks::empty() })
        })
    }

    fn evaluate_as_tried(&mut self, expr: &Expr, overlooks_absence: bool) -> Result<Value, Fault> {
        let before = (self.is_trying, self.overlooks_absence);
        (self.is_trying, self.overlooks_absence) = (true, overlooks_absence);
        let result = self.runtime.policy_mode.without_guesses(|| self.first_result(expr));
        (self.is_trying, self.overlooks_absence) = before;
        result
    }

    /// `try`: the value of the first choice that has no fault.
    pub(super) fn first_that_works(&mut self, choices: &[Expr], span: Span) -> Value {
        let (mut last, mut marks) = (None, Marks::empty());
        for (at, choice) in choices.iter().enumerate() {
            match self.attempt(choice) {
                Ok(value) if self.cannot_fail_later(choice, &value) => return value.marked(marks),
                Ok(value) if self.runtime.policy_mode.omitted_is_unknown() => {
                    return result_of_try_with_members(choice, value);
                }
                Ok(value) => return result_of_try(value),
                Err((fault, assumed)) => {
                    if fault.is_absence
                        && let Some(value) = self.despite_absence(choice, choices.get(at + 1))
                    {
                        return value.marked(Marks::ASSUMED);
                    }
                    (last, marks) = (Some(fault), marks | assumed);
                }
            }
        }
        let Some(last) = last else { return self.fail(Fault::new(span, "try(): it needs an argument")) };
        let fault = Fault::new(span, "try(): none of its arguments can be evaluated").origin(last.origin);
        self.fail(Fault {
            is_absence: last.is_absence,
            ..fault.help(format!("the last one fails because {}", last.message))
        })
    }

    /// What an expression that gathers several values makes of those that are there: a bool that they decide, or their
    /// elements in place of an empty list. A plan has every attribute, so there `try(flatten([attrs.a, attrs.b]), [])`
    /// does not lose `a` for want of `b`.
    fn despite_absence(&mut self, expr: &Expr, fallback: Option<&Expr>) -> Option<Value> {
        if !self.scope.is_policy() || !expr.walk().any(gathers_values) {
            return None;
        }
        let certain = self.evaluate_as_tried(expr, true).ok()?.certain_part()?;
        if certain.as_bool().is_some() {
            return Some(certain);
        }
        let is_there = |element: &&Value| {
            element.is_open() || element.is_wholly_known() || !element.deep_marks().contains(Marks::ASSUMED)
        };
        let elements: Vec<Value> = certain.as_items()?.iter().filter(is_there).cloned().collect();
        if elements.is_empty() || !fallback.is_some_and(is_empty_list) {
            return None;
        }
        Some(Value::tuple(elements).within(&certain))
    }

    pub(super) fn can(&mut self, expr: &Expr) -> Value {
        match self.attempt(expr) {
            Ok(value) if self.cannot_fail_later(expr, &value) => {
                Value::from(true).marked(value.marks & Marks::UNCERTAIN)
            }
            Ok(value) => Value::from(self.will_find(expr)).marked(value.deep_marks() & Marks::UNCERTAIN),
            Err((fault, assumed)) => Value::from(false).marked(assumed).at(fault.origin),
        }
    }

    /// When a failure is rechecked: whether a call of `regex` or `index` will find what it seeks in something that is
    /// partly unknown.
    fn will_find(&mut self, expr: &Expr) -> Option<bool> {
        let ExprKind::Call(call) = &expr.kind else { return None };
        if !self.runtime.policy_mode.omitted_is_unknown() {
            return None;
        }
        match (call.function(), &call.arguments[..]) {
            ("regex", [pattern, text]) => {
                let (pattern, text) = (self.attempt(pattern).ok()?, self.attempt(text).ok()?);
                texts::matches(&text, pattern.as_str()?)
            }
            ("index", [list, wanted]) => {
                let (list, wanted) = (self.attempt(list).ok()?.certain_part()?, self.attempt(wanted).ok()?);
                list.as_items()?.contains(&wanted).then_some(true)
            }
            _ => None,
        }
    }

    /// Terraform fears a later fault from anything partly unknown. A policy sees that a path which resolves has none.
    fn cannot_fail_later(&self, expr: &Expr, value: &Value) -> bool {
        if value.is_wholly_known() {
            return true;
        }
        if self.scope.is_policy() {
            return value.certain_part().is_some() && is_plain_path(expr);
        }
        !self.runtime.has(feature::TRY_WAITS_FOR_FUNCTIONS)
            && !value.deep_marks().intersects(Marks::UNCERTAIN)
            && references(expr).is_empty()
    }
}

/// Whether it is a path with no splat, from a name, a `try` or a `getresources`.
fn is_plain_path(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Variable(_) => true,
        ExprKind::Call(call) => matches!(call.function(), "try" | "getresources"),
        ExprKind::Traversal(base, steps) => is_plain_path(base) && !steps.iter().any(|s| matches!(s, Step::Splat(_))),
        _ => false,
    }
}

fn gathers_values(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::For(_) => true,
        ExprKind::Tuple(items) => items.len() > 1,
        ExprKind::Call(call) => matches!(call.function(), "concat" | "merge" | "setunion"),
        ExprKind::Traversal(_, steps) => steps.iter().any(|step| matches!(step, Step::Splat(_))),
        _ => false,
    }
}

fn is_empty_list(expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Tuple(items) if items.is_empty())
}

/// What `try` makes of a value. One that is partly unknown could yet fail, so nothing of it is kept but its name.
pub fn result_of_try(value: Value) -> Value {
    if value.is_wholly_known() {
        return value;
    }
    let symbol = value.as_unknown().and_then(|unknown| unknown.symbol.clone());
    let not_null = value.comparable_symbol().is_some_and(Symbol::is_identity);
    Value::from(Unknown { symbol, not_null, ..Unknown::of(Type::Dynamic) })
        .marked((value.deep_marks() & Marks::UNCERTAIN) | value.unseen_ephemeral())
        .at(value.origin)
}

/// As `result_of_try`, when a failure is rechecked. A member that breaks a policy is not excused by the chance that
/// some other part of the collection has a fault, which `try` would hide.
fn result_of_try_with_members(expr: &Expr, value: Value) -> Value {
    let Some(certain) = value.certain_part() else { return result_of_try(value) };
    if certain.as_entries().is_some() {
        // Any unknown in an object that is written out may be the very thing that is tried.
        return if matches!(expr.kind, ExprKind::Call(_)) { value } else { result_of_try(value) };
    }
    let known = Value::tuple(certain.parts().filter(|element| element.is_known()).cloned()).within(&certain);
    result_of_try(value).with_members(known, 0)
}
