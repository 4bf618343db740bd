//! Finding the secrets in source text by the names beside them.
//!
//! This reads the text and not the tree, so that it works in comments, inside strings and in files that do not parse.
//! Where the text is unclear, it blanks more. `assignments` and `blocks` find where secret values start, and `extent`
//! says how much of each is blanked.

mod assignments;
mod blocks;
mod extent;
mod tokens;

use std::ops::Range;

use super::Secrets;
use crate::source::Source;
pub use tokens::{is_lower_case_name, is_reference};

/// Where a secret value starts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct ValueStart {
    at: usize,
    /// Nothing but its name says that it is secret.
    is_guess: bool,
}

impl Secrets {
    /// Returns the ranges of a file that the names beside them show to be secret, and hides copies of their texts.
    pub(super) fn add_named_in_source(&mut self, source: &Source) -> Vec<Range<usize>> {
        let text = source.text.as_str();
        let mut starts = assignments::secret_values(text, &self.hidden_variables);
        for at in blocks::secret_values(text, &self.hidden_variables) {
            starts.push(ValueStart { at, is_guess: false });
        }
        starts.sort();

        let mut ranges = Vec::new();
        let mut searched_up_to = 0;
        for start in starts {
            // A name alone does not make a whole object secret.
            let is_guessed_object = start.is_guess && text[start.at..].starts_with('{');
            if start.at < searched_up_to || is_guessed_object {
                continue;
            }
            let value = extent::of_value(text, start.at);
            ranges.extend(value.ranges_to_blank);
            if let Some(word) = value.single_word {
                self.add_text(word);
            }
            searched_up_to = value.end;
        }
        ranges
    }
}
