//! Comparing the instances that the source makes with a plan's. Only this shows a change to a local or a dynamic block,
//! since a plan keeps the text of neither.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Difference, values};
use crate::address::Address;
use crate::eval::references;
use crate::inventory::PlanFile;
use crate::module::config::Item;
use crate::module::walk::{BlockInstance, Evaluation};
use crate::plan::{Action, Mode};
use crate::schema::Subject;
use crate::source::Span;
use crate::syntax::Block;

pub fn first_difference(source: &Evaluation, file: &PlanFile) -> Option<Difference> {
    let certain: Vec<&BlockInstance> =
        source.blocks.iter().filter(|block| is_certain_resource(source, block)).collect();
    missing_from_plan(source, file, &certain)
        .or_else(|| missing_from_source(source, file, &certain))
        .or_else(|| certain.iter().find_map(|instance| in_values(source, file, instance)))
}

/// True for an instance of a managed resource that the source is certain to make.
fn is_certain_resource(source: &Evaluation, block: &BlockInstance) -> bool {
    let Item::Resource(resource) = source.config().item(block.node) else { return false };
    resource.subject == Subject::Resource && block.caveat.is_none() && !block.is_unexpanded
}

fn missing_from_plan(source: &Evaluation, file: &PlanFile, certain: &[&BlockInstance]) -> Option<Difference> {
    // Only a whole plan has to list every instance, and a plan to destroy lists only those that exist.
    if file.plan.complete != Some(true) || !file.plan.keeps_something() {
        return None;
    }
    let missing = certain.iter().find(|instance| file.change(&instance.address).is_none())?;
    let header = source.config().item(missing.node).header();
    Some(Difference::new(header, format!("{} is not in the plan", missing.address)))
}

/// An instance that the plan would make or change, of a resource whose instances in that module are all known.
fn missing_from_source(source: &Evaluation, file: &PlanFile, certain: &[&BlockInstance]) -> Option<Difference> {
    let instances: FxHashSet<&Address> = source.blocks.iter().map(|instance| &instance.address).collect();
    let resources: FxHashMap<&str, &BlockInstance> =
        certain.iter().map(|instance| (instance.address.without_last_key(), *instance)).collect();
    for change in &file.plan.resource_changes {
        let is_made_or_changed = matches!(change.change.action, Action::Create | Action::Update);
        if change.mode != Mode::Managed || !is_made_or_changed || instances.contains(&change.address) {
            continue;
        }
        if let Some(sibling) = resources.get(change.address.without_last_key()) {
            let header = source.config().item(sibling.node).header();
            return Some(Difference::new(header, format!("{} is not in the source", change.address)));
        }
    }
    None
}

fn in_values(source: &Evaluation, file: &PlanFile, instance: &BlockInstance) -> Option<Difference> {
    let block = source.config().item(instance.node).block()?;
    let change = &file.change(&instance.address)?.change;
    if change.action == Action::NoOp {
        return None;
    }
    let parts = parts_that_plan_has_no_text_of(block);
    let names: Vec<&str> = parts.iter().map(|(name, _)| *name).collect();
    let before = change.before(Some(&names)).ok()?;
    let after = change.after(Some(&names)).ok()?;
    for (name, span) in parts {
        let (Some(written), Some(planned)) = (instance.attributes.get(name), after.get(name)) else { continue };
        // Of an object that exists, a plan may keep any old value that the provider or `ignore_changes` deems as good.
        let is_new = before.is_null() || planned.ty().is_primitive() && before.get(name) != Some(planned);
        if is_new && values::differ(written, planned) {
            return Some(Difference::new(
                span,
                format!("\"{name}\" of {} has another value in the plan", instance.address),
            ));
        }
    }
    None
}

/// The name and the place of each computed argument and each nested block.
fn parts_that_plan_has_no_text_of(block: &Block) -> Vec<(&str, Span)> {
    let mut parts = Vec::new();
    for attribute in &block.body.attributes {
        if !references(&attribute.value).is_empty() {
            parts.push((attribute.name.text.as_str(), attribute.name.span));
        }
    }
    for inner in &block.body.blocks {
        parts.push((inner.generated_kind().as_str(), inner.header()));
    }
    parts
}
