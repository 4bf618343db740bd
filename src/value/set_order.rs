//! The order in which Terraform goes through a set.

use std::cmp::Ordering;
use std::fmt::Write;

use super::{Kind, Value};
use crate::meter;

/// Sorts the elements and drops those that are certainly repeats.
pub(super) fn arrange(items: Vec<Value>) -> Vec<Value> {
    let mut keyed: Vec<(String, Value)> = items.into_iter().map(|item| (structure_key(&item), item)).collect();
    keyed.sort_by(compare);
    let mut kept: Vec<Value> = Vec::with_capacity(keyed.len());
    for run in keyed.chunk_by(|a, b| compare(a, b).is_eq()) {
        let start = kept.len();
        for (_, item) in run.iter().take_while(|_| meter::check().is_ok()) {
            if !item.is_wholly_known() || !kept[start..].iter().any(|seen| seen.equals(item) == Some(true)) {
                kept.push(item.clone());
            }
        }
    }
    kept
}

/// Known values come first, then unknowns, then null.
fn compare((a_key, a): &(String, Value), (b_key, b): &(String, Value)) -> Ordering {
    let rank = |value: &Value| (value.is_null(), !value.is_known());
    meter::spend(2 + a.size().bytes.min(b.size().bytes) as usize / 64);
    match (&a.kind, &b.kind) {
        (Kind::String(a), Kind::String(b)) => a.cmp(b),
        (Kind::Number(a), Kind::Number(b)) => a.compare(b),
        (Kind::Bool(a), Kind::Bool(b)) => a.cmp(b),
        _ => (rank(a), a_key).cmp(&(rank(b), b_key)),
    }
}

/// Collections are ordered by a rendering of their contents, in which 10 comes before 9.
fn structure_key(value: &Value) -> String {
    let mut key = String::new();
    if value.as_items().is_some() || value.as_entries().is_some() {
        render(value, &mut key);
        meter::spend(4 * key.len());
    }
    key
}

fn render(value: &Value, key: &mut String) {
    match &value.kind {
        Kind::Unknown(_) => key.push('?'),
        Kind::Null(_) => key.push('~'),
        Kind::Bool(truth) => key.push(if *truth { 'T' } else { 'F' }),
        Kind::Number(number) => key.push_str(&number.format('g', Some(10))),
        Kind::String(text) => key.push_str(&go_quoted(text)),
        Kind::Map(_) => {
            key.push('{');
            for (name, part) in value.as_entries().unwrap_or_default() {
                key.push_str(&go_quoted(name));
                key.push(':');
                render(part, key);
                key.push(';');
            }
            key.push('}');
        }
        Kind::List(_) | Kind::Set(_) => render_parts(value, ['[', ']'], key),
        Kind::Tuple(_) | Kind::Object(_) => render_parts(value, ['<', '>'], key),
    }
}

fn render_parts(value: &Value, [open, close]: [char; 2], key: &mut String) {
    key.push(open);
    for part in value.parts() {
        render(part, key);
        key.push(';');
    }
    key.push(close);
}

/// A string as Go's `%q` writes it, which is also how Terraform writes a key.
fn go_quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        let _ = match c {
            '"' | '\\' => write!(quoted, "\\{c}"),
            '\x07'..='\r' => write!(quoted, "\\{}", char::from(b"abtnvfr"[c as usize - 7])),
            _ if c.is_ascii_control() => write!(quoted, "\\x{:02x}", c as u32),
            _ if c.is_control() || c.is_whitespace() && c != ' ' => write!(quoted, "\\u{:04x}", c as u32),
            _ => quoted.write_char(c),
        };
    }
    quoted + "\""
}
