//! What is known about a thing apart from its attributes.

use std::borrow::Cow;

use super::providers::{pinned, provider_type};
use super::{Backing, Entity, Inventory, Operations, record, text_or_null};
use crate::module::config::{Item, ModuleSource, Registry};
use crate::module::walk::{Evaluation, TERRAFORM};
use crate::plan::{Counts, Mode, Plan};
use crate::schema::Subject;
use crate::source::Str;
use crate::value::{Type, Value};

const COMMON_KEYS: [&str; 4] = ["address", "operation", "tfe_workspace", "tfe_stack"];
const RESOURCE_KEYS: [&str; 8] = [
    "type",
    "name",
    "module_path",
    "actions",
    "provider_type",
    "provider_source",
    "provider_version",
    "provider_version_constraint",
];

/// What the `meta` of a resource or data source is made from.
struct Identity<'a> {
    name: &'a str,
    module: &'a str,
    provider: Cow<'a, str>,
    actions: &'a [&'a str],
}

impl Inventory<'_> {
    pub fn meta(&self, entity: &Entity, operation: Operations) -> Value {
        let own = if let Backing::Ready(ready) = &entity.backing { &ready.meta[..] } else { &[] };
        let usual = COMMON_KEYS.into_iter().chain(RESOURCE_KEYS);
        let usual = usual.filter_map(|key| Some((key.into(), self.meta_entry(entity, operation, key)?)));
        Value::object(usual.chain(own.iter().cloned()))
    }

    /// One key of `meta`, without the cost of the others.
    pub fn meta_entry(&self, entity: &Entity, operation: Operations, key: &str) -> Option<Value> {
        if let Backing::Ready(ready) = &entity.backing
            && let Some((_, value)) = ready.meta.iter().rfind(|(own, _)| own == key)
        {
            return Some(value.clone());
        }
        Some(match key {
            "address" => Value::string(&*entity.address),
            "operation" => text_or_null(operation.names().next()),
            "tfe_workspace" => Value::object(record([("tags", Value::map(Type::String, []))])),
            "tfe_stack" => {
                let names = ["stack_name", "deployment_name", "deployment_group"];
                Value::object(record(names.map(|name| (name, Value::null(Type::String)))))
            }
            _ => return self.resource_entry(entity, key),
        })
    }

    fn resource_entry(&self, entity: &Entity, key: &str) -> Option<Value> {
        let Identity { name, module, provider, actions } = self.identity(entity)?;
        Some(match key {
            "type" => Value::string(&*entity.label),
            "name" => Value::string(name),
            "module_path" => Value::string(module),
            "actions" => strings(actions),
            "provider_type" => Value::string(provider_type(&provider)),
            "provider_source" => Value::string(self.providers.registry.provider(&provider)),
            "provider_version" => self.providers.version(&provider),
            "provider_version_constraint" => text_or_null(self.providers.constraint(&provider).as_deref()),
            _ => return None,
        })
    }

    fn identity<'e>(&'e self, entity: &'e Entity) -> Option<Identity<'e>> {
        let planned = |name: &'e str, module: Option<&'e str>, provider: &'e str, actions| {
            Some(Identity { name, module: module.unwrap_or_default(), provider: provider.into(), actions })
        };
        match entity.backing {
            Backing::Ready(_) => None,
            Backing::Change(c) => planned(&c.name, c.module_address.as_deref(), &c.provider, c.change.action.words()),
            Backing::State(data) => planned(&data.name, data.module_address.as_deref(), &data.provider, &["read"]),
            Backing::Written(block) => {
                let (source, site) = (self.source?, block.node.site);
                let Item::Resource(resource) = source.config().item(block.node) else { return None };
                let provider = source.config().sites[site].module.provider_source(&resource.provider);
                Some(Identity {
                    name: &resource.key.name,
                    module: &source.module_of(block).address,
                    provider: provider.to_string().into(),
                    actions: if resource.subject == Subject::Data { &["read"] } else { &["create"] },
                })
            }
        }
    }
}

fn strings(words: &[&str]) -> Value {
    Value::tuple(words.iter().copied().map(Value::string))
}

pub fn module_meta(
    source: &ModuleSource,
    registry: Registry,
    constraint: Option<&str>,
    installed: Option<&str>,
) -> Vec<(Str, Value)> {
    let version = match installed.map(String::from).or_else(|| pinned(constraint?)) {
        Some(version) => Value::string(version),
        None if source.is_in_registry() => Value::unknown(Type::String).not_null(),
        None => Value::null(Type::String),
    };
    record([
        ("source", Value::string(source.normal(registry))),
        ("source_as_written", Value::string(source.written.clone())),
        ("version", version),
        ("version_constraint", text_or_null(constraint)),
    ])
}

pub fn root_module_meta() -> Vec<(Str, Value)> {
    module_meta(&ModuleSource::parse("."), Registry::default(), None, None)
}

fn change(address: &str, ty: &str, actions: &[&str]) -> Value {
    Value::object(record([
        ("address", Value::string(address)),
        ("type", Value::string(ty)),
        ("actions", strings(actions)),
    ]))
}

/// The attributes of the change as a whole.
pub fn totals(plan: &Plan) -> Value {
    let managed = plan.resource_changes.iter().filter(|resource| resource.mode == Mode::Managed);
    let changes =
        Value::tuple(managed.map(|resource| change(&resource.address, &resource.ty, resource.change.action.words())));
    whole(&plan.counts(), changes, text_or_null(plan.terraform_version.as_deref()))
}

/// Source alone does not tell what changes, unless it is the first plan and every instance is known.
pub fn expected_totals(source: &Evaluation) -> Value {
    let config = source.config();
    let managed = source.blocks.iter().filter_map(|block| match config.item(block.node) {
        Item::Resource(resource) if resource.subject == Subject::Resource => {
            Some(change(&block.address, &resource.key.kind, &["create"]))
        }
        _ => None,
    });
    let changes = Value::tuple(managed);
    let counts = Counts { create: changes.parts().count(), ..Counts::default() };
    let totals = whole(&counts, changes, Value::string(TERRAFORM.to_string()));
    let is_exact = source.is_first_plan()
        && config.missing_modules().is_empty()
        && source.blocks.iter().all(|block| !block.is_unexpanded);
    if is_exact { totals } else { totals.rebuilt(totals.parts().map(|_| Value::unknown(Type::Dynamic))) }
}

fn whole(counts: &Counts, changes: Value, terraform_version: Value) -> Value {
    Value::object(record([
        ("create", counts.create.into()),
        ("update", counts.update.into()),
        ("replace", counts.replace.into()),
        ("destroy", counts.destroy.into()),
        ("forget", counts.forget.into()),
        ("import", counts.import.into()),
        ("move", counts.moved.into()),
        ("no_op", counts.no_op.into()),
        ("objects_destroyed", counts.objects_destroyed.into()),
        ("changes", changes),
        ("terraform_version", terraform_version),
    ]))
}
