//! Whole files with every secret blanked.

use std::ops::Range;
use std::rc::Rc;

use super::clean_text::merge_ranges;
use super::{Clean, HIDDEN, Secrets};
use crate::source::Source;

/// A blank that starts with one of these stands for a whole value, and not for part of a string.
const VALUE_STARTS: [&str; 6] = ["\"", "[", "{", "(", "<<", "sensitive("];

impl Secrets {
    /// Each file's text, and how many places in it were blanked.
    pub fn blank_whole(&mut self, files: &[Rc<Source>]) -> Vec<(Clean, usize)> {
        // A secret that one file names may have a copy in another, so all are read before any is blanked.
        let mut named_ranges = Vec::new();
        for file in files {
            named_ranges.push(self.add_named_in_source(file));
        }
        let mut blanked = Vec::new();
        for (file, mut ranges) in files.iter().zip(named_ranges) {
            for &span in &self.hidden_spans {
                if file.span().contains(span) {
                    ranges.push(file.range(span));
                }
            }
            ranges.extend(self.secret_ranges(&file.text));
            // What was blanked when the file was last shared is not counted again.
            ranges.retain(|range| file.text[range.clone()].trim_matches('"') != HIDDEN);
            let ranges = merge_ranges(ranges);
            blanked.push((with_blanks(&file.text, &ranges), ranges.len()));
        }
        blanked
    }
}

/// A whole value becomes a string, so that the file still parses.
fn with_blanks(text: &str, ranges: &[Range<usize>]) -> Clean {
    let mut blanked = String::new();
    let mut copied_up_to = 0;
    for range in ranges {
        let is_whole_value = VALUE_STARTS.iter().any(|start| text[range.start..].starts_with(start));
        let quote = if is_whole_value { "\"" } else { "" };
        blanked.extend([&text[copied_up_to..range.start], quote, HIDDEN, quote]);
        copied_up_to = range.end;
    }
    blanked.push_str(&text[copied_up_to..]);
    Clean(blanked)
}
