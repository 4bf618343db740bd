//! Whether a text is a secret. The words are in `data/values.txt`.
//!
//! There are two judgements. `may_be_secret` is generous, and decides what is hidden. `reads_as_secret` is strict, and
//! decides what is reported.

use super::lists::{List, VALUES};
use super::names::{Promise, is_public_name, is_secret_name, meaning};
use super::words::{is_number, looks_random, pieces, words};

static SWITCHES: List = List::new(VALUES, "[switches]");
static UNITS: List = List::new(VALUES, "[units]");
static POINTERS: List = List::new(VALUES, "[pointers]");
static POINTER_ENDINGS: List = List::new(VALUES, "[pointer endings]");
static PLACEHOLDERS: List = List::new(VALUES, "[placeholders]");
static PLACEHOLDER_MARKS: List = List::new(VALUES, "[placeholder marks]");
static INSTRUCTIONS: List = List::new(VALUES, "[instructions]");
static FILLERS: List = List::new(VALUES, "[fillers]");
static PROSE: List = List::new(VALUES, "[prose]");

/// A longer text is no placeholder and no description.
const LONGEST_STAND_IN: usize = 300;

const LONGEST_WORD: usize = 15;

/// Whether a text under this name is to be hidden.
pub fn may_be_secret(name: &str, text: &str) -> bool {
    let meaning = meaning(name);
    match meaning.promise {
        Promise::None => false,
        Promise::Faint if is_pointer(text) || text.contains(char::is_whitespace) => false,
        Promise::Faint => looks_random(text) || (!meaning.is_about && is_mixed(text)),
        Promise::Possible => !is_plainly_harmless(text),
        Promise::Likely | Promise::Plain | Promise::Password => !text.is_empty(),
    }
}

/// True if a text is as long and as mixed as a password, and is not a file's name.
fn is_mixed(text: &str) -> bool {
    let has_both_cases = text.contains(char::is_uppercase) && text.contains(char::is_lowercase);
    let digits = text.bytes().filter(u8::is_ascii_digit).count();
    has_both_cases && digits >= 2 && text.len() >= 12 && !text.contains(['/', '.'])
}

/// True for a switch, and for a path or a pointer in plain words. A random secret may start as a path does.
pub fn is_plainly_harmless(text: &str) -> bool {
    is_switch(text) || (is_pointer(text) && !looks_random(text))
}

/// Whether a text under this name is very likely the secret itself.
pub fn reads_as_secret(name: &str, text: &str) -> bool {
    match meaning(name).promise {
        Promise::None | Promise::Faint | Promise::Possible => false,
        Promise::Likely => !is_stand_in(text) && !is_label(text) && !is_identifier(text),
        Promise::Plain => !is_stand_in(text) && !is_identifier(text),
        Promise::Password => !is_stand_in(text),
    }
}

/// True if a copy of this sensitive text would give a secret away. A copy of a region or a user's name would not.
pub fn is_credential(name: &str, text: &str) -> bool {
    if reads_as_secret(name, text) {
        return true;
    }
    !is_public_name(name) && !is_stand_in(text) && !is_label(text)
}

/// As `is_credential`, but generous, for hiding. It is true for a placeholder or a document too.
pub fn may_be_credential(name: &str, text: &str) -> bool {
    let is_plain_url = is_url_without_login_or_query(text) && !looks_random(text);
    let is_ordinary = is_public_name(name) || is_plainly_harmless(text) || is_plain_url || is_label(text);
    may_be_secret(name, text) || !is_ordinary
}

/// True for a text that often stands in place of a secret: a switch, a pointer, a placeholder or a description.
pub fn is_stand_in(text: &str) -> bool {
    let text = text.trim();
    if is_key_with_leading_slash(text) {
        return false;
    }
    if is_switch(text) || is_pointer(text) || is_variable(text) || is_mask(text) || text.contains("${") {
        return true;
    }
    if is_url_without_login_or_query(text) {
        return true;
    }
    if text.len() > LONGEST_STAND_IN {
        return false;
    }
    if is_placeholder(text) {
        return true;
    }
    if looks_random(text) {
        return false;
    }
    // A document or a connection string is judged by what is in it.
    let is_document = text.starts_with(['{', '[']) && text.contains('"');
    let is_connection_string = text.contains('=') && text.contains(';');
    is_document || is_connection_string || is_sentence(text) || says_where_secret_is(text) || is_email_address(text)
}

fn is_url_without_login_or_query(text: &str) -> bool {
    text.contains("://") && !text.contains(['@', '?'])
}

/// One key in 64 that is written in base64 starts as a path does.
fn is_key_with_leading_slash(text: &str) -> bool {
    let is_base64 = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte));
    text.starts_with('/') && is_base64 && pieces(text).any(|piece| is_mixed(piece) && looks_random(piece))
}

/// True for a blank text, a setting such as `enabled`, and a length of time.
fn is_switch(text: &str) -> bool {
    let text = text.trim();
    let (count, unit) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    let is_duration = count.len() <= 5 && UNITS.has(unit.trim_start());
    text.is_empty() || is_duration || SWITCHES.has(text)
}

/// True if a text starts as a path or as a reference into a secret store does.
fn is_pointer(text: &str) -> bool {
    let text = text.trim_start();
    POINTERS.entries().iter().any(|start| text.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start)))
}

/// True for `$TOKEN`, `$env:TOKEN`, `$store:key` or `%TOKEN%`.
pub fn is_variable(text: &str) -> bool {
    let between_percents = text.strip_prefix('%').and_then(|rest| rest.strip_suffix('%'));
    let Some(name) = text.strip_prefix('$').or(between_percents) else { return false };
    let is_argument = name.len() == 1;
    let is_name = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.:".contains(&byte));
    let starts_with_digit = name.starts_with(|first: char| first.is_ascii_digit());
    is_argument || (is_name && !starts_with_digit && !looks_random(name))
}

/// True if a text has no two different letters or digits: `********`, `[]`, `0000-0000`.
fn is_mask(text: &str) -> bool {
    let mut characters = text.chars().filter(|character| character.is_alphanumeric());
    let first = characters.next();
    characters.all(|character| Some(character) == first)
}

fn is_placeholder(text: &str) -> bool {
    let words = words(text);
    let has_only_fillers = text.is_ascii() && words.iter().all(|word| FILLERS.has(word));
    let is_scrambled = text.as_bytes().windows(2).any(|pair| pair[0].is_ascii_digit() && pair[1].is_ascii_alphabetic());
    let small_letters = text.to_ascii_lowercase();
    let has_placeholder_word = words.iter().any(|word| PLACEHOLDERS.has(word))
        || PLACEHOLDER_MARKS.entries().iter().any(|mark| small_letters.contains(mark));
    let is_plain = text.bytes().all(|byte| byte.is_ascii_alphabetic() || b"-_ ".contains(&byte));
    let is_instruction = is_plain && pieces(text).any(|piece| INSTRUCTIONS.has(piece));
    has_only_fillers || is_instruction || (has_placeholder_word && !is_scrambled)
}

fn is_sentence(text: &str) -> bool {
    text.contains(' ') && !text.contains(['=', '"']) && text.split(' ').any(|word| PROSE.has(word))
}

/// True for a path in a secret store, a file, or an environment variable's name: `prod/db#password`, `DB_PASSWORD`.
fn says_where_secret_is(text: &str) -> bool {
    let is_plain = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_./#:".contains(&byte));
    let is_path = text.contains('/') && (is_in_plain_words(text) || is_secret_name(text));
    let is_environment_variable = text.contains('_') && !text.contains(char::is_lowercase) && is_secret_name(text);
    let is_file = POINTER_ENDINGS.entries().iter().any(|ending| text.ends_with(ending));
    is_plain && (is_path || is_environment_variable || is_file)
}

/// True for a list of addresses too.
fn is_email_address(text: &str) -> bool {
    let Some((user, domain)) = text.rsplit_once('@') else { return false };
    let Some((_, top_level)) = domain.rsplit_once('.') else { return false };
    !user.contains(':') && top_level.len() >= 2 && top_level.bytes().all(|byte| byte.is_ascii_alphabetic())
}

/// True for a text such as `billing-api-key`, `TENANT_ID` or `clientSecret`. No machine makes a key like these.
fn is_identifier(text: &str) -> bool {
    let has_hump = text.starts_with(char::is_lowercase) && words(text).len() == 2;
    let is_camel_case = text.bytes().all(|byte| byte.is_ascii_alphabetic()) && (has_hump || is_secret_name(text));
    let is_in_short_words = pieces(text).all(|piece| piece.len() <= LONGEST_WORD && !is_number(piece));
    let is_snake_or_lower_case = text.contains('_') || !text.contains(char::is_uppercase);
    (is_camel_case && !looks_random(text)) || (is_label(text) && is_in_short_words && is_snake_or_lower_case)
}

/// True for words in one case, with no long run of mixed letters and digits: `regcred`, `prod/db-2`, `DB_PASSWORD`.
pub fn is_label(text: &str) -> bool {
    let has_both_cases = text.contains(char::is_uppercase) && text.contains(char::is_lowercase);
    let is_prose = text.contains(' ') && !text.contains('\n');
    let is_plain = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_./: ".contains(&byte));
    if !is_plain {
        return false;
    }
    is_resource_id(text) || ((is_prose || !has_both_cases) && is_in_plain_words(text))
}

/// True for an id such as `subnet-0a1b2c3d`.
fn is_resource_id(text: &str) -> bool {
    let Some((kind, id)) = text.split_once('-') else { return false };
    is_in_plain_words(kind) && matches!(id.len(), 8 | 17) && id.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn is_in_plain_words(text: &str) -> bool {
    pieces(text).all(is_plain_word)
}

fn is_plain_word(piece: &str) -> bool {
    piece.len() < 6 || (piece.len() < 24 && !piece.bytes().any(|byte| byte.is_ascii_digit()))
}

/// True if a key of a secret map reads as a label, such as `s3_bucket`, and not as a secret of its own.
pub fn is_wordlike(key: &str) -> bool {
    let odd_characters = key.chars().filter(|character| !character.is_ascii_alphabetic() && *character != '_');
    let has_capital = key.bytes().any(|byte| byte.is_ascii_uppercase());
    odd_characters.count() <= 2 && !(has_capital && key.contains('-'))
}
