//! From an address to the block that it names, in the source or in a plan's configuration.

use crate::module::config::{Config, Key, Node, Space};
use crate::plan::{Plan, Resource};
use crate::source::Str;
use crate::value::Address;

/// The block that an address names. If its module is not on disk, the call to that module, and `false`.
pub fn find_item(config: &Config, address: &str) -> Option<(Node, bool)> {
    let address = Address::parse(address);
    let find = |site: usize, key: &Key| config.sites[site].module.find(key).map(|(item, _)| Node { site, item });
    let named = |space, name: &str| Key::new(space, &Str::from(name));
    let typed = |space, kind: &str, name: &str| Key { space, kind: kind.into(), name: name.into() };
    let (mut site, mut call) = (0, None);
    for name in address.calls() {
        let node = *call.insert(find(site, &named(Space::Call, name))?);
        let Some(child) = config.child_on_disk(node.site, node.item) else { return Some((node, false)) };
        site = child;
    }
    let key = match address.names()[..] {
        [] => return call.map(|call| (call, true)),
        ["data", kind, name] => typed(Space::Data, kind, name),
        ["ephemeral", kind, name] => typed(Space::Ephemeral, kind, name),
        ["var", name, ..] => named(Space::Variable, name),
        ["output", name] => named(Space::Output, name),
        ["check", name] => named(Space::Check, name),
        ["provider", kind] => typed(Space::Provider, kind, ""),
        ["provider", kind, alias, ..] => typed(Space::Provider, kind, alias),
        [kind, name] => typed(Space::Resource, kind, name),
        _ => return None,
    };
    find(site, &key).map(|node| (node, true))
}

/// The block of a resource's instance in a plan's configuration.
pub fn planned_block<'p, 'a>(plan: &'p Plan<'a>, address: &str) -> Option<&'p Resource<'a>> {
    let address = Address::parse(address);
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
