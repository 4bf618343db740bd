//! What a change consists of, as rules see it: the same whether it comes from source, from a plan or from both.
//!
//! Given both, the plan supplies the values, and the source supplies lines, types, module inputs and references.
//! It is a view: a resource's values are decoded when a rule asks for them, and only those that it asks for.
//!
//! Policies read its entities. The `secrets/*` rules read what it spells out, what it prints, and its user data.

mod change;
mod completion;
mod entity;
mod find_block;
mod is_literal;
mod join;
mod json_blocks;
mod merged_tags;
mod meta;
mod place;
mod plan_file;
mod planned_attrs;
mod planned_entities;
mod printed;
mod provider_config;
mod provider_name;
mod providers;
mod root_variables;
mod secrets;
mod sensitive_attributes;
mod spelled_out;
mod symbols;
mod totals;
mod used_types;
mod user_data;
mod wanted;
mod written_attrs;
mod written_entities;

use std::cell::{Cell, OnceCell, RefCell};

pub use change::Change;
use entity::Backing;
pub use entity::{DeclaredAt, Entity, Kind, Operations, StoredValues};
pub use find_block::{FoundItem, find_item};
use place::PlacedResource;
pub use plan_file::{PlanFile, TypedInputs, is_constant};
pub use printed::PrintedPart;
use provider_config::ProviderBlock;
pub use providers::Providers;
pub use root_variables::RootVariable;
use rustc_hash::FxHashMap;
pub use spelled_out::{Literal, Sensitivity};
pub use used_types::used_types;
pub use user_data::{UserDataSecret, is_user_data};
pub use wanted::Wanted;

use crate::address::Address;
use crate::module::walk::{BlockInstance, Evaluation};
use crate::source::Str;
use crate::value::{Type, Value};

/// The order in which entities are listed.
const KINDS: [Kind; 8] =
    [Kind::Plan, Kind::Variable, Kind::Provider, Kind::Call, Kind::Module, Kind::Data, Kind::Resource, Kind::Output];

#[derive(Default)]
pub struct Inventory<'a> {
    pub entities: Vec<Entity<'a>>,
    /// Some module is not on disk, so there may be more than we see.
    pub is_partial: bool,
    /// `None` if the entities are the mocks of a policy's test.
    change: Option<Change<'a>>,
    providers: Providers,

    // The rest are caches.
    /// Positions in the source's `blocks`.
    written_by_address: OnceCell<FxHashMap<Address, usize>>,
    provider_blocks: OnceCell<Vec<ProviderBlock>>,
    /// By the key that the plan gives a provider's configuration.
    planned_provider_arguments: RefCell<FxHashMap<String, Value>>,
    last_placed: Cell<Option<PlacedResource>>,
    possible_secrets: OnceCell<Vec<Literal>>,
    user_data_secrets: OnceCell<Vec<UserDataSecret>>,
}

impl<'a> Inventory<'a> {
    /// It lists every resource and data source, and the other entities of the kinds that are needed.
    pub fn new(change: Change<'a>, needs: &dyn Fn(Kind) -> bool) -> Inventory<'a> {
        let mut inventory = Inventory::without_entities(change);
        inventory.providers = Providers::of_change(change);
        for kind in KINDS {
            if matches!(kind, Kind::Resource | Kind::Data) || needs(kind) {
                let entities = inventory.entities_of_kind(change, kind);
                inventory.entities.extend(entities);
            }
        }
        inventory
    }

    /// For readers that need no entities. It costs nothing to make.
    pub fn without_entities(change: Change<'a>) -> Inventory<'a> {
        let is_partial = matches!(change, Change::Source(source) if !source.config().missing_modules().is_empty());
        Inventory { change: Some(change), is_partial, ..Inventory::default() }
    }

    pub fn mocked(entities: Vec<Entity<'a>>) -> Inventory<'a> {
        Inventory { entities, ..Inventory::default() }
    }

    fn entities_of_kind(&self, change: Change<'a>, kind: Kind) -> Vec<Entity<'a>> {
        let source_knows_more = matches!(kind, Kind::Variable | Kind::Provider | Kind::Call | Kind::Module);
        match change {
            Change::Source(source) => self.written_entities(source, kind),
            Change::PlanWithSource { source, .. } if source_knows_more => self.written_entities(source, kind),
            Change::Plan(plan) | Change::PlanWithSource { plan, .. } | Change::PlanWithStaleSource { plan, .. } => {
                self.planned_entities(plan, kind)
            }
        }
    }

    pub fn is_mocked(&self) -> bool {
        self.change.is_none()
    }

    pub fn is_plan(&self) -> bool {
        self.plan().is_some()
    }

    /// True if there is a source that is not stale.
    pub fn has_source(&self) -> bool {
        self.source().is_some() && !self.is_stale()
    }

    /// True if there is a source, but it is not the one that the plan was made from.
    pub fn is_stale(&self) -> bool {
        self.change.is_some_and(Change::has_stale_source)
    }

    /// The source, if it is checked with no plan.
    pub fn source_alone(&self) -> Option<&'a Evaluation<'a>> {
        if self.is_plan() { None } else { self.source() }
    }

    fn plan(&self) -> Option<&'a PlanFile<'a>> {
        self.change?.plan()
    }

    /// The source, even if it is stale.
    fn source(&self) -> Option<&'a Evaluation<'a>> {
        self.change?.source()
    }

    /// The instance that the source makes at an address, even if the source is stale.
    fn written_instance(&self, address: &str) -> Option<&'a BlockInstance> {
        let blocks = &self.source()?.blocks;
        let by_address = self.written_by_address.get_or_init(|| {
            blocks.iter().enumerate().map(|(position, block)| (block.address.clone(), position)).collect()
        });
        Some(&blocks[*by_address.get(address)?])
    }

    /// What the source sets in the instance at an address, unless the source is stale.
    fn written_attributes(&self, address: &str) -> Option<&'a Value> {
        if self.is_stale() { None } else { Some(&self.written_instance(address)?.attributes) }
    }

    pub fn attrs(&self, entity: &Entity, wanted: &Wanted) -> Value {
        match &entity.backing {
            Backing::Change(change) => self.planned_attrs(change, wanted),
            Backing::State(resource) => self.decoded(resource.values(wanted.names().as_deref())),
            Backing::Written(block) => self.written_attrs(block, wanted),
            Backing::Stored(values) => values.attrs.clone(),
        }
    }

    pub fn prior_attrs(&self, entity: &Entity, wanted: &Wanted) -> Value {
        match &entity.backing {
            Backing::Change(change) => self.decoded(change.change.before(wanted.names().as_deref())),
            Backing::Stored(values) => values.prior_attrs.clone(),
            Backing::State(_) | Backing::Written(_) => Value::null(Type::Dynamic),
        }
    }
}

/// The entries of an object, from keys that are written out.
fn entries<const N: usize>(pairs: [(&str, Value); N]) -> Vec<(Str, Value)> {
    pairs.into_iter().map(|(name, value)| (name.into(), value)).collect()
}

fn text_or_null(text: Option<&str>) -> Value {
    text.map_or(Value::null(Type::String), Value::string)
}

fn tuple_of_strings(words: &[&str]) -> Value {
    Value::tuple(words.iter().copied().map(Value::string))
}
