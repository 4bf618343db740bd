//! `getresources` and `getdatasource`: finding other things in the inventory, by an index.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::eval::SourceReading;
use crate::inventory::{Entity, Inventory, Kind, Operations, Wanted};
use crate::meter;
use crate::secrets::conceal_from_policy;
use crate::source::Str;
use crate::value::{Marks, Symbol, Value};

pub struct Lookup<'a> {
    pub inventory: &'a Inventory<'a>,
    pub holds_secret: &'a dyn Fn(&str) -> bool,
    by_type: OnceCell<FxHashMap<(Kind, Str), Candidates>>,
}

/// Everything of one type that will exist.
#[derive(Default)]
struct Candidates {
    /// Each one's place in the inventory, and its attributes once it has matched.
    entities: Vec<(usize, OnceCell<Value>)>,
    /// All the positions in `entities`.
    rows: Vec<usize>,
    columns: RefCell<FxHashMap<Str, Rc<Column>>>,
    /// The answers that took long, by the first row that they looked at. Many resources may ask the same.
    kept: RefCell<FxHashMap<usize, Vec<(Question, Matches)>>>,
    instances: OnceCell<Value>,
}

#[derive(PartialEq)]
struct Question {
    filter: Vec<(Str, Value)>,
    /// Equal values with other marks may have other answers.
    marks: Marks,
    /// A candidate that leaves an attribute out may match it, since a provider may set it.
    absent_may_match: bool,
}

/// An answer is kept if it took at least this many rows.
const MANY: usize = 16;

/// One attribute of every candidate, and who has which value.
#[derive(Default)]
struct Column {
    values: Vec<Option<Value>>,
    /// By `conversion_key`.
    by_value: FxHashMap<Value, Vec<usize>>,
    by_symbol: FxHashMap<Symbol, Vec<usize>>,
    /// Null or empty text, which no id is.
    blank: Vec<usize>,
    /// Any other known value.
    known: Vec<usize>,
    /// The `id` or `arn` of some instance, by its type and which of the two it is. Each sort has one as an example.
    identities: BTreeMap<(Str, Str), (Symbol, Vec<usize>)>,
    /// Any other unknown.
    vague: Vec<usize>,
    /// The source does not set it, though a provider may.
    absent: Vec<usize>,
}

#[derive(Clone)]
pub struct Matches {
    /// Unknown if there may be more than the certain ones.
    pub list: Value,
    /// A tuple.
    pub certain: Value,
    /// A comparison that could not be made.
    pub doubt: Option<String>,
}

impl Matches {
    fn new(certain: Value, doubt: Option<String>) -> Matches {
        let list = if doubt.is_some() { Value::list_starting_with(certain.clone()) } else { certain.clone() };
        Matches { list, certain, doubt }
    }
}

impl<'a> Lookup<'a> {
    pub fn new(inventory: &'a Inventory<'a>, holds_secret: &'a dyn Fn(&str) -> bool) -> Lookup<'a> {
        Lookup { inventory, holds_secret, by_type: OnceCell::new() }
    }

    /// The things of a type whose attributes equal those of the filter.
    pub fn find(&self, kind: Kind, ty: &str, filter: &[(Str, Value)], stance: SourceReading) -> Matches {
        let none = Candidates::default();
        let candidates = self.by_type().get(&(kind, ty.into())).unwrap_or(&none);
        let filter: Vec<_> = filter.iter().map(|(key, value)| (key.clone(), self.inventory.join_key(value))).collect();
        let columns: Vec<_> = filter.iter().map(|(key, _)| self.column(candidates, key)).collect();
        let wanted_marks: Marks = filter.iter().map(|(_, wanted)| wanted.deep_marks()).collect();
        let question =
            Question { filter, marks: wanted_marks, absent_may_match: stance != SourceReading::SourceIsComplete };

        let mut found = self.answer(candidates, &columns, question);
        let mut marks = wanted_marks & Marks::UNCERTAIN;
        if self.inventory.is_partial || columns.iter().any(|column| !column.absent.is_empty()) {
            marks |= Marks::ASSUMED;
        }
        let may_be_more =
            self.inventory.is_partial && kind == Kind::Resource && stance != SourceReading::SourceIsComplete;
        if may_be_more && found.doubt.is_none() {
            found =
                Matches::new(found.certain, Some(format!("whether a module that is not on disk has a matching {ty}")));
        }
        Matches { list: found.list.marked(marks), ..found }
    }

    fn answer(&self, candidates: &Candidates, columns: &[Rc<Column>], question: Question) -> Matches {
        let choices = columns.iter().zip(&question.filter);
        let (likely, possible) = choices
            .map(|(column, (_, wanted))| column.choices(wanted, question.absent_may_match))
            .min_by_key(|(likely, possible)| likely.len() + possible.iter().map(|rows| rows.len()).sum::<usize>())
            .unwrap_or((&candidates.rows, Vec::new()));

        let key = likely.first().copied().filter(|_| likely.len() >= MANY);
        if let Some(key) = key
            && let Some(kept) = candidates.kept.borrow().get(&key)
            && let Some((_, found)) = kept.iter().find(|(asked, _)| *asked == question)
        {
            return found.clone();
        }
        let possible = possible.into_iter().flatten().map(|row| (*row, false));
        let mut rows = likely.iter().map(|row| (*row, true)).chain(possible);
        let found = self.compare(candidates, &mut rows, columns, &question);
        // A filter with an unknown in it may not even equal itself, and so would never be found.
        if let Some(key) = key.filter(|_| question.filter.iter().all(|(_, wanted)| wanted.equals(wanted) == Some(true)))
        {
            candidates.kept.borrow_mut().entry(key).or_default().push((question, found.clone()));
        }
        found
    }

    /// Each row comes with whether it may be certain to match.
    fn compare(
        &self,
        candidates: &Candidates,
        rows: &mut dyn Iterator<Item = (usize, bool)>,
        columns: &[Rc<Column>],
        Question { filter, absent_may_match, .. }: &Question,
    ) -> Matches {
        let (mut certain, mut doubt) = (Vec::new(), None);
        for (row, is_likely) in rows {
            // One doubt is enough to leave the result open, and looking on would make a join quadratic.
            if !is_likely && doubt.is_some() || meter::afford(meter::EXPRESSION).is_err() {
                break;
            }
            let (index, attrs) = &candidates.entities[row];
            let entity = &self.inventory.entities[*index];
            let answer = |(column, (_, wanted)): (&Rc<Column>, &(Str, Value))| match &column.values[row] {
                Some(value) => value.resembles(wanted),
                None if *absent_may_match && column.absent.binary_search(&row).is_ok() => None,
                None => Some(false),
            };
            let answers: Vec<_> = columns.iter().zip(filter).map(answer).collect();
            match answers.iter().position(Option::is_none) {
                _ if answers.contains(&Some(false)) => {}
                None if !is_likely => {}
                Some(key) => doubt = Some(format!("whether {}.{} matches", entity.address, filter[key].0)),
                None if entity.is_unexpanded && !is_made_with(entity, filter) => {
                    doubt = Some(format!("how many of {} there are", entity.address));
                }
                None => certain.push(
                    attrs
                        .get_or_init(|| {
                            conceal_from_policy(&self.inventory.attrs(entity, &Wanted::All), self.holds_secret)
                        })
                        .clone(),
                ),
            }
        }
        Matches::new(Value::tuple(certain), doubt)
    }

    /// The resources of a type that are certain to exist, each with its address and its provider's configuration.
    pub fn instances(&self, ty: &str) -> Value {
        let Some(candidates) = self.by_type().get(&(Kind::Resource, ty.into())) else { return Value::tuple([]) };
        let entities = candidates.entities.iter().map(|(index, _)| &self.inventory.entities[*index]);
        let entities = entities.take_while(|_| meter::check().is_ok());
        let instances = entities.filter(|entity| !entity.is_unexpanded && entity.caveat.is_none()).map(|entity| {
            Value::object([
                ("address".into(), conceal_from_policy(&Value::string(&*entity.address), self.holds_secret)),
                ("provider".into(), self.inventory.provider_configuration(entity)),
                ("attrs".into(), conceal_from_policy(&self.inventory.attrs(entity, &Wanted::All), self.holds_secret)),
            ])
        });
        candidates.instances.get_or_init(|| Value::tuple(instances)).clone()
    }

    fn by_type(&self) -> &FxHashMap<(Kind, Str), Candidates> {
        self.by_type.get_or_init(|| {
            let mut by_type = FxHashMap::<_, Candidates>::default();
            let lasting = self
                .inventory
                .entities
                .iter()
                .enumerate()
                .filter(|(_, entity)| entity.operations != Operations::DELETE);
            for (index, entity) in lasting.filter(|(_, entity)| matches!(entity.kind, Kind::Resource | Kind::Data)) {
                let candidates = by_type.entry((entity.kind, Str::new(&entity.label))).or_default();
                candidates.rows.push(candidates.entities.len());
                candidates.entities.push((index, OnceCell::new()));
            }
            by_type
        })
    }

    fn column(&self, candidates: &Candidates, key: &Str) -> Rc<Column> {
        let build = || {
            let (mut column, wanted) = (Column::default(), Wanted::Only(vec![key.clone()]));
            for (index, _) in &candidates.entities {
                let attrs = self.inventory.attrs(&self.inventory.entities[*index], &wanted);
                if attrs.is_open() && attrs.get(key).is_none() {
                    column.absent.push(column.values.len());
                }
                column.push(attrs.get(key).map(|value| self.inventory.join_key(value)));
            }
            Rc::new(column)
        };
        candidates.columns.borrow_mut().entry(key.clone()).or_insert_with(build).clone()
    }
}

impl Column {
    fn push(&mut self, value: Option<Value>) {
        let row = self.values.len();
        if let Some(value) = &value {
            match value.comparable_symbol() {
                Some(symbol) => self.by_symbol.entry(symbol.clone()).or_default().push(row),
                None if value.is_wholly_known() => self.by_value.entry(value.conversion_key()).or_default().push(row),
                None => {}
            }
            match value.comparable_symbol() {
                Some(symbol) if symbol.is_identity() => {
                    let sort = (symbol.resource_type().into(), symbol.path.clone());
                    self.identities.entry(sort).or_insert_with(|| (symbol.clone(), Vec::new())).1.push(row);
                }
                _ if !value.is_wholly_known() => self.vague.push(row),
                _ if is_blank(value) => self.blank.push(row),
                _ => self.known.push(row),
            }
        }
        self.values.push(value);
    }

    /// The rows that may be certain to equal a value, and the others that are not certain to differ from it.
    fn choices(&self, wanted: &Value, absent_may_match: bool) -> (&[usize], Vec<&[usize]>) {
        let same = match wanted.comparable_symbol() {
            Some(symbol) => self.by_symbol.get(symbol),
            None => self.by_value.get(&wanted.conversion_key()),
        };
        let absent: &[usize] = if absent_may_match { &self.absent } else { &[] };
        let identity = wanted.comparable_symbol().filter(|symbol| symbol.is_identity());
        let known: &[usize] = if wanted.is_wholly_known() { &[] } else { &self.known };
        let blank: &[usize] = if wanted.is_wholly_known() || identity.is_some() { &[] } else { &self.blank };
        let mut possible = vec![&self.vague[..], known, blank, absent];
        for (example, rows) in self.identities.values() {
            if !is_blank(wanted) && identity.is_none_or(|identity| identity.may_share_id_with(example)) {
                possible.push(rows);
            }
        }
        (same.map_or(&[], Vec::as_slice), possible)
    }
}

/// Whether a block with an unknown number of instances has exactly one beside an instance that the filter names. That is
/// so when only the number of their module is unknown.
fn is_made_with(entity: &Entity, filter: &[(Str, Value)]) -> bool {
    let shared = entity.address.up_to_unknown_key().unwrap_or(&entity.address);
    let mut named = filter.iter().filter_map(|(_, wanted)| wanted.comparable_symbol());
    named
        .any(|symbol| symbol.instance.strip_prefix(shared).is_some_and(|rest| rest.is_empty() || rest.starts_with('.')))
}

fn is_blank(value: &Value) -> bool {
    value.is_null() || value.as_str().is_some_and(Str::is_empty)
}
