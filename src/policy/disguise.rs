//! Preparing a value for a policy's messages: its secrets marked, and each part told apart by its origin.

use crate::secrets::{is_secret_name, named_parts};
use crate::source::Span;
use crate::value::{Marks, Value};

/// Unlike `SENSITIVE`, this mark changes the answer of no function, and `nonsensitive()` cannot take it off.
const HIDDEN: Marks = Marks::EPHEMERAL;

/// How gzip starts in base64. We cannot tell what it holds, and no reader misses it.
const GZIP: &str = "H4sI";

/// Marks each secret, so that whatever a message computes from one is hidden too.
pub fn conceal(name: &str, value: &Value, holds_secret: &dyn Fn(&str) -> bool) -> Value {
    let mut names = named_parts(name, value).map(|(name, _)| name);
    let concealed = value.map_parts(|part| conceal(names.next().unwrap_or(name), part, holds_secret));
    let is_secret = value.marks.contains(Marks::SENSITIVE)
        || value.as_str().is_some_and(|text| is_secret_name(name) || text.starts_with(GZIP) || holds_secret(text))
        || value.as_entries().unwrap_or_default().iter().any(|(key, _)| holds_secret(key));
    concealed.marked(if is_secret { HIDDEN } else { Marks::empty() })
}

/// Gives each part an origin of its own, nearer than any in a file. The origin of a condition's result then tells
/// which part decided it.
pub fn stamp(value: &Value, count: &mut u32) -> Value {
    *count += 1;
    let origin = Span { start: 0, end: *count };
    value.map_parts(|part| stamp(part, count)).at(origin)
}
