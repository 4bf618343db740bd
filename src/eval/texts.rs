//! What follows from the known pieces of an unknown text. Terraform draws none of these conclusions, so they are for policies.

use super::functions::is_match;
use crate::value::{Marks, Type, Value};

const ANCHORS: [&str; 6] = ["^", "$", r"\A", r"\z", r"\b", r"\B"];

/// Whether a regular expression matches an unknown text, if its known pieces tell.
pub fn matches(text: &Value, pattern: &str) -> Option<bool> {
    let text = text.as_unknown()?;
    let is_found = |piece: &str| matches!(is_match(pattern, piece), Ok(Some(true)));
    // An anchor depends on what stands beside a piece. Only the start of the text has nothing before it.
    let has_anchor = |part: &str| ANCHORS.into_iter().any(|anchor| part.contains(anchor));
    let Some(rest) = pattern.strip_prefix('^') else {
        return (!has_anchor(pattern) && text.pieces().any(is_found)).then_some(true);
    };
    if !has_anchor(rest) && is_found(text.prefix()) {
        return Some(true);
    }
    part_ways(text.prefix(), literal_start(rest)).then_some(false)
}

/// True if no text can start with both.
pub fn part_ways(a: &str, b: &str) -> bool {
    !a.starts_with(b) && !b.starts_with(a)
}

/// Plain text with which every match of a pattern starts. It may be empty.
fn literal_start(pattern: &str) -> &str {
    if pattern.contains('|') {
        return "";
    }
    let rest = pattern.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "-_/:".contains(c));
    let length = pattern.len() - rest.len();
    let is_last_optional = rest.starts_with(['?', '*', '{']);
    &pattern[..if is_last_optional { length.saturating_sub(1) } else { length }]
}

/// The result of `split`, which starts with the fields that end within the known start of the text.
pub fn fields(text: &Value, separator: &str) -> Option<Value> {
    if separator.is_empty() {
        return None;
    }
    let mut fields: Vec<Value> = text.as_unknown()?.prefix().split(separator).map(Value::string).collect();
    fields.pop();
    let in_place = fields.len();
    // An unknown text is never checked for secrets, so no message may show its pieces.
    let fields = Value::tuple(fields.into_iter().map(|field| field.marked(Marks::CONCEALED))).within(text);
    Some(Value::unknown(Type::list(Type::String)).not_null().with_members(fields, in_place))
}
