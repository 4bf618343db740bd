//! The values of `password = …`, `"token": …` and `sensitive(…)`, wherever they stand.

use rustc_hash::FxHashSet;

use super::ValueStart;
use super::tokens::{QUOTES, Token, first_word, is_in_word, is_reference, starts_statement, tokens};
use crate::secrets::names::{Holds, Promise, is_misspelt_secret_name, is_secret_name, meaning};
use crate::secrets::texts::may_be_secret;
use crate::source::Str;

pub(super) fn secret_values(text: &str, sensitive_variables: &FxHashSet<Str>) -> Vec<ValueStart> {
    let mut starts = Vec::new();
    let mut searched_up_to = 0;
    while let Some(gap) = text[searched_up_to..].find(is_in_word) {
        let name_start = searched_up_to + gap;
        let name = first_word(&text[name_start..]);
        searched_up_to = name_start + name.len();
        starts.extend(secret_value_of_name(text, name_start, name, sensitive_variables));
    }
    starts
}

fn secret_value_of_name(
    text: &str,
    name_start: usize,
    name: &str,
    sensitive_variables: &FxHashSet<Str>,
) -> Option<ValueStart> {
    let name_end = name_start + name.len();
    if name == "sensitive" && text[name_end..].starts_with('(') {
        return Some(ValueStart { at: name_start, is_guess: false });
    }
    let is_sensitive_variable = sensitive_variables.contains(name);
    if !is_sensitive_variable && is_reference(name) {
        return None;
    }
    if is_sensitive_variable || is_secret_name(name) || is_misspelt_secret_name(name) {
        let at = match value_after_sign(text, name_end) {
            Some(at) => at,
            None if starts_line(text, name_start) => value_without_sign(text, name_end)?,
            None => return None,
        };
        return Some(ValueStart { at, is_guess: !is_sensitive_variable });
    }
    if meaning(name).promise == Promise::None {
        return None;
    }
    let at = value_after_sign(text, name_end)?;
    starts_with_possible_secret(name, &text[at..]).then_some(ValueStart { at, is_guess: true })
}

fn starts_line(text: &str, at: usize) -> bool {
    let before = text[..at].trim_end_matches([' ', '\t']);
    before.is_empty() || before.ends_with('\n')
}

/// True if a text starts with a value that is to be hidden under this name, which only hints at a secret.
pub fn starts_with_possible_secret(name: &str, text: &str) -> bool {
    match tokens(text, 0).next() {
        Some((Token::Text | Token::Unclosed, range)) => may_be_secret(name, text[range].trim_matches('"')),
        Some((Token::Open, _)) => meaning(name).holds == Holds::Secrets,
        _ => false,
    }
}

/// Where the value starts, if `=` or `:` gives one to the name that ends here.
pub fn value_after_sign(text: &str, name_end: usize) -> Option<usize> {
    let after_name = text[name_end..].trim_start_matches(QUOTES).trim_start();
    let after_sign = after_name.strip_prefix(['=', ':'])?.trim_start_matches(['=', ':', '>']);
    let rest = after_sign.trim_start_matches([' ', '\t', '\r']);
    let value = rest.trim_start();
    let has_no_value = rest.starts_with('\n') && starts_statement(value);
    if has_no_value { None } else { Some(text.len() - value.len()) }
}

/// Where the value starts, if the `=` after the name was forgotten.
pub fn value_without_sign(text: &str, name_end: usize) -> Option<usize> {
    let rest = text[name_end..].trim_start_matches([' ', '\t']);
    if rest.starts_with(['{', ',', '\r', '\n']) { None } else { Some(text.len() - rest.len()) }
}
