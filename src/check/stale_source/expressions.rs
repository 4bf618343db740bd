//! Comparing an expression with a plan. A plan keeps a constant's value, but only the references of other expressions.

use std::collections::BTreeSet;

use crate::address::Address;
use crate::eval::{Constants, Evaluator, Reference, functions, references};
use crate::inventory::is_constant;
use crate::module::walk::Evaluation;
use crate::plan;
use crate::syntax::{Expr, ExprKind, Step, is_identifier};
use crate::value::Value;

pub fn differ(source: &Evaluation, written: &Expr, planned: &plan::Expression) -> bool {
    let written_references = references(written);
    let planned_references: Vec<Address> = planned.references.iter().map(|text| Address::from(&**text)).collect();

    let written_targets: BTreeSet<String> = written_references.iter().copied().filter_map(first_two_names).collect();
    let planned_targets: BTreeSet<String> =
        planned_references.iter().map(|address| address.without_keys().first_words(2).to_string()).collect();
    written_targets != planned_targets
        || written_references.iter().any(|reference| names_another_part(*reference, &planned_references))
        || is_constant(planned) && is_another_constant(source, written, planned)
}

/// Such as `var.size` or `aws_vpc.main`.
fn first_two_names(reference: Reference) -> Option<String> {
    if reference.name == "resource" {
        return Some(format!("{}.{}", reference.attribute(0)?, reference.attribute(1)?));
    }
    Some(format!("{}.{}", reference.name, reference.attribute(0)?))
}

/// True if the step after a reference's first two names is not the plan's, as when `aws_vpc.a[0]` has become
/// `aws_vpc.a[1]`. Older plans leave that step out of most references.
fn names_another_part(written: Reference, planned: &[Address]) -> bool {
    let (Some(name), Some(step)) = (written.attribute(0), written.steps.get(1)) else { return false };
    let target = format!("{}.{name}", written.name);
    let part = match step {
        Step::Attribute(attribute) => format!("{target}.{}", attribute.text),
        Step::Index(Expr { kind: ExprKind::Number(index), .. }) if let Ok(index) = index.parse::<u32>() => {
            format!("{target}[{index}]")
        }
        // A plan does not always escape a key as an address does.
        Step::Index(Expr { kind: ExprKind::String(key), .. }) if is_identifier(key) => format!("{target}[\"{key}\"]"),
        _ => return false,
    };
    let plan_names_a_part = planned.iter().any(|address| address.is_within(&target) && address.as_str() != target);
    plan_names_a_part && !planned.iter().any(|address| address.is_within(&part))
}

/// A plan has its constants as JSON, so they are compared in that form.
fn is_another_constant(source: &Evaluation, written: &Expr, planned: &plan::Expression) -> bool {
    let as_json = |value: Option<Value>| functions::find("jsonencode")?.call(&[value?]).ok();
    let written = as_json(Evaluator::new(&Constants, source.runtime()).result(written).ok());
    match (written, as_json(planned.constant.decode().ok())) {
        (Some(written), Some(planned)) => written != planned,
        _ => false,
    }
}
