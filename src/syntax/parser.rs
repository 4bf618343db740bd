//! The parser's state: its place in the text, what lies between tokens, and the faults so far.

use super::{Expr, ExprKind, Name, mistakes};
use crate::limits::{self, Limit};
use crate::meter;
use crate::source::{Fault, Span};

pub const BYTE_ORDER_MARK: char = '\u{feff}';

/// Why the parser gave up on a construct.
pub enum Stop {
    /// An enclosing construct may know a better explanation.
    Pending(Box<Fault>),
    Reported,
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Stop {
        Stop::Pending(Box::new(fault))
    }
}

pub type Parsed<T> = Result<T, Stop>;

#[derive(Clone, Copy, Default)]
pub struct Line {
    /// Where the line break before it starts.
    pub previous_end: usize,
    /// Where its text starts, after the indentation.
    pub content: usize,
    pub indent: usize,
}

#[derive(Default)]
pub struct Parser<'a> {
    /// Emptied by `halt`.
    text: &'a str,
    base: u32,
    pub at: usize,
    pub line: Line,
    /// Line breaks count as spaces, as they do inside `( )` and `[ ]`.
    pub multiline: bool,
    pub depth: usize,
    /// The greatest depth within the operand being read.
    pub deepest: usize,
    /// The brackets that the last `Stop` left open.
    pub abandoned: usize,
    /// The outermost `{` that was still open at the end of the text.
    pub unclosed_brace: Option<usize>,
    pub trust_indentation_from: usize,
    /// Where a file's first token starts, after any comments.
    pub first_token: Option<usize>,
    /// The first marker of a merge conflict has been reported.
    pub in_conflict: bool,
    /// Recovery has passed over some text, so brackets may no longer pair up.
    pub has_skipped: bool,
    faults: Vec<Fault>,
    pub halted: bool,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, base: u32) -> Parser<'a> {
        let at = text.len() - text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text).len();
        let mut parser = Parser { text, base, at, trust_indentation_from: usize::MAX, ..Parser::default() };
        parser.line = parser.line_at(at, at);
        parser
    }

    pub fn slice(&self, start: usize, end: usize) -> &'a str {
        self.text.get(start..end).unwrap_or_default()
    }

    pub fn text_from(&self, start: usize) -> &'a str {
        self.text.get(start..).unwrap_or_default()
    }

    pub fn rest(&self) -> &'a str {
        self.text_from(self.at)
    }

    /// Up to the next line break, without it.
    pub fn rest_of_line(&self) -> &'a str {
        self.rest().lines().next().unwrap_or_default()
    }

    pub fn byte(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    pub fn span(&self, start: usize, length: usize) -> Span {
        let offset = |at: usize| self.base.saturating_add(at as u32);
        Span { start: offset(start), end: offset(start + length) }
    }

    pub fn span_from(&self, start: usize) -> Span {
        self.span(start, self.at.saturating_sub(start))
    }

    /// The next word or character.
    pub fn here(&self) -> Span {
        let character = self.rest().chars().next().filter(|next| !matches!(next, '\r' | '\n'));
        self.span(self.at, leading_name(self.rest()).len().max(character.map_or(0, char::len_utf8)))
    }

    pub fn expr_from(&self, start: usize, kind: ExprKind) -> Expr {
        Expr { kind, span: self.span_from(start) }
    }

    /// Moves to the next token, and gives its first byte. A line break of any kind shows as `\n`.
    pub fn peek(&mut self) -> Option<u8> {
        // A tree takes many times the memory of its text.
        if meter::is_memory_full() && !self.halted {
            self.halt(Limit::Memory.at(self.here()));
        }
        loop {
            match self.byte()? {
                b' ' | b'\t' => self.at += 1,
                b'\n' | b'\r' if self.multiline => self.next_line(),
                b'\n' | b'\r' => return Some(b'\n'),
                b'#' | b'/' if self.skip_comment() => {}
                b'<' | b'=' | b'>' if self.at == self.line.content && self.skip_conflict_marker() => {}
                0x0b | 0x0c | 0x80.. if self.skip_odd_space() => {}
                byte => return Some(byte),
            }
        }
    }

    /// Like `peek`, but passes line breaks too.
    pub fn peek_past_lines(&mut self) -> Option<u8> {
        while self.peek()? == b'\n' {
            self.next_line();
        }
        self.byte()
    }

    /// Passes the line break that the parser is at.
    pub fn next_line(&mut self) {
        let crlf = self.rest().starts_with("\r\n");
        if !crlf && self.byte() == Some(b'\r') {
            self.report(mistakes::lone_carriage_return(self.span(self.at, 1)));
        }
        self.line = self.line_at(self.at, self.at + 1 + usize::from(crlf));
        self.at = self.line.content;
    }

    fn line_at(&self, previous_end: usize, start: usize) -> Line {
        let indent = self.text_from(start).bytes().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        Line { previous_end, content: start + indent, indent }
    }

    fn skip_comment(&mut self) -> bool {
        let rest = self.rest();
        if rest.starts_with('#') || rest.starts_with("//") {
            self.at += self.rest_of_line().len();
            return true;
        }
        let Some(comment) = rest.strip_prefix("/*") else { return false };
        match comment.find("*/") {
            Some(length) => self.at += length + "/**/".len(),
            None => self.halt(mistakes::never_closed(self.span(self.at, 2), "comment", "*/")),
        }
        true
    }

    /// Whether this symbol comes next, and is not just the start of a longer one.
    pub fn sees(&mut self, symbol: &str) -> bool {
        self.peek() == symbol.bytes().next()
            && self.rest().strip_prefix(symbol).is_some_and(|after| match symbol {
                "=" => !after.starts_with(['=', '>']),
                ":" => !after.starts_with(':'),
                "." => !after.starts_with(".."),
                _ => true,
            })
    }

    pub fn eat(&mut self, symbol: &str) -> bool {
        let found = self.sees(symbol);
        self.at += if found { symbol.len() } else { 0 };
        found
    }

    pub fn expect(&mut self, symbol: &str, expected: &str) -> Parsed<()> {
        if self.eat(symbol) { Ok(()) } else { Err(self.unexpected(expected).into()) }
    }

    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        let found = self.sees(keyword) && leading_name(self.rest()) == keyword;
        self.at += if found { keyword.len() } else { 0 };
        found
    }

    pub fn eat_name(&mut self) -> Option<Name> {
        self.peek()?;
        let (start, text) = (self.at, leading_name(self.rest()));
        self.at += text.len();
        (!text.is_empty()).then(|| Name { text: text.into(), span: self.span_from(start) })
    }

    pub fn expect_name(&mut self, expected: &str) -> Parsed<Name> {
        self.eat_name().ok_or_else(|| self.unexpected(expected).into())
    }

    /// Reads something one level down. All recursion goes through here.
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.reach(self.depth + 1)?;
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    pub fn reach(&mut self, depth: usize) -> Parsed<()> {
        self.deepest = self.deepest.max(depth);
        if depth <= limits::NESTING {
            return Ok(());
        }
        self.halt(Limit::Nesting.at(self.here()));
        Err(Stop::Reported)
    }

    pub fn report(&mut self, fault: Fault) {
        let last = fault.fatal || self.faults.len() + 1 >= limits::SYNTAX_FAULTS;
        if !self.halted {
            self.faults.push(fault);
        }
        if last {
            (self.text, self.halted) = ("", true);
        }
    }

    /// Reports a slip, unless it merely repeats the last one on this line.
    pub fn report_once_a_line(&mut self, fault: Fault) {
        let line = self.span(self.line.previous_end, 0);
        if !self.faults.last().is_some_and(|last| last.span.start >= line.start && last.message == fault.message) {
            self.report(fault);
        }
    }

    /// Reports a fault after which nothing can be read.
    pub fn halt(&mut self, fault: Fault) {
        self.report(fault);
        (self.text, self.halted) = ("", true);
    }

    pub fn record_stop(&mut self, stop: Stop) {
        if let Stop::Pending(fault) = stop {
            self.report(*fault);
        }
    }

    pub fn into_faults(mut self) -> Vec<Fault> {
        self.faults.sort_by_key(|fault| (fault.span.start, !fault.fatal));
        self.faults.dedup_by_key(|fault| fault.span.start);
        self.faults
    }
}

/// The identifier that a text starts with, or "".
pub fn leading_name(text: &str) -> &str {
    if !text.starts_with(|first| first == '_' || unicode_ident::is_xid_start(first)) {
        return "";
    }
    let end = text.find(|next| next != '-' && !unicode_ident::is_xid_continue(next));
    &text[..end.unwrap_or(text.len())]
}
