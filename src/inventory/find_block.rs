//! From an address to the block that it names, in the source or in a plan's configuration.

use crate::address::{Address, Addressed};
use crate::module::config::{Config, Key, Node, ROOT_SITE, Space};
use crate::plan::{Module, Plan, Resource};

#[derive(Clone, Copy)]
pub enum FoundItem {
    /// The block that the address names.
    Itself(Node),
    /// The address leads into a module that is not on disk, and this is the call to that module.
    CallToMissingModule(Node),
}

impl FoundItem {
    /// The nearest block that the user can open.
    pub fn node(self) -> Node {
        match self {
            FoundItem::Itself(node) | FoundItem::CallToMissingModule(node) => node,
        }
    }
}

pub fn find_item(config: &Config, address: &Address) -> Option<FoundItem> {
    let mut site = ROOT_SITE;
    let mut last_call = None;
    for name in address.calls() {
        let call = config.find(site, &Key::new(Space::Call, &name.into()))?;
        let Some(child) = config.child_on_disk(call.site, call.item) else {
            return Some(FoundItem::CallToMissingModule(call));
        };
        site = child;
        last_call = Some(call);
    }
    let (space, kind, name) = match address.addressed() {
        Addressed::Module => return last_call.map(FoundItem::Itself),
        Addressed::Resource { ty, name } => (Space::Resource, ty, name),
        Addressed::Data { ty, name } => (Space::Data, ty, name),
        Addressed::Ephemeral { ty, name } => (Space::Ephemeral, ty, name),
        Addressed::Action { ty, name } => (Space::Action, ty, name),
        Addressed::Variable(name) => (Space::Variable, "", name),
        Addressed::Output(name) => (Space::Output, "", name),
        Addressed::Check(name) => (Space::Check, "", name),
        Addressed::Provider { name, alias } => (Space::Provider, name, alias),
        Addressed::Other => return None,
    };
    config.find(site, &Key { space, kind: kind.into(), name: name.into() }).map(FoundItem::Itself)
}

/// The module that an address lies in, in a plan's configuration.
pub fn planned_module<'p, 'a>(plan: &'p Plan<'a>, address: &Address) -> Option<&'p Module<'a>> {
    let mut module = &plan.configuration.root_module;
    for name in address.calls() {
        module = &module.module_calls.get(name)?.module;
    }
    Some(module)
}

/// The block of a resource's instance in a plan's configuration.
pub fn planned_block<'p, 'a>(plan: &'p Plan<'a>, address: &Address) -> Option<&'p Resource<'a>> {
    let blocks = &planned_module(plan, address)?.resources;
    let within_module = address.names().join(".");
    // Terraform sorts them, but another program may not.
    match blocks.binary_search_by(|block| (*block.address).cmp(&within_module)) {
        Ok(at) => blocks.get(at),
        Err(_) => blocks.iter().find(|block| *block.address == within_module),
    }
}
