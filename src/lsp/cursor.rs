//! What is at a place in a document, even a half-typed one.

use std::ops::Range;

use crate::eval::{Reference, references};
use crate::source::{Fault, Span, Str};
use crate::syntax::{self, Attribute, Block, Body, Expr, ExprKind, Step};
use crate::value::PathStep;

pub struct Cursor<'a> {
    at: Span,
    /// The blocks around it, the outermost first.
    pub blocks: Vec<&'a Block>,
    pub body: &'a Body,
    pub attribute: Option<&'a Attribute>,
    /// The lists and objects around it within the attribute, each with the step that leads further in.
    pub trail: Vec<(&'a Expr, PathStep)>,
    /// The attribute's name or the object's key that it is on.
    pub name: Option<Span>,
    /// The value at the end of the trail, unless it is on a name.
    pub value: Option<&'a Expr>,
}

impl<'a> Cursor<'a> {
    pub fn at(mut body: &'a Body, offset: u32) -> Cursor<'a> {
        let (at, mut blocks) = (Span { start: offset, end: offset }, Vec::new());
        while let Some(block) = body.blocks.iter().find(|block| block.span.contains(at)) {
            blocks.push(block);
            body = &block.body;
        }
        let attribute = body.attributes.iter().find(|it| it.name.span.contains(at) || it.value.span.contains(at));
        let mut cursor = Cursor { at, blocks, body, attribute, trail: Vec::new(), name: None, value: None };
        let mut next = attribute.map(|attribute| (attribute.name.span, &attribute.value));
        while let Some((name, value)) = next {
            if name.contains(at) {
                return Cursor { name: Some(name), value: None, ..cursor };
            }
            cursor.value = Some(value);
            next = part_at(value, at).map(|(step, name, part)| {
                cursor.trail.push((value, step));
                (name, part)
            });
        }
        cursor
    }

    /// The innermost one. The names that a `for` binds are none.
    pub fn reference(&self) -> Option<Reference<'a>> {
        references(&self.attribute?.value).into_iter().rfind(|reference| reference.span.contains(self.at))
    }

    /// The names set beside the one that it is on.
    pub fn siblings(&self) -> Vec<&'a Str> {
        match self.trail.last() {
            Some((object, _)) => keys(object).map(|(name, ..)| name).collect(),
            None => self.body.attributes.iter().map(|attribute| &attribute.name.text).collect(),
        }
    }
}

fn part_at(collection: &Expr, at: Span) -> Option<(PathStep, Span, &Expr)> {
    if let ExprKind::Tuple(items) = &collection.kind {
        let (index, item) = items.iter().enumerate().find(|(_, item)| item.span.contains(at))?;
        return Some((PathStep::Index(index), Span::NONE, item));
    }
    let (name, key, value) = keys(collection).find(|(_, key, value)| key.contains(at) || value.span.contains(at))?;
    Some((PathStep::Key(name.clone()), key, value))
}

/// The entries of an object whose keys are written out.
pub fn keys(object: &Expr) -> impl Iterator<Item = (&Str, Span, &Expr)> {
    let entries = if let ExprKind::Object(entries) = &object.kind { &entries[..] } else { &[] };
    entries.iter().filter_map(
        |(key, value)| if let ExprKind::String(name) = &key.kind { Some((name, key.span, value)) } else { None },
    )
}

pub fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '-')
}

/// The word that is being typed, and the tree as it would be with that word finished.
pub struct Typing {
    /// In the document's text.
    pub word: Range<usize>,
    /// It is a name that has no `=` after it yet.
    pub lacks_equals: bool,
    body: Body,
}

/// What kind of word is being typed.
pub enum Wanted<'a> {
    Name,
    Value,
    /// The inside of a string that starts this many bytes before the word.
    Text(usize),
    /// What follows this root and a dot, as in `var.`.
    Member(&'a Str),
}

const STAND_IN: &str = "__cursor__";
const BASE: u32 = 1;

impl Typing {
    /// Puts a stand-in for the word, and parses. If that is lost to a bracket that is never closed, the text is ended
    /// there instead, with one closer after another.
    pub fn at(text: &str, index: usize) -> Option<Typing> {
        const MOST_CLOSERS: usize = 12;
        let start = text[..index].trim_end_matches(is_word_character).len();
        let end = text.len() - text[index..].trim_start_matches(is_word_character).len();
        let parse = |equals: &str, rest: &str| {
            let (body, faults) = syntax::parse_body(&[&text[..start], STAND_IN, equals, rest].concat(), BASE);
            let typing = Typing { word: start..end, lacks_equals: !equals.is_empty(), body };
            if typing.wanted().is_some() { Ok(typing) } else { Err(next_closer(&text[..start], &faults)) }
        };
        let closing = |equals| {
            let mut closers = String::new();
            while closers.len() <= MOST_CLOSERS {
                match parse(equals, &closers) {
                    Ok(typing) => return Some(typing),
                    Err(closer) => closers.push(closer?),
                }
            }
            None
        };
        let as_it_is = parse("", &text[end..]).or_else(|_| parse(" = 0", &text[end..]));
        as_it_is.ok().or_else(|| closing("")).or_else(|| closing(" = 0"))
    }

    fn stand_in(&self) -> Span {
        let start = BASE + self.word.start as u32;
        Span { start, end: start + STAND_IN.len() as u32 }
    }

    pub fn cursor(&self) -> Cursor<'_> {
        Cursor::at(&self.body, self.stand_in().start + 1)
    }

    pub fn wanted(&self) -> Option<Wanted<'_>> {
        let (cursor, stand_in) = (self.cursor(), self.stand_in());
        if let Some(name) = cursor.name {
            return (name == stand_in).then_some(Wanted::Name);
        }
        let mut around = cursor.value?.walk().filter(|expr| expr.span.contains(stand_in));
        around.find_map(|expr| match (&expr.kind, Reference::of(expr)) {
            (ExprKind::Variable(_), _) => Some(Wanted::Value),
            (ExprKind::Call(call), _) if call.name.span.contains(stand_in) => Some(Wanted::Value),
            (ExprKind::String(_), _) => Some(Wanted::Text((stand_in.start - expr.span.start) as usize)),
            (_, Some(Reference { name, steps: [Step::Attribute(first), ..], .. })) if first.span == stand_in => {
                Some(Wanted::Member(name))
            }
            _ => None,
        })
    }
}

/// A fault for something that is never closed points at its opener.
fn next_closer(text: &str, faults: &[Fault]) -> Option<char> {
    let closer = |fault: &Fault| {
        let opener = text.as_bytes().get(fault.span.start.checked_sub(BASE)? as usize)?;
        let (_, closer) =
            [(b'(', ')'), (b'[', ']'), (b'{', '}'), (b'"', '"')].into_iter().find(|(it, _)| it == opener)?;
        Some((fault.span, closer))
    };
    faults.iter().filter_map(closer).max().map(|(_, closer)| closer)
}
