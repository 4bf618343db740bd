//! A policy's `meta`: what is known about an entity apart from its attributes.

use std::borrow::Cow;

use super::providers::provider_type;
use super::{Backing, Entity, Inventory, Operations, entries, text_or_null, tuple_of_strings};
use crate::module::config::{Item, ModuleSource, Registry};
use crate::module::walk::BlockInstance;
use crate::schema::Subject;
use crate::source::Str;
use crate::value::{Type, Value};
use crate::version::pinned_version;

const COMMON_KEYS: [&str; 4] = ["address", "operation", "tfe_workspace", "tfe_stack"];
const RESOURCE_KEYS: [&str; 9] = [
    "type",
    "name",
    "module_path",
    "actions",
    "provider_type",
    "provider_source",
    "provider_version",
    "provider_version_constraint",
    "provider_config",
];

/// What the `meta` of a resource or data source is made from.
struct ResourceFacts<'a> {
    name: &'a str,
    module_address: &'a str,
    /// Its source address.
    provider: Cow<'a, str>,
    actions: &'a [&'a str],
}

impl Inventory<'_> {
    pub fn meta(&self, entity: &Entity, operation: Operations) -> Value {
        let mut meta = Vec::new();
        for key in COMMON_KEYS.into_iter().chain(RESOURCE_KEYS) {
            if let Some(value) = self.meta_entry(entity, operation, key) {
                meta.push((key.into(), value));
            }
        }
        if let Backing::Stored(values) = &entity.backing {
            meta.extend_from_slice(&values.meta);
        }
        Value::object(meta)
    }

    /// One key of `meta`, without the cost of the others.
    pub fn meta_entry(&self, entity: &Entity, operation: Operations, key: &str) -> Option<Value> {
        if let Backing::Stored(values) = &entity.backing
            && let Some((_, value)) = values.meta.iter().rfind(|(name, _)| name == key)
        {
            return Some(value.clone());
        }
        Some(match key {
            "address" => Value::string(&*entity.address),
            "operation" => text_or_null(operation.names().next()),
            "tfe_workspace" => Value::object(entries([("tags", Value::map(Type::String, []))])),
            "tfe_stack" => {
                let names = ["stack_name", "deployment_name", "deployment_group"];
                Value::object(entries(names.map(|name| (name, Value::null(Type::String)))))
            }
            _ => return self.resource_entry(entity, key),
        })
    }

    fn resource_entry(&self, entity: &Entity, key: &str) -> Option<Value> {
        let ResourceFacts { name, module_address, provider, actions } = self.resource_facts(entity)?;
        Some(match key {
            "type" => Value::string(&*entity.label),
            "name" => Value::string(name),
            "module_path" => Value::string(module_address),
            "actions" => tuple_of_strings(actions),
            "provider_type" => Value::string(provider_type(&provider)),
            "provider_source" => Value::string(self.providers.registry.provider(&provider)),
            "provider_version" => self.providers.version(&provider),
            "provider_version_constraint" => text_or_null(self.providers.constraint(&provider).as_deref()),
            "provider_config" => self.provider_arguments(entity),
            _ => return None,
        })
    }

    fn resource_facts<'e>(&'e self, entity: &'e Entity) -> Option<ResourceFacts<'e>> {
        match entity.backing {
            Backing::Stored(_) => None,
            Backing::Change(resource) => Some(ResourceFacts {
                name: &resource.name,
                module_address: resource.module_address.as_deref().unwrap_or_default(),
                provider: Cow::Borrowed(&resource.provider),
                actions: resource.change.action.words(),
            }),
            Backing::State(data) => Some(ResourceFacts {
                name: &data.name,
                module_address: data.module_address.as_deref().unwrap_or_default(),
                provider: Cow::Borrowed(&data.provider),
                actions: &["read"],
            }),
            Backing::Written(block) => self.facts_in_source(block),
        }
    }

    fn facts_in_source(&self, block: &BlockInstance) -> Option<ResourceFacts<'_>> {
        let source = self.source()?;
        let config = source.config();
        let Item::Resource(resource) = config.item(block.node) else { return None };
        let provider = config.sites[block.node.site].module.provider_source(&resource.provider);
        Some(ResourceFacts {
            name: &resource.key.name,
            module_address: &source.module_of(block).address,
            provider: provider.to_string().into(),
            actions: if resource.subject == Subject::Data { &["read"] } else { &["create"] },
        })
    }
}

pub fn module_meta(
    source: &ModuleSource,
    registry: Registry,
    constraint: Option<&str>,
    installed_version: Option<&str>,
) -> Vec<(Str, Value)> {
    let version = if let Some(version) = installed_version {
        Value::string(version)
    } else if let Some(version) = constraint.and_then(pinned_version) {
        Value::string(version)
    } else if source.is_in_registry() {
        Value::unknown(Type::String).not_null()
    } else {
        Value::null(Type::String)
    };
    entries([
        ("source", Value::string(source.normal(registry))),
        ("source_as_written", Value::string(source.written.clone())),
        ("version", version),
        ("version_constraint", text_or_null(constraint)),
    ])
}

pub fn root_module_meta() -> Vec<(Str, Value)> {
    module_meta(&ModuleSource::parse("."), Registry::default(), None, None)
}
