//! The values that Terraform prints with a plan: the attributes of resources, and the root module's outputs.

use rustc_hash::FxHashMap;

use super::find_block::{planned_block, planned_module};
use super::{Inventory, PlanFile};
use crate::address::{Address, Addressed};
use crate::module::config::{Item, Node};
use crate::module::walk::Evaluation;
use crate::plan;
use crate::secrets::{Part, Walk};
use crate::value::{Path, Value};

/// A part, at any depth, of a resource's instance or of an output.
pub struct PrintedPart<'p> {
    pub instance: &'p Address,
    /// It is in the value from before the change, which only a plan has.
    pub is_prior: bool,
    pub part: &'p Part<'p>,
}

type Visitor<'v> = &'v mut dyn FnMut(&PrintedPart);

impl Inventory<'_> {
    /// Visits the parts in search of some text. It may pass over sensitive parts, and over any of a plan's JSON for which
    /// `is_in_json` is false. A large value that the instances of a block share is visited once.
    pub fn visit_printed_parts(&self, is_in_json: &dyn Fn(&str) -> bool, visitor: Visitor) {
        if let Some(file) = self.plan() {
            visit_plan(file, is_in_json, visitor);
        } else if let Some(source) = self.source() {
            visit_written_resources(source, visitor);
            visit_written_outputs(source, visitor);
        }
    }

    /// True if the plan's configuration computes this part from a sensitive variable or a `random_password`.
    pub fn plan_refers_to_secret(&self, instance: &Address, path: &Path) -> bool {
        let Some(file) = self.plan() else { return false };
        let Some(module) = planned_module(file.plan, instance) else { return false };
        let Some(expression) = planned_expression(file.plan, instance, path) else { return false };
        expression.references.iter().any(|reference| is_reference_to_secret(reference, module))
    }
}

fn visit_plan(file: &PlanFile, is_in_json: &dyn Fn(&str) -> bool, visitor: Visitor) {
    for resource in &file.plan.resource_changes {
        visit_change(file, &resource.address, &resource.change, is_in_json, visitor);
    }
    for (name, change) in &file.plan.output_changes {
        visit_change(file, &format!("output.{name}").into(), change, is_in_json, visitor);
    }
}

fn visit_change(
    file: &PlanFile,
    instance: &Address,
    change: &plan::Change,
    is_in_json: &dyn Fn(&str) -> bool,
    visitor: Visitor,
) {
    let Some([after, before]) = file.or_record_error(change.exposed(is_in_json)) else { return };
    if let Some(after) = after {
        visit_value(instance, &after, &mut Walk::default(), visitor);
    }
    if let Some(before) = before {
        Walk::default().visit("", &before, &mut |part| visitor(&PrintedPart { instance, is_prior: true, part }));
    }
}

pub(super) fn visit_written_resources(source: &Evaluation, visitor: Visitor) {
    let mut walk_by_block = FxHashMap::<Node, Walk>::default();
    for block in &source.blocks {
        if let Item::Resource(_) = source.config().item(block.node) {
            visit_value(&block.address, &block.attributes, walk_by_block.entry(block.node).or_default(), visitor);
        }
    }
}

fn visit_written_outputs(source: &Evaluation, visitor: Visitor) {
    for found in source.root_values() {
        if let Item::Output(_) = found.item {
            visit_value(&source.config().address(found.node), found.value, &mut Walk::default(), visitor);
        }
    }
}

pub(super) fn visit_value(instance: &Address, value: &Value, walk: &mut Walk, visitor: Visitor) {
    walk.visit("", value, &mut |part| visitor(&PrintedPart { instance, is_prior: false, part }));
}

/// The expression of an output, or of the top-level argument that a path starts with.
fn planned_expression<'a>(plan: &plan::Plan<'a>, instance: &Address, path: &Path) -> Option<plan::Expression<'a>> {
    if let Addressed::Output(name) = instance.addressed() {
        return Some(plan.configuration.root_module.outputs.get(name)?.expression.clone());
    }
    let mut arguments = planned_block(plan, instance)?.expressions.attributes().ok()?;
    arguments.remove(path.first_attribute()?)
}

fn is_reference_to_secret(reference: &str, module: &plan::Module) -> bool {
    match reference.strip_prefix("var.") {
        Some(name) => module.variables.get(name).is_some_and(|variable| variable.sensitive),
        None => reference.starts_with("random_password."),
    }
}
