//! `secrets/unmarked-copy` for a sensitive variable that has no value yet. There is no text to seek, so this looks for
//! `nonsensitive(var.NAME)` in the root module.

use super::copies::{self, argument_of_nonsensitive};
use crate::eval::Reference;
use crate::finding::Finding;
use crate::inventory::Inventory;
use crate::module::config::{Item, Variable};
use crate::module::walk::Evaluation;
use crate::secrets::{is_public_name, is_secret_name};
use crate::syntax::{Attribute, Expr, ExprKind};
use crate::value::{Marks, Type};

pub fn findings(inventory: &Inventory) -> Vec<Finding> {
    let mut findings = Vec::new();
    let Some(source) = inventory.source_alone() else { return findings };
    for item in &source.config().root().items {
        let block = match item {
            Item::Resource(resource) => &resource.block,
            Item::Output(output) if output.marks.is_empty() => &output.block,
            _ => continue,
        };
        for Attribute { name, value } in &block.body.attributes {
            // A provider marks an attribute with a secret name.
            let is_printed = !is_secret_name(&name.text) && name.text != "for_each";
            if is_printed && unmarks_unset_secret(value, source) {
                let address = match item {
                    Item::Output(_) => item.key().to_string(),
                    _ => format!("{}.{}", item.key(), name.text),
                };
                findings.push(copies::finding(name.span, address));
            }
        }
    }
    findings
}

/// True if the expression holds the whole of such a variable, and not only something computed from it.
fn unmarks_unset_secret(expr: &Expr, source: &Evaluation) -> bool {
    if matches!(expr.kind, ExprKind::Group(_) | ExprKind::Template(_) | ExprKind::Tuple(_) | ExprKind::Object(_)) {
        return expr.children().into_iter().any(|child| unmarks_unset_secret(child, source));
    }
    let Some(variable) = unmarked_variable(expr, source) else { return false };
    variable.marks.contains(Marks::SENSITIVE)
        && matches!(variable.ty, Type::String | Type::Dynamic)
        && !is_public_name(&variable.name)
        && source.unset.contains(&variable.name)
}

/// The variable in `nonsensitive(var.NAME)`.
fn unmarked_variable<'s>(expr: &Expr, source: &'s Evaluation) -> Option<&'s Variable> {
    let reference = Reference::of(argument_of_nonsensitive(expr)?)?;
    if reference.name != "var" || reference.steps.len() != 1 {
        return None;
    }
    source.config().root().variable(reference.attribute(0)?)
}
