//! Which configuration of its provider a resource uses, and the arguments of that configuration.

use super::find_block::planned_block;
use super::planned_entities::provider_attrs;
use super::provider_name::ProviderName;
use super::{Backing, Entity, FoundItem, Inventory, find_item, symbols};
use crate::address::Address;
use crate::module::config::{Item, Node, ROOT_SITE};
use crate::value::{Type, Value};

/// An instance of a `provider` block in the source.
pub(super) struct ProviderBlock {
    node: Node,
    name: ProviderName,
    arguments: Value,
}

pub(super) enum ProviderConfig {
    /// The arguments of its block.
    Written(Value),
    /// The source has no block for it.
    Unwritten,
    /// We cannot tell which block it is.
    Unknown,
}

impl Inventory<'_> {
    /// A text that is the same for two resources only if they share a configuration.
    pub fn provider_configuration(&self, entity: &Entity) -> Value {
        let key = match &entity.backing {
            Backing::Written(block) => self.key_in_source(block.node),
            Backing::Change(_) | Backing::State(_) => self.key_in_plan(entity),
            Backing::Stored(mock) => {
                let alias = mock.meta.iter().find(|(name, _)| name == "provider_alias");
                return alias.map_or(Value::string(""), |(_, alias)| alias.clone());
            }
        };
        key.map_or(Value::unknown(Type::String), Value::string)
    }

    fn key_in_plan(&self, entity: &Entity) -> Option<String> {
        let block = planned_block(self.plan()?.plan, &entity.address)?;
        Some(String::from(&*block.provider_config_key))
    }

    fn key_in_source(&self, resource: Node) -> Option<String> {
        let (site, name) = self.provider_of(resource)?;
        Some(format!("{site}:{}.{}", name.source, name.alias.unwrap_or_default()))
    }

    /// The arguments of a resource's provider, as a `provider_policy` has them in `attrs`.
    pub(super) fn provider_arguments(&self, entity: &Entity) -> Value {
        let config = match self.current_item_at(&entity.address) {
            Some(resource) => self.provider_config_in_source(resource),
            None => self.provider_config_in_plan(entity).unwrap_or(ProviderConfig::Unknown),
        };
        match config {
            ProviderConfig::Written(arguments) => arguments,
            ProviderConfig::Unwritten => self.no_provider_arguments(),
            ProviderConfig::Unknown => Value::unknown(Type::Dynamic),
        }
    }

    pub(super) fn no_provider_arguments(&self) -> Value {
        if self.is_plan() { Value::object([]) } else { Value::block([]) }
    }

    /// `None` if the block is not in the source, or if that is stale.
    fn current_item_at(&self, address: &Address) -> Option<Node> {
        match find_item(self.source()?.config(), address)? {
            FoundItem::Itself(node) if !self.is_stale() => Some(node),
            _ => None,
        }
    }

    fn provider_config_in_plan(&self, entity: &Entity) -> Option<ProviderConfig> {
        let file = self.plan()?;
        let key = self.key_in_plan(entity)?;
        if let Some(arguments) = self.planned_provider_arguments.borrow().get(&key) {
            return Some(ProviderConfig::Written(arguments.clone()));
        }
        let provider = file.plan.configuration.providers.get(key.as_str())?;
        let arguments = match self.written_arguments_at(&provider.address().into()) {
            Some(arguments) => arguments,
            None => symbols::comparable(&provider_attrs(file, provider.expressions)),
        };
        // A plan lists a module's own name for a provider, even if the configuration comes from its caller.
        if provider.module_address.is_some() && arguments.parts().next().is_none() {
            return None;
        }
        self.planned_provider_arguments.borrow_mut().insert(key, arguments.clone());
        Some(ProviderConfig::Written(arguments))
    }

    /// The source may have a provider's block, though the module that uses it is not on disk.
    fn written_arguments_at(&self, address: &Address) -> Option<Value> {
        let node = self.current_item_at(address)?;
        let mut blocks = self.provider_blocks().iter().filter(|block| block.node == node);
        let first = blocks.next()?;
        if blocks.next().is_none() { Some(first.arguments.clone()) } else { None }
    }

    pub(super) fn provider_config_in_source(&self, resource: Node) -> ProviderConfig {
        let Some((site, name)) = self.provider_of(resource) else { return ProviderConfig::Unknown };
        match self.provider_block(site, &name) {
            // An empty block in a called module may only stand in for one of its caller's.
            Some(block) if site != ROOT_SITE && block.arguments.parts().next().is_none() => ProviderConfig::Unknown,
            Some(block) => ProviderConfig::Written(block.arguments.clone()),
            None => ProviderConfig::Unwritten,
        }
    }

    /// Follows a resource's provider up through the module calls, to the site that configures it or else to the root.
    fn provider_of(&self, resource: Node) -> Option<(usize, ProviderName)> {
        let config = self.source()?.config();
        let mut site = resource.site;
        let mut name = ProviderName::of_resource(config, resource)?;
        while let Some(call_node) = config.sites[site].call
            && let Some(call) = config.call_of(site)
        {
            if let Some(in_caller) = name.passed_by(call, &config.sites[site].module) {
                name = ProviderName::read(in_caller, &config.sites[call_node.site].module)?;
            } else if self.provider_block(site, &name).is_some() {
                break;
            }
            site = call_node.site;
        }
        Some((site, name))
    }

    fn provider_block(&self, site: usize, name: &ProviderName) -> Option<&ProviderBlock> {
        self.provider_blocks().iter().find(|block| block.node.site == site && block.name == *name)
    }

    fn provider_blocks(&self) -> &[ProviderBlock] {
        self.provider_blocks.get_or_init(|| self.read_provider_blocks())
    }

    fn read_provider_blocks(&self) -> Vec<ProviderBlock> {
        let mut blocks = Vec::new();
        let Some(source) = self.source() else { return blocks };
        for block in &source.blocks {
            let Item::Provider(provider) = source.config().item(block.node) else { continue };
            let provider_source = source.config().sites[block.node.site].module.provider_source(&provider.name);
            let arguments = symbols::comparable(&self.provider_block_attrs(source, block, &provider_source));
            let name = ProviderName { source: provider_source, alias: provider.alias.clone() };
            blocks.push(ProviderBlock { node: block.node, name, arguments });
        }
        blocks
    }
}
