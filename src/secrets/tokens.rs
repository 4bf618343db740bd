//! A rough cut of HCL or JSON into tokens. Unlike the parser, it has an answer for any text.

use std::ops::Range;

#[derive(Clone, Copy, PartialEq)]
pub enum Token {
    Word,
    /// A quoted string or a heredoc.
    Text,
    /// A quote that its line does not close.
    Unclosed,
    Comment,
    Open,
    Close,
    /// A comma or the end of a line.
    Separator,
    Other,
}

/// The tokens from this offset on, without spaces.
pub fn tokens(text: &str, mut at: usize) -> impl Iterator<Item = (Token, Range<usize>)> {
    std::iter::from_fn(move || {
        let rest = text[at..].trim_start_matches([' ', '\t', '\r']);
        let (token, length) = match rest.chars().next()? {
            '"' => quoted(rest),
            '<' if rest.starts_with("<<") => (Token::Text, heredoc_length(rest)),
            '#' => (Token::Comment, line_length(rest)),
            '/' if rest.starts_with("//") => (Token::Comment, line_length(rest)),
            '/' if rest.starts_with("/*") => (Token::Comment, rest.find("*/").map_or(rest.len(), |end| end + 2)),
            '(' | '[' | '{' => (Token::Open, 1),
            ')' | ']' | '}' => (Token::Close, 1),
            ',' | '\n' => (Token::Separator, 1),
            first if is_in_word(first) => (Token::Word, word(rest).len()),
            other => (Token::Other, other.len_utf8()),
        };
        let start = text.len() - rest.len();
        at = start + length;
        Some((token, start..at))
    })
}

pub fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '-' | '.')
}

/// The name, number or dotted reference that a text starts with.
pub fn word(text: &str) -> &str {
    &text[..text.find(|c| !is_in_word(c)).unwrap_or(text.len())]
}

pub fn line_length(text: &str) -> usize {
    text.find('\n').unwrap_or(text.len())
}

fn quoted(text: &str) -> (Token, usize) {
    let bytes = text.as_bytes();
    let (mut at, mut braces) = (1, 0_usize);
    while let Some(&byte) = bytes.get(at).filter(|byte| **byte != b'\n') {
        match (byte, bytes.get(at + 1)) {
            (b'\\', Some(b'"' | b'\\')) | (b'$', Some(b'$')) | (b'%', Some(b'%')) => at += 1,
            (b'$' | b'%', Some(b'{')) if braces == 0 => (at, braces) = (at + 1, 1),
            (b'{', _) if braces > 0 => braces += 1,
            (b'}', _) if braces > 0 => braces -= 1,
            (b'"', _) if braces == 0 => return (Token::Text, at + 1),
            _ => {}
        }
        at += 1;
    }
    (Token::Unclosed, at)
}

fn heredoc_length(text: &str) -> usize {
    let marker = word(text.trim_start_matches(['<', '-', '~', ' ', '"', '\'']));
    let mut length = 0;
    for line in text.split_inclusive('\n') {
        if length > 0 && !marker.is_empty() && line.trim() == marker {
            return length + line.trim_end().len();
        }
        length += line.len();
    }
    length
}
