//! Going through every part of many values, in time linear in the memory that they take.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::names::{Meaning, meaning};
use super::parts::named_parts;
use crate::value::{Kind, Marks, Path, Value};

/// A smaller value is quicker to go through again than to remember.
const LARGE: u32 = 256;

pub struct Part<'a> {
    pub value: &'a Value,
    /// What says what it holds. See `named_parts`.
    pub name: &'a str,
    /// The marks of the collections that it is in.
    pub around: Marks,
    whole: &'a Value,
    positions: &'a [usize],
}

impl Part<'_> {
    pub fn marks(&self) -> Marks {
        self.around | self.value.marks
    }

    /// From the whole value to this part, or to the first collection whose keys may be secret.
    pub fn path(&self) -> Path {
        let mut at = self.whole;
        let steps = self.positions.iter().map_while(|&position| {
            let step = (!at.marks.intersects(Marks::HIDDEN)).then(|| at.step_to(position))?;
            at = at.part(&step)?;
            Some(step)
        });
        Path(steps.collect())
    }
}

/// Instances often share one large value. A walk meets it once.
#[derive(Clone, Default)]
pub struct Walk {
    /// By address, marks and what the name says. Holding the value keeps its address from being reused.
    seen: FxHashMap<(usize, u8, Meaning), Value>,
}

impl Walk {
    /// Visits a value and all its parts, outer ones first.
    pub fn visit(&mut self, name: &str, value: &Value, visit: &mut dyn FnMut(&Part)) {
        self.descend(value, (name, value), Marks::empty(), &mut Vec::new(), visit);
    }

    fn descend(
        &mut self,
        whole: &Value,
        (name, value): (&str, &Value),
        around: Marks,
        positions: &mut Vec<usize>,
        visit: &mut dyn FnMut(&Part),
    ) {
        let marks = around | value.marks;
        let key = large_address(value).map(|address| (address, marks.bits(), meaning(name)));
        if key.is_some_and(|key| self.seen.insert(key, value.clone()).is_some()) {
            return;
        }
        visit(&Part { value, name, around, whole, positions });
        let known = value.as_unknown().into_iter().flat_map(|unknown| &unknown.attributes).map(|known| ("", known));
        for (position, part) in named_parts(name, value).chain(known).enumerate() {
            positions.push(position);
            self.descend(whole, part, marks, positions, visit);
            positions.pop();
        }
    }
}

fn large_address(value: &Value) -> Option<usize> {
    match &value.kind {
        _ if value.size().bytes < LARGE => None,
        Kind::String(text) => Some(text.as_ptr().addr()),
        Kind::List(items) | Kind::Set(items) | Kind::Tuple(items) => Some(Rc::as_ptr(items).addr()),
        Kind::Map(entries) | Kind::Object(entries) => Some(Rc::as_ptr(entries).addr()),
        _ => None,
    }
}
