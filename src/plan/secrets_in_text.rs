//! The secrets that a plan does not mark: strings under a secret name, and strings that give a secret away.
//!
//! This looks only at the signs `:`, `=` and `@` in the JSON text, which is much quicker than parsing it.

use std::ops::Range;

use serde::Deserialize;

use super::{Lazy, PlanError};
use crate::limits::NESTING;
use crate::secrets::{SECRET_ENDINGS, Secrets, may_name_secret};
use crate::value::json::{JsonError, Reader, Text};

/// The object that a plan puts between a name and its value, for variables, outputs and expressions.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Wrapper<'a> {
    #[serde(alias = "default", alias = "constant_value", alias = "after")]
    value: Lazy<'a>,
    before: Lazy<'a>,
}

struct Search<'a> {
    text: &'a str,
    secrets: &'a mut Secrets,
    /// Where the values under a secret name end that the search is now inside.
    ends_of_enclosing_values: Vec<usize>,
    /// Where the last string that was searched for embedded secrets ends.
    searched_up_to: usize,
}

pub fn collect(text: &str, secrets: &mut Secrets) -> Result<(), PlanError> {
    let endings = &*SECRET_ENDINGS;
    let mut search = Search { text, secrets, ends_of_enclosing_values: Vec::new(), searched_up_to: 0 };
    for sign in memchr::memchr3_iter(b':', b'=', b'@', text.as_bytes()) {
        // Nearly every sign follows an ordinary key.
        if let [key @ .., b'"'] = &text.as_bytes()[..sign]
            && key.last().is_some_and(u8::is_ascii_alphanumeric)
            && !endings.may_end(key)
        {
            continue;
        }
        search.look_at_sign(sign)?;
    }
    Ok(())
}

impl Search<'_> {
    fn look_at_sign(&mut self, sign: usize) -> Result<(), PlanError> {
        if sign < self.searched_up_to {
            return Ok(());
        }
        let before = self.text[..sign].trim_ascii_end();
        if let Some(up_to_key_end) = before.strip_suffix('"')
            && !up_to_key_end.ends_with('\\')
        {
            let name = after_last_quote(up_to_name_end(up_to_key_end));
            return if may_name_secret(name) { self.add_value_after(name, sign) } else { Ok(()) };
        }
        // The sign is inside a string.
        let is_in_login = self.text.as_bytes()[sign] == b'@';
        if is_in_login || SECRET_ENDINGS.may_end(up_to_name_end(without_closing_quotes(before)).as_bytes()) {
            self.add_string_around(sign);
        }
        Ok(())
    }

    fn add_value_after(&mut self, name: &str, sign: usize) -> Result<(), PlanError> {
        let Some(value) = Reader::new(&self.text[sign + 1..]).read::<Lazy>() else { return Ok(()) };
        // A value is read once for every secret name around it, so their number must be bounded.
        self.ends_of_enclosing_values.retain(|&end| end > sign);
        self.ends_of_enclosing_values.push(sign + value.text().len());
        if self.ends_of_enclosing_values.len() > NESTING {
            return Err(JsonError::TooDeep.into());
        }
        let wrapper =
            if value.is_object() { value.parse().unwrap_or_default() } else { Wrapper { value, ..Wrapper::default() } };
        for json in [wrapper.value, wrapper.before] {
            let is_string_or_list = json.text().starts_with(['"', '[']);
            if is_string_or_list {
                self.secrets.add(name, &json.decode()?);
            }
        }
        Ok(())
    }

    fn add_string_around(&mut self, sign: usize) {
        let range = string_around(self.text, sign);
        self.searched_up_to = range.end;
        if let Some(string) = Reader::new(&self.text[range]).read::<Text>() {
            self.secrets.add_embedded(&string);
        }
    }
}

/// Given the text up to the end of a key, the text up to the end of the name that says what the key holds. That is the
/// key itself, except in a pair such as `"name":"DB_PASSWORD","value"`.
fn up_to_name_end(up_to_key_end: &str) -> &str {
    let Some(before_key) = up_to_key_end.strip_suffix("value") else { return up_to_key_end };
    let before_key = without_closing_quotes(before_key).trim_ascii_end();
    match before_key.strip_suffix(',').or(before_key.strip_suffix("\\n")) {
        Some(before_separator) => without_closing_quotes(before_separator.trim_ascii_end()),
        None => up_to_key_end,
    }
}

fn after_last_quote(text: &str) -> &str {
    text.rsplit_once('"').map_or(text, |(_, after)| after)
}

fn without_closing_quotes(text: &str) -> &str {
    text.trim_end_matches(['"', '\'', '\\'])
}

/// The JSON string that an offset lies in, with its quotes.
fn string_around(text: &str, at: usize) -> Range<usize> {
    let mut earlier_quotes = memchr::memrchr_iter(b'"', &text.as_bytes()[..at]);
    let mut later_quotes = memchr::memchr_iter(b'"', &text.as_bytes()[at..]).map(|length| at + length);
    let start = earlier_quotes.find(|&quote| !is_escaped(text, quote)).unwrap_or(at);
    let end = later_quotes.find(|&quote| !is_escaped(text, quote)).map_or(text.len(), |quote| quote + 1);
    start..end
}

fn is_escaped(text: &str, quote: usize) -> bool {
    let backslashes = text[..quote].bytes().rev().take_while(|byte| *byte == b'\\').count();
    backslashes % 2 == 1
}
