//! The protocol's positions, which count lines and UTF-16 units from 0.

use gen_lsp_types::{Position, Range};

use crate::source::{Source, Span, editor_line_starts};

const LINE_BREAKS: [char; 2] = ['\r', '\n'];

/// The index of a position in a text. A position past the end of its line means that end.
pub fn index(text: &str, position: Position) -> usize {
    let line_start = editor_line_starts(text).nth(position.line as usize).unwrap_or(text.len());
    let line = text[line_start..].split(LINE_BREAKS).next().unwrap_or_default();
    let mut units = 0;
    for (index, character) in line.char_indices() {
        units += character.len_utf16();
        if units > position.character as usize {
            return line_start + index;
        }
    }
    line_start + line.len()
}

pub fn span(source: &Source, range: Range) -> Span {
    let offset = |position| source.base + index(&source.text, position) as u32;
    Span { start: offset(range.start), end: offset(range.end) }
}

pub fn range(source: &Source, span: Span) -> Range {
    range_of_bytes(source, source.range(span))
}

pub fn range_of_bytes(source: &Source, bytes: std::ops::Range<usize>) -> Range {
    Range { start: position(source, bytes.start), end: position(source, bytes.end) }
}

/// The first line of a span, so that a mark on a list does not cover its items.
pub fn first_line_range(source: &Source, span: Span) -> Range {
    let Some((first_line, _)) = source.slice(span).split_once(LINE_BREAKS) else { return range(source, span) };
    let first_line = first_line.trim_end();
    let mut start = source.range(span).start;
    let end = start + first_line.len();
    // A mark on a lone bracket is easy to miss, so it takes in the `name =` before it.
    if matches!(first_line, "[" | "{" | "(") {
        let before_bracket = source.text[..start].rsplit(LINE_BREAKS).next().unwrap_or_default();
        start -= before_bracket.trim_start().len();
    }
    range_of_bytes(source, start..end)
}

fn position(source: &Source, index: usize) -> Position {
    let line_starts = source.editor_line_starts();
    let line = line_starts.partition_point(|&start| start <= index) - 1;
    let before = &source.text[line_starts[line]..index];
    Position { line: line as u32, character: before.encode_utf16().count() as u32 }
}
