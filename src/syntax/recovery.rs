//! Brackets, and how to carry on after a fault. Indentation guides the recovery, but never makes valid text fail.

use super::mistakes::{mistake, never_closed};
use super::parser::{Line, Parsed, Parser, Stop, leading_name};
use super::string::heredoc_marker;

/// The `{` of a block or an object.
pub struct Brace {
    at: usize,
    indent: usize,
    /// Its contents are indented, so a line that is not lies outside it.
    indents: bool,
}

impl Parser<'_> {
    /// Reads from the bracket that the parser is at; `read` takes the closer. Line breaks mean nothing in between.
    pub fn bracketed<T>(&mut self, closer: &str, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let (opener, line) = (self.at, self.line);
        self.at += 1;
        let outer = std::mem::replace(&mut self.multiline, true);
        let result = self.nested(read);
        self.multiline = outer;
        result.map_err(|stop| self.abandon(stop, opener, line, closer))
    }

    /// Blames the opener if the fault came from reading on into what follows the brackets.
    fn abandon(&mut self, stop: Stop, opener: usize, line: Line, closer: &str) -> Stop {
        let text = self.text_from(self.line.content);
        let outside = self.line.content > opener
            && self.line.indent <= line.indent
            && (starts_item(text) || text.starts_with('}') && closer != "}");
        if matches!(stop, Stop::Reported) || !(outside || self.byte().is_none()) {
            self.abandoned += 1;
            return stop;
        }
        self.report(never_closed(self.span(opener, 1), "bracket", closer).origin(self.here()));
        if outside {
            (self.at, self.line) = (self.line.previous_end, line);
        }
        Stop::Reported
    }

    /// Passes the `{` that the parser is at.
    pub fn open_brace(&mut self) -> Brace {
        self.at += 1;
        Brace { at: self.at - 1, indent: self.line.indent, indents: self.at - 1 == self.trust_indentation_from }
    }

    /// Moves to the next item between braces. If there is none, passes the `}` or reports that it is missing.
    pub fn has_item(&mut self, brace: &mut Brace) -> bool {
        let before = (self.at, self.line);
        let next = self.peek_past_lines();
        let closes = next == Some(b'}');
        let judged = brace.at >= self.trust_indentation_from && self.at == self.line.content;
        brace.indents |= judged && self.line.indent > brace.indent;
        let outside =
            judged && (self.line.indent < brace.indent || self.line.indent == brace.indent && brace.indents && !closes);
        if next.is_some() && !outside {
            self.at += usize::from(closes);
            return !closes;
        }
        let end = self.span(self.at + self.rest().len(), 0);
        self.report(never_closed(self.span(brace.at, 1), "brace", "}").origin(end));
        if !self.halted {
            self.unclosed_brace = Some(brace.at);
        }
        (self.at, self.line) = before;
        false
    }

    /// Reports a fault in an item of a body or an object, and skips the rest of the item, which began on `line`.
    pub fn recover(&mut self, stop: Stop, line: Line) {
        self.record_stop(stop);
        self.has_skipped = true;
        let mut indented = false;
        while self.skip_line(indented) {
            let end = (self.at, self.line);
            let next = self.peek_past_lines();
            let level = self.line.indent == line.indent;
            let container_ends = next == Some(b'}') && self.abandoned == 0 && !indented && self.depth > 0;
            if next.is_none() || self.line.indent < line.indent || level && (container_ends || starts_item(self.rest()))
            {
                (self.at, self.line, self.abandoned) = (end.0, end.1, 0);
                return;
            }
            indented |= !level;
        }
    }

    /// Skips to the line's end, counting brackets. Stops short, with `false`, at a `}` that ends the container.
    pub fn skip_line(&mut self, indented: bool) -> bool {
        while let Some(byte) = self.peek().filter(|&byte| byte != b'\n') {
            let rest = self.rest();
            match byte {
                b'}' if self.abandoned == 0 && !indented && self.depth > 0 => return false,
                b'(' | b'[' | b'{' => self.abandoned += 1,
                b')' | b']' | b'}' => self.abandoned = self.abandoned.saturating_sub(1),
                _ => {}
            }
            self.at += match heredoc_marker(rest) {
                Some((marker, _)) => length_through_line(rest, |line| line.trim() == marker),
                None if byte == b'"' => quoted_length(rest),
                None => rest.ceil_char_boundary(1),
            };
        }
        true
    }

    /// Reports a merge conflict, and reads on as if its first side had won.
    pub fn skip_conflict_marker(&mut self) -> bool {
        let rest = self.rest();
        if !["<<<<<<<", "=======", ">>>>>>>"].iter().any(|marker| rest.starts_with(marker)) {
            return false;
        }
        if !(self.in_conflict && rest.starts_with('=')) {
            let help = "keep the lines that you want, and delete the markers";
            self.report(mistake(self.span(self.at, 7), "a merge conflict was left unresolved here", help));
        }
        self.in_conflict = rest.starts_with('<');
        self.at += length_through_line(rest, |line| self.in_conflict || line.starts_with(">>>>>>>"));
        true
    }
}

/// The length of a text up to the end of the first line that passes the test, without its line break.
fn length_through_line(text: &str, is_last: impl Fn(&str) -> bool) -> usize {
    let mut length = 0;
    for line in text.split_inclusive('\n') {
        if is_last(line) {
            return length + line.trim_end_matches(['\r', '\n']).len();
        }
        length += line.len();
    }
    length
}

/// The length of the quoted text at the start, which ends with its line at the latest.
fn quoted_length(text: &str) -> usize {
    let mut escaped = true;
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'\r' | b'\n' => return at,
            b'"' if !escaped => return at + 1,
            _ => escaped = !escaped && byte == b'\\',
        }
    }
    text.len()
}

/// Whether a text looks like the start of an attribute, an object's entry or a block.
pub fn starts_item(text: &str) -> bool {
    // A glance is enough, and keeps many faults on one long line cheap.
    let text = &text[..text.floor_char_boundary(256)];
    let name = if text.starts_with('"') { quoted_length(text) } else { leading_name(text).len() };
    let after = text[name..].trim_start_matches([' ', '\t']);
    let assigns = after.starts_with(['=', ':']) && !["==", "=>", "::"].iter().any(|other| after.starts_with(other));
    let opens_block = after.starts_with('{') || after.starts_with('"') && text[name..].starts_with(' ');
    name > 0 && (assigns || opens_block)
}
