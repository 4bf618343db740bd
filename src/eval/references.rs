//! The names that an expression takes from its scope, found without evaluating it.

use crate::source::{Span, Str};
use crate::syntax::{Expr, ExprKind, Name, Step};

/// A name, and the steps written after it.
#[derive(Clone, Copy, Debug)]
pub struct Reference<'a> {
    pub name: &'a Str,
    pub steps: &'a [Step],
    pub span: Span,
}

impl<'a> Reference<'a> {
    /// The expression as a reference, if that is all it is.
    pub fn of(expr: &'a Expr) -> Option<Reference<'a>> {
        let (base, steps) = match &expr.kind {
            ExprKind::Traversal(base, steps) => (&**base, &steps[..]),
            _ => (expr, &[][..]),
        };
        if let ExprKind::Variable(name) = &base.kind { Some(Reference { name, steps, span: expr.span }) } else { None }
    }

    /// Whether every step is written out: no splat, and no computed index.
    pub fn is_static(&self) -> bool {
        self.steps.iter().all(|step| matches!(step, Step::Attribute(_)) || step.is_literal_index())
    }

    /// The attribute name at a step, as `a` in `var.a` or `var["a"]`.
    pub fn attribute(&self, step: usize) -> Option<&'a Str> {
        match self.steps.get(step)? {
            Step::Attribute(Name { text, .. }) | Step::Index(Expr { kind: ExprKind::String(text), .. }) => Some(text),
            _ => None,
        }
    }

    /// Where the name or the key at a step is written.
    pub fn attribute_span(&self, step: usize) -> Span {
        match self.steps.get(step) {
            Some(Step::Attribute(Name { span, .. }) | Step::Index(Expr { span, .. })) => *span,
            _ => Span::NONE,
        }
    }
}

/// In the order written, whether or not evaluation would get to them.
pub fn references(expr: &Expr) -> Vec<Reference<'_>> {
    let mut found = Vec::new();
    collect(expr, &mut Vec::new(), &mut found);
    found
}

fn collect<'a>(expr: &'a Expr, bound: &mut Vec<&'a Str>, found: &mut Vec<Reference<'a>>) {
    let mut visit = |inner: &'a Expr| collect(inner, bound, found);
    match &expr.kind {
        ExprKind::Variable(_) | ExprKind::Traversal(..) if let Some(reference) = Reference::of(expr) => {
            found.extend(Some(reference).filter(|reference| !bound.contains(&reference.name)));
            for step in reference.steps {
                if let Step::Index(key) = step {
                    collect(key, bound, found);
                }
            }
        }
        ExprKind::For(each) | ExprKind::TemplateFor(each) => {
            visit(&each.collection);
            let outer = bound.len();
            bound.extend(each.key_name.iter().chain([&each.value_name]).map(|name| &name.text));
            for inner in each.key.iter().chain([&each.value]).chain(&each.condition) {
                collect(inner, bound, found);
            }
            bound.truncate(outer);
        }
        // The second argument of `convert` is a type, whose words are not names.
        ExprKind::Call(call) if matches!(call.name.text.as_str(), "convert" | "core::convert") => {
            call.arguments.iter().take(1).for_each(visit);
        }
        _ => expr.children().into_iter().for_each(visit),
    }
}
