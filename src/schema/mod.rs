//! The schemas of the types that one root uses, for the releases of its providers that it may run.
//!
//! The `Store` makes them from what has been learnt, from `--schema` and from the packs:
//!
//! 1. `choice` picks the learnt releases that stand for the versions that the root admits.
//! 2. `learnt_block` reads the type in each of them, and `merge` makes one lenient block of those.
//! 3. `combine` weighs that block against a printed schema and a pack's.

mod block;
mod cache;
mod choice;
mod combine;
mod doubt;
mod fit;
mod learnt;
mod learnt_block;
mod lineage;
mod merge;
mod merge_checks;
mod printed;
mod printed_block;
mod relation;
mod rules;
mod store;

use std::rc::Rc;

pub use block::{Attribute, Block, Nested};
use doubt::has_passing_part;
pub use doubt::{Doubt, Doubts};
pub use learnt::{LearntFile, UnreadableFile};
pub use lineage::{without_host, without_public_host};
pub use printed::PrintedSchemas;
pub use relation::{Demand, Relation};
use rustc_hash::FxHashMap;
use store::TERRAFORMS_OWN;
pub use store::{Store, UsedType};

pub use crate::knowledge::{Nesting, Subject};
use crate::source::Str;
use crate::syntax::Body;

/// It answers only for the types that it was made for: those in the root's source and in its plan.
#[derive(Default)]
pub struct Schemas {
    /// By the name of the type.
    entries: FxHashMap<Str, Vec<Entry>>,
    identity: SchemasIdentity,
}

struct Entry {
    subject: Subject,
    /// With no public registry's host.
    provider: Str,
    schema: Rc<TypeSchema>,
}

/// Two `Schemas` with equal identities give the same answers.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct SchemasIdentity(Vec<usize>);

/// All that is known of one type, for the versions that a root admits.
#[derive(Default)]
struct TypeSchema {
    block: Option<Rc<Block>>,
    /// If the provider lacks the type, these are the types that it has.
    other_types: Option<Rc<[Str]>>,
    doubt_of_schema: Option<Rc<Doubt>>,
    doubt_of_rules: Option<Rc<Doubt>>,
    doubt_of_passing_parts: Option<Rc<Doubt>>,
    is_only_learnt: bool,
}

impl Schemas {
    fn add(&mut self, used: &UsedType, schema: Rc<TypeSchema>) {
        // The store keeps every schema that it has made, so no other gets this address.
        self.identity.0.push(Rc::as_ptr(&schema).addr());
        let entry = Entry { subject: used.subject, provider: used.provider.clone(), schema };
        self.entries.entry(used.name.clone()).or_default().push(entry);
    }

    pub fn identity(&self) -> &SchemasIdentity {
        &self.identity
    }

    /// The schema of a resource type, or of a provider's own block.
    pub fn find(&self, subject: Subject, provider: &str, name: &str) -> Option<&Block> {
        self.type_schema(subject, provider, name)?.block.as_deref()
    }

    /// How sure a refusal is. It takes what `find` takes, and also answers for a type that the provider lacks.
    pub fn doubts(&self, subject: Subject, provider: &str, name: &str) -> Doubts<'_> {
        let Some(schema) = self.type_schema(subject, provider, name) else { return Doubts::default() };
        Doubts {
            of_schema: schema.doubt_of_schema.as_deref(),
            of_rules: schema.doubt_of_rules.as_deref(),
            is_only_learnt: schema.is_only_learnt,
        }
    }

    /// As `doubts`, for one block of the source.
    pub fn doubts_about(&self, subject: Subject, provider: &str, name: &str, body: &Body) -> Doubts<'_> {
        let doubts = self.doubts(subject, provider, name);
        if let Some(TypeSchema { block: Some(block), doubt_of_passing_parts: Some(doubt), .. }) =
            self.type_schema(subject, provider, name)
            && (block.is_passing || has_passing_part(body, block))
        {
            return Doubts { of_schema: Some(doubt), of_rules: Some(doubt), ..doubts };
        }
        doubts
    }

    /// True if the provider's types are known, and this is not one of them.
    pub fn lacks(&self, subject: Subject, provider: &str, name: &str) -> bool {
        self.type_schema(subject, provider, name).is_some_and(|schema| schema.other_types.is_some())
    }

    /// True if a block of this type goes unchecked, as its provider or that provider's release is not known.
    pub fn needs_learning(&self, subject: Subject, provider: &str, name: &str) -> bool {
        let is_surely_lacking =
            self.lacks(subject, provider, name) && self.doubts(subject, provider, name).of_schema.is_none();
        provider != TERRAFORMS_OWN && self.find(subject, provider, name).is_none() && !is_surely_lacking
    }

    /// The types that a provider has. They are read only if it lacks one that is used.
    pub fn names<'a>(&'a self, subject: Subject, provider: &'a str) -> impl Iterator<Item = &'a str> {
        let entries = self.entries.values().flatten().filter(|entry| entry.is_for(subject, provider));
        let lists = entries.filter_map(|entry| entry.schema.other_types.as_deref());
        lists.max_by_key(|list| list.len()).unwrap_or_default().iter().map(Str::as_str)
    }

    fn type_schema(&self, subject: Subject, provider: &str, name: &str) -> Option<&TypeSchema> {
        let entry = self.entries.get(name)?.iter().find(|entry| entry.is_for(subject, provider))?;
        Some(&entry.schema)
    }
}

impl Entry {
    fn is_for(&self, subject: Subject, provider: &str) -> bool {
        self.subject == subject && self.provider.eq_ignore_ascii_case(without_public_host(provider))
    }
}
