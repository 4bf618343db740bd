//! What is known about a thing apart from its attributes.

use super::providers::{pinned, provider_type, with_host};
use super::{Backing, Entity, Inventory, Operations, record, text_or_null};
use crate::module::config::Item;
use crate::module::walk::{Evaluation, TERRAFORM};
use crate::plan::{Counts, Mode, Plan};
use crate::schema::Subject;
use crate::source::Str;
use crate::value::{Type, Value};

impl Inventory<'_> {
    pub fn meta(&self, entity: &Entity, operation: Operations) -> Value {
        let no_stack =
            record(["stack_name", "deployment_name", "deployment_group"].map(|name| (name, Value::null(Type::String))));
        let common = record([
            ("address", Value::string(&*entity.address)),
            ("operation", text_or_null(operation.names().next())),
            ("tfe_workspace", Value::object(record([("tags", Value::map(Type::String, []))]))),
            ("tfe_stack", Value::object(no_stack)),
        ]);
        let own = match &entity.backing {
            Backing::Ready(ready) => ready.meta.clone(),
            Backing::Change(c) => {
                self.resource_meta(&c.ty, &c.name, c.module_address.as_deref(), &c.provider, c.change.action.words())
            }
            Backing::State(data) => {
                self.resource_meta(&data.ty, &data.name, data.module_address.as_deref(), &data.provider, &["read"])
            }
            Backing::Written(block) => match self.source.map(|source| (source, source.setup.config.item(block.node))) {
                Some((source, Item::Resource(resource))) => {
                    let provider =
                        source.setup.config.sites[block.node.site].module.provider_source(&resource.provider);
                    let module = &source.modules[block.node.site][block.module].address;
                    let action = if resource.subject == Subject::Data { "read" } else { "create" };
                    self.resource_meta(&resource.key.kind, &resource.key.name, Some(module), &provider, &[action])
                }
                _ => Vec::new(),
            },
        };
        Value::object(common.into_iter().chain(own))
    }

    fn resource_meta(
        &self,
        ty: &str,
        name: &str,
        module: Option<&str>,
        provider: &str,
        actions: &[&str],
    ) -> Vec<(Str, Value)> {
        record([
            ("type", Value::string(ty)),
            ("name", Value::string(name)),
            ("module_path", Value::string(module.unwrap_or_default())),
            ("actions", strings(actions)),
            ("provider_type", Value::string(provider_type(provider))),
            ("provider_source", Value::string(with_host(provider, 2))),
            ("provider_version", self.providers.version(provider)),
            ("provider_version_constraint", text_or_null(self.providers.constraint(provider).as_deref())),
        ])
    }
}

fn strings(words: &[&str]) -> Value {
    Value::tuple(words.iter().copied().map(Value::string))
}

fn is_registry_source(source: &str) -> bool {
    let address = source.split("//").next().unwrap_or(source);
    let parts: Vec<&str> = address.split('/').collect();
    let is_hosted =
        |host: &str| host.contains('.') && !host.starts_with('.') && !matches!(host, "github.com" | "bitbucket.org");
    !source.contains([':', '?'])
        && (parts.len() == 3 && !parts[0].contains('.') || parts.len() == 4 && is_hosted(parts[0]))
}

/// A registry's module gains its host.
pub fn long_source(source: &str) -> String {
    let (address, folder) = source.split_at(source.find("//").unwrap_or(source.len()));
    if is_registry_source(source) { with_host(address, 3) + folder } else { source.into() }
}

pub fn module_meta(source: &str, constraint: Option<&str>, installed: Option<&str>) -> Vec<(Str, Value)> {
    let version = match installed.map(String::from).or_else(|| pinned(constraint?)) {
        Some(version) => Value::string(version),
        None if is_registry_source(source) => Value::unknown(Type::String).not_null(),
        None => Value::null(Type::String),
    };
    record([
        ("source", Value::string(long_source(source))),
        ("version", version),
        ("version_constraint", text_or_null(constraint)),
    ])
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
    let config = source.setup.config;
    let managed = source.blocks.iter().filter_map(|block| match config.item(block.node) {
        Item::Resource(resource) if resource.subject == Subject::Resource => {
            Some(change(&block.address, &resource.key.kind, &["create"]))
        }
        _ => None,
    });
    let changes = Value::tuple(managed);
    let counts = Counts { create: changes.parts().count(), ..Counts::default() };
    let totals = whole(&counts, changes, Value::string(TERRAFORM.to_string()));
    let is_exact = source.setup.first_plan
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
