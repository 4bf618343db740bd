//! Finding the resources or data sources of a type whose attributes have certain values.
//!
//! The entities of one type make a `Table`, with a row for each. An attribute that a filter names gets a `Column`,
//! which indexes the rows by their values, so that a join does not compare every entity with every other.

mod column;
mod table;

use std::cell::OnceCell;

use rustc_hash::FxHashMap;
use table::{Query, Table};

use crate::eval::SourceReading;
use crate::inventory::{Entity, Inventory, Kind, Operations, Wanted};
use crate::secrets::conceal_from_policy;
use crate::source::Str;
use crate::value::{Marks, Value};

/// An inventory, with the indexes that have been built for it so far.
pub struct Lookup<'a> {
    pub inventory: &'a Inventory<'a>,
    /// True for a text that has a copy of a known secret in it.
    holds_secret: &'a dyn Fn(&str) -> bool,
    /// By kind and type.
    tables: OnceCell<FxHashMap<(Kind, Str), Table>>,
}

/// What a search has found.
#[derive(Clone)]
pub struct Matches {
    /// The attributes of every match. It is an unknown list if there is an open question.
    pub list: Value,
    /// A tuple with the attributes of each entity that is certain to match.
    pub certain: Value,
    /// Why there may be more matches than the certain ones, such as "whether aws_vpc.main.id matches".
    pub open_question: Option<String>,
}

impl Matches {
    fn new(certain: Value, open_question: Option<String>) -> Matches {
        let list = if open_question.is_some() { Value::list_starting_with(certain.clone()) } else { certain.clone() };
        Matches { list, certain, open_question }
    }
}

impl<'a> Lookup<'a> {
    pub fn new(inventory: &'a Inventory<'a>, holds_secret: &'a dyn Fn(&str) -> bool) -> Lookup<'a> {
        Lookup { inventory, holds_secret, tables: OnceCell::new() }
    }

    /// The value with its secrets marked, so that no message of a policy can show them.
    pub fn conceal(&self, value: &Value) -> Value {
        conceal_from_policy(value, self.holds_secret)
    }

    /// The entities of a kind and type whose attributes equal those of the filter.
    pub fn find(&self, kind: Kind, ty: &str, filter: &[(Str, Value)], reading: SourceReading) -> Matches {
        let source_may_be_incomplete = reading != SourceReading::SourceIsComplete;
        let query = Query::new(filter, reading, self.inventory);
        let mut marks = query.marks() & Marks::UNCERTAIN;

        let mut matches = match self.table(kind, ty) {
            Some(table) => {
                let search = table.search(query, self);
                if search.reads_omitted_attribute() {
                    marks |= Marks::ASSUMED;
                }
                search.run()
            }
            None => Matches::new(Value::tuple([]), None),
        };

        if self.inventory.is_partial {
            marks |= Marks::ASSUMED;
            if kind == Kind::Resource && source_may_be_incomplete && matches.open_question.is_none() {
                let question = format!("whether a module that is not on disk has a matching {ty}");
                matches = Matches::new(matches.certain, Some(question));
            }
        }
        Matches { list: matches.list.marked(marks), ..matches }
    }

    /// The resources of a type that are certain to exist, each with its address and its provider's configuration.
    pub fn instances(&self, ty: &str) -> Value {
        match self.table(Kind::Resource, ty) {
            Some(table) => table.instances(self),
            None => Value::tuple([]),
        }
    }

    fn concealed_attrs(&self, entity: &Entity) -> Value {
        self.conceal(&self.inventory.attrs(entity, &Wanted::All))
    }

    fn table(&self, kind: Kind, ty: &str) -> Option<&Table> {
        self.tables.get_or_init(|| tables_of(self.inventory)).get(&(kind, ty.into()))
    }
}

/// A table for each type of resource or data source. Those that are only deleted are left out.
fn tables_of(inventory: &Inventory) -> FxHashMap<(Kind, Str), Table> {
    let mut tables = FxHashMap::<_, Table>::default();
    for (entity_index, entity) in inventory.entities.iter().enumerate() {
        if matches!(entity.kind, Kind::Resource | Kind::Data) && entity.operations != Operations::DELETE {
            tables.entry((entity.kind, Str::new(&entity.label))).or_default().add_row(entity_index);
        }
    }
    tables
}
