//! A rough cut of HCL or JSON into tokens. Unlike the parser, it has an answer for any text.

use std::ops::Range;

/// What may stand around a name, in code, inside a string, or in text that was pasted from a document.
pub const QUOTES: [char; 7] = ['"', '\'', '\\', '“', '”', '‘', '’'];

#[derive(Clone, Copy, PartialEq)]
pub enum Token {
    Word,
    /// A quoted string or a heredoc.
    Text,
    /// A quote that its line does not close.
    Unclosed,
    Comment,
    /// A bracket of any kind.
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
        let (token, length) = first_token(rest)?;
        let start = text.len() - rest.len();
        at = start + length;
        Some((token, start..at))
    })
}

/// The token that a text starts with, and its length.
fn first_token(text: &str) -> Option<(Token, usize)> {
    Some(match text.chars().next()? {
        '"' => quoted_string(text),
        '<' if text.starts_with("<<") => (Token::Text, heredoc_length(text)),
        '#' => (Token::Comment, line_length(text)),
        '/' if text.starts_with("//") => (Token::Comment, line_length(text)),
        '/' if text.starts_with("/*") => (Token::Comment, text.find("*/").map_or(text.len(), |end| end + 2)),
        '(' | '[' | '{' => (Token::Open, 1),
        ')' | ']' | '}' => (Token::Close, 1),
        ',' | '\n' => (Token::Separator, 1),
        first if is_in_word(first) => (Token::Word, first_word(text).len()),
        other => (Token::Other, other.len_utf8()),
    })
}

fn quoted_string(text: &str) -> (Token, usize) {
    let bytes = text.as_bytes();
    let mut at = 1;
    // A quote inside `${…}` does not end the string.
    let mut open_braces = 0_usize;
    while at < bytes.len() && bytes[at] != b'\n' {
        match (bytes[at], bytes.get(at + 1)) {
            (b'\\', Some(b'"' | b'\\')) | (b'$', Some(b'$')) | (b'%', Some(b'%')) => at += 1,
            (b'$' | b'%', Some(b'{')) if open_braces == 0 => {
                at += 1;
                open_braces = 1;
            }
            (b'{', _) if open_braces > 0 => open_braces += 1,
            (b'}', _) if open_braces > 0 => open_braces -= 1,
            (b'"', _) if open_braces == 0 => return (Token::Text, at + 1),
            _ => {}
        }
        at += 1;
    }
    (Token::Unclosed, at)
}

/// A heredoc that is never closed takes the rest of the text.
fn heredoc_length(text: &str) -> usize {
    let marker = first_word(text.trim_start_matches(['<', '-', '~', ' ', '"', '\'']));
    let mut length = 0;
    for line in text.split_inclusive('\n') {
        if length > 0 && !marker.is_empty() && line.trim() == marker {
            return length + line.trim_end().len();
        }
        length += line.len();
    }
    length
}

pub fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '-' | '.')
}

/// The name, number or dotted reference that a text starts with.
pub fn first_word(text: &str) -> &str {
    let end = text.find(|character| !is_in_word(character)).unwrap_or(text.len());
    &text[..end]
}

pub fn line_length(text: &str) -> usize {
    text.find('\n').unwrap_or(text.len())
}

/// True if the text starts with an argument, a block, a comment or a closing bracket, and not with more of a value.
pub fn starts_statement(text: &str) -> bool {
    let text = text.trim_start_matches([' ', '\t']);
    if text.is_empty() || text.starts_with(['}', ']', '#']) {
        return true;
    }
    let key = text.trim_start_matches('"');
    let after_key = &key[first_word(key).len()..];
    let is_hcl = after_key.starts_with([' ', '\t']) && after_key.trim_start().starts_with(['=', '{', '"']);
    let is_json = after_key.starts_with("\":");
    is_hcl || is_json
}

/// True for a word such as `var.password` or `random_password.db.result`.
pub fn is_reference(word: &str) -> bool {
    let Some((root, rest)) = word.split_once('.') else { return false };
    let is_attribute_of_resource = is_lower_case_name(root) && root.contains('_') && rest.contains('.');
    is_attribute_of_resource || matches!(root, "var" | "local" | "module" | "data" | "each" | "self" | "ephemeral")
}

/// True if it is spelt as a function or a resource type is.
pub fn is_lower_case_name(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_lowercase())
        && word.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'))
}
