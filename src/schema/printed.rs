//! Provider schemas, as `terraform providers schema -json` prints them.
//!
//! AWS's is many megabytes, so a file is only indexed, and a resource type is read when a module uses it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use serde::Deserialize;

use super::{Block, Subject, printed_block, without_host};
use crate::files::path;
use crate::source::Str;
use crate::value::json::{Raw, Reader};

#[derive(Clone)]
pub struct PrintedSchemas {
    /// In the order in which they were added.
    groups: Vec<Rc<Group>>,
}

/// The resource types of one provider in one file, or its data sources, and so on.
struct Group {
    subject: Subject,
    /// Such as `hashicorp/aws`: the registry's host differs between Terraform and OpenTofu.
    provider: Str,
    document: Rc<String>,
    /// Where each type is in the document.
    ranges: BTreeMap<Str, Range<usize>>,
}

#[derive(Deserialize)]
struct Document<'a> {
    #[serde(borrow)]
    provider_schemas: BTreeMap<Str, ProviderSchemas<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct ProviderSchemas<'a> {
    provider: Option<Raw<'a>>,
    resource_schemas: BTreeMap<Str, Raw<'a>>,
    data_source_schemas: BTreeMap<Str, Raw<'a>>,
    ephemeral_resource_schemas: BTreeMap<Str, Raw<'a>>,
    action_schemas: BTreeMap<Str, Raw<'a>>,
}

impl Default for PrintedSchemas {
    /// The schemas of Terraform's built-in provider.
    fn default() -> PrintedSchemas {
        let mut schemas = PrintedSchemas { groups: Vec::new() };
        let added = schemas.add(include_str!("builtin.json").into());
        debug_assert!(added.is_ok());
        schemas
    }
}

impl PrintedSchemas {
    pub fn add(&mut self, text: String) -> Result<(), &'static str> {
        let document = Rc::new(text);
        let mut reader = Reader::new(&document);
        let parsed = reader.read::<Document>().filter(|_| document[reader.offset..].trim().is_empty());
        let parsed = parsed.ok_or("this is not what `terraform providers schema -json` prints")?;
        for (source, schemas) in parsed.provider_schemas {
            let provider = Str::from(without_host(&source));
            let own_block = schemas.provider.map(|raw| (Str::from(path::file_name(&provider)), raw));
            let by_subject = [
                (Subject::Provider, own_block.into_iter().collect::<BTreeMap<_, _>>()),
                (Subject::Resource, schemas.resource_schemas),
                (Subject::Data, schemas.data_source_schemas),
                (Subject::Ephemeral, schemas.ephemeral_resource_schemas),
                (Subject::Action, schemas.action_schemas),
            ];
            for (subject, types) in by_subject.into_iter().filter(|(_, types)| !types.is_empty()) {
                let mut ranges = BTreeMap::new();
                for (name, raw) in types {
                    let start = raw.text().as_ptr().addr() - document.as_ptr().addr();
                    ranges.insert(name, start..start + raw.text().len());
                }
                self.groups.push(Rc::new(Group {
                    subject,
                    provider: provider.clone(),
                    document: document.clone(),
                    ranges,
                }));
            }
        }
        Ok(())
    }

    /// Adds the schemas of another set, as if they were read now.
    pub fn add_all(&mut self, other: &PrintedSchemas) {
        self.groups.extend_from_slice(&other.groups);
    }

    /// True if some file has types of this kind for the provider.
    pub(super) fn covers(&self, subject: Subject, provider: &str) -> bool {
        self.groups_of(subject, provider).next().is_some()
    }

    /// The JSON of a type. Of several, the one added last.
    fn json(&self, subject: Subject, provider: &str, name: &str) -> Option<&str> {
        let group = self.groups_of(subject, provider).filter(|group| group.ranges.contains_key(name)).last()?;
        Some(&group.document[group.ranges[name].clone()])
    }

    pub(super) fn has(&self, subject: Subject, provider: &str, name: &str) -> bool {
        self.json(subject, provider, name).is_some()
    }

    pub(super) fn block(&self, subject: Subject, provider: &str, name: &str) -> Option<Rc<Block>> {
        printed_block::read(self.json(subject, provider, name)?)
    }

    pub(super) fn names(&self, subject: Subject, provider: &str) -> Rc<[Str]> {
        self.groups_of(subject, provider).flat_map(|group| group.ranges.keys().cloned()).collect()
    }

    fn groups_of(&self, subject: Subject, provider: &str) -> impl Iterator<Item = &Rc<Group>> {
        let provider = without_host(provider);
        self.groups
            .iter()
            .filter(move |group| group.subject == subject && group.provider.eq_ignore_ascii_case(provider))
    }
}
