//! The protocol's positions, which count lines and UTF-16 units from 0.

use gen_lsp_types::{Position, Range};

use crate::source::{Source, Span, editor_line_starts};

/// The index in a text. A position past the end of its line means that end.
pub fn index(text: &str, position: Position) -> usize {
    let start = editor_line_starts(text).nth(position.line as usize).unwrap_or(text.len());
    let line = text[start..].split(['\r', '\n']).next().unwrap_or_default();
    let mut units = 0;
    let is_past = |character: char| {
        units += character.len_utf16();
        units > position.character as usize
    };
    start + line.find(is_past).unwrap_or(line.len())
}

pub fn span(source: &Source, range: Range) -> Span {
    let offset = |position| source.base + index(&source.text, position) as u32;
    Span { start: offset(range.start), end: offset(range.end) }
}

pub fn position(source: &Source, index: usize) -> Position {
    let line = source.editor_line_starts().partition_point(|&start| start <= index) - 1;
    let before = &source.text[source.editor_line_starts()[line]..index];
    Position { line: line as u32, character: before.encode_utf16().count() as u32 }
}

/// The first line of a span, so that a mark on a list does not cover its items. A lone bracket gets its name too.
pub fn first_line_range(source: &Source, span: Span) -> Range {
    let whole = source.range(span);
    let Some((first, _)) = source.slice(span).split_once(['\r', '\n']) else { return between(source, whole) };
    let before = source.text[..whole.start].rsplit(['\r', '\n']).next().unwrap_or_default().trim_start();
    let name = if matches!(first.trim_end(), "[" | "{" | "(") { before.len() } else { 0 };
    between(source, whole.start - name..whole.start + first.trim_end().len())
}

pub fn range(source: &Source, span: Span) -> Range {
    between(source, source.range(span))
}

pub fn between(source: &Source, indexes: std::ops::Range<usize>) -> Range {
    Range { start: position(source, indexes.start), end: position(source, indexes.end) }
}
