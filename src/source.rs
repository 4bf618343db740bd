//! Source texts, and places in them.

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use crate::limits::Limit;
use crate::suggest::Respelling;

/// A string that is cheap to clone.
pub type Str = smol_str::SmolStr;

/// Any file's text: UTF-8, unless a byte order mark says UTF-16. The mark is dropped, and bad bytes become U+FFFD.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// A range of bytes. All files share one space of offsets, so a span also tells its file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The span of what was written nowhere. No file starts at offset 0.
    pub const NONE: Span = Span { start: 0, end: 0 };

    pub fn is_none(self) -> bool {
        self == Span::NONE
    }

    pub fn or(self, other: Span) -> Span {
        if self.is_none() { other } else { self }
    }

    /// The one that is nearer to the user. An input comes before any module, and a module before those that it calls.
    /// Of two inputs it is `self`, since a condition usually names its subject first.
    pub fn nearer(self, other: Span) -> Span {
        if self.is_in(Tier::Input) { self } else { self.or(other).min(other.or(self)) }
    }

    pub fn is_in(self, tier: Tier) -> bool {
        !self.is_none() && self.start >> Tier::BITS == tier as u32
    }

    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }

    /// Its start, up to this length.
    pub fn first_bytes(self, length: usize) -> Span {
        Span { start: self.start, end: self.end.min(self.start.saturating_add(length as u32)) }
    }

    /// Its end, up to this length.
    pub fn last_bytes(self, length: usize) -> Span {
        Span { start: self.start.max(self.end.saturating_sub(length as u32)), end: self.end }
    }

    pub fn contains(self, inner: Span) -> bool {
        self.start <= inner.start && inner.end <= self.end
    }
}

/// What a text is to the user. Each tier has its own range of offsets, the most readily edited first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tier {
    Input,
    Module,
    /// Policies, their tests and the built-in interfaces.
    Policy,
    /// Text that is in no file, such as a computed template. Its spans lead nowhere.
    Scratch,
}

impl Tier {
    const BITS: u32 = 30;

    pub const fn start(self) -> u32 {
        ((self as u32) << Tier::BITS) + 1
    }
}

/// New text for one span.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub span: Span,
    /// What must be at the span for the edit to be right. It is never shown.
    pub old_text: String,
    pub new_text: String,
}

impl Edit {
    /// Replaces a misspelt word. The span is that of the word, with its quotes if it has any.
    ///
    /// There is no edit if the new word would need quotes or escapes that the old one does not have.
    pub fn respelling(span: Span, Respelling { written, meant }: &Respelling) -> Option<Edit> {
        let is_quoted = span.end.saturating_sub(span.start) as usize == written.len() + 2;
        let can_be_written = if is_quoted {
            !meant.contains(|character: char| character.is_control() || "\"\\{".contains(character))
        } else {
            let is_name_character = |character: char| {
                character.is_alphanumeric() || "_-".contains(character) || written.contains(character)
            };
            meant.chars().all(is_name_character)
                && meant.starts_with(|first: char| first.is_alphabetic() || first == '_')
        };
        if span.is_none() || !can_be_written {
            return None;
        }
        let span = if is_quoted { Span { start: span.start + 1, end: span.end - 1 } } else { span };
        Some(Edit { span, old_text: written.to_string(), new_text: meant.to_string() })
    }
}

/// Something wrong at one place: what parsing and evaluation report.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub span: Span,
    /// Starts in lower case and has no full stop.
    pub message: String,
    pub help: Option<String>,
    /// The edit that corrects a misspelt word. It becomes the fix of the fault's finding.
    pub correction: Option<Box<Edit>>,
    /// Where the offending value was written, if there is one.
    pub origin: Span,
    /// A limit was reached: nothing may catch this, and the run cannot pass.
    pub fatal: bool,
    /// It is only that a block does not set an attribute, which a provider may.
    pub is_absence: bool,
}

impl Fault {
    pub fn new(span: Span, message: impl Into<String>) -> Fault {
        Fault {
            span,
            message: message.into(),
            help: None,
            correction: None,
            origin: Span::NONE,
            fatal: false,
            is_absence: false,
        }
    }

    pub fn limit(span: Span, message: impl Into<String>) -> Fault {
        Fault { fatal: true, ..Fault::new(span, message) }
    }

    pub fn help(self, help: impl Into<Option<String>>) -> Fault {
        Fault { help: help.into(), ..self }
    }

    /// Offers to respell the word that the fault points at. That is also the help, unless there is some already.
    pub fn suggest(self, respelling: Option<Respelling>) -> Fault {
        let word = self.span;
        self.suggest_at(word, respelling)
    }

    /// As `suggest`, for a word that is only a part of what the fault points at.
    pub fn suggest_at(mut self, word: Span, respelling: Option<Respelling>) -> Fault {
        if let Some(respelling) = respelling {
            self.help.get_or_insert_with(|| respelling.help());
            self.correction = Edit::respelling(word, &respelling).map(Box::new);
        }
        self
    }

    /// The message and the help, in one line.
    pub fn explained(&self) -> String {
        self.help.iter().fold(self.message.clone(), |message, help| format!("{message}; {help}"))
    }

    pub fn origin(self, origin: Span) -> Fault {
        Fault { origin, ..self }
    }
}

impl Limit {
    pub fn at(self, span: Span) -> Fault {
        Fault::limit(span, format!("this is {self}"))
    }
}

/// The text of one file.
#[derive(Debug)]
pub struct Source {
    /// As reports show it: relative to the working folder, with forward slashes.
    pub name: String,
    pub text: String,
    /// The offset of its first byte.
    pub base: u32,
    line_starts: OnceCell<Vec<usize>>,
    editor_line_starts: OnceCell<Vec<usize>>,
}

impl Source {
    fn end(&self) -> u32 {
        self.base + self.text.len() as u32
    }

    pub fn span(&self) -> Span {
        Span { start: self.base, end: self.end() }
    }

    /// The bytes of `text` that a span covers.
    pub fn range(&self, span: Span) -> Range<usize> {
        let offset = |at: u32| self.text.floor_char_boundary(at.saturating_sub(self.base) as usize);
        offset(span.start)..offset(span.end.max(span.start))
    }

    pub fn slice(&self, span: Span) -> &str {
        &self.text[self.range(span)]
    }

    /// The edit that puts new text in place of some bytes of `text`, with the line endings that the file has.
    pub fn edit(&self, bytes: Range<usize>, new_text: &str) -> Edit {
        let first_line_end = self.line_starts().get(1).copied().unwrap_or(0);
        let uses_crlf = self.text[..first_line_end].ends_with("\r\n");
        Edit {
            span: Span { start: self.base + bytes.start as u32, end: self.base + bytes.end as u32 },
            old_text: self.text[bytes].into(),
            new_text: if uses_crlf { new_text.replace('\n', "\r\n") } else { new_text.into() },
        }
    }

    /// The spaces and tabs that start the line around an index of `text`.
    pub fn indentation_at(&self, index: usize) -> &str {
        let line = self.line_starts().partition_point(|&start| start <= index) - 1;
        let before = &self.text[self.line_starts()[line]..index];
        &before[..before.len() - before.trim_start_matches([' ', '\t']).len()]
    }

    /// The index in `text` at which each line starts.
    pub fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let breaks = memchr::memchr_iter(b'\n', self.text.as_bytes());
            std::iter::once(0).chain(breaks.map(|at| at + 1)).collect()
        })
    }

    /// As `line_starts`, but to an editor a carriage return alone ends a line too.
    pub fn editor_line_starts(&self) -> &[usize] {
        self.editor_line_starts.get_or_init(|| editor_line_starts(&self.text).collect())
    }

    /// The line and column of a span's start. Both count from 1, and columns count characters.
    pub fn position(&self, span: Span) -> (usize, usize) {
        let at = self.range(span).start;
        let line = self.line_starts().partition_point(|&start| start <= at);
        let before = &self.text[self.line_starts()[line - 1]..at];
        (line, before.chars().count() + 1)
    }
}

pub fn editor_line_starts(text: &str) -> impl Iterator<Item = usize> {
    let breaks = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).filter(|&at| !text[at..].starts_with("\r\n"));
    std::iter::once(0).chain(breaks.map(|at| at + 1))
}

/// Every text that one run has read.
#[derive(Debug, Default)]
pub struct Sources(RefCell<Vec<Rc<Source>>>);

impl Sources {
    pub fn add(&self, name: impl Into<String>, text: impl Into<String>) -> Rc<Source> {
        self.add_to(Tier::Module, name, text)
    }

    pub fn add_to(&self, tier: Tier, name: impl Into<String>, text: impl Into<String>) -> Rc<Source> {
        let mut all = self.0.borrow_mut();
        let at = all.partition_point(|source| source.base >> Tier::BITS <= tier as u32);
        // The gap keeps the end of one file apart from the start of the next.
        let base = all[..at].last().map_or(0, |last| last.end() + 1).max(tier.start());
        let (line_starts, editor_line_starts) = Default::default();
        let source = Rc::new(Source { name: name.into(), text: text.into(), base, line_starts, editor_line_starts });
        all.insert(at, source.clone());
        source
    }

    pub fn find(&self, span: Span) -> Option<Rc<Source>> {
        let all = self.0.borrow();
        let index = all.partition_point(|source| source.base <= span.start).checked_sub(1)?;
        all.get(index).filter(|source| span.start <= source.end()).cloned()
    }
}
