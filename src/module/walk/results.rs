//! What the code outside the walks may ask of an evaluation.

use super::log::Stage;
use super::visit::Visit;
use super::{BlockInstance, Evaluation, ModuleInstance};
use crate::eval::Scope;
use crate::finding::Finding;
use crate::module::config::{Item, Key, Node, ROOT_SITE, Space};
use crate::module::inputs::Purpose;
use crate::value::Value;

/// The value of a variable, a local, an output or a resource in one module instance.
#[derive(Clone, Copy)]
pub struct ItemValue<'a> {
    pub node: Node,
    pub item: &'a Item,
    pub value: &'a Value,
}

/// Where a module instance is kept: its site, and its position among the instances there.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ModulePosition {
    site: usize,
    instance: usize,
}

impl Evaluation<'_> {
    pub fn findings(&self) -> Vec<Finding> {
        self.log.borrow().findings()
    }

    /// When a provider would refuse what a finding is about. `None` if it is not about a provider's own rules.
    pub fn stage_of(&self, finding: &Finding) -> Option<Stage> {
        self.log.borrow().stage_of(finding)
    }

    /// How many conditions are undecided and have no finding, because their cause has one.
    pub fn quietly_undecided(&self) -> usize {
        self.log.borrow().quietly_undecided
    }

    /// True if errors only warn, since a caller may replace the root module's defaults.
    pub fn rests_on_defaults(&self) -> bool {
        self.is_reusable && self.config().root().variables().any(|variable| variable.default.is_some())
    }

    /// True if the root is known to run only as a part of other configurations.
    pub fn is_for_callers(&self) -> bool {
        self.inputs().purpose == Purpose::Reusable
    }

    /// The one instance of the root module.
    pub fn root_instance(&self) -> &ModuleInstance {
        &self.modules[ROOT_SITE][0]
    }

    /// Every module instance, in the order of the sites. The root comes first.
    pub fn module_instances(&self) -> impl Iterator<Item = &ModuleInstance> {
        self.modules.iter().flatten()
    }

    pub fn instances_at(&self, site: usize) -> &[ModuleInstance] {
        &self.modules[site]
    }

    /// The module instance that a block instance is in.
    pub fn module_of(&self, block: &BlockInstance) -> &ModuleInstance {
        &self.modules[block.node.site][block.module]
    }

    /// The module instances around a block instance, outermost first and without the root.
    pub fn modules_around(&self, block: &BlockInstance) -> Vec<&ModuleInstance> {
        self.positions_around(block).iter().map(|position| &self.modules[position.site][position.instance]).collect()
    }

    pub(super) fn positions_around(&self, block: &BlockInstance) -> Vec<ModulePosition> {
        let mut positions = Vec::new();
        let mut current = ModulePosition { site: block.node.site, instance: block.module };
        while let Some(call) = self.config().sites[current.site].call {
            positions.push(current);
            current = ModulePosition { site: call.site, instance: self.modules[current.site][current.instance].caller };
        }
        positions.reverse();
        positions
    }

    /// The items of a module instance that have a value, in the order written.
    pub fn values_in<'e>(&'e self, module: &'e ModuleInstance) -> impl Iterator<Item = ItemValue<'e>> {
        module.values.iter().enumerate().filter_map(|(item, value)| {
            let node = Node { site: module.site, item };
            Some(ItemValue { node, item: self.config().item(node), value: value.as_ref()? })
        })
    }

    pub fn root_values(&self) -> impl Iterator<Item = ItemValue<'_>> {
        self.values_in(self.root_instance())
    }

    /// The value of one of the root module's variables.
    pub fn root_variable(&self, name: &str) -> Option<&Value> {
        let node = self.config().find(ROOT_SITE, &Key::new(Space::Variable, &name.into()))?;
        self.root_instance().value(node.item)
    }

    /// The root module's names, for evaluating an expression from outside it.
    pub fn root_scope(&self) -> impl Scope {
        Visit::of_module(self, ROOT_SITE, 0)
    }

    /// How many instances a repeated resource or call has in all instances of its module, if that is known.
    pub fn repetitions(&self, node: Node) -> Option<usize> {
        self.instances_at(node.site).iter().map(|module| repetitions_in(module, node.item)).sum()
    }
}

fn repetitions_in(module: &ModuleInstance, item: usize) -> Option<usize> {
    if module.is_unexpanded {
        return None;
    }
    if let Some(call) = module.calls.get(&item) {
        return if call.expansion.is_unknown() { None } else { Some(call.expansion.repetitions.len()) };
    }
    let instances = module.value(item)?;
    if instances.is_known() { Some(instances.parts().count()) } else { None }
}
