//! `secrets/unmarked-variable`: root variables that hold a secret and are not marked. Marking one there covers every
//! module that it reaches.

use crate::finding::Finding;
use crate::inventory::{Inventory, RootVariable};
use crate::rules::secrets as rule;
use crate::secrets::{Embedded, Part, Walk, names_secret_itself, reads_as_secret};
use crate::source::Span;
use crate::value::{Marks, Type, Value};

pub fn findings(inventory: &Inventory) -> Vec<Finding> {
    let mut findings = Vec::new();
    for variable in inventory.editable_root_variables() {
        if is_unmarked_secret(&variable) {
            findings.push(finding(&variable));
        }
    }
    findings
}

fn is_unmarked_secret(&RootVariable { name, value, declaration }: &RootVariable) -> bool {
    let Some(declaration) = declaration else { return has_unmarked_secret(name, value) };
    if !declaration.marks.is_empty() {
        return false;
    }
    if has_unmarked_secret(name, value) {
        return true;
    }
    match &declaration.default {
        Some(default) => has_unmarked_secret(name, default),
        None => !value.is_known() && must_hold_secret(name, &declaration.ty),
    }
}

fn has_unmarked_secret(name: &str, value: &Value) -> bool {
    let mut is_found = false;
    Walk::default().visit(name, value, &mut |part| is_found = is_found || is_unmarked_secret_string(part));
    is_found
}

fn is_unmarked_secret_string(part: &Part) -> bool {
    let Some(text) = part.value.as_str() else { return false };
    !part.marks().intersects(Marks::SECRET) && (reads_as_secret(part.name, text) || Embedded::of(text).is_some())
}

/// True if any value of this name and type will hold a secret.
fn must_hold_secret(name: &str, ty: &Type) -> bool {
    if matches!(ty, Type::String | Type::Dynamic) {
        return names_secret_itself(name);
    }
    ty.fields().iter().any(|field| field.default.is_none() && must_hold_secret(&field.name, &field.ty))
}

fn finding(variable: &RootVariable) -> Finding {
    let span = variable.declaration.map_or(Span::NONE, |declaration| declaration.block.header());
    Finding::new(rule::UNMARKED_VARIABLE, span, "this variable seems to hold a secret, but is not marked")
        .address(format!("var.{}", variable.name))
        .help("set sensitive = true in its block, so that Terraform keeps it out of plans and logs".to_string())
}
