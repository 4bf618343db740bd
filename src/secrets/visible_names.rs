//! Paths and names that stay visible in a message, even where a secret has the same letters.

use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::source::Str;

/// A word with one of these endings is the path of a file in the project.
const FILE_ENDINGS: [&str; 7] = [".tf", ".tf.json", ".tofu", ".tofu.json", ".tfvars", ".tfvars.json", ".hcl"];

/// The most bytes of a path on either side of a copy.
const LONGEST_PATH: usize = 1024;

#[derive(Clone, Default)]
pub struct VisibleNames(FxHashSet<Str>);

impl VisibleNames {
    pub fn add(&mut self, name: &str) {
        for word in name.split(ends_word) {
            self.0.insert(word.into());
        }
    }

    /// Whether the copy at this place in a text is part of a file's path or of one of the names.
    pub fn covers(&self, text: &str, copy: &Range<usize>) -> bool {
        let Range { start, end } = widened_to_word(text, copy);
        let word = text[start..end].trim_end_matches('.');
        let is_in_url = word.starts_with("//") || text[end..].starts_with('@');
        if is_in_url || word.contains(ends_word) {
            return false;
        }
        let is_part_of_file = word.len() > copy.len() && FILE_ENDINGS.iter().any(|ending| word.ends_with(ending));
        is_part_of_file || self.0.contains(word)
    }
}

fn widened_to_word(text: &str, copy: &Range<usize>) -> Range<usize> {
    let before = &text[text.floor_char_boundary(copy.start.saturating_sub(LONGEST_PATH))..copy.start];
    let after = &text[copy.end..text.floor_char_boundary(copy.end + LONGEST_PATH)];
    let head = before.rsplit(ends_word).next().unwrap_or_default();
    let tail = after.split(ends_word).next().unwrap_or_default();
    copy.start - head.len()..copy.end + tail.len()
}

fn ends_word(character: char) -> bool {
    character.is_whitespace() || "\"'`()[]{},;:=@?".contains(character)
}
