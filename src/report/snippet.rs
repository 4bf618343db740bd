//! The source under a finding. Places in one file share a snippet, with the lines between them folded.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Element, Origin, Snippet};

use super::printable;
use super::terminal::one_line;
use crate::limits::FOLDED_LINES;
use crate::secrets::{Excerpt, Place};

pub struct Mark<'a> {
    pub place: &'a Place,
    pub label: &'a str,
    pub is_primary: bool,
}

pub fn elements<'a>(marks: impl Iterator<Item = Mark<'a>>) -> Vec<Element<'a>> {
    let mut groups: Vec<Vec<Passage>> = Vec::new();
    for passage in marks.map(Passage::new) {
        match groups.iter_mut().find(|group| group.iter().all(|other| passage.goes_with(other))) {
            Some(group) => group.push(passage),
            None => groups.push(vec![passage]),
        }
    }
    groups.into_iter().filter_map(snippet).flatten().collect()
}

/// The lines of one place.
struct Passage<'a> {
    mark: Mark<'a>,
    text: String,
    marked: Range<usize>,
    last_line: usize,
}

impl<'a> Passage<'a> {
    fn new(mark: Mark<'a>) -> Passage<'a> {
        let Place { line, end_line, excerpt: Excerpt { before, marked, ending, after }, .. } = mark.place;
        let [before, mut marked, after] = [before, marked, after].map(|part| printable(part));
        if let Some(ending) = ending {
            marked += &("\n".repeat(end_line - line) + &printable(ending));
        }
        let last_line = line + marked.matches('\n').count();
        Passage { marked: before.len()..before.len() + marked.len(), text: before + &marked + &after, last_line, mark }
    }

    fn goes_with(&self, other: &Passage) -> bool {
        let (own, others) = (self.mark.place, other.mark.place);
        let gap = own.line.max(others.line).saturating_sub(self.last_line.min(other.last_line));
        own.file == others.file
            && ((1..=FOLDED_LINES).contains(&gap) || own.line == others.line && self.text == other.text)
    }
}

/// The position is given apart from the snippet, whose own columns have moved with the blanks and cuts.
fn snippet<'a>(mut passages: Vec<Passage>) -> Option<[Element<'a>; 2]> {
    let named = passages.first()?.mark.place;
    passages.sort_by_key(|passage| passage.mark.place.line);
    let first_line = passages.first()?.mark.place.line;

    let (mut source, mut annotations, mut start, mut done) = (String::new(), Vec::new(), 0, first_line - 1);
    for Passage { mark, text, marked, last_line } in passages {
        if let Some(skipped) = mark.place.line.checked_sub(done + 1) {
            // The renderer would show a single line rather than fold it.
            source += &if skipped == 1 { "…\n".into() } else { "\n".repeat(skipped) };
            (start, done) = (source.len(), last_line);
            source.extend([&text, "\n"]);
        }
        let kind = if mark.is_primary { AnnotationKind::Primary } else { AnnotationKind::Context };
        let label = Some(one_line(mark.label)).filter(|label| !label.is_empty());
        annotations.push(kind.span(start + marked.start..start + marked.end).label(label));
    }
    Some([
        Origin::path(one_line(&named.file)).line(named.line).char_column(named.column).into(),
        Snippet::source(source).line_start(first_line).annotations(annotations).into(),
    ])
}
