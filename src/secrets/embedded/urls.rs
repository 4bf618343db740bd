//! Secrets in URLs and in the connection strings that are written like them.

use std::ops::Range;

use memchr::{memchr, memrchr};

use super::scan::{Word, ends_word, is_in_name, occurrences, skip, skip_at_most, skip_back, text_at};
use super::{Embedded, Found, is_slot, judge};
use crate::secrets::copies::is_distinctive;
use crate::secrets::texts::{is_label, is_plainly_harmless};
use crate::secrets::words::{has_letters_and_digits, is_number, is_unlike_a_word, looks_random, pieces};

const LONGEST_LOGIN: usize = 300;

/// A user's name this long and random is a token.
const SHORTEST_TOKEN: usize = 20;

pub fn find(text: &[u8], found: &mut Vec<Found>) {
    let mut colons = occurrences(text, b"://").peekable();
    while let Some(colon) = colons.next() {
        let start = colon + b"://".len();
        let next_url = colons.peek().copied().unwrap_or(text.len());
        let end = skip(&text[..next_url], start, |byte| !ends_word(byte));
        if let Some(length) = login_length(&text[start..end]) {
            in_login(text, start..start + length, end, found);
        }
        found.extend(in_webhook(text, start..end));
    }
    for at in memchr::memchr_iter(b'@', text) {
        found.extend(in_login_without_scheme(text, at));
    }
}

/// The length of `user:password` at the start of what follows a scheme.
fn login_length(rest: &[u8]) -> Option<usize> {
    let authority = &rest[..memchr(b'/', rest).unwrap_or(rest.len())];
    if let Some(length) = memrchr(b'@', authority) {
        return Some(length);
    }
    // If what follows the colon is not a port, it may be the start of a password with a slash in it.
    let colon = memchr(b':', authority)?;
    let is_port = is_number(text_at(authority, &(colon + 1..authority.len()))) && !goes_on_to_host(rest);
    if is_port || authority.starts_with(b"[") { None } else { memchr(b'@', rest) }
}

/// True if what seems to be the first step of a path is rather the rest of a password, and then `@host`.
fn goes_on_to_host(rest: &[u8]) -> bool {
    let Some(step) = rest.split(|byte| *byte == b'/').nth(1) else { return false };
    let Some(at) = memchr(b'@', step) else { return false };
    if at == 0 || step[..at].contains(&b'?') {
        return false;
    }
    // In `name@1.2.3`, what follows is a version.
    step.get(at + 1).is_some_and(u8::is_ascii_alphabetic) && is_unlike_a_word(text_at(step, &(0..at)))
}

fn in_login(text: &[u8], login: Range<usize>, url_end: usize, found: &mut Vec<Found>) {
    let colon = memchr(b':', &text[login.clone()]).map(|length| login.start + length);
    let user = login.start..colon.unwrap_or(login.end);
    let password = colon.map_or(login.end, |colon| colon + 1)..login.end;
    let has_no_password = is_plainly_harmless(text_at(text, &password));
    found.extend(judge(text, "password", &Word::literal(password)));

    let name = text_at(text, &user);
    // On the web a user with no password is a token, unless it is an account that the rest of the URL names too.
    let is_on_web = text[..login.start].ends_with(b"https://") || text[..login.start].ends_with(b"http://");
    let is_named_again = text_at(text, &(login.end..url_end)).contains(name);
    let may_be_token = is_on_web && is_distinctive(name) && !is_named_again;
    let is_ordinary = is_label(name) && !name.contains(char::is_uppercase) && !may_be_token;
    if !is_slot(name) && (looks_random(name) || (has_no_password && !is_ordinary)) {
        let is_token = name.len() >= SHORTEST_TOKEN && looks_random(name) && has_no_password;
        found.push(Found { range: user, kind: is_token.then_some(Embedded::Password) });
    }
}

/// Anyone who knows the path of a webhook can call it, whoever serves it.
fn in_webhook(text: &[u8], url: Range<usize>) -> Option<Found> {
    let hook = url.start + occurrences(&text[url.clone()], b"hook").next()?;
    let path = hook + memchr(b'/', &text[hook..url.end])? + 1..url.end;
    let without_query = text_at(text, &path).split('?').next()?;
    without_query.split('/').any(is_secret_step).then_some(Found::possible(path))
}

fn is_secret_step(step: &str) -> bool {
    if is_slot(step) {
        return false;
    }
    let is_mixed = step.len() >= 12 && has_letters_and_digits(step) && !is_label(step);
    is_mixed || looks_random(step) || pieces(step).any(|piece| piece.len() >= SHORTEST_TOKEN)
}

/// The password in `user:password@tcp(host)/db`, `user:password@host:5432` and Oracle's `user/password@host`.
fn in_login_without_scheme(text: &[u8], at: usize) -> Option<Found> {
    let start = skip_back(text, at, LONGEST_LOGIN, |byte| byte.is_ascii_graphic() && !ends_word(byte));
    let login = text_at(text, &(start..at));
    let host_end = skip_at_most(text, at + 1, LONGEST_LOGIN, is_in_name);
    let host = text_at(text, &(at + 1..host_end));
    // An image's digest follows `name:tag@`.
    if login.contains("://") || host.starts_with("sha") {
        return None;
    }
    let has_oracle_port = text[host_end..].starts_with(b":1521") && !login.contains(':');
    let is_oracle = login.contains("jdbc:oracle:") || text[..start].ends_with(b"sqlplus ") || has_oracle_port;
    let (user, password) = login.split_once(if is_oracle { '/' } else { ':' })?;
    if !user.ends_with(|last: char| last.is_ascii_alphanumeric() || last == '}') || password.starts_with(':') {
        return None;
    }
    let is_address = match text[host_end..] {
        [b'(', ..] => true,
        [b':', digit, ..] => digit.is_ascii_digit(),
        [b'/', ..] => !password.contains('/'),
        _ => false,
    };
    let secret = judge(text, "password", &Word::literal(at - password.len()..at))?;
    if (is_oracle || is_address) && password.len() >= 4 {
        return Some(secret);
    }
    // This may as well be a member of a role, such as `user:ann@example.com`.
    let is_password = looks_random(password) && password.contains(char::is_uppercase) && !password.contains('/');
    is_password.then(|| Found::possible(secret.range))
}
