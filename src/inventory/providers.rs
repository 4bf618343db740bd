//! Which version of each provider is in use, as far as the lock file and the constraints say.

use std::collections::BTreeMap;

use super::{Entity, Inventory, Kind, PlanFile, Ready, record, text_or_null};
use crate::eval::Runtime;
use crate::files::path;
use crate::module::config::{Config, Registry, parse_lock_file};
use crate::schema::without_host;
use crate::source::Str;
use crate::syntax::ExprKind;
use crate::value::{Type, Value};
use crate::version::{Constraint, Version};

/// By source address, without the host.
#[derive(Default)]
pub struct Providers {
    /// The one that an address with no host means.
    pub registry: Registry,
    locked: BTreeMap<Str, Str>,
    constraints: BTreeMap<Str, Vec<Str>>,
}

impl Providers {
    pub fn new(plan: Option<&PlanFile>, source: Option<(&Config, &Runtime)>) -> Providers {
        let locks = source.map(|(_, runtime)| Providers::locks(runtime)).unwrap_or_default();
        let mut providers = Providers {
            registry: registry_in_use(plan, source.is_some_and(|(_, runtime)| runtime.is_tofu.get()), &locks),
            locked: locks.iter().map(|(address, version)| (key(address), version.clone())).collect::<BTreeMap<_, _>>(),
            constraints: BTreeMap::new(),
        };
        let mut constrain = |address: &str, constraint: Option<&str>| {
            let all = providers.constraints.entry(key(address)).or_default();
            all.extend(constraint.map(Str::from).filter(|constraint| !all.contains(constraint)));
        };
        for provider in plan.iter().flat_map(|file| file.plan.configuration.providers.values()) {
            constrain(&provider.full_name, provider.version_constraint.as_deref());
        }
        for module in
            source.filter(|_| plan.is_none()).iter().flat_map(|(config, _)| &config.sites).map(|site| &site.module)
        {
            module
                .required_providers
                .iter()
                .for_each(|(name, required)| constrain(&module.provider_source(name), required.version.as_deref()));
        }
        providers
    }

    /// The addresses and versions in the lock file of the runtime's folder.
    fn locks(runtime: &Runtime) -> Vec<(Str, Str)> {
        let (body, _) = parse_lock_file(runtime);
        let versions = body.blocks_of("provider").filter_map(|block| {
            match (&block.labels.first()?.text, &block.body.expr("version")?.kind) {
                (address, ExprKind::String(version)) => Some((address.clone(), version.clone())),
                _ => None,
            }
        });
        versions.collect()
    }

    /// All the constraints on a provider, as one.
    pub fn constraint(&self, address: &str) -> Option<String> {
        self.constraints.get(&key(address)).filter(|all| !all.is_empty()).map(|all| all.join(", "))
    }

    /// The versions that may be in use: the locked one, or else those that the constraints allow.
    pub fn admitted(&self, address: &str) -> Constraint {
        let text = self.locked.get(&key(address)).map(ToString::to_string).or_else(|| self.constraint(address));
        text.and_then(|text| Constraint::parse(&text)).unwrap_or_default()
    }

    /// Unknown, unless it is locked or pinned.
    pub fn version(&self, address: &str) -> Value {
        let locked = self.locked.get(&key(address)).map(ToString::to_string);
        locked
            .or_else(|| pinned(&self.constraint(address)?))
            .map_or(Value::unknown(Type::String).not_null(), Value::string)
    }
}

/// A plan or a lock file has addresses in full, and so tells which program made it.
fn registry_in_use(plan: Option<&PlanFile>, has_tofu_files: bool, locks: &[(Str, Str)]) -> Registry {
    let planned = plan.iter().flat_map(|file| file.plan.configuration.providers.values());
    if let Some(registry) = Registry::behind(planned.map(|provider| &*provider.full_name)) {
        return registry;
    }
    if has_tofu_files {
        return Registry::OpenTofu;
    }
    Registry::behind(locks.iter().map(|(address, _)| address.as_str())).unwrap_or_default()
}

fn key(address: &str) -> Str {
    without_host(address).to_lowercase().into()
}

/// The one version that a constraint names outright.
pub fn pinned(constraint: &str) -> Option<String> {
    constraint
        .split(',')
        .find_map(|part| Version::parse(part.trim().trim_start_matches('=')))
        .map(|version| version.to_string())
}

pub fn provider_type(address: &str) -> &str {
    path::file_name(address)
}

impl<'a> Inventory<'a> {
    pub(super) fn provider(&self, source: &str, alias: Option<&str>, ready: Ready, address: String) -> Entity<'a> {
        let ty = provider_type(source);
        let meta = record([
            ("name", Value::string(ty)),
            ("type", Value::string(ty)),
            ("namespace", text_or_null(source.rsplit('/').nth(1))),
            ("source", Value::string(self.providers.registry.provider(source))),
            ("alias", text_or_null(alias)),
            ("version", self.providers.version(source)),
            ("version_constraint", text_or_null(self.providers.constraint(source).as_deref())),
        ]);
        Entity::ready(Kind::Provider, ty, address, Ready { meta, ..ready })
    }
}
