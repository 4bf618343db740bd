//! Private keys.

use std::ops::Range;

use memchr::memmem;

use super::scan::{occurrences, skip};

/// What lies between the first and last lines of each key in PEM form.
pub fn find(text: &[u8]) -> Vec<Range<usize>> {
    const KIND: &[u8] = b"PRIVATE KEY";
    let is_first_line = |at: &usize| memmem::find(&text[at.saturating_sub(24)..*at], b"-----BEGIN ").is_some();
    let bodies = occurrences(text, KIND).filter(is_first_line).map(|at| {
        let start = skip(text, at + KIND.len(), |byte| b" BLOCK".contains(&byte));
        let start = skip(text, start, |byte| byte == b'-');
        start..memmem::find(&text[start..], b"-----").map_or(text.len(), |length| start + length)
    });
    let is_filled = |body: &Range<usize>| {
        text[body.clone()].split(|byte| byte.is_ascii_whitespace() || b"${}\"".contains(byte)).any(|word| {
            word.len() >= 8 && word.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+/=-".contains(byte))
        })
    };
    bodies.filter(is_filled).collect()
}
