//! The schemas that the packs have for a configuration's resources.

use std::borrow::Cow;

use super::Pack;
use super::schema_file::SchemaReader;
use crate::eval::Runtime;
use crate::inventory::{PlanFile, Providers};
use crate::module::config::{Config, Item};
use crate::schema::{Schemas, Subject};
use crate::source::Str;

/// The user's schemas, with what the packs know of the configuration's resources added. They are copied only if there
/// is something to add.
pub fn schemas<'a>(
    users_schemas: &'a Schemas,
    config: &Config,
    runtime: &Runtime,
    plan: Option<&PlanFile>,
) -> Cow<'a, Schemas> {
    let mut schemas = Cow::Borrowed(users_schemas);
    // The providers' versions are read only once a pack needs them.
    let mut providers = None;
    for site in &config.sites {
        for item in &site.module.items {
            let Item::Resource(resource) = item else { continue };
            if resource.subject != Subject::Resource {
                continue;
            }
            let resource_type = &resource.key.kind;
            let Some(pack) = pack_that_knows(resource_type) else { continue };
            let provider = site.module.provider_source(&resource.provider);
            if schemas.is_described(&provider, resource_type) {
                continue;
            }
            let providers = providers.get_or_insert_with(|| Providers::with_source(config, runtime, plan));
            let reader = SchemaReader { admitted_versions: providers.admitted(&provider), runtime };
            if let Some(block) = reader.resource(pack, &provider, resource_type) {
                schemas.to_mut().describe(&provider, resource_type, block);
            }
        }
    }
    schemas
}

fn pack_that_knows(resource_type: &Str) -> Option<&'static Pack> {
    super::all().iter().find(|pack| pack.resources.contains(resource_type))
}
