//! Arguments that are read without being evaluated, such as `operations`.

use crate::source::{Fault, Span, Str};
use crate::syntax::{Body, Expr, ExprKind};

pub struct LiteralString {
    pub text: Str,
    pub span: Span,
}

/// The strings of an argument that must be a list of literal strings. There are none if it is not set. If it is
/// anything else, there are none and a fault is added.
pub fn literal_strings(body: &Body, argument: &str, faults: &mut Vec<Fault>) -> Vec<LiteralString> {
    let Some(list) = body.expr(argument) else { return Vec::new() };
    let Some(strings) = as_literal_strings(list) else {
        faults.push(Fault::new(list.span, "this must be a list of strings, written out"));
        return Vec::new();
    };
    strings
}

fn as_literal_strings(list: &Expr) -> Option<Vec<LiteralString>> {
    let ExprKind::Tuple(items) = &list.kind else { return None };
    let mut strings = Vec::new();
    for item in items {
        let ExprKind::String(text) = &item.kind else { return None };
        strings.push(LiteralString { text: text.clone(), span: item.span });
    }
    Some(strings)
}
