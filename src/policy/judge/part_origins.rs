//! Telling which part of `attrs` decided a condition.
//!
//! A computed value takes the origin of an operand. So if each part of `attrs` has an origin of its own, the origin of
//! a condition's result leads back to one part.

use crate::source::Span;
use crate::value::{Kind, Path, Value};

/// Gives each part an origin of its own, nearer than any in a file. The origins rise in the order of the parts.
pub fn with_part_origins(value: &Value) -> Value {
    let mut parts_numbered = 0;
    number_parts(value, &mut parts_numbered)
}

fn number_parts(value: &Value, parts_numbered: &mut u32) -> Value {
    *parts_numbered += 1;
    let origin = Span { start: 0, end: *parts_numbered };
    let numbered = value.map_parts(|part| number_parts(part, parts_numbered));
    // The members of an unknown have no path of their own, so they lead to the unknown.
    numbered.map_members(|members| with_origin_throughout(members, origin)).at(origin)
}

fn with_origin_throughout(value: &Value, origin: Span) -> Value {
    let changed = value.map_parts(|part| with_origin_throughout(part, origin));
    changed.map_members(|members| with_origin_throughout(members, origin)).at(origin)
}

/// The path to the part with this origin, in a value from `with_part_origins`. The elements of a set have no address,
/// so the path ends at a set.
pub fn path_to_part(whole: &Value, origin: Span) -> Option<Path> {
    let mut current = whole;
    let mut path = Path::default();
    let mut is_in_set = false;
    while current.origin != origin {
        let (position, part) = part_holding(current, origin)?;
        is_in_set |= matches!(current.kind, Kind::Set(_));
        if !is_in_set {
            path.0.push(current.step_to(position));
        }
        current = part;
    }
    Some(path)
}

/// Finds by bisection the part of a collection that has this origin, or that holds a part with it.
fn part_holding(collection: &Value, origin: Span) -> Option<(usize, &Value)> {
    if let Some(items) = collection.as_items() {
        let position = items.partition_point(|item| item.origin.end <= origin.end).checked_sub(1)?;
        return Some((position, &items[position]));
    }
    let entries = collection.as_entries()?;
    let position = entries.partition_point(|(_, part)| part.origin.end <= origin.end).checked_sub(1)?;
    Some((position, &entries[position].1))
}
