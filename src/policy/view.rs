//! `module_view` blocks: what `preview` shows of a module, computed from its inputs.

use super::definition::Policy;
use super::scope::{Case, Lazy, Session};
use crate::inventory::{Entity, Operations, Wanted};
use crate::secrets::conceal_from_policy;
use crate::source::Str;
use crate::syntax::{Expr, ExprKind};
use crate::value::{Type, Value};

pub struct View {
    pub name: Str,
    /// The module's address, which is empty for the root.
    pub address: String,
    /// In the order written.
    pub sections: Vec<(Str, Value)>,
    /// The keys of each object that it writes out, in their order, which the objects themselves do not keep.
    pub layouts: Vec<Vec<Str>>,
}

impl View {
    /// `None` if the view is not for this module. A section that cannot be computed from these inputs is left out.
    pub(super) fn of(session: &Session, policy: &Policy, entity: &Entity) -> Option<View> {
        let attrs = session.lookup.inventory.attrs(entity, &Wanted::All);
        policy.variables.iter().try_for_each(|name| attrs.get(name).map(drop))?;
        let case = Case {
            session,
            policy,
            entity,
            operation: Operations::CREATE,
            attrs: conceal_from_policy(&attrs, session.lookup.holds_secret),
            prior_attrs: Value::null(Type::Dynamic),
            locals: policy.locals.iter().map(|_| Lazy::default()).collect(),
            unknowns: None,
        };
        let sections = policy.block.body.attributes.iter().filter(|section| section.name.text != "variables");
        let sections = sections
            .filter_map(|section| Some((section.name.text.clone(), case.evaluator().result(&section.value).ok()?)));
        let own = policy.block.body.attributes.iter().map(|section| &section.value);
        let functions = session.namespace.functions.all.iter().map(|(_, function)| &function.result);
        let layouts = own.chain(functions).flat_map(Expr::walk).filter_map(written_keys);
        Some(View {
            name: policy.name.clone(),
            address: entity.address.to_string(),
            sections: sections.collect(),
            layouts: layouts.collect(),
        })
    }
}

fn written_keys(object: &Expr) -> Option<Vec<Str>> {
    let ExprKind::Object(entries) = &object.kind else { return None };
    entries
        .iter()
        .map(|(key, _)| if let ExprKind::String(key) = &key.kind { Some(key.clone()) } else { None })
        .collect()
}
