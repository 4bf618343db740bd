//! The types that a configuration and a plan use, for which they need schemas.

use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::PlanFile;
use super::providers::provider_type;
use crate::module::config::{Config, Item};
use crate::plan::Mode;
use crate::schema::{Subject, UsedType};

/// Each type once, in the order of its first use.
pub fn used_types(config: Option<&Config>, plan: Option<&PlanFile>) -> Vec<UsedType> {
    let mut used = IndexSet::<UsedType, FxBuildHasher>::default();
    if let Some(config) = config {
        used.extend(in_source(config));
    }
    if let Some(plan) = plan {
        used.extend(in_plan(plan));
    }
    used.into_iter().collect()
}

fn in_source(config: &Config) -> Vec<UsedType> {
    let mut used = Vec::new();
    let mut seen = FxHashSet::default();
    for module in config.sites.iter().map(|site| &site.module) {
        for item in &module.items {
            let (subject, local_name, resource_type) = match item {
                Item::Resource(resource) => (resource.subject, &resource.provider, Some(&resource.key.kind)),
                Item::Provider(provider) => (Subject::Provider, &provider.name, None),
                _ => continue,
            };
            if seen.insert((Rc::as_ptr(module), subject, local_name, resource_type)) {
                let source = module.provider_source(local_name);
                used.push(UsedType::new(subject, &source, resource_type.map_or(provider_type(&source), |ty| ty)));
            }
        }
    }
    used
}

fn in_plan(file: &PlanFile) -> Vec<UsedType> {
    let providers = file.plan.configuration.providers.values().map(|provider| &*provider.full_name);
    let providers = providers.map(|source| (Subject::Provider, source, provider_type(source)));
    let changed = file.plan.resource_changes.iter().map(|it| (subject(it.mode), &*it.provider, &*it.ty));
    let read = file.data_sources.iter().map(|it| (subject(it.mode), &*it.provider, &*it.ty));
    let mut used = Vec::new();
    let mut seen = FxHashSet::default();
    for (subject, provider, name) in providers.chain(changed).chain(read) {
        if seen.insert((subject, provider, name)) {
            used.push(UsedType::new(subject, provider, name));
        }
    }
    used
}

pub(super) fn subject(mode: Mode) -> Subject {
    match mode {
        Mode::Managed => Subject::Resource,
        Mode::Data => Subject::Data,
        Mode::Ephemeral => Subject::Ephemeral,
    }
}
