//! Keeps users' text from steering a terminal, or the CI system that reads a log.

use std::borrow::Cow;
use std::fmt::Write;

use serde::Serialize;

/// Control characters, those that reorder the text around them, and the two more that XML forbids.
fn is_unsafe(c: char) -> bool {
    c.is_control() && c != '\n' && c != '\t'
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// With each such character spelt as an escape, which means the same inside a JSON or HCL string.
pub fn printable(text: &str) -> String {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~' | b'\n')) {
        return without_commands(text);
    }
    let mut safe = String::with_capacity(text.len());
    let mut characters = text.chars().peekable();
    while let Some(c) = characters.next() {
        match c {
            '\r' if characters.peek() == Some(&'\n') => {}
            _ if is_unsafe(c) => _ = write!(safe, "\\u{:04x}", u32::from(c)),
            _ => safe.push(c),
        }
    }
    without_commands(&safe)
}

pub fn one_line(text: &str) -> String {
    printable(text).replace('\n', "\\n")
}

/// GitHub Actions obeys `::name` after a line's indent and `##[name]` anywhere, as Azure Pipelines does `##vso[name]`.
pub fn without_commands(text: &str) -> String {
    if !text.as_bytes().array_windows().any(|pair| matches!(pair, b"::" | b"##")) {
        return text.into();
    }
    let is_command =
        |line: &str| line.trim_start().strip_prefix("::").is_some_and(|name| name.starts_with(char::is_alphabetic));
    // The first line goes on from whatever is printed before it.
    let lines = text.split_inclusive('\n').enumerate().map(|(index, line)| match index > 0 && is_command(line) {
        true => Cow::Owned(line.replacen(':', r"\u003a", 1)),
        false => Cow::Borrowed(line),
    });
    lines.collect::<String>().replace("##[", r"#\u0023[").replace("##vso[", r"#\u0023vso[")
}

/// One line of JSON.
pub fn printable_json(value: &impl Serialize) -> String {
    // Only a map whose keys are not strings fails to be written, and reports have none.
    printable(&serde_json::to_string(value).unwrap_or_default())
}
