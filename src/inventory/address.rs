//! From an address to the block that it names, in the source or in a plan's configuration.

use crate::address::{Address, Addressed};
use crate::module::config::{Config, Key, Node, Space};
use crate::plan::{Plan, Resource};

/// The block that an address names. If its module is not on disk, the call to that module, and `false`.
pub fn find_item(config: &Config, address: &Address) -> Option<(Node, bool)> {
    let find = |site: usize, space: Space, kind: &str, name: &str| {
        let (item, _) = config.sites[site].module.find(&Key { space, kind: kind.into(), name: name.into() })?;
        Some(Node { site, item })
    };
    let mut site = 0;
    let mut last_call = None;
    for name in address.calls() {
        let call = find(site, Space::Call, "", name)?;
        let Some(child) = config.child_on_disk(call.site, call.item) else { return Some((call, false)) };
        site = child;
        last_call = Some(call);
    }
    let node = match address.addressed() {
        Addressed::Module => last_call,
        Addressed::Resource { ty, name } => find(site, Space::Resource, ty, name),
        Addressed::Data { ty, name } => find(site, Space::Data, ty, name),
        Addressed::Ephemeral { ty, name } => find(site, Space::Ephemeral, ty, name),
        Addressed::Variable(name) => find(site, Space::Variable, "", name),
        Addressed::Output(name) => find(site, Space::Output, "", name),
        Addressed::Check(name) => find(site, Space::Check, "", name),
        Addressed::Provider { name, alias } => find(site, Space::Provider, name, alias),
        Addressed::Other => None,
    };
    Some((node?, true))
}

/// The block of a resource's instance in a plan's configuration.
pub fn planned_block<'p, 'a>(plan: &'p Plan<'a>, address: &Address) -> Option<&'p Resource<'a>> {
    let mut module = &plan.configuration.root_module;
    for name in address.calls() {
        module = &module.module_calls.get(name)?.module;
    }
    let (blocks, own) = (&module.resources, address.names().join("."));
    // Terraform sorts them.
    match blocks.binary_search_by(|block| (*block.address).cmp(&own)) {
        Ok(at) => blocks.get(at),
        Err(_) => blocks.iter().find(|block| *block.address == own),
    }
}
