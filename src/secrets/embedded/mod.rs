//! Secrets that give themselves away inside a longer text: a script, a URL, or a JSON or YAML document.

mod assignments;
mod commands;
mod documents;
mod keys;
mod scan;
mod shapes;
mod urls;

use std::ops::Range;

pub use commands::ends_with_secret_argument;

use super::texts::{is_plainly_harmless, is_variable, may_be_secret, reads_as_secret};
use super::words::is_unlike_a_word;
use super::{HIDDEN, encoded, in_source};
use scan::{JUDGED_BYTES, Word, text_at};

/// A kind of secret that is certain enough to report, the least certain first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Embedded {
    /// A password or token, to judge by what stands before it.
    Password,
    /// It has the shape of some service's tokens.
    Token,
    PrivateKey,
}

/// A part of a text that must be hidden.
pub struct Found {
    pub range: Range<usize>,
    /// `None` if it only might be a secret.
    pub kind: Option<Embedded>,
}

impl Found {
    /// It is hidden, and never reported.
    pub fn possible(range: Range<usize>) -> Found {
        Found { range, kind: None }
    }
}

impl Embedded {
    /// The most certain kind of secret in a text, plain or encoded.
    pub fn of(text: &str) -> Option<Embedded> {
        encoded::find(text.as_bytes(), &find).iter().filter_map(|found| found.kind).max()
    }
}

/// The secrets in a text that is not encoded.
pub fn find(text: &[u8]) -> Vec<Found> {
    let mut found = find_by_shape(text);
    assignments::find(text, &mut found);
    commands::find(text, &mut found);
    urls::find(text, &mut found);
    found
}

/// Only the tokens and private keys, which are known by their shape whatever stands around them.
pub fn find_by_shape(text: &[u8]) -> Vec<Found> {
    let mut found = Vec::new();
    shapes::find(text, &mut found);
    for range in keys::find(text) {
        found.push(Found { range, kind: Some(Embedded::PrivateKey) });
    }
    found
}

/// What may follow an unquoted value in a program, and is no part of it.
const CODE_PUNCTUATION: [char; 4] = [',', ';', ')', '}'];

/// Says whether a word that is given to this name is to be hidden, and whether it is certain enough to report.
fn judge(text: &[u8], name: &str, word: &Word) -> Option<Found> {
    let value = text_at(text, &word.range);
    // Decoding base64 that held no text gives bytes that are not UTF-8.
    let is_noise = value.len() < word.range.len().min(JUDGED_BYTES / 2);
    if is_noise || !may_be_secret(name, value) || is_plainly_harmless(value) || is_slot(value) {
        return None;
    }
    if !word.is_quoted && is_code(value) {
        return None;
    }
    let secret = if word.is_quoted { value } else { value.trim_end_matches(CODE_PUNCTUATION) };
    Some(Found { range: word.uncut_range(text), kind: reads_as_secret(name, secret).then_some(Embedded::Password) })
}

/// True for a text that marks where a secret is put in later, or has been taken out: `${token}`, `%s`, `****`.
fn is_slot(value: &str) -> bool {
    let word = value.trim_end_matches(CODE_PUNCTUATION);
    // In `'PASSWORD ' || name || ''`, what lies between two quotes is code.
    let is_between_strings = value.starts_with(' ') && value.ends_with(' ');
    is_between_strings
        || is_variable(word)
        || word.split_once("${").is_some_and(|(written, _)| !is_unlike_a_word(written))
        || word.starts_with(HIDDEN.trim_end_matches(')'))
        || word.bytes().all(|byte| b".*(".contains(&byte))
        || matches!(word, "%s" | "%v" | "%q" | "RANDOM")
}

/// True for what a program has in place of a secret: a call, a variable, a reference or a type.
fn is_code(value: &str) -> bool {
    let word = value.trim_end_matches(CODE_PUNCTUATION);
    let is_call_or_index =
        word.split_once(['(', '[']).is_some_and(|(name, _)| name.split('.').all(in_source::is_lower_case_name));
    is_call_or_index
        || word.ends_with(['(', '['])
        || word.split(['.', '[', '/']).next().is_some_and(is_variable)
        || is_plainly_harmless(word)
        || in_source::is_reference(word)
        || word.starts_with(['{', '[', '=', '>'])
        || matches!(word, "string" | "number" | "bool" | "any")
}
