//! The values that are secret because of the block or the object that they are in: the `default` of a sensitive
//! variable, a `value` beside a secret `name`, and the entries of a map such as `secrets = { … }`.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::assignments::{starts_with_possible_secret, value_after_sign, value_without_sign};
use super::tokens::{QUOTES, Token, first_word, tokens};
use crate::secrets::names::{Holds, may_name_secret, meaning, names_secret_itself};
use crate::source::Str;

/// What stands between two braces.
#[derive(Default)]
struct Block {
    /// It is marked sensitive, or has a secret name. This may be said after its value.
    is_secret: bool,
    /// What its entries hold, if it is a map.
    holds: Holds,
    /// Where its `default` and its `value` start.
    value_starts: Vec<usize>,
}

struct Search<'a> {
    text: &'a str,
    sensitive_variables: &'a FxHashSet<Str>,
    /// The outermost comes first, and stands for the file itself.
    open_blocks: Vec<Block>,
    has_closed_secret_block: bool,
    /// The last name or string that was read. It names the next block.
    last_name: &'a str,
    secret_starts: Vec<usize>,
}

/// Where each such value starts.
pub fn secret_values(text: &str, sensitive_variables: &FxHashSet<Str>) -> Vec<usize> {
    // A `default` outside any block has lost its brace, and may belong to anything.
    let file = Block { is_secret: true, ..Block::default() };
    let mut search = Search {
        text,
        sensitive_variables,
        open_blocks: vec![file],
        has_closed_secret_block: false,
        last_name: "",
        secret_starts: Vec::new(),
    };
    for (token, range) in tokens(text, 0) {
        match token {
            Token::Open if &text[range.clone()] == "{" => search.open_block(range.start),
            Token::Close if &text[range.clone()] == "}" => search.close_block(),
            Token::Word | Token::Text | Token::Unclosed => search.read_name(range),
            _ => {}
        }
    }
    search.finish()
}

impl Search<'_> {
    fn is_in_block(&self) -> bool {
        self.open_blocks.len() > 1
    }

    fn open_block(&mut self, brace: usize) {
        let name = self.last_name;
        let is_map = self.text[..brace].trim_end().ends_with(['=', ':']);
        self.open_blocks.push(Block {
            is_secret: may_name_secret(name) || self.sensitive_variables.contains(name),
            holds: if is_map { held_by_map(name) } else { Holds::Anything },
            value_starts: Vec::new(),
        });
    }

    fn close_block(&mut self) {
        if self.is_in_block()
            && let Some(block) = self.open_blocks.pop()
            && block.is_secret
        {
            self.has_closed_secret_block = true;
            self.secret_starts.extend(block.value_starts);
        }
    }

    /// Notes what a name and the value after it say about the innermost block.
    fn read_name(&mut self, token: Range<usize>) {
        let text = self.text;
        let name = first_word(text[token.clone()].trim_start_matches(QUOTES));
        self.last_name = name;
        let Some(value_start) = value_after_sign(text, token.end).or_else(|| value_without_sign(text, token.end))
        else {
            return;
        };
        let sign = &text[token.end..value_start];
        let value = &text[value_start..];
        let is_call = text[token.end..].starts_with('(');
        let is_in_block = self.is_in_block();
        let Some(block) = self.open_blocks.last_mut() else { return };
        match name {
            "default" | "value" if value.starts_with([']', ')', '}']) => {}
            _ if is_meant_for_default(name) => block.value_starts.push(value_start),
            "value" | "Value" if is_in_block => block.value_starts.push(value_start),
            "sensitive" | "ephemeral" if !is_call && unquoted_word(value) != "false" => block.is_secret = true,
            "name" | "Name" | "key" | "Key" => block.is_secret |= may_name_secret(unquoted_word(value)),
            "type" => block.is_secret |= unquoted_word(value) == "SecureString",
            _ if is_secret_entry(block.holds, name, sign, value) => self.secret_starts.push(value_start),
            _ => {}
        }
    }

    fn finish(mut self) -> Vec<usize> {
        // Where a brace is missing, what is said of one block may have been meant for any that is still open.
        let has_secret_block = self.has_closed_secret_block || self.open_blocks[1..].iter().any(|open| open.is_secret);
        for block in self.open_blocks {
            if block.is_secret || has_secret_block {
                self.secret_starts.extend(block.value_starts);
            }
        }
        self.secret_starts
    }
}

fn unquoted_word(text: &str) -> &str {
    first_word(text.trim_start_matches(QUOTES))
}

/// A map with the name of one secret, such as `db_password`, often has one for each environment.
fn held_by_map(name: &str) -> Holds {
    match meaning(name).holds {
        Holds::Anything if names_secret_itself(name) => Holds::PossibleSecrets,
        holds => holds,
    }
}

/// `sign` is what stands between the key and the value, and `value` is the text from the value on.
fn is_secret_entry(holds: Holds, key: &str, sign: &str, value: &str) -> bool {
    let is_ordinary = match holds {
        Holds::Anything => true,
        Holds::PossibleSecrets => meaning(key).is_about || meaning(key).is_public,
        Holds::Secrets => meaning(key).is_about,
    };
    !is_ordinary && sign.contains(['=', ':']) && starts_with_possible_secret("secrets", value)
}

/// True for `default`, and for a misspelling of it.
fn is_meant_for_default(name: &str) -> bool {
    name.len().abs_diff("default".len()) <= 2 && strsim::osa_distance(name, "default") <= 2
}
