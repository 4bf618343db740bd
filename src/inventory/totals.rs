//! The attributes of the change as a whole.

use super::{entries, text_or_null, tuple_of_strings};
use crate::module::config::Item;
use crate::module::walk::Evaluation;
use crate::plan::{Counts, Mode, Plan};
use crate::schema::Subject;
use crate::value::{Type, Value};

pub fn of_plan(plan: &Plan) -> Value {
    let mut changes = Vec::new();
    for resource in &plan.resource_changes {
        if resource.mode == Mode::Managed {
            changes.push(one_change(&resource.address, &resource.ty, resource.change.action.words()));
        }
    }
    attrs(&plan.counts(), changes, text_or_null(plan.terraform_version.as_deref()))
}

/// Source alone does not tell what changes, unless it is the first plan and every instance is known.
pub fn of_source(source: &Evaluation) -> Value {
    let config = source.config();
    let mut changes = Vec::new();
    for block in &source.blocks {
        if let Item::Resource(resource) = config.item(block.node)
            && resource.subject == Subject::Resource
        {
            changes.push(one_change(&block.address, &resource.key.kind, &["create"]));
        }
    }
    let counts = Counts { create: changes.len(), ..Counts::default() };
    let totals = attrs(&counts, changes, Value::string(source.runtime().release().version.to_string()));
    let is_exact = source.is_first_plan()
        && config.missing_modules().is_empty()
        && source.blocks.iter().all(|block| !block.is_unexpanded);
    if is_exact { totals } else { totals.rebuilt(totals.parts().map(|_| Value::unknown(Type::Dynamic))) }
}

fn one_change(address: &str, ty: &str, actions: &[&str]) -> Value {
    Value::object(entries([
        ("address", Value::string(address)),
        ("type", Value::string(ty)),
        ("actions", tuple_of_strings(actions)),
    ]))
}

fn attrs(counts: &Counts, changes: Vec<Value>, terraform_version: Value) -> Value {
    Value::object(entries([
        ("create", counts.create.into()),
        ("update", counts.update.into()),
        ("replace", counts.replace.into()),
        ("destroy", counts.destroy.into()),
        ("forget", counts.forget.into()),
        ("import", counts.import.into()),
        ("move", counts.moved.into()),
        ("no_op", counts.no_op.into()),
        ("objects_destroyed", counts.objects_destroyed.into()),
        ("changes", Value::tuple(changes)),
        ("terraform_version", terraform_version),
    ]))
}
