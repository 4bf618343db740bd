//! Telling which part of a value decided a policy's condition, by giving each part an origin of its own.

use crate::source::Span;
use crate::value::{Kind, Path, Value};

/// Gives each part an origin of its own, nearer than any in a file. The origin of a condition's result then tells
/// which part decided it. `count` is the number of stamps given so far.
pub fn stamp(value: &Value, count: &mut u32) -> Value {
    *count += 1;
    let origin = Span { start: 0, end: *count };
    // The members of an unknown have no path of their own, so they lead to the unknown.
    let stamped = value.map_parts(|part| stamp(part, count));
    stamped.map_members(|members| with_origin_throughout(members, origin)).at(origin)
}

fn with_origin_throughout(value: &Value, origin: Span) -> Value {
    let changed = value.map_parts(|part| with_origin_throughout(part, origin));
    changed.map_members(|members| with_origin_throughout(members, origin)).at(origin)
}

/// The path to the part that has this stamp. The elements of a set have no address, so the path ends at a set.
pub fn path_to_stamp(stamped: &Value, stamp: Span) -> Option<Path> {
    let mut current = stamped;
    let mut path = Path::default();
    let mut is_in_set = false;
    while current.origin != stamp {
        let (position, part) = part_holding_stamp(current, stamp)?;
        is_in_set |= matches!(current.kind, Kind::Set(_));
        if !is_in_set {
            path.0.push(current.step_to(position));
        }
        current = part;
    }
    Some(path)
}

/// Stamps rise in the order of the parts, so bisection finds the part that is or holds the stamped one.
fn part_holding_stamp(collection: &Value, stamp: Span) -> Option<(usize, &Value)> {
    if let Some(items) = collection.as_items() {
        let position = items.partition_point(|item| item.origin.end <= stamp.end).checked_sub(1)?;
        return Some((position, &items[position]));
    }
    let entries = collection.as_entries()?;
    let position = entries.partition_point(|(_, part)| part.origin.end <= stamp.end).checked_sub(1)?;
    Some((position, &entries[position].1))
}
