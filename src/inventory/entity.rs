//! One thing that a policy can judge: a resource, a provider, a module, a variable, an output or the whole change.

use std::borrow::Cow;

use super::meta::root_module_meta;
use super::{entries, symbols};
use crate::address::Address;
use crate::module::config::{ModuleSource, Node, Registry};
use crate::module::walk::{BlockInstance, Caveat};
use crate::plan::{ResourceChange, StateResource};
use crate::source::{Span, Str};
use crate::value::{Marks, Type, Value};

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
    /// What is done to an entity. A replace is a create and a delete.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Operations: u8 {
        const CREATE = 1;
        const UPDATE = 2;
        const NO_OP = 4;
        const DELETE = 8;
    }
}

const OPERATION_NAMES: [(Operations, &str); 4] = [
    (Operations::CREATE, "create"),
    (Operations::UPDATE, "update"),
    (Operations::NO_OP, "no-op"),
    (Operations::DELETE, "delete"),
];

impl Operations {
    pub fn named(word: &str) -> Option<Operations> {
        let (operation, _) = OPERATION_NAMES.into_iter().find(|(_, name)| *name == word)?;
        Some(operation)
    }

    pub fn names(self) -> impl Iterator<Item = &'static str> {
        OPERATION_NAMES.into_iter().filter(move |(operation, _)| self.contains(*operation)).map(|(_, name)| name)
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
    /// Why it may not exist.
    pub caveat: Caveat,
    /// It stands for all the instances of a block whose `count` or `for_each` is unknown.
    pub is_unexpanded: bool,
    pub(super) backing: Backing<'a>,
}

/// Where an entity's values come from.
pub(super) enum Backing<'a> {
    /// A resource or a data source in a plan.
    Change(&'a ResourceChange<'a>),
    /// A data source that was read while planning.
    State(&'a StateResource<'a>),
    /// A resource or a data source in source.
    Written(&'a BlockInstance),
    Stored(Box<StoredValues>),
}

/// The values of a mock, or of any entity but a resource. There are few of these, so they are not decoded on demand.
pub struct StoredValues {
    pub attrs: Value,
    pub prior_attrs: Value,
    /// The entries of `meta`, besides those that every entity has.
    pub meta: Vec<(Str, Value)>,
    pub declared_at: DeclaredAt,
}

#[derive(Clone, Copy)]
pub enum DeclaredAt {
    /// There is no source, or no block for it.
    Nowhere,
    Item(Node),
    RootModule,
    /// The header of a mock in a policy's test.
    Mock(Span),
}

impl StoredValues {
    pub(super) fn new(attrs: Value, declared_at: DeclaredAt) -> StoredValues {
        StoredValues { attrs, prior_attrs: Value::null(Type::Dynamic), meta: Vec::new(), declared_at }
    }
}

impl<'a> Entity<'a> {
    pub(super) fn new(kind: Kind, label: Cow<'a, str>, address: Address, backing: Backing<'a>) -> Entity<'a> {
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

    pub fn stored(kind: Kind, label: &str, address: impl Into<Address>, mut values: StoredValues) -> Entity<'a> {
        values.attrs = symbols::comparable(&values.attrs);
        Entity::new(kind, label.to_string().into(), address.into(), Backing::Stored(Box::new(values)))
    }

    /// A module call or instance, which a pattern matches however its source is spelt.
    pub fn module(
        kind: Kind,
        source: &ModuleSource,
        registry: Registry,
        address: impl Into<Address>,
        values: StoredValues,
    ) -> Entity<'a> {
        let entity = Entity::stored(kind, source.written.as_str(), address, values);
        Entity { other_labels: source.spellings(registry), ..entity }
    }

    pub(super) fn root_module(variables: Value, declared_at: DeclaredAt) -> Entity<'a> {
        let values = StoredValues { meta: root_module_meta(), ..StoredValues::new(variables, declared_at) };
        Entity::stored(Kind::Module, ".", "", values)
    }

    pub(super) fn whole_change(totals: Value) -> Entity<'a> {
        Entity::stored(Kind::Plan, "", "", StoredValues::new(totals, DeclaredAt::Nowhere))
    }

    /// A variable of the root module.
    pub(super) fn variable(
        name: &str,
        value: Value,
        default: Option<Value>,
        description: Value,
        declared_at: DeclaredAt,
    ) -> Entity<'a> {
        let secret_marks = value.marks & Marks::SECRET;
        let attrs = Value::object(entries([
            ("name", Value::string(name)),
            ("value", value),
            ("default", default.unwrap_or(Value::null(Type::Dynamic)).marked(secret_marks)),
            ("sensitive", Value::from(!secret_marks.is_empty())),
            ("description", description),
        ]));
        Entity::stored(Kind::Variable, name, format!("var.{name}"), StoredValues::new(attrs, declared_at))
    }

    /// An output of the root module.
    pub(super) fn output(name: &str, value: Value, is_sensitive: bool, declared_at: DeclaredAt) -> Entity<'a> {
        let attrs = entries([("name", Value::string(name)), ("value", value), ("sensitive", is_sensitive.into())]);
        Entity::stored(
            Kind::Output,
            name,
            format!("output.{name}"),
            StoredValues::new(Value::object(attrs), declared_at),
        )
    }

    /// Says that this entity exists only if that instance does.
    pub(super) fn with_caveats_of(self, block: &BlockInstance) -> Entity<'a> {
        Entity { caveat: block.caveat, is_unexpanded: block.is_unexpanded, ..self }
    }
}
