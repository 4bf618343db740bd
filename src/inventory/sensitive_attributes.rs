//! The values in a plan that a provider's schema calls sensitive.
//!
//! A plan marks none in its provider blocks, and older releases of Terraform leave them unmarked everywhere.

use rustc_hash::FxHashMap;

use super::PlanFile;
use super::planned_entities::provider_attrs;
use super::providers::provider_type;
use super::used_types::subject;
use crate::schema::{Block, Nested, Nesting, Schemas, Subject};
use crate::secrets::Secrets;
use crate::value::{Marks, Value};

pub fn collect(file: &PlanFile, schemas: &Schemas, secrets: &mut Secrets) {
    let mut search = Search { secrets, sensitive_names: FxHashMap::default() };
    for provider in file.plan.configuration.providers.values() {
        if let Some(schema) = schemas.find(Subject::Provider, &provider.full_name, provider_type(&provider.full_name)) {
            search.add_in_object(&provider_attrs(file, provider.expressions), schema);
        }
    }
    for resource in &file.plan.resource_changes {
        let Some(schema) = schemas.find(subject(resource.mode), &resource.provider, &resource.ty) else { continue };
        let names = search.sensitive_names(schema).to_vec();
        if !names.is_empty() {
            search.add_in_object(&file.or_unknown(resource.change.before(Some(&names))), schema);
            search.add_in_object(&file.or_unknown(resource.change.after(Some(&names))), schema);
        }
    }
    for data in &file.data_sources {
        let Some(schema) = schemas.find(Subject::Data, &data.provider, &data.ty) else { continue };
        let names = search.sensitive_names(schema).to_vec();
        if !names.is_empty() {
            search.add_in_object(&file.or_unknown(data.values(Some(&names))), schema);
        }
    }
}

struct Search<'a> {
    secrets: &'a mut Secrets,
    /// Equal blocks are shared, so this has an entry for each distinct one.
    sensitive_names: FxHashMap<*const Block, Vec<&'a str>>,
}

impl<'a> Search<'a> {
    /// The attributes and blocks that are sensitive, or that have something sensitive in them. Only these are decoded.
    fn sensitive_names(&mut self, schema: &'a Block) -> &[&'a str] {
        let key = std::ptr::from_ref(schema);
        if !self.sensitive_names.contains_key(&key) {
            let mut names = Vec::new();
            for name in schema.names() {
                let has_sensitive_part =
                    objects_in(schema, name).is_some_and(|nested| !self.sensitive_names(&nested.block).is_empty());
                if is_sensitive(schema, name) || has_sensitive_part {
                    names.push(name);
                }
            }
            self.sensitive_names.insert(key, names);
        }
        &self.sensitive_names[&key]
    }

    fn add_in_object(&mut self, object: &Value, schema: &Block) {
        for (name, value) in object.as_entries().unwrap_or_default() {
            // What the plan marks is collected already.
            if value.marks.contains(Marks::SENSITIVE) {
                continue;
            }
            if is_sensitive(schema, name) {
                self.secrets.add_only_to_hide(name, &value.clone().marked(Marks::SENSITIVE));
            } else if let Some(nested) = objects_in(schema, name) {
                // A plan's configuration has even a single block in a list.
                if nested.nesting == Nesting::Single && value.as_entries().is_some() {
                    self.add_in_object(value, &nested.block);
                } else {
                    for inner in value.parts() {
                        self.add_in_object(inner, &nested.block);
                    }
                }
            }
        }
    }
}

fn is_sensitive(schema: &Block, name: &str) -> bool {
    schema.attributes.get(name).is_some_and(|attribute| attribute.may_be_sensitive)
}

fn objects_in<'s>(schema: &'s Block, name: &str) -> Option<&'s Nested> {
    schema.blocks.get(name).or_else(|| schema.attributes.get(name)?.members.as_ref())
}
