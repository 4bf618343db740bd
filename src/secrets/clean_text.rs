//! Finding the secrets in a text, and hiding them.

use std::ops::Range;

use super::embedded::Found;
use super::{Clean, HIDDEN, Secrets, encoded};

/// The bounds on the cache of harmless texts: the bytes in one, and their number.
const LONGEST_CACHED_TEXT: usize = 256;
const MOST_CACHED_TEXTS: usize = 4096;

impl Secrets {
    /// A message with its secrets hidden. The files that it names stay whole, as do the names to keep visible.
    pub fn clean(&self, text: &str) -> Clean {
        let mut ranges = self.secret_ranges(text);
        ranges.retain(|range| !self.visible_names.covers(text, range));
        with_ranges_hidden(text, ranges)
    }

    /// As `clean`, for text that is made from values, such as a key or an address. No name in it is kept visible.
    pub fn clean_wholly(&self, text: &str) -> Clean {
        with_ranges_hidden(text, self.secret_ranges(text))
    }

    /// True if any of this text would be hidden.
    pub fn has_copy_in(&self, text: &str) -> bool {
        !self.secret_ranges(text).is_empty()
    }

    /// True if a text, or a plan's JSON, spells out a credential that is marked sensitive somewhere.
    pub fn has_credential_in(&self, text: &str) -> bool {
        self.credentials.is_in(text)
    }

    /// Where a copy would have to start if more text were to complete it, or else the text's length.
    pub fn start_of_unfinished_copy(&self, text: &str) -> usize {
        self.copies.start_of_unfinished(text.as_bytes()).unwrap_or(text.len())
    }

    /// The parts of a text that must be hidden, in order.
    pub(super) fn secret_ranges(&self, text: &str) -> Vec<Range<usize>> {
        let mut harmless_texts = self.harmless_texts.borrow_mut();
        let can_be_cached = text.len() <= LONGEST_CACHED_TEXT;
        if can_be_cached && harmless_texts.contains(text) {
            return Vec::new();
        }
        let all_found = encoded::find(text.as_bytes(), &|decoded| self.find_in_decoded(decoded));
        if can_be_cached && all_found.is_empty() {
            if harmless_texts.len() == MOST_CACHED_TEXTS {
                harmless_texts.clear();
            }
            harmless_texts.insert(text.into());
        }
        let mut ranges = Vec::new();
        for Found { range, .. } in all_found {
            ranges.push(text.floor_char_boundary(range.start)..text.ceil_char_boundary(range.end));
        }
        merge_ranges(ranges)
    }

    fn find_in_decoded(&self, text: &[u8]) -> Vec<Found> {
        let mut found = self.embedded_in(text);
        found.extend(self.copies.find(text).map(Found::possible));
        found.extend(self.copies.find_words(text).into_iter().map(Found::possible));
        found
    }
}

fn with_ranges_hidden(text: &str, ranges: Vec<Range<usize>>) -> Clean {
    let mut clean = String::with_capacity(text.len());
    let mut copied_up_to = 0;
    for range in ranges {
        clean.push_str(&text[copied_up_to..range.start]);
        clean.push_str(HIDDEN);
        copied_up_to = range.end;
    }
    clean.push_str(&text[copied_up_to..]);
    Clean(clean)
}

/// Sorts the ranges, drops the empty ones, and joins those that overlap or touch.
pub(super) fn merge_ranges(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.retain(|range| !range.is_empty());
    ranges.sort_by_key(|range| range.start);
    let mut merged: Vec<Range<usize>> = Vec::new();
    for range in ranges {
        match merged.last_mut() {
            Some(last) if range.start <= last.end => last.end = last.end.max(range.end),
            _ => merged.push(range),
        }
    }
    merged
}
