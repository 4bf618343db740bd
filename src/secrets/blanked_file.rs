//! A source file with every secret blanked, and excerpts from it.

use std::ops::Range;
use std::rc::Rc;

use super::{Clean, HIDDEN};
use crate::limits;
use crate::source::Source;

/// The most lines of one place that are shown. Of a longer one, only the first and the last are.
const EXCERPT_LINES: usize = 6;

/// The most bytes shown of a place, and of its line on either side.
const EXCERPT_BYTES: usize = 240;
const MARGIN_BYTES: usize = 80;

/// The text at a place, between the rest of its first and last lines.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Excerpt {
    pub before: Clean,
    pub marked: Clean,
    /// The last line of a place that has too many to show. `marked` is then its first.
    pub ending: Option<Clean>,
    pub after: Clean,
}

pub struct BlankedFile {
    source: Rc<Source>,
    /// The blanked text. It has as many lines as the source.
    text: String,
    /// In order.
    blanks: Vec<Blank>,
    /// The offsets of the source's bytes that start no character. With these, a column is found without reading its
    /// line, however long that is.
    continuation_bytes: Vec<usize>,
}

/// One line's worth of a secret.
struct Blank {
    in_source: Range<usize>,
    in_text: Range<usize>,
}

/// Where an offset that lies inside a blank is moved to.
#[derive(Clone, Copy)]
enum Edge {
    Start,
    End,
}

impl BlankedFile {
    /// The ranges must be in order, and must not overlap.
    pub fn new(source: Rc<Source>, secret_ranges: Vec<Range<usize>>) -> BlankedFile {
        let mut text = String::new();
        let mut blanks = Vec::new();
        let mut copied_up_to = 0;
        for secret in secret_ranges {
            let mut line_start = secret.start;
            for line in source.text[secret].split_inclusive('\n') {
                let indentation = line.len() - line.trim_start().len();
                let in_source = line_start + indentation..line_start + line.trim_end().len();
                line_start += line.len();
                if in_source.is_empty() {
                    continue;
                }
                text.push_str(&source.text[copied_up_to..in_source.start]);
                copied_up_to = in_source.end;
                blanks.push(Blank { in_source, in_text: text.len()..text.len() + HIDDEN.len() });
                text.push_str(HIDDEN);
            }
        }
        text.push_str(&source.text[copied_up_to..]);
        let continuation_bytes = (0..source.text.len()).filter(|at| !source.text.is_char_boundary(*at)).collect();
        BlankedFile { source, text, blanks, continuation_bytes }
    }

    /// Both count from 1, in the file as written.
    pub fn line_and_column(&self, offset: usize) -> (usize, usize) {
        let line_starts = self.source.line_starts();
        let line = line_starts.partition_point(|&start| start <= offset);
        let column = self.characters_before(offset) - self.characters_before(line_starts[line - 1]) + 1;
        (line, column)
    }

    fn characters_before(&self, offset: usize) -> usize {
        offset - self.continuation_bytes.partition_point(|&byte| byte < offset)
    }

    /// Where an offset of the source lies in the blanked text.
    fn offset_in_text(&self, offset: usize, edge: Edge) -> usize {
        let blanks_before = self.blanks.partition_point(|blank| blank.in_source.start < offset);
        let Some(Blank { in_source, in_text }) = self.blanks[..blanks_before].last() else { return offset };
        if offset >= in_source.end {
            return in_text.end + (offset - in_source.end);
        }
        match edge {
            Edge::Start => in_text.start,
            Edge::End => in_text.end,
        }
    }

    /// For a range of the source that has this many lines.
    pub fn excerpt(&self, range: Range<usize>, line_count: usize) -> Excerpt {
        let text = self.text.as_str();
        let start = self.offset_in_text(range.start, Edge::Start);
        let end = self.offset_in_text(range.end, Edge::End);
        let within_limit = &text[start..end.min(text.floor_char_boundary(start + EXCERPT_BYTES))];
        let is_too_long = line_count > EXCERPT_LINES;
        let marked = if is_too_long {
            within_limit.lines().next().unwrap_or_default()
        } else {
            within_limit.trim_end_matches(['\r', '\n'])
        };
        let shows_last_line = is_too_long && line_count <= limits::FOLDED_LINES;
        let end_of_shown = if shows_last_line { end } else { start + marked.len() };
        Excerpt {
            before: line_before(text, start),
            marked: Clean(marked.into()),
            ending: shows_last_line.then(|| line_before(text, end)),
            after: line_after(text, end_of_shown),
        }
    }
}

fn line_before(text: &str, at: usize) -> Clean {
    let from = text.floor_char_boundary(at.saturating_sub(MARGIN_BYTES));
    Clean(match text[from..at].rsplit_once('\n') {
        Some((_, line)) => line.into(),
        None if from == 0 => text[..at].into(),
        None => format!("…{}", &text[from..at]),
    })
}

fn line_after(text: &str, at: usize) -> Clean {
    let to = text.floor_char_boundary(at + MARGIN_BYTES);
    Clean(match text[at..to].split_once('\n') {
        Some((line, _)) => line.trim_end().into(),
        None if to == text.len() => text[at..].into(),
        None => format!("{}…", &text[at..to]),
    })
}
