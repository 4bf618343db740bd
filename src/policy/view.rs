//! `module_view` blocks: what `preview` shows of a module, computed from its inputs.

use super::definition::Policy;
use super::disguise::conceal;
use super::scope::{Case, Lazy, Session};
use crate::inventory::{Entity, Operations, Wanted};
use crate::source::Str;
use crate::syntax::ExprKind;
use crate::value::{Type, Value};

pub struct View {
    pub name: Str,
    /// The module's address, which is empty for the root.
    pub address: String,
    /// In the order written.
    pub sections: Vec<(Str, Value)>,
    /// The keys of its objects in the order written, which the objects themselves do not keep.
    pub columns: Vec<Str>,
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
            attrs: conceal(&attrs, false, session.lookup.holds_secret),
            prior_attrs: Value::null(Type::Dynamic),
            locals: policy.locals.iter().map(|_| Lazy::default()).collect(),
            unknowns: None,
        };
        let sections = policy.block.body.attributes.iter().filter(|section| section.name.text != "variables");
        let sections = sections
            .filter_map(|section| Some((section.name.text.clone(), case.evaluator().result(&section.value).ok()?)));
        let written = policy.locals.iter().chain(&policy.block.body.attributes).flat_map(|part| part.value.walk());
        let entries =
            written.flat_map(|expr| if let ExprKind::Object(entries) = &expr.kind { &entries[..] } else { &[] });
        let columns =
            entries.filter_map(|(key, _)| if let ExprKind::String(key) = &key.kind { Some(key.clone()) } else { None });
        Some(View {
            name: policy.name.clone(),
            address: entity.address.to_string(),
            sections: sections.collect(),
            columns: columns.collect(),
        })
    }
}
