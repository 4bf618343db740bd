//! Terraform refuses a condition that refers to nothing, and a validation that does not refer to its variable.

use super::uses::Use;
use crate::finding::Finding;
use crate::module::config::{Config, Item, Node, Target};
use crate::rules::terraform;
use crate::syntax::Expr;

/// Checks the conditions of one item, given all the references that the item makes.
pub fn check(config: &Config, node: Node, uses: &[Use]) -> Vec<Finding> {
    let mut findings = Vec::new();
    if config.sites[node.site].module.is_damaged {
        return findings;
    }
    let item = config.item(node);
    for condition in conditions_of(item) {
        if let Some(problem) = problem_with(condition, item, uses) {
            findings.push(Finding::new(terraform::DECLARATION, condition.span, problem).address(config.address(node)));
        }
    }
    findings
}

fn conditions_of(item: &Item) -> Vec<&Expr> {
    let Some(block) = item.block() else { return Vec::new() };
    // A provider's own nested blocks may have an argument that is called `condition`.
    let nested_blocks = match item {
        Item::Resource(_) | Item::Provider(_) => &[],
        _ => &block.body.blocks[..],
    };
    let mut conditions = Vec::new();
    for inner in nested_blocks.iter().chain(block.all_lifecycle_blocks()) {
        if inner.kind.text != "action_trigger" {
            conditions.extend(inner.body.expr("condition"));
        }
    }
    conditions
}

fn problem_with(condition: &Expr, item: &Item, uses: &[Use]) -> Option<String> {
    let mut uses_within = uses.iter().filter(|used| condition.span.contains(used.reference.span));
    if let Item::Variable(_) = item {
        let key = item.key();
        if !uses_within.any(|used| matches!(Target::of(used.reference), Ok((Target::Item(named), _)) if named == key)) {
            return Some(format!("this condition must refer to {key}"));
        }
    } else if uses_within.next().is_none() {
        return Some("this condition refers to nothing, so it checks nothing".into());
    }
    None
}
