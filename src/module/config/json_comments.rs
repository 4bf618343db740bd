//! The `"//"` properties within what a provider defines in JSON.
//!
//! Such a property is a comment in a nested block, but an ordinary key in an argument. JSON writes both alike, so
//! only a schema can tell which it is.

use super::checker::DeclarationChecker;
use super::{is_meta_argument, is_meta_block};
use crate::schema;
use crate::source::{Span, Str};
use crate::syntax::{Block, Body, Expr, ExprKind};

#[derive(Debug)]
pub struct PossibleComment {
    /// The names of the nested blocks or arguments around it, outermost first.
    path: Vec<Str>,
    /// The property's value.
    pub span: Span,
    /// It is no valid template, or the object has such a property already.
    pub is_malformed: bool,
}

impl PossibleComment {
    /// True if it is sure to be in an argument of this item, where Terraform evaluates it.
    pub fn is_in_argument(&self, item: &Block, schema: Option<&schema::Block>) -> bool {
        if is_meta_argument(&item.kind.text, &self.path[0]) {
            return true;
        }
        let Some(mut schema) = schema else { return false };
        for name in &self.path {
            match schema.blocks.get(name) {
                Some(nested) => schema = &nested.block,
                None => return schema.attributes.contains_key(name),
            }
        }
        false
    }
}

/// Those in a resource or a `provider` block. One that is plain text is left out, since it can do no harm.
pub fn possible_comments(item: &Block, checker: &DeclarationChecker) -> Vec<PossibleComment> {
    let mut search = Search::default();
    search.look_in_body(&item.body);
    search.found.retain(|comment| checker.is_in_json(comment.span));
    search.found
}

#[derive(Default)]
struct Search {
    path: Vec<Str>,
    found: Vec<PossibleComment>,
}

impl Search {
    fn look_in_body(&mut self, body: &Body) {
        for attribute in &body.attributes {
            self.look_in_property(&attribute.name.text, &attribute.value);
        }
        for block in &body.blocks {
            if !self.path.is_empty() || !is_meta_block(&block.kind.text) {
                self.path.push(block.generated_kind().clone());
                self.look_in_body(block.generated_body());
                self.path.pop();
            }
        }
    }

    fn look_in_property(&mut self, name: &Str, value: &Expr) {
        match &value.kind {
            ExprKind::Tuple(items) => {
                for item in items {
                    self.look_in_property(name, item);
                }
            }
            ExprKind::Object(entries) => {
                self.path.push(name.clone());
                self.look_in_object(entries);
                self.path.pop();
            }
            _ => {}
        }
    }

    fn look_in_object(&mut self, entries: &[(Expr, Expr)]) {
        for (key, value) in entries {
            let ExprKind::String(name) = &key.kind else { continue };
            if name != "//" {
                self.look_in_property(name, value);
            } else if !matches!(value.kind, ExprKind::String(_)) {
                let is_malformed = value.kind == ExprKind::Invalid;
                self.found.push(PossibleComment { path: self.path.clone(), span: value.span, is_malformed });
            }
        }
    }
}

/// Makes the value of each comment an unknown, so that nothing in it is evaluated.
pub fn blank_comments(expr: &mut Expr, is_comment: &dyn Fn(Span) -> bool) {
    if is_comment(expr.span) {
        expr.kind = ExprKind::Invalid;
    }
    match &mut expr.kind {
        ExprKind::Tuple(items) => {
            for item in items {
                blank_comments(item, is_comment);
            }
        }
        ExprKind::Object(entries) => {
            for (_, value) in entries {
                blank_comments(value, is_comment);
            }
        }
        _ => {}
    }
}
