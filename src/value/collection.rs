//! Lists, sets, tuples, maps and objects: how to build them and how to look inside.

use std::cell::{Cell, OnceCell};
use std::ops::Range;
use std::rc::Rc;

use super::{Field, Kind, Marks, Size, Type, Value, normalize, set_order};
use crate::meter;
use crate::source::Str;

/// What a value holds at any depth. Collections keep theirs, so asking costs nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Summary {
    pub marks: Marks,
    pub has_unknown: bool,
    /// Some part is an unknown whose type is unknown too.
    pub has_unknown_type: bool,
    pub size: Size,
}

impl Summary {
    /// The type counts for an empty collection alone. Any other has an element that is as large.
    fn of<'a>(parts: impl ExactSizeIterator<Item = &'a Value>, ty: &OnceCell<Type>) -> Summary {
        meter::spend(meter::EXPRESSION + parts.len());
        let element = ty.get().and_then(Type::element).filter(|_| parts.len() == 0);
        let size = Size::of_text(0).beside(element.map(Type::size).unwrap_or_default());
        parts.map(Value::summary).fold(Summary { size, ..Summary::default() }, |all, part| Summary {
            marks: all.marks | part.marks,
            has_unknown: all.has_unknown || part.has_unknown,
            has_unknown_type: all.has_unknown_type || part.has_unknown_type,
            size: all.size.beside(part.size.as_element()),
        })
    }
}

#[derive(Debug)]
pub struct Items {
    values: Vec<Value>,
    /// Set from the start for a list or set. A tuple works it out when asked.
    ty: OnceCell<Type>,
    summary: Summary,
    searches: Cell<u8>,
    /// The positions in the order of their text, once it has been searched often.
    index: OnceCell<Box<[usize]>>,
}

impl Items {
    fn new(values: Vec<Value>, ty: OnceCell<Type>) -> Rc<Items> {
        Rc::new(Items {
            summary: Summary::of(values.iter(), &ty),
            values,
            ty,
            searches: Cell::new(0),
            index: OnceCell::new(),
        })
    }

    fn index(&self) -> Option<&[usize]> {
        /// Sorting costs about as much as this many searches, and pays only for more elements than this.
        const OFTEN: u8 = 16;
        if self.values.len() <= OFTEN.into() || self.summary.has_unknown {
            return None;
        }
        self.searches.update(|searches| searches.saturating_add(1));
        let sorted = || {
            let mut positions: Box<[usize]> = (0..self.values.len()).collect();
            positions.sort_by_key(|&at| self.values[at].as_str());
            positions
        };
        (self.searches.get() > OFTEN).then(|| &**self.index.get_or_init(sorted))
    }

    pub(super) fn ty(&self) -> Type {
        self.ty.get_or_init(|| Type::tuple(self.values.iter().map(Value::ty))).clone()
    }
}

#[derive(Debug)]
pub struct Entries {
    /// Sorted by key.
    pairs: Vec<(Str, Value)>,
    /// It is a block as written, to which a provider may add.
    is_open: bool,
    ty: OnceCell<Type>,
    summary: Summary,
}

impl Entries {
    /// The last of equal keys wins.
    fn new(mut pairs: Vec<(Str, Value)>, ty: OnceCell<Type>, is_open: bool) -> Rc<Entries> {
        for (key, _) in pairs.iter_mut().filter(|(key, _)| !key.is_ascii()) {
            *key = normalize(key.clone());
        }
        if !pairs.is_sorted_by(|a, b| a.0 < b.0) {
            meter::spend(16 * pairs.len());
            pairs.reverse();
            pairs.sort_by(|a, b| a.0.cmp(&b.0));
            pairs.dedup_by(|a, b| a.0 == b.0);
        }
        let mut summary = Summary::of(pairs.iter().map(|(_, value)| value), &ty);
        let keys: Size = pairs.iter().map(|(key, _)| Size::of_text(key.len())).sum();
        summary.size = summary.size.beside(keys);
        meter::spend(3 * pairs.len());
        meter::spend_on_bytes(keys.bytes as usize);
        Rc::new(Entries { summary, pairs, is_open, ty })
    }

    pub(super) fn ty(&self) -> Type {
        let field = |(name, value): &(Str, Value)| Field::required(name.clone(), value.ty());
        self.ty.get_or_init(|| Type::object(self.pairs.iter().map(field))).clone()
    }
}

impl Value {
    pub fn tuple(items: impl IntoIterator<Item = Value>) -> Value {
        Value::new(Kind::Tuple(Items::new(items.into_iter().collect(), OnceCell::new())))
    }

    /// Every item must have this type, or be a null or unknown of no type.
    pub fn list(element: Type, items: impl IntoIterator<Item = Value>) -> Value {
        let items = items.into_iter().map(|item| item.typed_as(&element)).collect();
        Value::new(Kind::List(Items::new(items, Type::list(element).into())))
    }

    /// As `list`, but sorted and without repeats.
    pub fn set(element: Type, items: impl IntoIterator<Item = Value>) -> Value {
        let mut marks = Marks::empty();
        let bare = items.into_iter().map(|item| {
            marks |= item.deep_marks() - Marks::CONCEALED;
            item.without(Marks::all() - Marks::CONCEALED).typed_as(&element)
        });
        let items = set_order::arrange(bare.collect());
        Value::new(Kind::Set(Items::new(items, Type::set(element).into()))).marked(marks)
    }

    /// The last of equal keys wins.
    pub fn object(pairs: impl IntoIterator<Item = (Str, Value)>) -> Value {
        Value::new(Kind::Object(Entries::new(pairs.into_iter().collect(), OnceCell::new(), false)))
    }

    /// An object of the attributes that a block sets. A provider may add others.
    pub fn block(pairs: impl IntoIterator<Item = (Str, Value)>) -> Value {
        Value::new(Kind::Object(Entries::new(pairs.into_iter().collect(), OnceCell::new(), true)))
    }

    pub fn is_open(&self) -> bool {
        matches!(&self.kind, Kind::Object(entries) if entries.is_open)
    }

    /// As `object`, but every value must have this type, or be a null or unknown of no type.
    pub fn map(element: Type, pairs: impl IntoIterator<Item = (Str, Value)>) -> Value {
        let pairs = pairs.into_iter().map(|(key, value)| (key, value.typed_as(&element))).collect();
        Value::new(Kind::Map(Entries::new(pairs, Type::map(element).into(), false)))
    }

    fn typed_as(self, ty: &Type) -> Value {
        if self.is_dynamic() && *ty != Type::Dynamic { self.retyped(ty.clone()) } else { self }
    }

    /// The elements of a known list, set or tuple, with their own marks only.
    pub fn as_items(&self) -> Option<&[Value]> {
        match &self.kind {
            Kind::List(items) | Kind::Set(items) | Kind::Tuple(items) => Some(&items.values),
            _ => None,
        }
    }

    /// The positions that a search for the first element equal to a value need look at.
    pub fn where_to_seek(&self, wanted: &Value) -> Range<usize> {
        let (Kind::List(items) | Kind::Set(items) | Kind::Tuple(items)) = &self.kind else { return 0..0 };
        let Some(index) = wanted.as_str().and_then(|_| items.index()) else { return 0..items.values.len() };
        let nearest = index.get(index.partition_point(|&at| items.values[at].as_str() < wanted.as_str()));
        nearest.map_or(0..0, |&at| at..at + 1)
    }

    /// The entries of a known map or object, in key order, with their own marks only.
    pub fn as_entries(&self) -> Option<&[(Str, Value)]> {
        match &self.kind {
            Kind::Map(entries) | Kind::Object(entries) => Some(&entries.pairs),
            _ => None,
        }
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        let pairs = self.as_entries()?;
        pairs.binary_search_by(|(name, _)| name.as_str().cmp(key)).ok().map(|index| &pairs[index].1)
    }

    /// The values directly inside this one.
    pub fn parts(&self) -> impl Iterator<Item = &Value> {
        let entries = self.as_entries().unwrap_or_default().iter().map(|(_, value)| value);
        self.as_items().unwrap_or_default().iter().chain(entries)
    }

    /// Keys and values, as `for` sees them: a set's keys are its elements.
    pub fn pairs(&self) -> impl Iterator<Item = (Value, &Value)> {
        let is_set = matches!(self.kind, Kind::Set(_));
        let items = self.as_items().unwrap_or_default().iter().enumerate();
        let entries = self.as_entries().unwrap_or_default().iter();
        items
            .map(move |(index, item)| (if is_set { item.clone() } else { index.into() }, item))
            .chain(entries.map(|(key, value)| (Value::new(Kind::String(key.clone())).at(value.origin), value)))
    }

    /// The same collection with each part changed, to a value of the same type.
    pub fn map_parts(&self, mut change: impl FnMut(&Value) -> Value) -> Value {
        let mut items = |items: &Items| Items::new(items.values.iter().map(&mut change).collect(), items.ty.clone());
        let kind = match &self.kind {
            Kind::List(old) => Kind::List(items(old)),
            Kind::Set(old) => Kind::Set(items(old)),
            Kind::Tuple(old) => Kind::Tuple(items(old)),
            Kind::Map(old) | Kind::Object(old) => {
                let pairs = old.pairs.iter().map(|(key, value)| (key.clone(), change(value))).collect();
                let entries = Entries::new(pairs, old.ty.clone(), old.is_open);
                if matches!(self.kind, Kind::Map(_)) { Kind::Map(entries) } else { Kind::Object(entries) }
            }
            other => other.clone(),
        };
        Value { kind, marks: self.marks, origin: self.origin }
    }

    /// A tuple or object with the keys of this collection, and other parts of any type.
    pub fn rebuilt(&self, parts: impl Iterator<Item = Value>) -> Value {
        match self.as_entries() {
            Some(entries) => Value::object(entries.iter().map(|(key, _)| key.clone()).zip(parts)),
            None => Value::tuple(parts),
        }
        .within(self)
    }

    /// The least and most elements that a collection can turn out to have. Unknowns in a set may yet coincide.
    pub fn length_bounds(&self) -> (usize, usize) {
        match &self.kind {
            Kind::Set(items) if items.summary.has_unknown => (1, items.values.len()),
            Kind::List(items) | Kind::Set(items) | Kind::Tuple(items) => (items.values.len(), items.values.len()),
            Kind::Map(entries) | Kind::Object(entries) => (entries.pairs.len(), entries.pairs.len()),
            Kind::Unknown(unknown) => unknown.length_bounds(),
            _ => (0, 0),
        }
    }

    pub fn summary(&self) -> Summary {
        let leaf = |size| Summary { size, ..Summary::default() };
        let word = Size::of_text(2);
        let inner = match &self.kind {
            Kind::List(items) | Kind::Set(items) | Kind::Tuple(items) => items.summary,
            Kind::Map(entries) | Kind::Object(entries) => entries.summary,
            Kind::String(text) => leaf(Size::of_text(text.len())),
            Kind::Unknown(unknown) => {
                let seen = unknown.attributes.as_ref().map_or(word, Value::size);
                let seen = unknown.members.as_ref().map_or(seen, |members| members.certain.size());
                let has_unknown_type = unknown.ty.has_dynamic();
                // The instances of a resource share one type, which is never written out.
                let is_resource = unknown.attributes.is_some() && unknown.symbol.is_some();
                let size = if is_resource { seen } else { seen.beside(unknown.ty.size()) };
                Summary { has_unknown: true, has_unknown_type, ..leaf(size) }
            }
            Kind::Null(ty) => leaf(word.beside(ty.size())),
            Kind::Number(number) => leaf(Size::of_text(number.rough_length())),
            Kind::Bool(_) => leaf(word),
        };
        Summary { marks: inner.marks | self.marks, ..inner }
    }
}
