//! Which configurations of providers each site has, and which one serves a resource.

use rustc_hash::FxHashMap;

use super::{Config, Item, Key, Module, Node, PassedProvider, Provider, ProviderReference, ROOT_SITE, Resource, Space};
use crate::schema::without_public_host;
use crate::source::Str;

/// The configurations that each module declares or is passed. It leaves out those that a module only inherits.
#[derive(Default)]
pub struct ProviderTable {
    /// The `provider` block behind each. There is none if no block is written, or if we cannot tell which it is.
    blocks: FxHashMap<ConfigurationName, Option<Node>>,
}

/// It has the provider's source, since modules may differ in its local name.
#[derive(PartialEq, Eq, Hash)]
struct ConfigurationName {
    site: usize,
    source: Str,
    alias: Option<Str>,
}

impl ProviderTable {
    pub fn new(config: &Config) -> ProviderTable {
        let mut table = ProviderTable::default();
        // In the root, a requirement counts as an empty block.
        for name in config.root().required_providers.keys() {
            let source = config.root().short_provider_source(name);
            table.blocks.insert(ConfigurationName { site: ROOT_SITE, source, alias: None }, None);
        }
        for site in 0..config.sites.len() {
            table.add_own_blocks(config, site);
            table.add_passed(config, site);
        }
        table
    }

    fn add_own_blocks(&mut self, config: &Config, site: usize) {
        let module = &config.sites[site].module;
        for (item, declaration) in module.items.iter().enumerate() {
            let Item::Provider(provider) = declaration else { continue };
            let source = module.short_provider_source(&provider.name);
            // Terraform reads the blocks under only one of a provider's local names.
            let mut other_names = module.required_providers.keys().filter(|name| **name != provider.name);
            let has_other_name = other_names.any(|name| module.short_provider_source(name) == source);
            let block = if has_other_name { None } else { Some(Node { site, item }) };
            self.blocks.insert(ConfigurationName { site, source, alias: provider.alias.clone() }, block);
        }
    }

    /// What is missing from the call is added too, since that is reported at the call.
    fn add_passed(&mut self, config: &Config, site: usize) {
        let (Some(call_node), Some(call)) = (config.sites[site].call, config.call_of(site)) else { return };
        let module = &config.sites[site].module;
        let caller = &config.sites[call_node.site].module;
        for passed in call.passed_providers().unwrap_or_default() {
            if module.provider_block(&passed.in_child).is_some_and(Provider::is_configured) {
                continue;
            }
            let alias = passed.in_caller.alias.clone();
            let in_caller = ConfigurationName { site: call_node.site, source: passed.source(caller), alias };
            let block = self.blocks.get(&in_caller).copied().flatten();
            let source = module.short_provider_source(&passed.in_child.name);
            self.blocks.insert(ConfigurationName { site, source, alias: passed.in_child.alias }, block);
        }
        for expected in module.required_providers.values().flat_map(|requirement| &requirement.aliases) {
            let source = module.short_provider_source(&expected.name);
            self.blocks.entry(ConfigurationName { site, source, alias: expected.alias.clone() }).or_insert(None);
        }
    }

    /// True if the module at this site declares the configuration, or is passed it.
    pub fn has(&self, site: usize, source: Str, alias: Option<Str>) -> bool {
        self.blocks.contains_key(&ConfigurationName { site, source, alias })
    }

    /// The `provider` block that a resource at this site is sure to use. Only a default configuration is inherited.
    pub fn block_for(&self, config: &Config, site: usize, resource: &Resource) -> Option<Node> {
        let source = config.sites[site].module.short_provider_source(&resource.provider);
        let mut name = ConfigurationName { site, source, alias: resource.provider_alias.clone() };
        loop {
            if !config.shows_passed_providers(name.site) {
                return None;
            }
            if let Some(block) = self.blocks.get(&name) {
                return *block;
            }
            if name.alias.is_some() || config.sites[name.site].module.is_damaged {
                return None;
            }
            name.site = config.sites[name.site].call?.site;
        }
    }
}

impl Config {
    /// False if a fault may hide a part of what the call to this site passes.
    pub fn shows_passed_providers(&self, site: usize) -> bool {
        let (Some(call_node), Some(call)) = (self.sites[site].call, self.call_of(site)) else { return true };
        !self.sites[call_node.site].module.has_syntax_errors && call.passed_providers().is_some()
    }
}

impl PassedProvider {
    /// The provider that Terraform takes to be passed. If the caller requires one under the child's name, it is that,
    /// so `google = google-beta` passes `google` when both are required.
    pub fn source(&self, caller: &Module) -> Str {
        if self.in_child.alias.is_none() && caller.required_providers.contains_key(&self.in_child.name) {
            caller.short_provider_source(&self.in_child.name)
        } else {
            caller.short_provider_source(&self.in_caller.name)
        }
    }
}

impl Module {
    /// The source address behind a provider's local name, without the host of a public registry.
    pub fn short_provider_source(&self, name: &str) -> Str {
        without_public_host(&self.provider_source(name)).into()
    }

    /// The module's own block for a configuration.
    pub fn provider_block(&self, reference: &ProviderReference) -> Option<&Provider> {
        let alias = reference.alias.clone().unwrap_or_default();
        match self.find(&Key { space: Space::Provider, kind: reference.name.clone(), name: alias })? {
            (_, Item::Provider(provider)) => Some(provider),
            _ => None,
        }
    }
}
