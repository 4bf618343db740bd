//! The word that is being typed in a document that does not parse yet.
//!
//! The word is replaced by a stand-in, and the text is completed in one way after another until it parses well enough
//! to tell what the stand-in is.

use std::ops::Range;

use super::cursor::Cursor;
use crate::eval::Reference;
use crate::source::{Fault, Span, Str};
use crate::syntax::{self, Body, ExprKind, Step};

const STAND_IN: &str = "__cursor__";

/// What makes an attribute of a name that stands alone.
const ASSIGNMENT: &str = " = 0";

/// The offset of the first byte of the text that is parsed.
const BASE: u32 = 1;

/// The most brackets and quotes that are added to close a text.
const MOST_CLOSERS: usize = 12;

/// The word that is being typed, and the tree as it would be with that word finished.
pub struct Typing {
    /// Where the word is in the document's text.
    pub word: Range<usize>,
    /// True if it is a name that has no `=` after it yet.
    pub lacks_equals: bool,
    body: Body,
    faults: Vec<Fault>,
}

/// What kind of word is being typed.
pub enum WordKind<'a> {
    /// An attribute's name, or an object's key.
    Name,
    Value,
    /// A part of a string that starts this many bytes before the word.
    InString {
        bytes_before: usize,
    },
    /// What follows a root and a dot, as in `var.`.
    Member {
        root: &'a Str,
    },
}

impl Typing {
    /// `None` if the index is not at a word that can be completed, as in a comment.
    pub fn at(text: &str, index: usize) -> Option<Typing> {
        let start = text[..index].trim_end_matches(is_word_character).len();
        let end = text.len() - text[index..].trim_start_matches(is_word_character).len();
        for lacks_equals in [false, true] {
            let typing = Typing::parse(text, start..end, lacks_equals, &text[end..]);
            if typing.word_kind().is_some() {
                return Some(typing);
            }
        }
        // A bracket that is never closed may have swallowed the word.
        for lacks_equals in [false, true] {
            if let Some(typing) = Typing::parse_closing_after_word(text, start..end, lacks_equals) {
                return Some(typing);
            }
        }
        None
    }

    /// Parses the text before the word, the stand-in, and then `rest`.
    fn parse(text: &str, word: Range<usize>, lacks_equals: bool, rest: &str) -> Typing {
        let assignment = if lacks_equals { ASSIGNMENT } else { "" };
        let completed = [&text[..word.start], STAND_IN, assignment, rest].concat();
        let (body, faults) = syntax::parse_body(&completed, BASE);
        Typing { word, lacks_equals, body, faults }
    }

    /// Drops the text after the word, and closes the open brackets and quotes one at a time.
    fn parse_closing_after_word(text: &str, word: Range<usize>, lacks_equals: bool) -> Option<Typing> {
        let mut closers = String::new();
        while closers.len() <= MOST_CLOSERS {
            let typing = Typing::parse(text, word.clone(), lacks_equals, &closers);
            if typing.word_kind().is_some() {
                return Some(typing);
            }
            closers.push(innermost_missing_closer(&text[..word.start], &typing.faults)?);
        }
        None
    }

    fn stand_in_span(&self) -> Span {
        let start = BASE + self.word.start as u32;
        Span { start, end: start + STAND_IN.len() as u32 }
    }

    /// A cursor inside the stand-in.
    pub fn cursor(&self) -> Cursor<'_> {
        Cursor::at(&self.body, self.stand_in_span().start + 1)
    }

    pub fn word_kind(&self) -> Option<WordKind<'_>> {
        let cursor = self.cursor();
        let stand_in = self.stand_in_span();
        if let Some(name) = cursor.name {
            return if name == stand_in { Some(WordKind::Name) } else { None };
        }
        for expr in cursor.value?.walk() {
            if !expr.span.contains(stand_in) {
                continue;
            }
            match &expr.kind {
                ExprKind::Variable(_) => return Some(WordKind::Value),
                ExprKind::Call(call) if call.name.span.contains(stand_in) => return Some(WordKind::Value),
                ExprKind::String(_) => {
                    return Some(WordKind::InString { bytes_before: (stand_in.start - expr.span.start) as usize });
                }
                _ => {}
            }
            if let Some(reference) = Reference::of(expr)
                && let Some(Step::Attribute(member)) = reference.steps.first()
                && member.span == stand_in
            {
                return Some(WordKind::Member { root: reference.name });
            }
        }
        None
    }
}

fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '-')
}

/// The fault for a bracket or a quote that is never closed points at it, so the last such fault is the innermost.
fn innermost_missing_closer(text: &str, faults: &[Fault]) -> Option<char> {
    let mut spans: Vec<Span> = faults.iter().map(|fault| fault.span).collect();
    spans.sort();
    for span in spans.iter().rev() {
        let Some(index) = span.start.checked_sub(BASE) else { continue };
        match text.as_bytes().get(index as usize) {
            Some(b'(') => return Some(')'),
            Some(b'[') => return Some(']'),
            Some(b'{') => return Some('}'),
            Some(b'"') => return Some('"'),
            _ => {}
        }
    }
    None
}
