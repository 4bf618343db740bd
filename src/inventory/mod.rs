//! What a change consists of, as rules see it: the same whether it comes from source, from a plan or from both.
//!
//! Given both, the plan supplies the values, and the source supplies lines, types, module inputs and references.
//! It is a view: a resource's values are decoded when a rule asks for them, and only those that it asks for.

mod address;
mod change;
mod join;
mod json_blocks;
mod literal;
mod meta;
mod place;
mod planned;
mod provider_key;
mod providers;
mod symbols;
mod written;

use std::borrow::Cow;
use std::cell::{Cell, OnceCell};

pub use address::find_item;
pub use change::Change;
pub use planned::{Conformed, PlanFile, is_constant};
pub use providers::Providers;
use rustc_hash::FxHashMap;

use crate::address::Address;
use crate::module::config::{ModuleSource, Node, Registry};
use crate::module::walk::{BlockInstance, Caveat, Evaluation};
use crate::plan::{ResourceChange, StateResource};
use crate::source::{Span, Str};
use crate::value::{Type, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Resource,
    Data,
    Provider,
    /// A module call, however many instances it has.
    Call,
    /// One instance of a module with its inputs, or the root module with its variables.
    Module,
    Variable,
    Output,
    /// The change as a whole.
    Plan,
}

bitflags::bitflags! {
    /// What is done to a thing. A replace is a create and a delete.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Operations: u8 {
        const CREATE = 1;
        const UPDATE = 2;
        const NO_OP = 4;
        const DELETE = 8;
    }
}

impl Operations {
    const NAMES: [&str; 4] = ["create", "update", "no-op", "delete"];

    pub fn named(word: &str) -> Option<Operations> {
        Operations::NAMES
            .into_iter()
            .zip(Operations::all())
            .find(|(name, _)| *name == word)
            .map(|(_, operation)| operation)
    }

    pub fn names(self) -> impl Iterator<Item = &'static str> {
        Operations::NAMES
            .into_iter()
            .zip(Operations::all())
            .filter(move |(_, each)| self.contains(*each))
            .map(|(name, _)| name)
    }
}

/// Which top-level attributes are needed. More may be given.
#[derive(Clone, Debug)]
pub enum Wanted {
    All,
    Only(Vec<Str>),
}

impl Wanted {
    pub fn and(self, other: &Wanted) -> Wanted {
        let (Wanted::Only(mut names), Wanted::Only(more)) = (self, other) else { return Wanted::All };
        names.extend_from_slice(more);
        names.sort();
        names.dedup();
        Wanted::Only(names)
    }

    fn names(&self) -> Option<Vec<&str>> {
        if let Wanted::Only(names) = self { Some(names.iter().map(Str::as_str).collect()) } else { None }
    }

    fn includes(&self, name: &Str) -> bool {
        if let Wanted::Only(names) = self { names.contains(name) } else { true }
    }
}

pub struct Entity<'a> {
    pub kind: Kind,
    /// What a policy's first label is compared with: a type, a source or a name. The root module's is `.`.
    pub label: Cow<'a, str>,
    /// The other ways to write a module's source.
    pub other_labels: Vec<String>,
    /// It is a module whose source is made from a variable that has no value here.
    pub has_unknown_label: bool,
    /// The names of the built-in packs that are for this module.
    pub packs: Vec<&'static str>,
    pub address: Address,
    pub operations: Operations,
    pub caveat: Caveat,
    pub is_unexpanded: bool,
    backing: Backing<'a>,
}

enum Backing<'a> {
    Change(&'a ResourceChange<'a>),
    /// A data source that was read while planning.
    State(&'a StateResource<'a>),
    Written(&'a BlockInstance),
    Ready(Box<Ready>),
}

/// Something of which there are few, so that its values are put together at once.
pub struct Ready {
    pub attrs: Value,
    pub prior_attrs: Value,
    pub meta: Vec<(Str, Value)>,
    pub home: Home,
}

/// Where something is declared.
#[derive(Clone, Copy)]
pub enum Home {
    Nowhere,
    Item(Node),
    RootModule,
    /// A mock in a test.
    At(Span),
}

impl Ready {
    pub fn new(attrs: Value, home: Home) -> Ready {
        Ready { attrs, prior_attrs: Value::null(Type::Dynamic), meta: Vec::new(), home }
    }
}

impl<'a> Entity<'a> {
    fn new(
        kind: Kind,
        label: impl Into<Cow<'a, str>>,
        address: impl Into<Address>,
        backing: Backing<'a>,
    ) -> Entity<'a> {
        let (label, address) = (label.into(), address.into());
        Entity {
            kind,
            label,
            other_labels: Vec::new(),
            has_unknown_label: false,
            packs: Vec::new(),
            address,
            operations: Operations::CREATE,
            caveat: None,
            is_unexpanded: false,
            backing,
        }
    }

    pub fn ready(kind: Kind, label: &str, address: impl Into<Address>, mut ready: Ready) -> Entity<'a> {
        ready.attrs = symbols::comparable(&ready.attrs);
        Entity::new(kind, label.to_string(), address.into(), Backing::Ready(Box::new(ready)))
    }

    /// A module call or instance, which a pattern matches however its source is spelt.
    pub fn module(
        kind: Kind,
        source: &ModuleSource,
        registry: Registry,
        address: impl Into<Address>,
        ready: Ready,
    ) -> Entity<'a> {
        Entity {
            other_labels: source.spellings(registry),
            ..Entity::ready(kind, source.written.as_str(), address, ready)
        }
    }
}

#[derive(Default)]
pub struct Inventory<'a> {
    pub entities: Vec<Entity<'a>>,
    /// Some module is not on disk, so there may be more than we see.
    pub is_partial: bool,
    pub is_mocked: bool,
    plan: Option<&'a PlanFile<'a>>,
    source: Option<&'a Evaluation<'a>>,
    /// The source has changed since the plan was made, so it supplies only lines.
    is_stale: bool,
    providers: Providers,
    written: OnceCell<FxHashMap<Address, usize>>,
    /// The resource that was last given a finding, and its attributes. It may have one for each of its elements.
    last_placed: Cell<Option<(Address, Value)>>,
}

impl<'a> Inventory<'a> {
    /// It has every resource and data source, and the other things of the kinds that are needed.
    pub fn new(change: Change<'a>, needs: &dyn Fn(Kind) -> bool) -> Inventory<'a> {
        let (plan, source, is_stale) = (change.plan(), change.source(), change.has_stale_source());
        let providers = Providers::new(plan, source.map(|source| (source.config(), source.runtime())));
        let is_partial = plan.is_none() && source.is_some_and(|source| !source.config().missing_modules().is_empty());
        let mut inventory = Inventory { plan, source, is_stale, providers, is_partial, ..Inventory::default() };
        for kind in [
            Kind::Plan,
            Kind::Variable,
            Kind::Provider,
            Kind::Call,
            Kind::Module,
            Kind::Data,
            Kind::Resource,
            Kind::Output,
        ] {
            let is_in_plan = matches!(kind, Kind::Plan | Kind::Resource | Kind::Data | Kind::Output);
            let found = match (plan, inventory.trusted_source()) {
                _ if !needs(kind) && !matches!(kind, Kind::Resource | Kind::Data) => continue,
                (Some(plan), source) if is_in_plan || source.is_none() => inventory.planned(plan, kind),
                (_, Some(source)) => inventory.declared(source, kind),
                (_, None) => continue,
            };
            inventory.entities.extend(found);
        }
        inventory
    }

    pub fn mocked(entities: Vec<Entity<'a>>) -> Inventory<'a> {
        Inventory { entities, is_mocked: true, ..Inventory::default() }
    }

    pub fn is_plan(&self) -> bool {
        self.plan.is_some()
    }

    pub fn has_source(&self) -> bool {
        self.trusted_source().is_some()
    }

    /// True if there is a source, but it is not the one that the plan was made from.
    pub fn is_stale(&self) -> bool {
        self.is_stale
    }

    fn trusted_source(&self) -> Option<&'a Evaluation<'a>> {
        self.source.filter(|_| !self.is_stale)
    }

    /// The instance that the source makes at an address.
    fn written_at(&self, address: &str) -> Option<&'a BlockInstance> {
        let blocks = &self.source?.blocks;
        let index = self.written.get_or_init(|| blocks.iter().map(|block| block.address.clone()).zip(0..).collect());
        index.get(address).map(|at| &blocks[*at])
    }

    pub fn attrs(&self, entity: &Entity, wanted: &Wanted) -> Value {
        match &entity.backing {
            Backing::Change(change) => self.planned_attrs(change, wanted),
            Backing::State(resource) => self.decoded(resource.values(wanted.names().as_deref())),
            Backing::Written(block) => self.written_attrs(block, wanted),
            Backing::Ready(ready) => ready.attrs.clone(),
        }
    }

    pub fn prior_attrs(&self, entity: &Entity, wanted: &Wanted) -> Value {
        match &entity.backing {
            Backing::Change(change) => self.decoded(change.change.before(wanted.names().as_deref())),
            Backing::Ready(ready) => ready.prior_attrs.clone(),
            Backing::State(_) | Backing::Written(_) => Value::null(Type::Dynamic),
        }
    }
}

/// An object from names that are written out.
fn record<const N: usize>(pairs: [(&str, Value); N]) -> Vec<(Str, Value)> {
    pairs.into_iter().map(|(name, value)| (name.into(), value)).collect()
}

fn text_or_null(text: Option<&str>) -> Value {
    text.map_or(Value::null(Type::String), Value::string)
}
