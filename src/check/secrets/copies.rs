//! `secrets/unmarked-copy`: a sensitive value that is also in an attribute or an output that is not marked.

use rustc_hash::FxHashSet;

use crate::address::{Address, Addressed};
use crate::finding::{Certainty, Finding};
use crate::inventory::{Inventory, PrintedPart};
use crate::rules::secrets as rule;
use crate::secrets::{Secrets, is_secret_name};
use crate::source::Span;
use crate::syntax::{Attribute, Expr, ExprKind};
use crate::value::{Marks, Path, Value};

/// One finding for each output, and for each top-level attribute of a block.
pub fn findings(inventory: &Inventory, secrets: &Secrets) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut reported = FxHashSet::default();
    inventory.visit_printed_parts(&|json| secrets.has_credential_in(json), &mut |printed| {
        if is_marked(printed) || !has_credential(printed.part.value, secrets) {
            return;
        }
        let path = if is_output(printed.instance) { Path::default() } else { printed.part.path() };
        if reported.insert((printed.instance.without_keys(), path.first_attribute().cloned())) {
            findings.push(finding_at(inventory, printed, &path));
        }
    });
    findings
}

fn is_output(address: &Address) -> bool {
    matches!(address.addressed(), Addressed::Output(_))
}

fn is_marked(&PrintedPart { instance, part, .. }: &PrintedPart) -> bool {
    if part.marks().intersects(Marks::SECRET) {
        return true;
    }
    // With no plan to say so, an attribute with a secret name is taken to be one that its provider marks.
    let is_from_source = !part.value.origin.is_none();
    is_from_source && is_secret_name(part.name) && !is_output(instance)
}

/// Of a collection, only the keys count.
fn has_credential(value: &Value, secrets: &Secrets) -> bool {
    match value.as_str() {
        Some(text) => secrets.has_credential_in(text),
        None => value.as_entries().unwrap_or_default().iter().any(|(key, _)| secrets.has_credential_in(key)),
    }
}

fn finding_at(inventory: &Inventory, printed: &PrintedPart, path: &Path) -> Finding {
    let argument = inventory.argument_at(printed.instance, printed.part.whole, path);
    let unmarking = argument.possible_attributes().into_iter().find(|attribute| calls_nonsensitive(attribute));
    let span = unmarking.map_or(argument.name_or_header(), |attribute| attribute.name.span);
    let address = format!("{}{path}", printed.instance.without_keys());
    if printed.is_prior {
        let message = "the old value here is a copy of a sensitive one, and is not marked";
        let help = "Terraform prints it with the plan; if it is a real secret, replace it";
        let finding = Finding::new(rule::UNMARKED_COPY, span, message);
        return finding.certainty(Certainty::Likely).address(address).help(help.to_string());
    }
    // Unless the code shows where it comes from, the copy may be a coincidence.
    let is_certain = unmarking.is_some() || inventory.plan_refers_to_secret(printed.instance, path);
    finding(span, address).certainty(if is_certain { Certainty::Certain } else { Certainty::Likely })
}

pub fn finding(span: Span, address: String) -> Finding {
    let message = "this holds a copy of a sensitive value, and is not marked";
    let help = "Terraform prints it in plans and logs; leave out nonsensitive(), or wrap it in sensitive()";
    Finding::new(rule::UNMARKED_COPY, span, message).address(address).help(help.to_string())
}

fn calls_nonsensitive(attribute: &Attribute) -> bool {
    attribute.value.walk().any(|expr| argument_of_nonsensitive(expr).is_some())
}

/// `None` if the expression is not a call of `nonsensitive()`.
pub fn argument_of_nonsensitive(expr: &Expr) -> Option<&Expr> {
    match &expr.kind {
        ExprKind::Call(call) if call.name.text == "nonsensitive" => call.arguments.first(),
        _ => None,
    }
}
