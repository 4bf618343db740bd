//! Private keys.

use std::ops::Range;

use memchr::memmem;

use super::scan::{occurrences, skip};

const KIND: &[u8] = b"PRIVATE KEY";

/// The most bytes from the start of `-----BEGIN OPENSSH PRIVATE KEY-----` to its `PRIVATE KEY`.
const LONGEST_HEADING: usize = 24;

/// What lies between the first and last lines of each key in PEM form.
pub fn find(text: &[u8]) -> Vec<Range<usize>> {
    let mut bodies = Vec::new();
    for at in occurrences(text, KIND) {
        let is_first_line = memmem::find(&text[at.saturating_sub(LONGEST_HEADING)..at], b"-----BEGIN ").is_some();
        if !is_first_line {
            continue;
        }
        // PGP writes `PRIVATE KEY BLOCK`.
        let dashes = skip(text, at + KIND.len(), |byte| b" BLOCK".contains(&byte));
        let start = skip(text, dashes, |byte| byte == b'-');
        let end = memmem::find(&text[start..], b"-----").map_or(text.len(), |length| start + length);
        if has_base64(&text[start..end]) {
            bodies.push(start..end);
        }
    }
    bodies
}

/// False for a key's frame with only a template or `...` in it.
fn has_base64(body: &[u8]) -> bool {
    let mut words = body.split(|byte| byte.is_ascii_whitespace() || b"${}\"".contains(byte));
    words.any(|word| word.len() >= 8 && word.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+/=-".contains(byte)))
}
