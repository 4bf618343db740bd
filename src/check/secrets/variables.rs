//! Root variables that hold a secret and are not marked. Marking one there covers every module that it reaches.

use super::Change;
use crate::finding::Finding;
use crate::module::config::Item;
use crate::module::walk::ItemValue;
use crate::rules::secrets as rule;
use crate::secrets::{Embedded, Walk, names_secret_itself, reads_as_secret};
use crate::source::Span;
use crate::value::{Marks, Type, Value};

pub fn findings(change: Change) -> Vec<Finding> {
    let Some(source) = change.source() else {
        let variables = change.plan().into_iter().flat_map(|file| &file.variables);
        let unmarked = variables.filter(|(name, value)| holds_secret(name, value));
        return unmarked.map(|(name, _)| finding(name, Span::NONE)).collect();
    };
    let root = &source.config().sites[0];
    let is_editable = !root.is_installed && !root.module.is_interface;
    let items = source.root_values().filter(|_| is_editable);
    let unmarked = items.filter_map(|ItemValue { item, value, .. }| {
        let Item::Variable(variable) = item else { return None };
        let name = &variable.name;
        let is_secret = holds_secret(name, value)
            || variable.default.iter().any(|default| holds_secret(name, default))
            || variable.default.is_none() && !value.is_known() && takes_secret(name, &variable.ty);
        (is_secret && variable.marks.is_empty()).then(|| finding(name, variable.block.header()))
    });
    unmarked.collect()
}

fn holds_secret(name: &str, value: &Value) -> bool {
    let mut found = false;
    Walk::default().visit(name, value, &mut |part| {
        let is_secret = |text: &str| reads_as_secret(part.name, text) || Embedded::of(text).is_some();
        found =
            found || !part.marks().intersects(Marks::SECRET) && part.value.as_str().is_some_and(|text| is_secret(text));
    });
    found
}

/// Whether any value that it is given will hold a secret.
fn takes_secret(name: &str, ty: &Type) -> bool {
    matches!(ty, Type::String | Type::Dynamic) && names_secret_itself(name)
        || ty.fields().iter().any(|field| field.default.is_none() && takes_secret(&field.name, &field.ty))
}

fn finding(name: &str, span: Span) -> Finding {
    Finding::new(rule::UNMARKED_VARIABLE, span, "this variable seems to hold a secret, but is not marked")
        .address(format!("var.{name}"))
        .help("set sensitive = true in its block, so that Terraform keeps it out of plans and logs".to_string())
}
