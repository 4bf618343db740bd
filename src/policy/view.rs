//! `module_view` blocks: what `preview` shows of a module, computed from its inputs.

use super::Policy;
use super::load::Namespace;
use super::scope::{NamespaceScope, PolicyOnEntity};
use crate::inventory::{Entity, Operations, Wanted};
use crate::source::Str;
use crate::syntax::{Expr, ExprKind};
use crate::value::{Type, Value};

/// One `module_view` block, computed for one module.
pub struct View {
    pub name: Str,
    /// The module's address, which is empty for the root.
    pub address: String,
    /// The name and the value of each section, in the order written.
    pub sections: Vec<(Str, Value)>,
    /// The keys of each object literal that the view may use, in the order written. A `Value` does not keep that order.
    pub layouts: Vec<Vec<Str>>,
}

impl View {
    /// `None` if the module lacks a variable that the view requires. A section that cannot be computed is left out.
    pub(super) fn compute(scope: &NamespaceScope, view_block: &Policy, module: &Entity) -> Option<View> {
        let attrs = scope.lookup.inventory.attrs(module, &Wanted::All);
        if !view_block.finds_required_variables_in(&attrs) {
            return None;
        }
        let attrs = scope.lookup.conceal(&attrs);
        let prior_attrs = Value::null(Type::Dynamic);
        let view_on_module = PolicyOnEntity::new(scope, view_block, module, Operations::CREATE, attrs, prior_attrs);

        let mut sections = Vec::new();
        for section in &view_block.block.body.attributes {
            if section.name.text != "variables"
                && let Ok(value) = view_on_module.evaluator().result(&section.value)
            {
                sections.push((section.name.text.clone(), value));
            }
        }
        Some(View {
            name: view_block.name.clone(),
            address: module.address.to_string(),
            sections,
            layouts: layouts(view_block, scope.namespace),
        })
    }
}

fn layouts(view_block: &Policy, namespace: &Namespace) -> Vec<Vec<Str>> {
    let sections = view_block.block.body.attributes.iter().map(|section| &section.value);
    let function_results = namespace.functions.all.iter().map(|function| &function.definition.result);
    let mut layouts = Vec::new();
    for expr in sections.chain(function_results) {
        layouts.extend(expr.walk().filter_map(literal_keys));
    }
    layouts
}

/// `None` unless the expression is an object whose keys are all literal.
fn literal_keys(expr: &Expr) -> Option<Vec<Str>> {
    let ExprKind::Object(entries) = &expr.kind else { return None };
    let mut keys = Vec::new();
    for (key, _) in entries {
        let ExprKind::String(key) = &key.kind else { return None };
        keys.push(key.clone());
    }
    Some(keys)
}
