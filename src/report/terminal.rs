//! Keeps users' text from steering a terminal.

use std::fmt::Write;

use serde::Serialize;

/// Control characters, and those that reorder the text around them.
fn is_unsafe(c: char) -> bool {
    c.is_control() && c != '\n' && c != '\t' || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// With each such character spelt as an escape, which means the same inside a JSON or HCL string.
pub fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    let mut characters = text.chars().peekable();
    while let Some(c) = characters.next() {
        match c {
            '\r' if characters.peek() == Some(&'\n') => {}
            _ if is_unsafe(c) => _ = write!(safe, "\\u{:04x}", u32::from(c)),
            _ => safe.push(c),
        }
    }
    safe
}

/// One line of JSON.
pub fn printable_json(value: &impl Serialize) -> String {
    // Only a map whose keys are not strings fails to be written, and reports have none.
    printable(&serde_json::to_string(value).unwrap_or_default())
}
