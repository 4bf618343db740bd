//! Secrets in source text, told by the names beside them.
//!
//! This reads the text and not the tree, so that it holds for comments, for the inside of strings and for files that
//! do not parse. In doubt, it blanks more.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::names::{
    Holds, Promise, is_misspelt_secret_name, is_plain_spoken, is_secret_name, may_name_secret, meaning,
};
use super::texts::may_be_secret;
use super::tokens::{Token, is_in_word, line_length, tokens, word};
use crate::source::Str;

const QUOTES: [char; 7] = ['"', '\'', '\\', '“', '”', '‘', '’'];

#[derive(Default)]
pub struct Literals<'a> {
    pub ranges: Vec<Range<usize>>,
    /// Those that are one plain word or string, and so worth seeking elsewhere.
    pub texts: Vec<&'a str>,
}

/// Where a secret value starts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Start {
    at: usize,
    /// Only the name says so, and names do not make a whole object secret.
    is_guess: bool,
}

pub fn find<'a>(text: &'a str, sensitive_variables: &FxHashSet<Str>) -> Literals<'a> {
    let mut starts = assignments(text, sensitive_variables);
    starts
        .extend(values_of_secret_blocks(text, sensitive_variables).into_iter().map(|at| Start { at, is_guess: false }));
    starts.sort();
    let (mut found, mut done) = (Literals::default(), 0);
    for start in starts {
        if start.at >= done && !(start.is_guess && text[start.at..].starts_with('{')) {
            done = found.blank_value(text, start.at);
        }
    }
    found
}

/// The values of `password = …`, `"token": …` and `sensitive(…)`, wherever they stand.
fn assignments(text: &str, sensitive_variables: &FxHashSet<Str>) -> Vec<Start> {
    let (mut starts, mut end) = (Vec::new(), 0);
    while let Some(gap) = text[end..].find(is_in_word) {
        let at = end + gap;
        let name = word(&text[at..]);
        end = at + name.len();
        let is_certain = sensitive_variables.contains(name);
        if name == "sensitive" && text[end..].starts_with('(') {
            starts.push(Start { at, is_guess: false });
        } else if is_certain || (is_secret_name(name) || is_misspelt_secret_name(name)) && !is_reference(name) {
            let starts_line = text[..at].trim_end_matches([' ', '\t']).chars().next_back().is_none_or(|c| c == '\n');
            let value = value_after(text, end).or_else(|| value_without_sign(text, end).filter(|_| starts_line));
            starts.extend(value.map(|at| Start { at, is_guess: !is_certain }));
        } else if meaning(name).promise > Promise::None
            && !is_reference(name)
            && let Some(at) = value_after(text, end)
            && is_possible_secret(name, &text[at..])
        {
            starts.push(Start { at, is_guess: true });
        }
    }
    starts
}

/// For a name that only hints at a secret, given the text from its value on.
fn is_possible_secret(name: &str, rest: &str) -> bool {
    match tokens(rest, 0).next() {
        Some((Token::Text | Token::Unclosed, range)) => may_be_secret(name, rest[range].trim_matches('"')),
        Some((Token::Open, _)) => meaning(name).holds == Holds::Secrets,
        _ => false,
    }
}

/// Where the value starts, if the name that ends here is given one.
fn value_after(text: &str, name_end: usize) -> Option<usize> {
    let sign = text[name_end..].trim_start_matches(QUOTES).trim_start().strip_prefix(['=', ':'])?;
    let rest = sign.trim_start_matches(['=', ':', '>']).trim_start_matches([' ', '\t', '\r']);
    let is_empty = rest.starts_with('\n') && starts_statement(rest.trim_start());
    (!is_empty).then(|| text.len() - rest.trim_start().len())
}

/// As `value_after`, where the `=` was forgotten.
fn value_without_sign(text: &str, name_end: usize) -> Option<usize> {
    let rest = text[name_end..].trim_start_matches([' ', '\t']);
    (!rest.starts_with(['{', ',', '\r', '\n'])).then(|| text.len() - rest.len())
}

/// Where `default` and `value` start in each block or object that is sensitive or has a secret name.
fn values_of_secret_blocks(text: &str, sensitive_variables: &FxHashSet<Str>) -> Vec<usize> {
    #[derive(Default)]
    struct Block {
        is_secret: bool,
        /// In a map such as `secrets = { … }`, any key may have one.
        holds: Holds,
        values: Vec<usize>,
    }
    let is_secret = |name: &str| may_name_secret(name) || sensitive_variables.contains(name);
    // A `default` outside any block has lost its brace, and may belong to anything.
    let mut open = vec![Block { is_secret: true, ..Block::default() }];
    let (mut closed, mut held, mut label) = (Vec::new(), Vec::new(), "");
    for (token, range) in tokens(text, 0) {
        let depth = open.len();
        let Some(block) = open.last_mut() else { break };
        match (token, &text[range.clone()]) {
            (Token::Open, "{") => {
                let is_map = text[..range.start].trim_end().ends_with(['=', ':']);
                let holds = if is_map { held_by_map(label) } else { Holds::Anything };
                open.push(Block { is_secret: is_secret(label), holds, values: Vec::new() });
            }
            (Token::Close, "}") if depth > 1 => closed.extend(open.pop()),
            (Token::Word | Token::Text | Token::Unclosed, name) => {
                label = word(name.trim_start_matches(QUOTES));
                let Some(at) = value_after(text, range.end).or_else(|| value_without_sign(text, range.end)) else {
                    continue;
                };
                let value = || word(text[at..].trim_start_matches(QUOTES));
                match label {
                    "default" | "value" if text[at..].starts_with([']', ')', '}']) => {}
                    _ if is_meant_for_default(label) => block.values.push(at),
                    "value" | "Value" if depth > 1 => block.values.push(at),
                    "sensitive" | "ephemeral" if !text[range.end..].starts_with('(') && value() != "false" => {
                        block.is_secret = true;
                    }
                    "name" | "Name" | "key" | "Key" => block.is_secret |= may_name_secret(value()),
                    "type" => block.is_secret |= value() == "SecureString",
                    _ if is_held_secret(block.holds, label, &text[range.end..at], &text[at..]) => held.push(at),
                    _ => {}
                }
            }
            _ => {}
        }
    }
    // Where a brace is missing, what is said of an inner block may have been meant for an outer one.
    let is_doubtful = open.len() > 1 && open.iter().skip(1).chain(&closed).any(|block| block.is_secret);
    let secret = open.into_iter().filter(|block| block.is_secret || is_doubtful);
    held.extend(secret.chain(closed.into_iter().filter(|block| block.is_secret)).flat_map(|block| block.values));
    held
}

/// A map with the name of one secret, such as `db_password`, often has one for each environment.
fn held_by_map(name: &str) -> Holds {
    match meaning(name).holds {
        Holds::Anything if is_plain_spoken(name) => Holds::PossibleSecrets,
        holds => holds,
    }
}

/// For an entry in a map, given its key, its sign and the text from its value on.
fn is_held_secret(holds: Holds, key: &str, sign: &str, rest: &str) -> bool {
    let is_ordinary = match holds {
        Holds::Anything => true,
        Holds::PossibleSecrets => meaning(key).is_about || meaning(key).is_public,
        Holds::Secrets => meaning(key).is_about,
    };
    !is_ordinary && sign.contains(['=', ':']) && is_possible_secret("secrets", rest)
}

/// `default`, or a slip of the hand from it.
fn is_meant_for_default(name: &str) -> bool {
    name.len().abs_diff("default".len()) <= 2 && strsim::osa_distance(name, "default") <= 2
}

impl<'a> Literals<'a> {
    /// Blanks what is literal in the value that starts here, and gives the place where it ends.
    fn blank_value(&mut self, text: &'a str, start: usize) -> usize {
        let rest = &text[start..];
        let first = word(rest);
        let after_first = rest[first.len()..].trim_start_matches([' ', '\t', '\r']);
        let is_alone = after_first.is_empty() || after_first.starts_with([',', '\n', '}', ')', '#']);
        if is_alone && matches!(first, "null" | "true" | "false" | "string" | "number" | "bool" | "any") {
            return start + first.len();
        }
        let is_call = is_lower_case(first) && rest[first.len()..].starts_with('(');
        let is_code = is_call || is_reference(first);
        let is_literal = rest.starts_with(['"', '[', '{', '(']) || rest.starts_with("<<");

        let (end, strings) = if is_code || is_literal { expression(text, start) } else { (start, None) };
        if let Some(strings) = strings.as_ref().filter(|_| is_code) {
            self.ranges.extend_from_slice(strings);
            return end;
        }
        let end = if strings.is_some() { end } else { next_statement(text, end) };
        let value = text[start..end].trim_end();
        self.ranges.push(start..start + value.len());
        let inside =
            if is_literal { value.trim_matches('"') } else { value.trim_matches(['\'', '“', '”', '‘', '’']) };
        if !inside.contains(|c: char| c.is_whitespace() || c == '"') {
            self.texts.push(inside);
        }
        end
    }
}

/// Where the expression that starts here ends, and its strings and comments if it is well formed.
fn expression(text: &str, start: usize) -> (usize, Option<Vec<Range<usize>>>) {
    let (mut strings, mut depth, mut end) = (Vec::new(), 0_usize, start);
    for (token, range) in tokens(text, start) {
        match token {
            Token::Separator | Token::Close | Token::Comment if depth == 0 => {
                // A stray quote inside a secret would otherwise seem to end it.
                let mut line = tokens(text, range.start).take(4).take_while(|(_, at)| &text[at.clone()] != "\n");
                let has_stray_quote = line.any(|(token, at)| {
                    token == Token::Unclosed || token == Token::Comment && at.start == end && text[at].contains('"')
                });
                return (end, Some(strings).filter(|_| !has_stray_quote));
            }
            Token::Unclosed if depth == 0 => return (range.end, None),
            Token::Text | Token::Unclosed | Token::Comment => strings.push(range.clone()),
            Token::Open => depth += 1,
            Token::Close => depth -= 1,
            Token::Word | Token::Separator | Token::Other => {}
        }
        end = range.end;
    }
    (end, Some(strings).filter(|_| depth == 0))
}

/// The end of this line, and of those after it that could be more of the same value.
fn next_statement(text: &str, at: usize) -> usize {
    let mut end = at + line_length(&text[at..]);
    while let Some(rest) = text[end..].strip_prefix('\n').filter(|rest| !starts_statement(rest)) {
        end += 1 + line_length(rest);
    }
    end
}

fn starts_statement(line: &str) -> bool {
    let line = line.trim_start_matches([' ', '\t']);
    let key = line.trim_start_matches('"');
    let after = &key[word(key).len()..];
    let is_setting = after.starts_with([' ', '\t']) && after.trim_start().starts_with(['=', '{', '"']);
    line.is_empty() || line.starts_with(['}', ']', '#']) || is_setting || after.starts_with("\":")
}

/// Such as `var.password` or `random_password.db.result`.
pub fn is_reference(word: &str) -> bool {
    word.split_once('.').is_some_and(|(root, rest)| {
        matches!(root, "var" | "local" | "module" | "data" | "each" | "self" | "ephemeral")
            || is_lower_case(root) && root.contains('_') && rest.contains('.')
    })
}

pub fn is_lower_case(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_lowercase())
        && word.bytes().all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9' | b'_'))
}
