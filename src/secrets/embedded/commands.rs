//! Secrets that follow a word with no sign between: `--password x`, `curl -u user:x`, `Bearer x`, `IDENTIFIED BY 'x'`.
//! The commands are in `data/commands.txt`.

use std::cell::LazyCell;
use std::ops::Range;
use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::scan::{Word, ends_word, is_in_name, name_before, skip, skip_at_most, text_at, word_at};
use super::{Found, judge};
use crate::secrets::copies::is_distinctive;
use crate::secrets::lists::{COMMANDS, List};
use crate::secrets::names::{Promise, SECRET_ENDINGS, meaning};
use crate::secrets::words::{is_number, is_unlike_a_word};

static OPTION_LINES: List = List::new(COMMANDS, "[options]");
static LEADS: List = List::new(COMMANDS, "[leads]");
static LEADS_WITH_USER: List = List::new(COMMANDS, "[leads with user]");
static READERS: List = List::new(COMMANDS, "[readers]");
static OPTIONS: LazyLock<Vec<SecretOption>> =
    LazyLock::new(|| OPTION_LINES.entries().iter().filter_map(|line| SecretOption::read(line)).collect());

/// The most bytes between a command's name and its option.
const LONGEST_COMMAND: usize = 400;

/// The most one-letter options after one dash.
const MOST_LETTERS: usize = 8;

struct SecretOption {
    command: &'static str,
    option: &'static str,
    form: Form,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// The secret is the option's value.
    Plain,
    /// The secret follows with no space, so the next word is something else.
    Joined,
    /// The value is `user:secret`.
    Login,
    /// The value may be something else, so it is hidden and not reported.
    Uncertain,
}

impl SecretOption {
    fn read(line: &'static str) -> Option<SecretOption> {
        let (command, rest) = line.split_once(' ')?;
        let (option, form) = rest.split_once(' ')?;
        let form = match form {
            "joined" => Form::Joined,
            "login" => Form::Login,
            "maybe" => Form::Uncertain,
            _ => Form::Plain,
        };
        Some(SecretOption { command, option, form })
    }

    /// Where this option ends, if it starts here. It may be the last of several letters, as in `curl -fsSu`.
    fn end(&self, text: &[u8], dash: usize) -> Option<usize> {
        if text[dash..].starts_with(self.option.as_bytes()) {
            return Some(dash + self.option.len());
        }
        if self.form != Form::Login {
            return None;
        }
        let letter = self.option.strip_prefix('-')?;
        let end = skip_at_most(text, dash + 1, MOST_LETTERS, |byte| byte.is_ascii_alphabetic());
        text[dash + 1..end].ends_with(letter.as_bytes()).then_some(end)
    }

    fn secret_after(&self, text: &[u8], end: usize) -> Option<Found> {
        let mut word = match text.get(end)? {
            b'=' => word_at(text, end + 1),
            _ if let Some(next) = next_argument(text, end) => next,
            _ if self.option.len() == 2 => word_at(text, end),
            _ => return None,
        };
        if self.form == Form::Login {
            word = secret_of_login(text, word)?;
        }
        let value = text_at(text, &word.range);
        let is_joined = self.form == Form::Joined;
        let is_port = value.len() <= 5 && is_number(value);
        let is_longer_option = word.range.start == end && !is_joined && !is_unlike_a_word(value);
        // After `mysql -p` and a space comes a database's name, or a password that was put there by mistake.
        let is_misplaced = is_joined && !matches!(text[end..word.range.start], [] | [b'"' | b'\'' | b'=', ..]);
        if is_port || is_longer_option || (is_misplaced && !is_unlike_a_word(value)) {
            return None;
        }
        let secret = judge(text, "password", &word)?;
        Some(if self.form == Form::Uncertain || is_misplaced { Found::possible(secret.range) } else { secret })
    }
}

/// The secret in `user:secret`, given its first word. Either side may have quotes of its own.
fn secret_of_login(text: &[u8], first: Word) -> Option<Word> {
    let Range { start, end } = first.range;
    if matches!(text[end..], [b'"' | b'\'', b':', ..]) {
        return Some(word_at(text, end + 2));
    }
    let colon = start + memchr::memchr(b':', &text[start..end])?;
    if colon + 1 < end {
        return Some(Word { range: colon + 1..end, ..first });
    }
    let opens_quote = matches!(text[end..], [b'"' | b'\'', next, ..] if !ends_word(next) && !b",)]".contains(&next));
    if opens_quote && !first.is_quoted {
        return Some(word_at(text, end));
    }
    // With no password, the user's name is a token.
    Some(Word { range: start..colon, ..first })
}

pub fn find(text: &[u8], found: &mut Vec<Found>) {
    let mut searched_up_to = 0;
    for at in memchr::memchr3_iter(b'-', b' ', b',', text) {
        if at < searched_up_to {
            continue;
        }
        let byte_before = text[..at].last().copied();
        let secret = match text[at] {
            b'-' if byte_before.is_none_or(ends_word) => after_option(text, at),
            b' ' if byte_before.is_some_and(|byte| byte.is_ascii_alphabetic()) => after_word(text, at),
            b',' if byte_before.is_some_and(ends_word) => after_quoted_name(text, at),
            _ => None,
        };
        if let Some(secret) = secret {
            searched_up_to = secret.range.end;
            found.push(secret);
        }
    }
}

/// Whether an argument holds a secret, to judge by the words before it.
pub fn ends_with_secret_argument(command: &str, argument: &str) -> bool {
    let mut found = Vec::new();
    let quote = if argument.starts_with('-') { "" } else { "\"" };
    find(format!("{command}{quote}{argument}{quote}").as_bytes(), &mut found);
    found.iter().any(|secret| secret.range.start >= command.len())
}

fn after_option(text: &[u8], dash: usize) -> Option<Found> {
    let command = LazyCell::new(|| words_of(command_before(text, dash)));
    for known in OPTIONS.iter() {
        if let Some(end) = known.end(text, dash)
            && command.contains(&known.command.as_bytes())
            && let Some(secret) = known.secret_after(text, end)
        {
            return Some(secret);
        }
    }
    let option = dash..skip_at_most(text, dash, LONGEST_COMMAND, is_in_name);
    let name = text_at(text, &option);
    if meaning(name).promise == Promise::None || name.starts_with("--no-") || name.starts_with("--ask-") {
        return None;
    }
    judge(text, name, &next_argument(text, option.end)?)
}

/// The word after the one that ends here, in a command line or in a list of strings. If that is an option or an
/// operator of the shell, the word is empty.
fn next_argument(text: &[u8], end: usize) -> Option<Word> {
    let start = match text[end..] {
        [b'"' | b'\'', b',', ..] => skip(text, end + 2, |byte| byte.is_ascii_whitespace()),
        [b' ', ..] => {
            let start = skip(text, end, |byte| byte == b' ');
            let is_continued = text[start..].starts_with(b"\\\n");
            if is_continued { skip(text, start + 1, |byte| byte.is_ascii_whitespace()) } else { start }
        }
        _ => return None,
    };
    let word = word_at(text, start);
    let is_option = matches!(text[word.range.clone()], [b'-', b'-', ..] | [b'-', _] | [b'|' | b'&' | b';']);
    Some(if is_option { Word::bare(start..start) } else { word })
}

/// What comes before this place in the same command.
fn command_before(text: &[u8], at: usize) -> &[u8] {
    let mut start = at;
    let mut is_in_quotes = false;
    while start > at.saturating_sub(LONGEST_COMMAND) {
        match text[..start] {
            [.., b'\\' | b',' | b'[', b'\n'] | [.., b'\\' | b',' | b'[', b'\r', b'\n'] => {}
            [.., b'\n'] => break,
            [.., b'"' | b'\''] => is_in_quotes = !is_in_quotes,
            [.., b'|'] | [.., b';', b' '] | [.., b'&', b'&'] if !is_in_quotes => break,
            _ => {}
        }
        start -= 1;
    }
    &text[start..at]
}

fn words_of(command: &[u8]) -> Vec<&[u8]> {
    command.split(|byte| !is_in_name(*byte)).map(|word| word.strip_suffix(b".exe").unwrap_or(word)).collect()
}

/// The secret after the word that ends at this space, if that word announces one.
fn after_word(text: &[u8], space: usize) -> Option<Found> {
    let before = &text[..space];
    if ends_in_any_case(before, "bearer") {
        bearer_token(text, space)
    } else if ends_in_any_case(before, "basic") {
        basic_login(text, space)
    } else if ends_in_any_case(before, "echo") {
        echoed_into_reader(text, space)
    } else if LEADS.entries().iter().any(|lead| ends_in_any_case(before, lead)) {
        after_lead(text, space)
    } else if LEADS_WITH_USER.entries().iter().any(|lead| ends_in_any_case(before, lead)) {
        after_lead_and_user(text, space)
    } else if SECRET_ENDINGS.may_end(before) {
        after_secret_name(text, space)
    } else {
        None
    }
}

fn ends_in_any_case(text: &[u8], words: &str) -> bool {
    text.len() >= words.len() && text[text.len() - words.len()..].eq_ignore_ascii_case(words.as_bytes())
}

fn bearer_token(text: &[u8], space: usize) -> Option<Found> {
    let token = word_at(text, space + 1);
    let value = text_at(text, &token.range);
    let is_prose = value.trim_end_matches(['.', ',']).bytes().all(|byte| byte.is_ascii_lowercase());
    if is_distinctive(value) && !is_prose { judge(text, "secret", &token) } else { None }
}

/// The `user:password` in base64 that follows `Basic`.
fn basic_login(text: &[u8], space: usize) -> Option<Found> {
    let login = word_at(text, space + 1);
    let bytes = STANDARD.decode(&text[login.range.clone()]).ok()?;
    let decoded = String::from_utf8(bytes).ok()?;
    if decoded.contains(':') { judge(text, "secret", &login) } else { None }
}

/// The password after words such as `IDENTIFIED BY`.
fn after_lead(text: &[u8], space: usize) -> Option<Found> {
    let word = next_argument(text, space)?;
    if word.is_quoted || is_unlike_a_word(text_at(text, &word.range)) { judge(text, "password", &word) } else { None }
}

/// The password of a command that takes a user's name and then the password.
fn after_lead_and_user(text: &[u8], space: usize) -> Option<Found> {
    let user = next_argument(text, space)?;
    let user_end = text.len().min(user.range.end + usize::from(user.is_quoted));
    judge(text, "password", &next_argument(text, user_end)?)
}

/// The secret in SQL's `PASSWORD 'x'`, in a `.netrc`, or in `aws configure set aws_secret_access_key x`.
fn after_secret_name(text: &[u8], space: usize) -> Option<Found> {
    let name = text_at(text, &name_before(text, space, b""));
    if meaning(name).promise < Promise::Plain || name.contains('.') {
        return None;
    }
    let word = word_at(text, space + 1);
    let is_in_single_quotes = text.get(space + 1) == Some(&b'\'');
    if is_in_single_quotes && name == "PASSWORD" {
        return judge(text, name, &word);
    }
    if !is_in_single_quotes && !is_unlike_a_word(text_at(text, &word.range)) {
        return None;
    }
    let secret = judge(text, name, &word)?;
    Some(Found::possible(secret.range))
}

/// The secret in `echo x | docker login --password-stdin`.
fn echoed_into_reader(text: &[u8], space: usize) -> Option<Found> {
    let has_option = matches!(text[space..], [b' ', b'-', _, b' ', ..]);
    let word = next_argument(text, if has_option { space + 3 } else { space })?;
    let pipe = skip(text, word.range.end, |byte| byte != b'\n' && ends_word(byte));
    if text.get(pipe) != Some(&b'|') {
        return None;
    }
    let command = &text[pipe + 1..skip_at_most(text, pipe + 1, LONGEST_COMMAND, |byte| !b"\n|;&".contains(&byte))];
    let reads_secret = READERS.entries().iter().any(|reader| words_of(command).contains(&reader.as_bytes()));
    if reads_secret { judge(text, "password", &word) } else { None }
}

/// The secret in `define('DB_PASSWORD', 'x')`.
fn after_quoted_name(text: &[u8], comma: usize) -> Option<Found> {
    let name = name_before(text, comma - 1, b"");
    let is_first_argument = matches!(text[..name.start], [.., b'(', b'"' | b'\''] | [.., b'(', b' ', b'"' | b'\'']);
    if !is_first_argument || meaning(text_at(text, &name)).promise < Promise::Plain {
        return None;
    }
    let word = next_argument(text, comma - 1)?;
    if !word.is_quoted {
        return None;
    }
    let secret = judge(text, text_at(text, &name), &word)?;
    // The next argument may as well be another name.
    Some(if is_unlike_a_word(text_at(text, &word.range)) { secret } else { Found::possible(secret.range) })
}
