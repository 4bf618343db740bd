//! Secrets that give themselves away inside a longer text: a script, a URL, or a JSON or YAML document.

use std::ops::Range;

use memchr::memmem;

use super::copies::is_distinctive;
use super::names::{is_stand_in, may_end_secret_name, reads_as_secret};
use super::{HIDDEN, encoded, literals};

/// The most bytes of a name, and of what lies between a name and its value.
const REACH: usize = 80;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Embedded {
    PrivateKey,
    /// A password or token, to judge by what stands before it.
    Password,
}

impl Embedded {
    /// The most certain kind of secret in a text, plain or encoded.
    pub fn of(text: &str) -> Option<Embedded> {
        let has = |search: fn(&[u8]) -> Vec<Range<usize>>| !encoded::find(text.as_bytes(), &search).is_empty();
        match has(private_keys) {
            true => Some(Embedded::PrivateKey),
            false => has(passwords).then_some(Embedded::Password),
        }
    }
}

pub fn find(text: &[u8]) -> Vec<Range<usize>> {
    let mut found = passwords(text);
    found.extend(private_keys(text));
    found
}

/// What lies between the first and last lines of each key in PEM form.
fn private_keys(text: &[u8]) -> Vec<Range<usize>> {
    const KIND: &[u8] = b"PRIVATE KEY";
    let is_first_line = |at: &usize| memmem::find(&text[at.saturating_sub(24)..*at], b"-----BEGIN ").is_some();
    let bodies = occurrences(text, KIND).filter(is_first_line).map(|at| {
        let start = skip(text, at + KIND.len(), |byte| b" BLOCK".contains(&byte));
        let start = skip(text, start, |byte| byte == b'-');
        start..memmem::find(&text[start..], b"-----").map_or(text.len(), |length| start + length)
    });
    let is_filled = |body: &Range<usize>| {
        text[body.clone()].split(|byte| byte.is_ascii_whitespace() || b"${}\"".contains(byte)).any(|word| {
            word.len() >= 8 && word.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+/=-".contains(byte))
        })
    };
    bodies.filter(is_filled).collect()
}

/// Most texts are too short to repay building a searcher.
fn occurrences<'a>(text: &'a [u8], word: &'a [u8]) -> impl Iterator<Item = usize> + 'a {
    memchr::memchr_iter(word[0], text).filter(move |at| text[*at..].starts_with(word))
}

fn passwords(text: &[u8]) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    let sets_passwords = occurrences(text, b"chpasswd").next().is_some();
    let mut done = 0;
    for at in memchr::memchr3_iter(b':', b'=', b' ', text) {
        let candidate = match text[at] {
            _ if at < done => continue,
            b' ' => after_option(text, at),
            _ if text[at..].starts_with(b"://") => in_url(text, at),
            b':' if sets_passwords => assigned(text, at).or_else(|| after_user(text, at)),
            _ => assigned(text, at),
        };
        if let Some((name, range)) = candidate {
            done = range.end;
            let is_secret = |value: &str| reads_as_secret(name, value) && !is_code(value);
            found.extend(str::from_utf8(&text[range.clone()]).is_ok_and(is_secret).then_some(range));
        }
    }
    found
}

/// A name, and the place of what it is given.
type Candidate<'a> = Option<(&'a str, Range<usize>)>;

/// `PASSWORD=x`, `"token": "x"`, and `name: DB_PASSWORD` followed by `value: x`.
fn assigned(text: &[u8], sign: usize) -> Candidate<'_> {
    let mut name = word_before(text, sign, b"\"' ");
    if text[name.clone()].eq_ignore_ascii_case(b"value") {
        name = word_before(text, name.start, b"\"', \t\r\n");
    }
    let name = str::from_utf8(&text[name]).ok().filter(|name| super::is_secret_name(name))?;
    let mut start = skip(text, sign + 1, |byte| byte == b' ');
    if text[start..].starts_with(b"|") {
        start = skip(text, start, |byte| byte.is_ascii_whitespace() || b"|-+".contains(&byte));
    }
    let (value, is_spaced) = (value_at(text, start), start > sign + 1);
    let ends_line = matches!(text.get(value.end), None | Some(b'\n' | b'\r'));
    // Neither "the password: too short" nor an ARN's "secret:name" gives a value.
    let is_given = value.start > start || if is_spaced { ends_line } else { text[sign] == b'=' };
    Some((name, if is_given { value } else { value.end..value.end }))
}

/// `--password x` and `Bearer x`.
fn after_option(text: &[u8], space: usize) -> Candidate<'_> {
    if text[..space].ends_with(b"Bearer") {
        let value = value_at(text, space + 1);
        return str::from_utf8(&text[value.clone()]).is_ok_and(is_distinctive).then_some(("secret", value));
    }
    let option =
        may_end_secret_name(&text[..space]).then(|| str::from_utf8(&text[word_before(text, space, b"")]).ok())??;
    (option.starts_with("--") && !text[space + 1..].starts_with(b"-")).then(|| (option, value_at(text, space + 1)))
}

/// `scheme://user:x@host`.
fn in_url(text: &[u8], colon: usize) -> Candidate<'_> {
    let start = colon + 3;
    let authority = &text[start..skip(text, start, |byte| !ends_value(byte) && byte != b'/')];
    let end = memchr::memrchr(b'@', authority)?;
    Some(("password", start + memchr::memchr(b':', &authority[..end])? + 1..start + end))
}

/// `user:x`, as `chpasswd` takes it: alone on its line, or echoed.
fn after_user(text: &[u8], colon: usize) -> Candidate<'_> {
    let user = word_before(text, colon, b"");
    let before = text[user.start.saturating_sub(REACH)..user.start].rsplit(|byte| *byte == b'\n').next()?;
    let lead = before.split(|byte| b" \"'-".contains(byte)).rfind(|word| !word.is_empty());
    (!user.is_empty() && lead.is_none_or(|word| word == b"echo")).then(|| ("password", value_at(text, colon + 1)))
}

/// The last word before an offset, once some bytes are passed over.
fn word_before(text: &[u8], at: usize, passed: &[u8]) -> Range<usize> {
    let back = |from: usize, test: &dyn Fn(&u8) -> bool| {
        from - text[..from].iter().rev().take(REACH).take_while(|byte| test(byte)).count()
    };
    let end = back(at, &|byte| passed.contains(byte));
    back(end, &|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(byte))..end
}

/// The inside of the quotes that start here, or else the word.
fn value_at(text: &[u8], start: usize) -> Range<usize> {
    let Some(&quote @ (b'"' | b'\'')) = text.get(start) else {
        return start..skip(text, start, |byte| !ends_value(byte) && byte != b'\\');
    };
    let mut end = start + 1;
    while let Some(&byte) = text.get(end).filter(|byte| ![quote, b'\n'].contains(byte)) {
        end += if byte == b'\\' { 2 } else { 1 };
    }
    start + 1..end.min(text.len())
}

fn ends_value(byte: u8) -> bool {
    byte.is_ascii_whitespace() || b"\"'`".contains(&byte)
}

fn skip(text: &[u8], from: usize, test: impl Fn(u8) -> bool) -> usize {
    from + text[from..].iter().take_while(|byte| test(**byte)).count()
}

/// What a program or a message has where the secret would be.
fn is_code(value: &str) -> bool {
    let word = value.trim_end_matches([',', ';', ')', '}']);
    let is_call = word.split_once('(').is_some_and(|(name, _)| literals::is_lower_case(name));
    is_call
        || is_stand_in(word)
        || literals::is_reference(word)
        || word.starts_with(HIDDEN.trim_end_matches(')'))
        || word.starts_with(['{', '[', '=', '>'])
        || word.bytes().all(|byte| b".*(".contains(&byte))
        || matches!(word, "string" | "number" | "bool" | "any" | "%s" | "%v" | "RANDOM")
}
