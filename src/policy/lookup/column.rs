//! One attribute of every row of a table, indexed by its value.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::source::Str;
use crate::value::{Symbol, Value};

/// Every list of rows here is in rising order.
#[derive(Default)]
pub struct Column {
    /// One for each row. `None` if the entity does not have the attribute.
    values: Vec<Option<Value>>,

    // These two find the rows that are likely to equal a value.
    /// The rows whose values are wholly known, by `Value::conversion_key`.
    rows_by_value: FxHashMap<Value, Vec<usize>>,
    rows_by_symbol: FxHashMap<Symbol, Vec<usize>>,

    // These group the rows by what they may turn out to equal. No row is in two groups.
    /// The value is null or the empty text, which no id is.
    blank_rows: Vec<usize>,
    other_known_rows: Vec<usize>,
    /// The value is the unknown `id` or `arn` of some resource. The key is that resource's type and that attribute.
    identity_rows: BTreeMap<(Str, Str), IdentityRows>,
    other_unknown_rows: Vec<usize>,
    /// The source does not set the attribute, though a provider may.
    omitted_rows: Vec<usize>,
}

struct IdentityRows {
    /// The symbol in the first of the rows.
    example: Symbol,
    rows: Vec<usize>,
}

/// The rows that a search must look at. All others are certain not to match.
pub struct CandidateRows<'a> {
    /// They have the wanted value or symbol. Only these can be certain to match.
    pub likely: &'a [usize],
    /// Groups of rows that may turn out to have the wanted value.
    pub possible: Vec<&'a [usize]>,
}

impl CandidateRows<'_> {
    pub fn count(&self) -> usize {
        self.likely.len() + self.possible.iter().map(|rows| rows.len()).sum::<usize>()
    }
}

impl Column {
    pub fn push_value(&mut self, value: Value) {
        let row = self.values.len();
        if let Some(symbol) = value.comparable_symbol() {
            self.rows_by_symbol.entry(symbol.clone()).or_default().push(row);
        } else if value.is_wholly_known() {
            self.rows_by_value.entry(value.conversion_key()).or_default().push(row);
        }
        self.group_for(&value).push(row);
        self.values.push(Some(value));
    }

    /// Adds a row whose source does not set the attribute.
    pub fn push_omitted(&mut self) {
        self.omitted_rows.push(self.values.len());
        self.values.push(None);
    }

    /// Adds a row that is certain not to have the attribute.
    pub fn push_nonexistent(&mut self) {
        self.values.push(None);
    }

    fn group_for(&mut self, value: &Value) -> &mut Vec<usize> {
        if let Some(symbol) = identity_in(value) {
            let group = self.identity_rows.entry((symbol.resource_type().into(), symbol.path.clone()));
            &mut group.or_insert_with(|| IdentityRows { example: symbol.clone(), rows: Vec::new() }).rows
        } else if !value.is_wholly_known() {
            &mut self.other_unknown_rows
        } else if is_blank(value) {
            &mut self.blank_rows
        } else {
            &mut self.other_known_rows
        }
    }

    pub fn has_omitted(&self) -> bool {
        !self.omitted_rows.is_empty()
    }

    /// `None` if that cannot be told yet.
    pub fn row_equals(&self, row: usize, wanted: &Value, omitted_may_match: bool) -> Option<bool> {
        match &self.values[row] {
            Some(value) => value.resembles(wanted),
            None if omitted_may_match && self.omitted_rows.binary_search(&row).is_ok() => None,
            None => Some(false),
        }
    }

    pub fn candidates(&self, wanted: &Value, omitted_may_match: bool) -> CandidateRows<'_> {
        let likely = match wanted.comparable_symbol() {
            Some(symbol) => self.rows_by_symbol.get(symbol),
            None => self.rows_by_value.get(&wanted.conversion_key()),
        };

        let wanted_identity = identity_in(wanted);
        let mut possible = Vec::<&[usize]>::new();
        possible.push(&self.other_unknown_rows);
        if !wanted.is_wholly_known() {
            possible.push(&self.other_known_rows);
            if wanted_identity.is_none() {
                possible.push(&self.blank_rows);
            }
        }
        if omitted_may_match {
            possible.push(&self.omitted_rows);
        }
        if !is_blank(wanted) {
            for group in self.identity_rows.values() {
                if wanted_identity.is_none_or(|identity| identity.may_share_id_with(&group.example)) {
                    possible.push(&group.rows);
                }
            }
        }
        CandidateRows { likely: likely.map_or(&[], Vec::as_slice), possible }
    }
}

/// The symbol of a value that is the unknown `id` or `arn` of a resource.
fn identity_in(value: &Value) -> Option<&Symbol> {
    value.comparable_symbol().filter(|symbol| symbol.is_identity())
}

fn is_blank(value: &Value) -> bool {
    value.is_null() || value.as_str().is_some_and(Str::is_empty)
}
