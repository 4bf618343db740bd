//! Which version of each provider is in use, as far as the lock file and the constraints say.

use std::collections::BTreeMap;

use super::{Change, Entity, Inventory, Kind, PlanFile, StoredValues, entries, text_or_null};
use crate::address::Address;
use crate::eval::Runtime;
use crate::files::path;
use crate::module::config::{Config, Registry, parse_lock_file};
use crate::schema::without_public_host;
use crate::source::Str;
use crate::syntax::ExprKind;
use crate::value::{Type, Value};
use crate::version::{Constraint, Version, pinned_version};

#[derive(Default)]
pub struct Providers {
    /// The registry that a source address with no host means.
    pub registry: Registry,
    /// Both maps are by the `key` of a source address.
    locked_versions: BTreeMap<Str, Str>,
    constraints: BTreeMap<Str, Vec<Str>>,
}

/// A `provider` block of the lock file.
struct Lock {
    address: Str,
    version: Str,
}

impl Providers {
    pub(super) fn of_change(change: Change) -> Providers {
        if let Some(source) = change.source() {
            return Providers::with_source(source.config(), source.runtime(), change.plan());
        }
        change.plan().map(Providers::of_plan).unwrap_or_default()
    }

    /// A plan has constraints, but does not say which versions made it.
    pub fn of_plan(file: &PlanFile) -> Providers {
        let mut providers = Providers::default();
        providers.read_plan(file);
        providers
    }

    /// The versions come from the source's lock file, and the constraints from the plan if there is one.
    pub fn with_source(config: &Config, runtime: &Runtime, plan: Option<&PlanFile>) -> Providers {
        let mut providers = Providers::default();
        let locks = read_locks(runtime);
        // A lock file has addresses in full, and so tells which program made it.
        providers.registry = if runtime.release().is_opentofu() {
            Registry::OpenTofu
        } else {
            Registry::behind(locks.iter().map(|lock| lock.address.as_str())).unwrap_or_default()
        };
        for lock in locks {
            providers.locked_versions.insert(key(&lock.address), lock.version);
        }
        match plan {
            Some(file) => providers.read_plan(file),
            None => providers.read_config(config),
        }
        providers
    }

    fn read_plan(&mut self, file: &PlanFile) {
        let planned = &file.plan.configuration.providers;
        // A plan has addresses in full too, and overrules the source.
        if let Some(registry) = Registry::behind(planned.values().map(|provider| &*provider.full_name)) {
            self.registry = registry;
        }
        for provider in planned.values() {
            if let Some(constraint) = &provider.version_constraint {
                self.add_constraint(&provider.full_name, constraint);
            }
        }
    }

    fn read_config(&mut self, config: &Config) {
        for site in &config.sites {
            for (name, required) in &site.module.required_providers {
                if let Some(constraint) = &required.version {
                    self.add_constraint(&site.module.provider_source(name), constraint);
                }
            }
            // This is the older place for a constraint.
            for provider in site.module.providers() {
                if let Some(expr) = provider.block.body.expr("version")
                    && let ExprKind::String(constraint) = &expr.kind
                {
                    self.add_constraint(&site.module.provider_source(&provider.name), constraint);
                }
            }
        }
    }

    fn add_constraint(&mut self, address: &str, constraint: &str) {
        let constraints = self.constraints.entry(key(address)).or_default();
        if !constraints.iter().any(|known| known == constraint) {
            constraints.push(constraint.into());
        }
    }

    /// All the constraints on a provider, as one.
    pub fn constraint(&self, address: &str) -> Option<String> {
        Some(self.constraints.get(&key(address))?.join(", "))
    }

    /// The versions that may be in use: the locked one, or else those that the constraints allow.
    pub fn admitted(&self, address: &str) -> Constraint {
        let written = self.constraint(address).and_then(|text| Constraint::parse_for_provider(&text));
        // Constraints that no version meets are yet to be mended, so they say nothing.
        let constraint = written.filter(Constraint::is_satisfiable).unwrap_or_default();
        match self.locked_versions.get(&key(address)).and_then(|version| Version::parse(version)) {
            Some(locked) if constraint.allows(&locked) => Constraint::exactly(&locked),
            // Terraform does not run with a lock that the constraints contradict, until `init -upgrade` replaces it.
            _ => constraint,
        }
    }

    /// The version in use. It is unknown, unless it is locked or pinned.
    pub fn version(&self, address: &str) -> Value {
        if let Some(version) = self.locked_versions.get(&key(address)) {
            return Value::string(version.clone());
        }
        match self.constraint(address).as_deref().and_then(pinned_version) {
            Some(version) => Value::string(version),
            None => Value::unknown(Type::String).not_null(),
        }
    }
}

/// Reads the lock file in the runtime's folder.
fn read_locks(runtime: &Runtime) -> Vec<Lock> {
    let (body, _) = parse_lock_file(runtime);
    let mut locks = Vec::new();
    for block in body.blocks_of("provider") {
        if let Some(label) = block.labels.first()
            && let Some(expr) = block.body.expr("version")
            && let ExprKind::String(version) = &expr.kind
        {
            locks.push(Lock { address: label.text.clone(), version: version.clone() });
        }
    }
    locks
}

fn key(address: &str) -> Str {
    without_public_host(address).to_lowercase().into()
}

/// The last part of a source address, such as `aws`.
pub fn provider_type(address: &str) -> &str {
    path::file_name(address)
}

impl<'a> Inventory<'a> {
    /// `source` is the provider's source address, and `address` is that of its block.
    pub(super) fn provider_entity(
        &self,
        source: &str,
        alias: Option<&str>,
        values: StoredValues,
        address: Address,
    ) -> Entity<'a> {
        let ty = provider_type(source);
        let meta = entries([
            ("name", Value::string(ty)),
            ("type", Value::string(ty)),
            ("namespace", text_or_null(source.rsplit('/').nth(1))),
            ("source", Value::string(self.providers.registry.provider(source))),
            ("alias", text_or_null(alias)),
            ("version", self.providers.version(source)),
            ("version_constraint", text_or_null(self.providers.constraint(source).as_deref())),
        ]);
        Entity::stored(Kind::Provider, ty, address, StoredValues { meta, ..values })
    }
}
