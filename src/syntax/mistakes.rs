//! Words for common mistakes. None quotes a string or a bare word, since either may be a secret.

use super::parser::{BYTE_ORDER_MARK, Parser, leading_name};
use crate::source::{Fault, Span};

pub const USE_QUOTES: &str = "if this is text, put it in double quotes";

pub fn mistake(span: Span, message: impl Into<String>, help: impl Into<String>) -> Fault {
    Fault::new(span, message).help(help.into())
}

/// Gives a fault some general help, unless it has better.
pub fn or_help(mut fault: Fault, help: &str) -> Fault {
    fault.help.get_or_insert_with(|| help.to_owned());
    fault
}

pub fn never_closed(opener: Span, what: &str, closer: &str) -> Fault {
    mistake(opener, format!("this {what} is never closed"), format!("add the missing `{closer}`"))
}

pub fn lone_carriage_return(span: Span) -> Fault {
    mistake(span, "a carriage return alone does not end a line", "save the file with LF or CRLF line endings")
}

pub fn missing_comma(item: Span) -> Fault {
    mistake(item, "a comma is missing before this", "put a comma between items")
}

pub fn bad_escape(backslash: Span) -> Fault {
    let help = r"write `\\` for a backslash, as in a Windows path or a regular expression";
    mistake(backslash, "this backslash starts no valid escape", help)
}

pub fn is_wrong_quote(character: char) -> bool {
    matches!(character, '\'' | '`' | '‘' | '’' | '“' | '”' | '„')
}

impl Parser<'_> {
    /// The fault for finding something other than `expected` next.
    pub fn unexpected(&mut self, expected: &str) -> Fault {
        self.peek();
        let (span, rest) = (self.here(), self.rest());
        if let Some((message, help)) = known_slip(rest) {
            return mistake(span, message, help);
        }
        Fault::new(span, format!("expected {expected}, found {}", describe(rest)))
    }

    /// The fault for a `{` where an argument or a block should start.
    pub fn brace_without_name(&self) -> Fault {
        let after_brace = self.rest().strip_prefix('{').unwrap_or_default();
        let help = if after_brace.starts_with(['%', '{', '#']) {
            "if this file is a template, render it first"
        } else if self.first_token != Some(self.at) {
            "write `name = {` for an argument, or put a block's brace on the line of its name"
        } else if starts_json_object(after_brace) {
            "a JSON file's name must end in .json"
        } else {
            "a file needs no braces around it"
        };
        mistake(self.here(), "this brace has no name before it", help)
    }

    /// Reports and skips a character that looks like a space, or like nothing.
    pub fn skip_odd_space(&mut self) -> bool {
        let Some(character) = self.rest().chars().next() else { return false };
        let what = match character {
            '\u{a0}' | '\u{202f}' => "a non-breaking space",
            BYTE_ORDER_MARK => "a byte order mark",
            '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' => "an invisible character",
            _ if character.is_whitespace() => "an unusual space",
            _ => return false,
        };
        let message = format!("{what} (U+{:04X}) is not allowed here", u32::from(character));
        let span = self.span(self.at, character.len_utf8());
        self.report_once_a_line(mistake(span, message, "delete it, or type an ordinary space in its place"));
        self.at += character.len_utf8();
        true
    }
}

/// True if what follows a `{` is its end, or a key in quotes and then a colon.
fn starts_json_object(after_brace: &str) -> bool {
    let inside = after_brace.trim_start();
    match inside.strip_prefix('"').and_then(|key_and_rest| key_and_rest.split_once('"')) {
        Some((_, after_key)) => after_key.trim_start().starts_with(':'),
        None => inside.starts_with('}'),
    }
}

/// The message and the cure for a token that is wrong wherever it turns up unexpected.
fn known_slip(text: &str) -> Option<(&'static str, &'static str)> {
    const STRAIGHT_QUOTES: &str = "use straight double quotes: \"...\"";
    Some(match text.chars().next()? {
        '\'' => ("single quotes do not make a string", STRAIGHT_QUOTES),
        '`' => ("backticks do not make a string", STRAIGHT_QUOTES),
        quote if is_wrong_quote(quote) => ("curly quotes do not make a string", STRAIGHT_QUOTES),
        '\0' => ("a NUL byte is not allowed here", "save the file as UTF-8"),
        ';' => ("a semicolon is not allowed here", "remove it, and give each argument a line of its own"),
        '&' if !text.starts_with("&&") => ("a single `&` is not an operator", "write `&&` for \"and\""),
        '|' if !text.starts_with("||") => ("a single `|` is not an operator", "write `||` for \"or\""),
        '\\' => ("a backslash means nothing outside quotes", "to continue on the next line, use parentheses"),
        '$' if text.starts_with("${") => ("`${` only works inside quotes", "write the expression without `${ }`"),
        '<' if text.starts_with("<<") => {
            ("this is not the start of a heredoc", "write `<<EOT` or `<<-EOT`, with no quotes and nothing after it")
        }
        _ => return None,
    })
}

pub fn describe(text: &str) -> String {
    match text.chars().next() {
        None => "the end of the text".into(),
        Some('\r' | '\n') => "the end of the line".into(),
        Some('"') => "a string".into(),
        Some('0'..='9') => "a number".into(),
        Some(_) if !leading_name(text).is_empty() => "a word".into(),
        Some(symbol @ ('(' | ')' | '[' | ']' | '{' | '}' | ',' | '.' | ':' | '=')) => format!("`{symbol}`"),
        Some(symbol) if symbol.is_ascii_graphic() => "a symbol".into(),
        Some(other) => format!("the character U+{:04X}", u32::from(other)),
    }
}
