//! Places in source, and the lines around them with every secret blanked.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{Clean, HIDDEN, Secrets, literals, merged};
use crate::limits;
use crate::source::{Source, Sources, Span};

/// The most lines of one place that are shown. Of a longer one, only the first and the last are.
const EXCERPT_LINES: usize = 6;

/// The most bytes shown of a place, and of its line on either side.
const EXCERPT_BYTES: usize = 240;
const MARGIN_BYTES: usize = 80;

/// Lines and columns count from 1, in the file as written. The end is just past the last character.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Place {
    pub file: Clean,
    pub line: usize,
    pub column: usize,
    pub end_line: usize,
    pub end_column: usize,
    #[serde(skip)]
    pub excerpt: Excerpt,
}

/// The text at a place, between the rest of its first and last lines.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Excerpt {
    pub before: Clean,
    pub marked: Clean,
    /// The last line of a place that has too many to show. `marked` is then its first.
    pub ending: Option<Clean>,
    pub after: Clean,
}

/// Cleans the texts and places of one report.
pub struct Redactor<'a> {
    sources: &'a Sources,
    secrets: Secrets,
    files: FxHashMap<u32, BlankedFile>,
}

impl<'a> Redactor<'a> {
    /// Reads each file that these spans lie in once, and learns the secrets that are plain to see there.
    pub fn new(sources: &'a Sources, secrets: &Secrets, shown: impl Iterator<Item = Span>) -> Redactor<'a> {
        let mut secrets = secrets.clone();
        let mut blanks = FxHashMap::default();
        for source in shown.filter_map(|span| sources.find(span)) {
            blanks.entry(source.base).or_insert_with(|| (blanks_by_name(&source, &mut secrets), source));
        }
        for &span in &secrets.spans {
            if let Some((ranges, source)) = sources.find(span).and_then(|source| blanks.get_mut(&source.base)) {
                ranges.push(source.range(span));
            }
        }
        let files = blanks.into_iter().map(|(base, (mut ranges, source))| {
            ranges.extend(secrets.copies_in(&source.text));
            (base, BlankedFile::new(source, merged(ranges)))
        });
        Redactor { sources, files: files.collect(), secrets }
    }

    /// With those that it has learnt.
    pub fn secrets(&self) -> &Secrets {
        &self.secrets
    }

    pub fn spare_name(&mut self, name: &str) {
        self.secrets.spare_name(name);
    }

    pub fn clean(&self, text: &str) -> Clean {
        self.secrets.clean(text)
    }

    pub fn place(&self, span: Span) -> Option<Place> {
        let file = self.files.get(&self.sources.find(span)?.base)?;
        let range = file.source.range(span);
        let ((line, column), (end_line, end_column)) = (file.position(range.start), file.position(range.end));
        let excerpt = file.excerpt(range, end_line - line + 1);
        Some(Place { file: Clean::of_name(&file.source.name), line, column, end_line, end_column, excerpt })
    }
}

pub(super) fn blanks_by_name(source: &Source, secrets: &mut Secrets) -> Vec<Range<usize>> {
    let found = literals::find(&source.text, &secrets.variables);
    found.texts.iter().for_each(|text| secrets.add_text(text));
    found.ranges
}

struct BlankedFile {
    source: Rc<Source>,
    /// With as many lines as the source.
    text: String,
    /// Each blank, where it was in the source and where it is in `text`.
    blanks: Vec<(Range<usize>, Range<usize>)>,
    /// The bytes that start no column. With these, a column is found without reading its line, however long.
    silent_bytes: Vec<usize>,
}

impl BlankedFile {
    fn new(source: Rc<Source>, secrets: Vec<Range<usize>>) -> BlankedFile {
        let (mut text, mut blanks, mut done) = (String::new(), Vec::new(), 0);
        for secret in secrets {
            let mut line_start = secret.start;
            for line in source.text[secret].split_inclusive('\n') {
                let was = line_start + line.len() - line.trim_start().len()..line_start + line.trim_end().len();
                line_start += line.len();
                if !was.is_empty() {
                    text.extend([&source.text[done..was.start], HIDDEN]);
                    done = was.end;
                    blanks.push((was, text.len() - HIDDEN.len()..text.len()));
                }
            }
        }
        text.push_str(&source.text[done..]);
        let silent_bytes = (0..source.text.len()).filter(|at| !source.text.is_char_boundary(*at)).collect();
        BlankedFile { source, text, blanks, silent_bytes }
    }

    fn position(&self, at: usize) -> (usize, usize) {
        let starts = self.source.line_starts();
        let line = starts.partition_point(|&start| start <= at);
        let characters = |until: usize| until - self.silent_bytes.partition_point(|&byte| byte < until);
        (line, characters(at) - characters(starts[line - 1]) + 1)
    }

    /// Where an offset of the source lies in the blanked text. One inside a blank goes to that blank's chosen edge.
    fn moved(&self, at: usize, edge: fn(&Range<usize>) -> usize) -> usize {
        match self.blanks[..self.blanks.partition_point(|(was, _)| was.start < at)].last() {
            Some((was, now)) if at < was.end => edge(now),
            Some((was, now)) => now.end + (at - was.end),
            None => at,
        }
    }

    fn excerpt(&self, range: Range<usize>, lines: usize) -> Excerpt {
        let text = self.text.as_str();
        let (start, mut end) = (self.moved(range.start, |blank| blank.start), self.moved(range.end, |blank| blank.end));
        let most = &text[start..end.min(text.floor_char_boundary(start + EXCERPT_BYTES))];
        let marked = match lines > EXCERPT_LINES {
            true => most.lines().next().unwrap_or_default(),
            false => most.trim_end_matches(['\r', '\n']),
        };
        let ending = (EXCERPT_LINES < lines && lines <= limits::FOLDED_LINES).then(|| Clean(line_before(text, end)));
        if ending.is_none() {
            end = start + marked.len();
        }
        let (before, after) = (Clean(line_before(text, start)), Clean(line_after(text, end)));
        Excerpt { before, marked: Clean(marked.into()), ending, after }
    }
}

fn line_before(text: &str, at: usize) -> String {
    let from = text.floor_char_boundary(at.saturating_sub(MARGIN_BYTES));
    match text[from..at].rsplit_once('\n') {
        Some((_, line)) => line.into(),
        None if from == 0 => text[..at].into(),
        None => format!("…{}", &text[from..at]),
    }
}

fn line_after(text: &str, at: usize) -> String {
    let to = text.floor_char_boundary(at + MARGIN_BYTES);
    match text[at..to].split_once('\n') {
        Some((line, _)) => line.trim_end().into(),
        None if to == text.len() => text[at..].into(),
        None => format!("{}…", &text[at..to]),
    }
}
