//! Whole files with every secret blanked.

use std::rc::Rc;

use super::source::blanks_by_name;
use super::{Clean, HIDDEN, Secrets, merged};
use crate::source::Source;

/// A blank that starts with one of these stands for a whole value, and not for part of a string.
const VALUE_STARTS: [&str; 6] = ["\"", "[", "{", "(", "<<", "sensitive("];

impl Secrets {
    /// Each file's text, and how many places in it were blanked. It first learns what is plain to see in any of them.
    pub fn blank_whole(&mut self, files: &[Rc<Source>]) -> Vec<(Clean, usize)> {
        let by_name: Vec<_> = files.iter().map(|file| blanks_by_name(file, self)).collect();
        let blanked = files.iter().zip(by_name).map(|(file, mut ranges)| {
            ranges.extend(self.spans.iter().filter(|span| file.span().contains(**span)).map(|span| file.range(*span)));
            ranges.extend(self.copies_in(&file.text));
            ranges.retain(|range| file.text[range.clone()].trim_matches('"') != HIDDEN);
            let (ranges, mut text, mut done) = (merged(ranges), String::new(), 0);
            for range in &ranges {
                let is_whole_value = VALUE_STARTS.iter().any(|start| file.text[range.start..].starts_with(start));
                let quote = if is_whole_value { "\"" } else { "" };
                text.extend([&file.text[done..range.start], quote, HIDDEN, quote]);
                done = range.end;
            }
            (Clean(text + &file.text[done..]), ranges.len())
        });
        blanked.collect()
    }
}
