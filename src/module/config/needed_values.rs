//! Whether a module waits for a caller to give it values.

use rustc_hash::FxHashSet;

use super::{Item, Module};
use crate::eval::Reference;
use crate::source::Str;
use crate::syntax::{Expr, ExprKind, Operator};
use crate::value::Type;

impl Module {
    /// True if it has a required variable that is no secret. A default that is only a placeholder counts too, unless a
    /// backend or a provider block shows that this is a root module.
    pub fn needs_values(&self) -> bool {
        if self.variables().any(|variable| variable.default.is_none() && !variable.is_secret()) {
            return true;
        }
        if self.has_backend || self.providers().next().is_some() {
            return false;
        }
        // A null that the module tests for is a value like any other, and so is the third position of a switch.
        let tested = self.variables_compared_with_null();
        self.variables()
            .any(|variable| variable.has_placeholder() && variable.ty != Type::Bool && !tested.contains(&variable.name))
    }

    fn variables_compared_with_null(&self) -> FxHashSet<&Str> {
        let mut roots: Vec<&Expr> = Vec::new();
        for item in &self.items {
            if let Item::Local(local) = item {
                roots.push(&local.value);
            } else if let Some(block) = item.block() {
                roots.extend(block.body.roots());
            }
        }
        roots.into_iter().flat_map(Expr::walk).filter_map(variable_compared_with_null).collect()
    }
}

fn variable_compared_with_null(expr: &Expr) -> Option<&Str> {
    let ExprKind::Binary(left, rest) = &expr.kind else { return None };
    let [(Operator::Equal | Operator::NotEqual, right)] = &rest[..] else { return None };
    let tested = match (&left.kind, &right.kind) {
        (_, ExprKind::Null) => Reference::of(left)?,
        (ExprKind::Null, _) => Reference::of(right)?,
        _ => return None,
    };
    if tested.name == "var" && tested.steps.len() == 1 { tested.attribute(0) } else { None }
}
