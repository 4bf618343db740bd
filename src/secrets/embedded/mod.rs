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
use super::{HIDDEN, encoded, literals};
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

/// A place to hide.
pub struct Found {
    pub range: Range<usize>,
    /// `None` if it only might be a secret.
    pub kind: Option<Embedded>,
}

impl Found {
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

pub fn find(text: &[u8]) -> Vec<Found> {
    let mut found = find_by_shape(text);
    assignments::find(text, &mut found);
    commands::find(text, &mut found);
    urls::find(text, &mut found);
    found
}

/// Those that need nothing around them to be known.
pub fn find_by_shape(text: &[u8]) -> Vec<Found> {
    let mut found = Vec::new();
    shapes::find(text, &mut found);
    for range in keys::find(text) {
        found.push(Found { range, kind: Some(Embedded::PrivateKey) });
    }
    found
}

/// What to make of a word that is given to this name.
fn judge(text: &[u8], name: &str, word: &Word) -> Option<Found> {
    let value = text_at(text, &word.range);
    let is_noise = value.len() < word.range.len().min(JUDGED_BYTES / 2);
    if is_noise {
        return None;
    }
    if !may_be_secret(name, value) || is_plainly_harmless(value) || is_slot(value) || !word.is_quoted && is_code(value)
    {
        return None;
    }
    let bare = if word.is_quoted { value } else { value.trim_end_matches([',', ';', ')', '}']) };
    Some(Found { range: word.whole(text), kind: reads_as_secret(name, bare).then_some(Embedded::Password) })
}

/// Where a secret is put in later, or has been taken out.
fn is_slot(value: &str) -> bool {
    let word = value.trim_end_matches([',', ';', ')', '}']);
    // In `'PASSWORD ' || name || ''`, what lies between two quotes is code.
    let is_between_strings = value.starts_with(' ') && value.ends_with(' ');
    is_between_strings
        || is_variable(word)
        || word.split_once("${").is_some_and(|(written, _)| !is_unlike_a_word(written))
        || word.starts_with(HIDDEN.trim_end_matches(')'))
        || word.bytes().all(|byte| b".*(".contains(&byte))
        || matches!(word, "%s" | "%v" | "%q" | "RANDOM")
}

/// What a program has where the secret would be.
fn is_code(value: &str) -> bool {
    let word = value.trim_end_matches([',', ';', ')', '}']);
    let is_function = |name: &str| name.split('.').all(literals::is_lower_case);
    word.split_once(['(', '[']).is_some_and(|(name, _)| is_function(name))
        || word.ends_with(['(', '['])
        || word.split(['.', '[', '/']).next().is_some_and(is_variable)
        || is_plainly_harmless(word)
        || literals::is_reference(word)
        || word.starts_with(['{', '[', '=', '>'])
        || matches!(word, "string" | "number" | "bool" | "any")
}
