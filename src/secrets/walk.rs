//! Visiting every part of many values, in time linear in the memory that they take.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::names::{Meaning, meaning};
use super::parts::named_parts;
use crate::value::{Kind, Marks, Path, Value};

/// A value with fewer bytes is quicker to visit again than to remember.
const SMALLEST_REMEMBERED: u32 = 256;

/// A value that is being visited, or a part of it at any depth.
pub struct Part<'a> {
    pub value: &'a Value,
    /// The name that says what it holds. See `named_parts`.
    pub name: &'a str,
    /// The marks of the collections that it is in.
    outer_marks: Marks,
    /// The value that the visit started from.
    pub whole: &'a Value,
    /// The way from `whole` to `value`, as a position in each collection.
    positions: &'a [usize],
}

impl Part<'_> {
    /// Its own marks, and those of the collections that it is in.
    pub fn marks(&self) -> Marks {
        self.outer_marks | self.value.marks
    }

    /// The path from the whole value to this part. It stops at a hidden collection, whose keys may be secret.
    pub fn path(&self) -> Path {
        let mut path = Path::default();
        let mut current = self.whole;
        for &position in self.positions {
            if current.marks.intersects(Marks::HIDDEN) {
                break;
            }
            let step = current.step_to(position);
            let Some(next) = current.part(&step) else { break };
            path.0.push(step);
            current = next;
        }
        path
    }
}

/// Instances often share one large value. One `Walk` visits it once, however many values it is a part of.
#[derive(Clone, Default)]
pub struct Walk {
    /// Holding each value keeps its memory, and so its pointer, from being used for another.
    visited: FxHashMap<Visit, Value>,
}

/// A large value is visited again only if it comes with other marks, or under a name that means something else.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Visit {
    pointer: usize,
    marks: u8,
    meaning: Meaning,
}

/// The state of one call of `Walk::visit`.
struct Descent<'a> {
    walk: &'a mut Walk,
    whole: &'a Value,
    positions: Vec<usize>,
    visitor: &'a mut dyn FnMut(&Part),
}

impl Walk {
    /// Visits a value and all its parts, outer ones first.
    pub fn visit(&mut self, name: &str, value: &Value, visitor: &mut dyn FnMut(&Part)) {
        Descent { walk: self, whole: value, positions: Vec::new(), visitor }.visit(name, value, Marks::empty());
    }

    /// Notes a visit to a large value, and returns true if there was one like it before.
    fn was_visited(&mut self, name: &str, value: &Value, marks: Marks) -> bool {
        let Some(pointer) = pointer_if_large(value) else { return false };
        let visit = Visit { pointer, marks: marks.bits(), meaning: meaning(name) };
        self.visited.insert(visit, value.clone()).is_some()
    }
}

impl Descent<'_> {
    fn visit(&mut self, name: &str, value: &Value, outer_marks: Marks) {
        let marks = outer_marks | value.marks;
        if self.walk.was_visited(name, value, marks) {
            return;
        }
        (self.visitor)(&Part { value, name, outer_marks, whole: self.whole, positions: &self.positions });
        for (position, (name, part)) in named_parts(name, value).enumerate() {
            self.visit_part(position, name, part, marks);
        }
        // A resource that is read back is an unknown, which carries the attributes that the source sets.
        if let Some(unknown) = value.as_unknown()
            && let Some(attributes) = &unknown.attributes
        {
            self.visit_part(0, "", attributes, marks);
        }
    }

    fn visit_part(&mut self, position: usize, name: &str, part: &Value, outer_marks: Marks) {
        self.positions.push(position);
        self.visit(name, part, outer_marks);
        self.positions.pop();
    }
}

fn pointer_if_large(value: &Value) -> Option<usize> {
    if value.size().bytes < SMALLEST_REMEMBERED {
        return None;
    }
    match &value.kind {
        Kind::String(text) => Some(text.as_ptr().addr()),
        Kind::List(items) | Kind::Set(items) | Kind::Tuple(items) => Some(Rc::as_ptr(items).addr()),
        Kind::Map(entries) | Kind::Object(entries) => Some(Rc::as_ptr(entries).addr()),
        _ => None,
    }
}
