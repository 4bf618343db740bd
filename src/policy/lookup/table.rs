//! The entities of one type, and a search among them.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::column::{CandidateRows, Column};
use super::{Lookup, Matches};
use crate::eval::SourceReading;
use crate::inventory::{Entity, Inventory, Wanted};
use crate::meter;
use crate::source::Str;
use crate::value::{Marks, Value};

/// The result of a search is cached if it has at least this many likely rows.
const FEWEST_ROWS_TO_CACHE: usize = 16;

#[derive(Default)]
pub struct Table {
    rows: Vec<Row>,
    /// Every index into `rows`, for a search with no filter.
    all_row_numbers: Vec<usize>,
    /// By the attribute's name. Each is built when a filter first names it.
    columns: RefCell<FxHashMap<Str, Rc<Column>>>,
    /// The results of long searches, by their first likely row. Many resources may make the same search.
    cached_searches: RefCell<FxHashMap<usize, Vec<CachedSearch>>>,
    /// The result of `getinstances`.
    instances: OnceCell<Value>,
}

struct Row {
    /// An index into the inventory's `entities`.
    entity_index: usize,
    /// All the entity's attributes, once it has matched a search.
    attrs: OnceCell<Value>,
}

struct CachedSearch {
    query: Query,
    matches: Matches,
}

/// What a search asks for.
#[derive(PartialEq)]
pub struct Query {
    /// The value that each of these attributes must have.
    filter: Vec<(Str, Value)>,
    /// The marks in the filter. Equal values with other marks may have other matches.
    marks: Marks,
    /// An entity that leaves an attribute out may match, since a provider may set it.
    omitted_may_match: bool,
}

impl Query {
    pub fn new(filter: &[(Str, Value)], reading: SourceReading, inventory: &Inventory) -> Query {
        let filter: Vec<_> = filter.iter().map(|(name, wanted)| (name.clone(), inventory.join_key(wanted))).collect();
        let marks = filter.iter().map(|(_, wanted)| wanted.deep_marks()).collect();
        Query { filter, marks, omitted_may_match: reading != SourceReading::SourceIsComplete }
    }

    pub fn marks(&self) -> Marks {
        self.marks
    }

    /// A query with an unknown in it may not equal itself, and then it would never be found in the cache.
    fn equals_itself(&self) -> bool {
        self.filter.iter().all(|(_, wanted)| wanted.equals(wanted) == Some(true))
    }

    /// True if the entity stands for an unknown number of instances only because the number of its module's instances
    /// is unknown, and the filter refers to something in that module. Exactly one instance then matches.
    fn selects_one_instance_of(&self, entity: &Entity) -> bool {
        let repeated = entity.address.up_to_unknown_key().unwrap_or(&entity.address);
        let mut symbols = self.filter.iter().filter_map(|(_, wanted)| wanted.comparable_symbol());
        symbols.any(|symbol| symbol.instance.is_within(repeated))
    }
}

impl Table {
    pub fn add_row(&mut self, entity_index: usize) {
        self.all_row_numbers.push(self.rows.len());
        self.rows.push(Row { entity_index, attrs: OnceCell::new() });
    }

    pub fn search<'a>(&'a self, query: Query, lookup: &'a Lookup<'a>) -> Search<'a> {
        let columns = query.filter.iter().map(|(name, _)| self.column(name, lookup.inventory)).collect();
        Search { table: self, lookup, query, columns }
    }

    pub fn instances(&self, lookup: &Lookup) -> Value {
        self.instances.get_or_init(|| self.list_instances(lookup)).clone()
    }

    fn list_instances(&self, lookup: &Lookup) -> Value {
        let mut instances = Vec::new();
        for row in &self.rows {
            if meter::check().is_err() {
                break;
            }
            let entity = &lookup.inventory.entities[row.entity_index];
            let is_certain_to_exist = !entity.is_unexpanded && entity.caveat.is_none();
            if is_certain_to_exist {
                instances.push(Value::object([
                    ("address".into(), lookup.conceal(&Value::string(entity.address.as_str()))),
                    ("provider".into(), lookup.inventory.provider_configuration(entity)),
                    ("attrs".into(), lookup.concealed_attrs(entity)),
                ]));
            }
        }
        Value::tuple(instances)
    }

    fn column(&self, name: &Str, inventory: &Inventory) -> Rc<Column> {
        let mut columns = self.columns.borrow_mut();
        columns.entry(name.clone()).or_insert_with(|| Rc::new(self.build_column(name, inventory))).clone()
    }

    fn build_column(&self, name: &Str, inventory: &Inventory) -> Column {
        let wanted = Wanted::Only(vec![name.clone()]);
        let mut column = Column::default();
        for row in &self.rows {
            let attrs = inventory.attrs(&inventory.entities[row.entity_index], &wanted);
            match attrs.get(name) {
                Some(value) if attrs.has_assumed_default(value) => column.push_omitted(),
                Some(value) => column.push_value(inventory.join_key(value)),
                None if attrs.is_open() => column.push_omitted(),
                None => column.push_nonexistent(),
            }
        }
        column
    }

    fn cached_matches(&self, first_row: usize, query: &Query) -> Option<Matches> {
        let cached_searches = self.cached_searches.borrow();
        let search = cached_searches.get(&first_row)?.iter().find(|search| search.query == *query)?;
        Some(search.matches.clone())
    }

    fn cache(&self, first_row: usize, search: CachedSearch) {
        self.cached_searches.borrow_mut().entry(first_row).or_default().push(search);
    }
}

/// One query on one table.
pub struct Search<'a> {
    table: &'a Table,
    lookup: &'a Lookup<'a>,
    query: Query,
    /// One for each attribute of the filter, in the same order.
    columns: Vec<Rc<Column>>,
}

/// How one row compares with the filter.
enum Comparison<'a> {
    Equal,
    Different,
    /// No attribute is certain to differ, and this is the first that cannot be compared.
    Undecided {
        attribute: &'a Str,
    },
}

impl Search<'_> {
    /// True if some entity's source leaves out an attribute that the filter names.
    pub fn reads_omitted_attribute(&self) -> bool {
        self.columns.iter().any(|column| column.has_omitted())
    }

    pub fn run(self) -> Matches {
        let candidates = self.fewest_candidates();
        if candidates.likely.len() < FEWEST_ROWS_TO_CACHE {
            return self.compare_rows(&candidates);
        }
        let first_row = candidates.likely[0];
        if let Some(matches) = self.table.cached_matches(first_row, &self.query) {
            return matches;
        }
        let matches = self.compare_rows(&candidates);
        if self.query.equals_itself() {
            self.table.cache(first_row, CachedSearch { query: self.query, matches: matches.clone() });
        }
        matches
    }

    /// The candidates of the column that has the fewest. With no filter, every row is likely.
    fn fewest_candidates(&self) -> CandidateRows<'_> {
        let columns = self.columns.iter().zip(&self.query.filter);
        let candidates = columns.map(|(column, (_, wanted))| column.candidates(wanted, self.query.omitted_may_match));
        match candidates.min_by_key(CandidateRows::count) {
            Some(fewest) => fewest,
            None => CandidateRows { likely: &self.table.all_row_numbers, possible: Vec::new() },
        }
    }

    fn compare_rows(&self, candidates: &CandidateRows) -> Matches {
        let mut certain = Vec::new();
        let mut open_question = None;
        for &row in candidates.likely {
            if meter::afford(meter::EXPRESSION).is_err() {
                break;
            }
            let entity = self.entity(row);
            match self.compare(row) {
                Comparison::Different => {}
                Comparison::Undecided { attribute } => open_question = Some(whether_it_matches(entity, attribute)),
                Comparison::Equal if entity.is_unexpanded && !self.query.selects_one_instance_of(entity) => {
                    open_question = Some(format!("how many of {} there are", entity.address));
                }
                Comparison::Equal => {
                    let attrs = self.table.rows[row].attrs.get_or_init(|| self.lookup.concealed_attrs(entity));
                    certain.push(attrs.clone());
                }
            }
        }
        if open_question.is_none() {
            open_question = self.first_open_question(&candidates.possible);
        }
        Matches::new(Value::tuple(certain), open_question)
    }

    /// One question is enough to leave the result open, and looking for more would make a join quadratic.
    fn first_open_question(&self, groups_of_rows: &[&[usize]]) -> Option<String> {
        for &row in groups_of_rows.iter().copied().flatten() {
            if meter::afford(meter::EXPRESSION).is_err() {
                break;
            }
            if let Comparison::Undecided { attribute } = self.compare(row) {
                return Some(whether_it_matches(self.entity(row), attribute));
            }
        }
        None
    }

    fn compare(&self, row: usize) -> Comparison<'_> {
        let mut first_undecided = None;
        for (column, (attribute, wanted)) in self.columns.iter().zip(&self.query.filter) {
            match column.row_equals(row, wanted, self.query.omitted_may_match) {
                Some(true) => {}
                Some(false) => return Comparison::Different,
                None => first_undecided = first_undecided.or(Some(attribute)),
            }
        }
        match first_undecided {
            Some(attribute) => Comparison::Undecided { attribute },
            None => Comparison::Equal,
        }
    }

    fn entity(&self, row: usize) -> &Entity<'_> {
        &self.lookup.inventory.entities[self.table.rows[row].entity_index]
    }
}

fn whether_it_matches(entity: &Entity, attribute: &str) -> String {
    format!("whether {}.{attribute} matches", entity.address)
}
