//! Preparing a value for a policy's messages: its secrets marked, and each part told apart by its origin.

use crate::secrets::is_secret_name;
use crate::source::Span;
use crate::value::{Marks, Value};

/// Unlike `SENSITIVE`, this mark changes the answer of no function, and `nonsensitive()` cannot take it off.
const HIDDEN: Marks = Marks::EPHEMERAL;

/// Marks each secret, so that whatever a message computes from one is hidden too.
pub fn conceal(value: &Value, is_named_secret: bool, holds_secret: &dyn Fn(&str) -> bool) -> Value {
    let mut keys = value.as_entries().unwrap_or_default().iter().map(|(key, _)| key);
    let concealed = value
        .map_parts(|part| conceal(part, keys.next().map_or(is_named_secret, |key| is_secret_name(key)), holds_secret));
    let is_secret = value.marks.contains(Marks::SENSITIVE)
        || value.as_str().is_some_and(|text| is_named_secret || holds_secret(text));
    concealed.marked(if is_secret { HIDDEN } else { Marks::empty() })
}

/// Gives each part an origin of its own, nearer than any in a file. The origin of a condition's result then tells
/// which part decided it.
pub fn stamp(value: &Value, count: &mut u32) -> Value {
    *count += 1;
    let origin = Span { start: 0, end: *count };
    value.map_parts(|part| stamp(part, count)).at(origin)
}
