//! Preparing a value for a policy's messages: its secrets marked, and each part told apart by its origin.

use crate::meter;
use crate::secrets::{is_named_secret, named_parts};
use crate::source::Span;
use crate::value::{Kind, Marks, Path, Value};

/// Unlike `SENSITIVE`, this mark changes the answer of no function, and `nonsensitive()` cannot take it off.
const HIDDEN: Marks = Marks::EPHEMERAL;

/// Marks each secret, so that whatever a message computes from one is hidden too.
pub fn conceal(name: &str, value: &Value, holds_secret: &dyn Fn(&str) -> bool) -> Value {
    meter::spend(meter::EXPRESSION + value.as_str().map_or(0, |text| text.len() / 4));
    let mut names = named_parts(name, value).map(|(name, _)| name);
    let concealed = value.map_parts(|part| conceal(names.next().unwrap_or(name), part, holds_secret));
    let concealed = concealed.map_members(|members| conceal(name, members, holds_secret));
    let is_secret = value.marks.contains(Marks::SENSITIVE)
        || is_named_secret(name, value)
        || value.as_str().is_some_and(|text| holds_secret(text))
        || value.as_entries().unwrap_or_default().iter().any(|(key, _)| holds_secret(key));
    concealed.marked(if is_secret { HIDDEN } else { Marks::empty() })
}

/// Gives each part an origin of its own, nearer than any in a file. The origin of a condition's result then tells
/// which part decided it.
pub fn stamp(value: &Value, count: &mut u32) -> Value {
    *count += 1;
    let origin = Span { start: 0, end: *count };
    value.map_parts(|part| stamp(part, count)).map_members(|members| all_at(members, origin)).at(origin)
}

/// The members of an unknown have no path of their own, so they lead to the unknown.
fn all_at(value: &Value, origin: Span) -> Value {
    value.map_parts(|part| all_at(part, origin)).map_members(|members| all_at(members, origin)).at(origin)
}

/// As `Value::path_to`, but by bisection: stamps rise in the order of the parts.
pub fn path_to_stamp(stamped: &Value, origin: Span) -> Option<Path> {
    let (mut at, mut path, mut is_in_set) = (stamped, Path::default(), false);
    while at.origin != origin {
        let (items, entries) = (at.as_items().unwrap_or_default(), at.as_entries().unwrap_or_default());
        let is_before = |part: &Value| part.origin.end <= origin.end;
        let position =
            (items.partition_point(is_before) + entries.partition_point(|(_, part)| is_before(part))).checked_sub(1)?;
        is_in_set |= matches!(at.kind, Kind::Set(_));
        path.0.extend((!is_in_set).then(|| at.step_to(position)));
        at = items.get(position).or(entries.get(position).map(|(_, part)| part))?;
    }
    Some(path)
}
