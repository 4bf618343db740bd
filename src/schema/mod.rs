//! Provider schemas, as `terraform providers schema -json` prints them.
//!
//! AWS's is many megabytes, so a file is only indexed, and a resource type is read when a module uses it.

mod block;
mod doubt;
mod printed_block;
mod relation;

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

pub use crate::knowledge::{Nesting, Subject};
use crate::source::Str;
use crate::value::json::{Raw, Reader};
pub use block::{Attribute, Block, Nested};
pub use doubt::{Doubt, Doubts};
pub use relation::{Demand, Relation};
use rustc_hash::FxHashMap;
use serde::Deserialize;

#[derive(Clone)]
pub struct Schemas {
    entries: FxHashMap<(Subject, Str), Vec<Rc<Entry>>>,
    /// The providers of the entries, by what those describe.
    loaded: Vec<(Subject, Str)>,
    /// The resources that a pack describes, each with its provider and its type.
    described: Vec<(Str, Str, Rc<Block>)>,
}

struct Entry {
    /// Such as `hashicorp/aws`: the registry's host differs between Terraform and OpenTofu.
    provider: Str,
    document: Rc<String>,
    range: Range<usize>,
    block: OnceCell<Option<Rc<Block>>>,
}

impl Entry {
    fn read(&self) -> Option<Rc<Block>> {
        printed_block::read(&self.document[self.range.clone()])
    }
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
}

impl Default for Schemas {
    /// The schemas of Terraform's built-in provider.
    fn default() -> Schemas {
        let mut schemas = Schemas { entries: FxHashMap::default(), loaded: Vec::new(), described: Vec::new() };
        let added = schemas.add(include_str!("builtin.json").into());
        debug_assert!(added.is_ok());
        schemas
    }
}

impl Schemas {
    pub fn add(&mut self, text: String) -> Result<(), &'static str> {
        let document = Rc::new(text);
        let mut reader = Reader::new(&document);
        let parsed = reader.read::<Document>().filter(|_| document[reader.offset..].trim().is_empty());
        let parsed = parsed.ok_or("this is not what `terraform providers schema -json` prints")?;
        for (source, schemas) in parsed.provider_schemas {
            let provider = Str::from(without_host(&source));
            let own = schemas.provider.map(|raw| (Str::from(provider.rsplit('/').next().unwrap_or_default()), raw));
            let groups = [
                (Subject::Provider, own.into_iter().collect::<BTreeMap<_, _>>()),
                (Subject::Resource, schemas.resource_schemas),
                (Subject::Data, schemas.data_source_schemas),
                (Subject::Ephemeral, schemas.ephemeral_resource_schemas),
            ];
            for (subject, group) in groups {
                self.loaded.extend((!group.is_empty()).then(|| (subject, provider.clone())));
                for (name, raw) in group {
                    let start = raw.text().as_ptr().addr() - document.as_ptr().addr();
                    let (provider, document, range) =
                        (provider.clone(), document.clone(), start..start + raw.text().len());
                    self.entries.entry((subject, name)).or_default().push(Rc::new(Entry {
                        provider,
                        document,
                        range,
                        block: OnceCell::new(),
                    }));
                }
            }
        }
        Ok(())
    }

    /// Adds the providers' schemas of another set, as if they were read now.
    pub fn add_all(&mut self, other: &Schemas) {
        self.loaded.extend_from_slice(&other.loaded);
        for (key, entries) in &other.entries {
            self.entries.entry(key.clone()).or_default().extend_from_slice(entries);
        }
    }

    /// The schema of a resource type, or of a provider's own block. Of several, the one added last.
    pub fn find(&self, subject: Subject, provider: &str, name: &str) -> Option<&Block> {
        self.described(provider, name).filter(|_| subject == Subject::Resource).or_else(|| {
            let entry = self.entry(subject, provider, name)?;
            entry.block.get_or_init(|| entry.read()).as_deref()
        })
    }

    /// How sure a refusal is. It takes what `find` takes, and also answers for a type that the provider lacks.
    pub fn doubts(&self, _subject: Subject, _provider: &str, _name: &str) -> Doubts<'_> {
        Doubts::default()
    }

    /// Whether the provider's schema is loaded, and has no such type.
    pub fn lacks(&self, subject: Subject, provider: &str, name: &str) -> bool {
        self.is_loaded(subject, provider) && self.entry(subject, provider, name).is_none()
    }

    fn is_loaded(&self, subject: Subject, provider: &str) -> bool {
        self.loaded.iter().any(|(of, loaded)| *of == subject && loaded.eq_ignore_ascii_case(without_host(provider)))
    }

    fn entry(&self, subject: Subject, provider: &str, name: &str) -> Option<&Rc<Entry>> {
        let candidates = self.entries.get(&(subject, name.into()))?;
        candidates.iter().rfind(|entry| entry.provider.eq_ignore_ascii_case(without_host(provider)))
    }

    fn described(&self, provider: &str, name: &str) -> Option<&Block> {
        self.described.iter().find(|(of, ty, _)| ty == name && of == provider).map(|(.., block)| &**block)
    }

    pub fn is_described(&self, provider: &str, name: &str) -> bool {
        self.described(provider, name).is_some()
    }

    /// Adds a pack's schema of a resource. The provider's own wins, in all that it can say.
    pub fn describe(&mut self, provider: &str, name: &Str, mut block: Block) {
        if self.is_loaded(Subject::Resource, provider) {
            let Some(own) = self.entry(Subject::Resource, provider, name).and_then(|entry| entry.read()) else {
                return;
            };
            let annotations = std::mem::replace(&mut block, Rc::unwrap_or_clone(own));
            annotate(&mut block, &annotations);
        }
        self.described.push((provider.into(), name.clone(), Rc::new(block)));
    }

    /// The types that a provider has, if its schema is loaded.
    pub fn names<'a>(&'a self, subject: Subject, provider: &'a str) -> impl Iterator<Item = &'a str> {
        let of_provider = move |entry: &Rc<Entry>| entry.provider.eq_ignore_ascii_case(without_host(provider));
        let matching =
            self.entries.iter().filter(move |((of, _), entries)| *of == subject && entries.iter().any(of_provider));
        matching.map(|((_, name), _)| name.as_str())
    }
}

/// The last two parts of a provider's source address.
pub fn without_host(source: &str) -> &str {
    source.rmatch_indices('/').nth(1).map_or(source, |(at, _)| &source[at + 1..])
}

/// Takes from another schema what a provider does not print: its defaults and relations.
fn annotate(block: &mut Block, other: &Block) {
    block.relations.extend(other.relations.iter().filter(|it| !matches!(it.demand, Demand::ReplacedBy(_))).cloned());
    for (name, attribute) in &other.attributes {
        if let Some(own) = block.attributes.get_mut(name) {
            own.default = attribute.default.clone();
        }
    }
    for (name, nested) in &other.blocks {
        if let Some(own) = block.blocks.get_mut(name) {
            annotate(Rc::make_mut(&mut own.block), &nested.block);
        }
    }
}
