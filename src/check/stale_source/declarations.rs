//! Comparing the blocks of the source with those in a plan's configuration.

use super::{Difference, expressions};
use crate::address::Address;
use crate::inventory::{FoundItem, find_item};
use crate::module::config::{Module, is_meta_argument};
use crate::module::walk::Evaluation;
use crate::plan::{self, Mode};
use crate::source::Span;
use crate::syntax::Block;

/// The first difference in the module at this address, or in one that it calls.
pub fn in_module(
    source: &Evaluation,
    written: &Module,
    planned: &plan::Module,
    address: &Address,
) -> Option<Difference> {
    if let Some(difference) = in_variables(written, planned, address) {
        return Some(difference);
    }
    for resource in planned.resources.iter().filter(|resource| resource.mode != Mode::Ephemeral) {
        if let Some(difference) = in_block_at(source, &address.join(&*resource.address), resource.expressions) {
            return Some(difference);
        }
    }
    for (name, call) in &planned.module_calls {
        if let Some(difference) = in_call(source, &address.join(format_args!("module.{name}")), call) {
            return Some(difference);
        }
    }
    None
}

fn in_variables(written: &Module, planned: &plan::Module, module: &Address) -> Option<Difference> {
    if let Some(added) = written.variables().find(|variable| !planned.variables.contains_key(&variable.name)) {
        let address = module.join(format_args!("var.{}", added.name));
        return Some(Difference::new(added.block.header(), format!("{address} is not in the plan")));
    }
    let removed = planned.variables.keys().find(|name| written.variable(name).is_none())?;
    Some(not_in_source(&module.join(format_args!("var.{removed}"))))
}

fn in_call(source: &Evaluation, address: &Address, call: &plan::ModuleCall) -> Option<Difference> {
    if let Some(difference) = in_block_at(source, address, call.expressions) {
        return Some(difference);
    }
    let config = source.config();
    let node = find_item(config, address)?.node();
    let child = &config.sites[config.child_site(node.site, node.item)?];
    in_module(source, &child.module, &call.module, address)
}

fn in_block_at(source: &Evaluation, address: &Address, planned: plan::Body) -> Option<Difference> {
    let config = source.config();
    match find_item(config, address) {
        Some(FoundItem::Itself(node)) => in_block(source, config.item(node).block()?, planned),
        // Its module is not on disk, so there is nothing to compare.
        Some(FoundItem::CallToMissingModule(_)) => None,
        None => Some(not_in_source(address)),
    }
}

fn not_in_source(address: &Address) -> Difference {
    Difference::new(Span::NONE, format!("{address} is not in the source"))
}

fn in_block(source: &Evaluation, block: &Block, planned: plan::Body) -> Option<Difference> {
    let planned_arguments = planned.attributes().ok()?;
    let planned_blocks = planned.blocks().ok()?;
    for attribute in &block.body.attributes {
        let name = &attribute.name.text;
        if is_meta_argument(&block.kind.text, name) {
            continue;
        }
        let has_changed = match planned_arguments.get(name) {
            Some(expression) => expressions::differ(source, &attribute.value, expression),
            None => !planned_blocks.contains_key(name),
        };
        if has_changed {
            return Some(Difference::new(attribute.name.span, format!("\"{name}\" has changed")));
        }
    }
    for name in planned_arguments.keys() {
        let is_block = block.body.blocks.iter().any(|inner| inner.generated_kind() == name);
        if block.body.attribute(name).is_none() && !is_block {
            return Some(Difference::new(block.header(), format!("\"{name}\" is no longer set")));
        }
    }
    // A plan leaves out dynamic blocks, and has the others in the order written.
    for (kind, planned_bodies) in &planned_blocks {
        for (inner, planned_body) in
            block.body.blocks.iter().filter(|inner| inner.kind.text == *kind).zip(planned_bodies)
        {
            if let Some(difference) = in_block(source, inner, *planned_body) {
                return Some(difference);
            }
        }
    }
    None
}
