//! Rewriting older and rarer spellings as the usual ones, so that no other code has to know them.

use super::is_meta_argument;
use crate::syntax::{self, Attribute, Block, Expr, ExprKind};

pub fn normalize(block: &mut Block) {
    if matches!(block.kind.text.as_str(), "resource" | "data" | "ephemeral" | "module" | "provider") {
        lift_escaped_arguments(block);
    }
    unquote_references(block);
    for inner in &mut block.body.blocks {
        if matches!(inner.kind.text.as_str(), "lifecycle" | "provisioner") {
            normalize(inner);
        }
    }
}

/// Moves the contents of a `_` block into the block around it. An argument that would then be taken for one of
/// Terraform's own is dropped.
fn lift_escaped_arguments(block: &mut Block) {
    let escape_blocks: Vec<Block> = block.body.blocks.extract_if(.., |inner| inner.kind.text == "_").collect();
    for escape in escape_blocks {
        for attribute in escape.body.attributes {
            if !is_meta_argument(&block.kind.text, &attribute.name.text) {
                block.body.attributes.push(attribute);
            }
        }
        block.body.blocks.extend(escape.body.blocks);
    }
}

/// Terraform 0.11 wrote references and keywords in quotes, as in `depends_on = ["aws_vpc.main"]`.
fn unquote_references(block: &mut Block) {
    for Attribute { name, value } in &mut block.body.attributes {
        match (block.kind.text.as_str(), name.text.as_str()) {
            ("resource" | "data" | "module" | "output", "depends_on") | ("lifecycle", "ignore_changes") => {
                if let ExprKind::Tuple(items) = &mut value.kind {
                    items.iter_mut().for_each(unquote);
                }
            }
            ("provisioner", "when" | "on_failure") => unquote(value),
            _ => {}
        }
    }
}

fn unquote(expr: &mut Expr) {
    let ExprKind::String(text) = &expr.kind else { return };
    let after_quote = expr.span.start.saturating_add(1);
    let (unquoted, faults) = syntax::parse_expression(text, after_quote);
    if faults.is_empty() {
        *expr = unquoted;
    }
}
