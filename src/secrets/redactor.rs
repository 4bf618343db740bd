//! Cleaning the texts and the places in source that one report shows.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::blanked_file::{BlankedFile, Excerpt};
use super::clean_text::merge_ranges;
use super::{Clean, Secrets};
use crate::source::{Source, Sources, Span};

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

pub struct Redactor<'a> {
    sources: &'a Sources,
    secrets: Secrets,
    /// The files that the report shows lines of, by `Source::base`.
    files: FxHashMap<u32, BlankedFile>,
}

/// A file that the report shows lines of, while the ranges to blank in it are gathered.
struct ShownFile {
    source: Rc<Source>,
    secret_ranges: Vec<Range<usize>>,
}

impl<'a> Redactor<'a> {
    /// Blanks each file that one of these spans lies in. The secrets that those files name are hidden in texts too.
    pub fn new(sources: &'a Sources, secrets: &Secrets, shown: impl Iterator<Item = Span>) -> Redactor<'a> {
        let mut secrets = secrets.clone();
        let mut shown_files = FxHashMap::default();
        for span in shown {
            let Some(source) = sources.find(span) else { continue };
            shown_files
                .entry(source.base)
                .or_insert_with(|| ShownFile { secret_ranges: secrets.add_named_in_source(&source), source });
        }
        for &span in &secrets.hidden_spans {
            if let Some(source) = sources.find(span)
                && let Some(file) = shown_files.get_mut(&source.base)
            {
                file.secret_ranges.push(source.range(span));
            }
        }
        let mut files = FxHashMap::default();
        for (base, ShownFile { source, mut secret_ranges }) in shown_files {
            secret_ranges.extend(secrets.secret_ranges(&source.text));
            files.insert(base, BlankedFile::new(source, merge_ranges(secret_ranges)));
        }
        Redactor { sources, files, secrets }
    }

    /// The secrets that it was given, and those that it found in the files.
    pub fn secrets(&self) -> &Secrets {
        &self.secrets
    }

    pub fn keep_name_visible(&mut self, name: &str) {
        self.secrets.keep_name_visible(name);
    }

    pub fn clean(&self, text: &str) -> Clean {
        self.secrets.clean(text)
    }

    /// `None` if the span is in none of the files that `new` was told of.
    pub fn place(&self, span: Span) -> Option<Place> {
        let source = self.sources.find(span)?;
        let file = self.files.get(&source.base)?;
        let range = source.range(span);
        let (line, column) = file.line_and_column(range.start);
        let (end_line, end_column) = file.line_and_column(range.end);
        let excerpt = file.excerpt(range, end_line - line + 1);
        Some(Place { file: Clean::of_name(&source.name), line, column, end_line, end_column, excerpt })
    }
}
