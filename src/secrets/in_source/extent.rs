//! How far a secret value goes, and how much of it is blanked.

use std::ops::Range;

use super::tokens::{Token, first_word, is_lower_case_name, is_reference, line_length, starts_statement, tokens};

pub struct Extent<'a> {
    pub end: usize,
    /// All of a literal, or the strings and comments in code.
    pub ranges_to_blank: Vec<Range<usize>>,
    /// The value without its quotes, if it is one word and so worth seeking elsewhere.
    pub single_word: Option<&'a str>,
}

/// An expression, as far as the tokens tell.
struct Expression {
    end: usize,
    is_well_formed: bool,
    strings_and_comments: Vec<Range<usize>>,
}

pub fn of_value(text: &str, start: usize) -> Extent<'_> {
    let value = &text[start..];
    let word = first_word(value);
    let after_word = &value[word.len()..];
    if is_keyword(word) && is_end_of_value(after_word) {
        return Extent { end: start + word.len(), ranges_to_blank: Vec::new(), single_word: None };
    }
    let is_call = is_lower_case_name(word) && after_word.starts_with('(');
    let is_code = is_call || is_reference(word);
    let is_literal = value.starts_with(['"', '[', '{', '(']) || value.starts_with("<<");

    let end = if is_code || is_literal {
        let Expression { end, is_well_formed, strings_and_comments } = read_expression(text, start);
        if is_code && is_well_formed {
            return Extent { end, ranges_to_blank: strings_and_comments, single_word: None };
        }
        if is_well_formed { end } else { end_of_statement(text, end) }
    } else {
        end_of_statement(text, start)
    };

    let blanked = text[start..end].trim_end();
    let quotes: &[char] = if is_literal { &['"'] } else { &['\'', '“', '”', '‘', '’'] };
    let unquoted = blanked.trim_matches(quotes);
    let is_single_word = !unquoted.contains(|character: char| character.is_whitespace() || character == '"');
    let range = start..start + blanked.len();
    Extent { end, ranges_to_blank: vec![range], single_word: is_single_word.then_some(unquoted) }
}

fn is_keyword(word: &str) -> bool {
    matches!(word, "null" | "true" | "false" | "string" | "number" | "bool" | "any")
}

fn is_end_of_value(text: &str) -> bool {
    let text = text.trim_start_matches([' ', '\t', '\r']);
    text.is_empty() || text.starts_with([',', '\n', '}', ')', '#'])
}

fn read_expression(text: &str, start: usize) -> Expression {
    let mut strings_and_comments = Vec::new();
    let mut depth = 0_usize;
    let mut end = start;
    for (token, range) in tokens(text, start) {
        match token {
            Token::Separator | Token::Close | Token::Comment if depth == 0 => {
                let is_well_formed = !has_stray_quote(text, range.start, end);
                return Expression { end, is_well_formed, strings_and_comments };
            }
            Token::Unclosed if depth == 0 => {
                return Expression { end: range.end, is_well_formed: false, strings_and_comments };
            }
            Token::Text | Token::Unclosed | Token::Comment => strings_and_comments.push(range.clone()),
            Token::Open => depth += 1,
            Token::Close => depth -= 1,
            Token::Word | Token::Separator | Token::Other => {}
        }
        end = range.end;
    }
    Expression { end, is_well_formed: depth == 0, strings_and_comments }
}

/// True if a quote is left over just after an expression. In `"ab",cd"` and `"ab"#cd"`, a quote inside the secret
/// only seems to end it.
fn has_stray_quote(text: &str, next_token: usize, expression_end: usize) -> bool {
    const TOKENS_TO_READ: usize = 4;
    for (token, range) in tokens(text, next_token).take(TOKENS_TO_READ) {
        let touches_expression = range.start == expression_end;
        match token {
            Token::Separator if &text[range.clone()] == "\n" => return false,
            Token::Unclosed => return true,
            Token::Comment if touches_expression && text[range].contains('"') => return true,
            _ => {}
        }
    }
    false
}

/// The end of this line, or of the last of those after it that could be more of the same value.
fn end_of_statement(text: &str, at: usize) -> usize {
    let mut end = at + line_length(&text[at..]);
    while let Some(next_line) = text[end..].strip_prefix('\n')
        && !starts_statement(next_line)
    {
        end += 1 + line_length(next_line);
    }
    end
}
