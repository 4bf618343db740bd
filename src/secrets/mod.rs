//! What is secret in a run, and the only way to turn users' text into text that may be shown.

mod copies;
mod literals;
mod names;
mod source;
mod tokens;
mod value;

use std::cell::OnceCell;
use std::ops::{Deref, Range};

use rustc_hash::FxHashSet;
use serde::Serialize;

pub use names::is_secret_name;
pub use source::{Excerpt, Place, Redactor};
pub use value::{CleanPart, CleanValue};

use crate::source::{Span, Str};
use crate::value::{Kind, Marks, Value};
use copies::Copies;

/// What is shown in place of a secret.
pub const HIDDEN: &str = "(sensitive)";

/// Text with its secrets hidden. Only this module can make one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Clean(String);

impl Deref for Clean {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

/// Add everything before showing anything: the search for copies is rebuilt after each new secret.
#[derive(Clone, Default)]
pub struct Secrets {
    texts: FxHashSet<Str>,
    spans: FxHashSet<Span>,
    variables: FxHashSet<Str>,
    copies: OnceCell<Copies>,
}

impl Secrets {
    /// Remembers every secret in a value of this name: marked parts, and strings under a secret name.
    pub fn add(&mut self, name: &str, value: &Value) {
        self.collect(value, is_secret_name(name), false);
    }

    fn collect(&mut self, value: &Value, named: bool, within_secret: bool) {
        let secret = within_secret || is_secret(value, named);
        if secret && value.is_known() && !value.is_null() {
            self.hide_span(value.origin);
        }
        match &value.kind {
            Kind::String(text) if secret => self.add_text(text),
            Kind::Number(number) if secret => self.add_text(&number.to_string()),
            Kind::Unknown(unknown) => unknown.attributes.iter().for_each(|known| self.collect(known, false, secret)),
            _ => {}
        }
        for item in value.as_items().unwrap_or_default() {
            self.collect(item, named, secret);
        }
        for (key, part) in value.as_entries().unwrap_or_default() {
            if secret && matches!(value.kind, Kind::Map(_)) && !names::is_wordlike(key) {
                self.add_text(key);
            }
            self.collect(part, is_secret_name(key), secret);
        }
    }

    /// Hides copies of this text, unless it is too short or common to tell a copy from a coincidence.
    pub fn add_text(&mut self, text: &str) {
        if copies::is_distinctive(text) && !self.texts.contains(text) {
            self.texts.insert(text.into());
            self.copies.take();
        }
    }

    /// Blanks a place in source, whatever it holds.
    pub fn hide_span(&mut self, span: Span) {
        if !span.is_none() {
            self.spans.insert(span);
        }
    }

    /// Blanks whatever source assigns to this sensitive variable, even where that does not parse.
    pub fn hide_variable(&mut self, name: &str) {
        self.variables.insert(name.into());
    }

    pub fn absorb(&mut self, other: Secrets) {
        if self.texts.is_empty() {
            (self.texts, self.copies) = (other.texts, other.copies);
        } else {
            self.texts.extend(other.texts);
            self.copies.take();
        }
        self.spans.extend(other.spans);
        self.variables.extend(other.variables);
    }

    pub fn has_copy_in(&self, text: &str) -> bool {
        !self.copies_in(text).is_empty()
    }

    pub fn clean(&self, text: &str) -> Clean {
        let mut clean = String::with_capacity(text.len());
        let mut done = 0;
        for copy in self.copies_in(text) {
            clean.extend([&text[done..copy.start], HIDDEN]);
            done = copy.end;
        }
        Clean(clean + &text[done..])
    }

    fn copies_in(&self, text: &str) -> Vec<Range<usize>> {
        if self.texts.is_empty() {
            return Vec::new();
        }
        merged(self.copies.get_or_init(|| Copies::of(&self.texts)).find(text))
    }
}

fn is_secret(value: &Value, has_secret_name: bool) -> bool {
    value.marks.intersects(Marks::SECRET) || has_secret_name && value.as_str().is_some_and(|text| !text.is_empty())
}

/// In order, with those that overlap or touch made one.
fn merged(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.retain(|range| !range.is_empty());
    ranges.sort_unstable_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
    ranges
}

#[cfg(test)]
mod tests;
