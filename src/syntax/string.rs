//! The text of quoted strings, heredocs and bare templates, cut into pieces.

use super::mistakes::{bad_escape, lone_carriage_return, mistake};
use super::parser::{Parsed, Parser, Stop, leading_name};
use super::template::{Piece, PieceKind};
use super::{Expr, ExprKind};
use std::borrow::Cow;

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Quoted,
    Heredoc,
    Bare,
}

/// The marker of the heredoc that a text starts with, and whether it is the indented kind.
pub fn heredoc_marker(text: &str) -> Option<(&str, bool)> {
    let text = text.strip_prefix("<<")?;
    let (text, indented) = text.strip_prefix('-').map_or((text, false), |text| (text, true));
    let marker = leading_name(text);
    let after = &text[marker.len()..];
    (!marker.is_empty() && (after.starts_with('\n') || after.starts_with("\r\n"))).then_some((marker, indented))
}

impl<'a> Parser<'a> {
    pub fn quoted(&mut self) -> Parsed<Expr> {
        let start = self.at;
        self.at += 1;
        let mut pieces = Vec::new();
        loop {
            let text_start = self.at;
            let text = self.literal(Form::Quoted);
            let ends = self.byte() == Some(b'"');
            if ends && pieces.is_empty() {
                self.at += 1;
                return Ok(self.expr_from(start, ExprKind::String(text.into())));
            }
            self.push_text(&mut pieces, text_start, text);
            if ends {
                self.at += 1;
                return self.template(start, pieces, false);
            }
            if !self.at_sequence() {
                let help = "end the string with `\"` on this line; for several lines, use `\\n` or a heredoc";
                return Err(mistake(self.span(start, 1), "this quote is never closed", help).into());
            }
            if !self.sequence(&mut pieces) {
                return Err(Stop::Reported);
            }
        }
    }

    pub fn heredoc(&mut self, marker: &str, indented: bool) -> Parsed<Expr> {
        let (start, opener) = (self.at, self.rest_of_line());
        let mut pieces = Vec::new();
        self.at += self.rest().find('\n').map_or(0, |end| end + 1);
        loop {
            let line = self.rest_of_line();
            let last = line.len() == self.rest().len();
            if line.trim() == marker && !last {
                if let Some(offset) = line.find('\r') {
                    self.report(lone_carriage_return(self.span(self.at + offset, 1)));
                }
                self.at += line.len();
                return self.template(start, pieces, indented);
            }
            if last {
                let help = match line.trim() == marker {
                    true => "add a line break after the closing marker",
                    false => "end it with a line that holds only the word after `<<`",
                };
                let fault = mistake(self.span(start, opener.len()), "this heredoc is never closed", help);
                self.halt(fault.origin(self.span(self.at + line.len(), 0)));
                return Err(Stop::Reported);
            }
            self.template_line(&mut pieces, Form::Heredoc);
        }
    }

    pub fn whole_template(&mut self) -> Expr {
        let mut pieces = Vec::new();
        while self.byte().is_some() {
            self.template_line(&mut pieces, Form::Bare);
        }
        self.template(0, pieces, false).unwrap_or_else(|stop| {
            self.record_stop(stop);
            self.expr_from(0, ExprKind::Invalid)
        })
    }

    /// Reads through the next line break. No piece of text spans lines, which is why `~` strips one line at most.
    fn template_line(&mut self, pieces: &mut Vec<Piece<'a>>, form: Form) {
        loop {
            let start = self.at;
            let text = self.literal(form);
            let ends_line = text.ends_with('\n');
            self.push_text(pieces, start, text);
            if ends_line || !self.at_sequence() {
                return;
            }
            self.sequence(pieces);
        }
    }

    fn push_text(&self, pieces: &mut Vec<Piece<'a>>, start: usize, text: Cow<'a, str>) {
        if !text.is_empty() {
            pieces.push(Piece::new(PieceKind::Text(text), self.span_from(start)));
        }
    }

    fn at_sequence(&self) -> bool {
        matches!(self.rest().as_bytes(), [b'$' | b'%', b'{', ..])
    }

    /// Decodes text up to a sequence, the closing quote or the line's end. Outside quotes, it takes the line break.
    fn literal(&mut self, form: Form) -> Cow<'a, str> {
        let (start, mut decoded, mut copied) = (self.at, String::new(), self.at);
        let quoted = form == Form::Quoted;
        // After a lone carriage return in a bare template, Terraform sees no more sequences.
        let mut all_text = false;
        loop {
            let special = |byte: &u8| matches!(byte, b'$' | b'%' | b'"' | b'\\' | b'\r' | b'\n');
            self.at += self.rest().bytes().take_while(|byte| !special(byte)).count();
            match self.rest().as_bytes() {
                [] => break,
                [b'$' | b'%', b'{', ..] | [b'\r' | b'\n', ..] if all_text => self.at += 1,
                [b'$' | b'%', b'{', ..] => break,
                [b'"' | b'\r' | b'\n', ..] if quoted => break,
                [b'\n', ..] => {
                    self.at += 1;
                    break;
                }
                [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] => {
                    decoded.push_str(self.slice(copied, self.at));
                    copied = self.at + 1;
                    self.at += 3;
                }
                [b'\\', ..] if quoted => {
                    decoded.push_str(self.slice(copied, self.at));
                    decoded.push(self.escape());
                    copied = self.at;
                }
                [b'\r', b'\n', ..] => self.at += 1,
                [b'\r', ..] if form == Form::Bare && self.at > start => break,
                [b'\r', ..] if form == Form::Bare => all_text = true,
                [b'\r', ..] => {
                    self.report_once_a_line(lone_carriage_return(self.span(self.at, 1)));
                    self.at += 1;
                }
                _ => self.at += 1,
            }
        }
        let tail = self.slice(copied, self.at);
        if decoded.is_empty() { tail.into() } else { (decoded + tail).into() }
    }

    /// Decodes the backslash escape that the parser is at.
    fn escape(&mut self) -> char {
        let code_point = |digits| self.hex(self.at + 2, digits).and_then(char::from_u32).map(|c| (c, digits + 2));
        let letter = self.rest().as_bytes().get(1);
        let decoded = match letter {
            Some(b'n') => Some(('\n', 2)),
            Some(b'r') => Some(('\r', 2)),
            Some(b't') => Some(('\t', 2)),
            Some(b'"') => Some(('"', 2)),
            Some(b'\\') => Some(('\\', 2)),
            Some(b'u') => code_point(4),
            Some(b'U') => code_point(8),
            _ => None,
        };
        let (character, length) = decoded.unwrap_or_else(|| {
            let fault = bad_escape(self.here());
            self.report_once_a_line(match letter {
                Some(b'$' | b'%') => fault.help("write `$${` for a plain `${`, and `%%{` for a plain `%{`".to_owned()),
                _ => fault,
            });
            ('\\', 1)
        });
        self.at += length;
        character
    }

    pub fn hex(&self, start: usize, digits: usize) -> Option<u32> {
        let text = self.text_from(start).get(..digits)?;
        text.chars().try_fold(0, |sum, digit| Some(sum << 4 | digit.to_digit(16)?))
    }
}
