//! What the code outside the walks may ask of an evaluation.

use super::{BlockInstance, Evaluation, ModuleInstance};
use crate::module::config::{Item, Key, Node, ROOT_SITE, Space};
use crate::value::Value;

/// The value of a variable, a local, an output or a resource in one module instance.
#[derive(Clone, Copy)]
pub struct ItemValue<'a> {
    pub node: Node,
    pub item: &'a Item,
    pub value: &'a Value,
}

impl Evaluation<'_> {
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
        let lineage = self.lineage(block.node.site, block.module);
        lineage.into_iter().map(|(site, instance)| &self.modules[site][instance]).collect()
    }

    /// The items of a module instance that have a value, as they are declared.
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
}

impl ModuleInstance {
    /// The value of the item at this position in the module.
    pub fn value(&self, item: usize) -> Option<&Value> {
        self.values[item].as_ref()
    }
}
