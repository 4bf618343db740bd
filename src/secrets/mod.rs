//! What is secret in a run, and the only way to turn users' text into text that may be shown.

mod clean_value;
mod conceal;
mod copies;
mod embedded;
mod encoded;
mod lists;
mod literals;
mod names;
mod parts;
mod source;
mod spared;
mod texts;
mod tokens;
mod walk;
mod whole;
mod words;

use std::cell::RefCell;
use std::ops::{Deref, Range};

use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::source::{Span, Str};
use crate::value::{Kind, Marks, Value};
pub use clean_value::{CleanPart, CleanValue};
pub use conceal::{Declaration, conceal, conceal_from_policy, conceal_in_block, is_named_secret};
use copies::Copies;
pub use embedded::Embedded;
use embedded::Found;
pub use names::{SECRET_ENDINGS, is_plain_spoken, is_public_name, is_secret_name, may_name_secret};
pub use parts::{is_declared_secret, name_of_block, named_parts};
pub use source::{Excerpt, Place, Redactor};
use spared::SparedNames;
pub use texts::{is_credential, is_stand_in, may_be_credential, reads_as_secret};
pub use walk::{Part, Walk};

/// What is shown in place of a secret.
pub const HIDDEN: &str = "(sensitive)";

/// This many bytes of a random text are as good as a copy of it.
const TELLING_START: usize = 12;

const LONGEST_HARMLESS: usize = 256;
const MOST_HARMLESS: usize = 4096;

/// Text with its secrets hidden. Only this module can make one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Clean(String);

impl Clean {
    /// A path, an environment's name or a rule's id. These come from the project's layout and never from a value, and
    /// programs rely on them, so they are never changed.
    pub fn of_name(name: &str) -> Clean {
        Clean(name.into())
    }
}

impl Deref for Clean {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

#[derive(Clone, Default)]
pub struct Secrets {
    copies: Copies,
    /// The secrets that are marked sensitive and could be nothing else, as they are and as a plan spells them.
    credentials: Copies,
    spans: FxHashSet<Span>,
    variables: FxHashSet<Str>,
    spared: SparedNames,
    walk: Walk,
    trusts_text: bool,
    /// Short texts that were found to hold no secret. Keys, rules and messages come again and again.
    harmless: RefCell<FxHashSet<Str>>,
}

impl Secrets {
    /// The secrets on a command line and in its environment, for messages that are made before anything is read.
    pub fn of_invocation<'a>(
        arguments: &[String],
        environment: impl Iterator<Item = (&'a String, &'a String)>,
    ) -> Secrets {
        let mut secrets = Secrets::default();
        for (at, argument) in arguments.iter().enumerate() {
            let may_be_cut_off = at > 0 && arguments[at - 1].ends_with('=');
            if !argument.contains(['=', ':']) && !may_be_cut_off {
                secrets.spare_name(argument);
            }
            let assignment =
                argument.split_once('=').filter(|_| argument.starts_with('-')).map_or(&**argument, |a| a.1);
            let Some((name, value)) = assignment.split_once('=').filter(|(name, _)| !name.contains('/')) else {
                continue;
            };
            // The variable may be declared sensitive, and a stray space may have cut its value off.
            secrets.add_text(assignment);
            let rest = arguments.get(at + 1).filter(|next| value.is_empty() && !next.starts_with('-'));
            secrets.add(name, &Value::string(rest.map_or(value, String::as_str)));
        }
        for (name, value) in environment.filter(|(name, _)| name.starts_with("TF")) {
            secrets.add(name, &Value::string(value));
        }
        secrets
    }

    /// From now on a URL or a script is shown as it is, unless it holds a copy or a token of a known shape: it was
    /// made from what was just typed.
    pub fn trust_text(&mut self) {
        self.trusts_text = true;
    }

    fn embedded_in(&self, text: &[u8]) -> Vec<Found> {
        if self.trusts_text { embedded::find_by_shape(text) } else { embedded::find(text) }
    }

    /// Remembers every secret in a value of this name: marked parts, strings under a secret name, and what other
    /// strings give away.
    pub fn add(&mut self, name: &str, value: &Value) {
        let mut walk = std::mem::take(&mut self.walk);
        walk.visit(name, value, &mut |part| self.add_part(part));
        self.walk = walk;
    }

    fn add_part(&mut self, part: &Part) {
        let Part { value, name, .. } = *part;
        let is_marked = part.marks().intersects(Marks::SECRET);
        let is_secret = is_marked || is_named_secret(name, value);
        if is_secret && value.is_known() && !value.is_null() {
            self.hide_span(value.origin);
        }
        // A number that is only part of something sensitive is more often a setting.
        let may_be_pin = value.marks.intersects(Marks::SECRET) && !is_public_name(name) && name != "value";
        match &value.kind {
            Kind::String(text) => {
                if may_be_pin {
                    self.copies.add_pin(text);
                }
                // Of a document made with a secret, most lines are harmless.
                if is_secret || value.marks.contains(Marks::CONCEALED) && !text.contains('\n') {
                    self.add_text(text);
                }
                self.add_embedded(text);
                // Parameter stores mark every `value`, whatever it is.
                let is_whole = value.marks.intersects(Marks::SECRET) && !text.contains('\n') && name != "value";
                if is_marked && (reads_as_secret(name, text) || is_whole && is_credential(name, text)) {
                    self.add_credential(text);
                }
            }
            Kind::Number(number) if is_secret || value.marks.contains(Marks::CONCEALED) => {
                if may_be_pin {
                    self.copies.add_pin(&number.to_string());
                }
                self.add_text(&number.to_string());
            }
            _ => {}
        }
        let keys = value
            .as_entries()
            .filter(|_| part.marks().intersects(Marks::HIDDEN))
            .unwrap_or_default()
            .iter()
            .map(|(key, _)| key);
        keys.filter(|key| !texts::is_wordlike(key)).for_each(|key| self.add_text(key));
    }

    fn add_credential(&mut self, text: &str) {
        // Parts of a longer one, such as a document, may well be harmless.
        if text.len() <= copies::PIECE || !text.contains([' ', '"']) {
            let json = serde_json::Value::from(text).to_string();
            let planned = json.replace('<', "\\u003c").replace('>', "\\u003e").replace('&', "\\u0026");
            let spellings = [text, &json[1..json.len() - 1], &planned[1..planned.len() - 1]];
            let count = if planned.len() == text.len() + 2 { 1 } else { spellings.len() };
            spellings[..count].iter().filter(|_| copies::is_distinctive(text)).for_each(|s| self.credentials.add(s));
        }
    }

    /// Hides copies of this text and of its lines, unless too short or common to tell a copy from a coincidence.
    pub fn add_text(&mut self, text: &str) {
        self.harmless.take();
        self.copies.add_even_if_short(text);
        if !text.is_ascii() {
            [text.to_uppercase(), text.to_lowercase()].iter().for_each(|cased| self.copies.add(cased));
        }
        // Messages like to show how a key starts.
        let is_random = |start: &&str| {
            start.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_".contains(&b)) && !texts::is_label(start)
        };
        text.get(..TELLING_START).filter(is_random).iter().for_each(|start| self.copies.add(start));
        text.lines().map(str::trim).filter(|line| line.len() < text.len()).for_each(|line| self.copies.add(line));
    }

    /// Hides copies of the secrets that a script, a URL or a document gives away.
    pub fn add_embedded(&mut self, text: &str) {
        for secret in self.embedded_in(text.as_bytes()).into_iter().filter_map(|found| text.get(found.range)) {
            self.add_text(secret);
            // In a query or a connection string, the next setting follows with no space.
            secret.split_once(['&', ';']).iter().for_each(|(first, _)| self.add_text(first));
            if secret.contains(['\\', '%']) {
                encoded::unescapings(secret.as_bytes())
                    .for_each(|plain| self.add_text(&String::from_utf8_lossy(&plain)));
            }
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

    /// Keeps a path, an environment's name or a rule's id whole in messages.
    pub fn spare_name(&mut self, name: &str) {
        self.spared.add(name);
    }

    /// For going on to other sources, in which the same spans mean other places.
    pub fn forget_places(&mut self) {
        self.spans.clear();
        self.variables.clear();
    }

    pub fn absorb(&mut self, other: Secrets) {
        self.harmless.take();
        self.copies.absorb(other.copies);
        self.credentials.absorb(other.credentials);
        self.spans.extend(other.spans);
        self.variables.extend(other.variables);
    }

    /// Whether any of this text would be hidden.
    pub fn has_copy_in(&self, text: &str) -> bool {
        !self.copies_in(text).is_empty()
    }

    /// Whether a text, or a plan's JSON, spells out a value that is marked sensitive somewhere.
    pub fn has_credential_in(&self, text: &str) -> bool {
        self.credentials.is_in(text)
    }

    /// Where a copy would have to start if more text were to complete it, or else the text's length.
    pub fn start_of_unfinished_copy(&self, text: &str) -> usize {
        self.copies.start_of_unfinished(text.as_bytes()).unwrap_or(text.len())
    }

    /// A message with its secrets hidden. The files that it names and the spared names stay whole.
    pub fn clean(&self, text: &str) -> Clean {
        let mut copies = self.copies_in(text);
        copies.retain(|copy| !self.spared.covers(text, copy));
        hidden_at(text, copies)
    }

    /// As `clean`, for text that is made from values, such as a key or an address. Nothing in it is spared.
    pub fn clean_wholly(&self, text: &str) -> Clean {
        hidden_at(text, self.copies_in(text))
    }

    fn copies_in(&self, text: &str) -> Vec<Range<usize>> {
        let mut harmless = self.harmless.borrow_mut();
        let is_short = text.len() <= LONGEST_HARMLESS;
        if is_short && harmless.contains(text) {
            return Vec::new();
        }
        let search = |reading: &[u8]| {
            let mut found = self.embedded_in(reading);
            found.extend(self.copies.find(reading).chain(self.copies.find_words(reading)).map(Found::possible));
            found
        };
        let found = encoded::find(text.as_bytes(), &search);
        if is_short && found.is_empty() {
            if harmless.len() == MOST_HARMLESS {
                harmless.clear();
            }
            harmless.insert(text.into());
        }
        let ranges = found.into_iter().map(|found| found.range);
        merged(ranges.map(|at| text.floor_char_boundary(at.start)..text.ceil_char_boundary(at.end)).collect())
    }
}

fn hidden_at(text: &str, places: Vec<Range<usize>>) -> Clean {
    let mut clean = String::with_capacity(text.len());
    let mut done = 0;
    for place in places {
        clean.extend([&text[done..place.start], HIDDEN]);
        done = place.end;
    }
    Clean(clean + &text[done..])
}

/// In order, with those that overlap or touch made one.
fn merged(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.retain(|range| !range.is_empty());
    ranges.sort_by_key(|range| range.start);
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
