//! Secrets that are given to a name: `PASSWORD=x`, `"token": "x"`, `Pwd=x;`, `?sig=x` and `Authorization: Basic x`.

use std::ops::Range;

use super::scan::{
    JUDGED_BYTES, Word, ends_word, indentation, is_in_name, line_end, name_before, occurrences, skip, skip_at_most,
    skip_back, text_at, word_at,
};
use super::{Embedded, Found, documents, is_slot, judge};
use crate::secrets::names::{Holds, Promise, meaning};
use crate::secrets::texts::is_label;
use crate::secrets::words::{has_letters_and_digits, is_unlike_a_word, looks_random};

/// The most bytes of one setting in a connection string.
const LONGEST_SETTING: usize = 200;

/// A name and the sign after it.
struct Assignment<'a> {
    text: &'a [u8],
    name: Range<usize>,
    sign: usize,
}

pub fn find(text: &[u8], found: &mut Vec<Found>) {
    let sets_passwords = occurrences(text, b"chpasswd").next().is_some();
    let is_kubernetes_secret = documents::is_kubernetes_secret(text);
    let mut searched_up_to = 0;
    for sign in memchr::memchr3_iter(b':', b'=', b'>', text) {
        if sign < searched_up_to || text[sign..].starts_with(b"://") {
            continue;
        }
        let assignment = Assignment { text, name: name_before(text, sign, b"\"' ]"), sign };
        let secret = match text[sign] {
            b'>' => documents::in_element(text, assignment.name, sign),
            b':' if assignment.starts_collection_of_secrets(is_kubernetes_secret) => {
                if let Some(collection) = documents::collection_after(text, assignment.name.start, sign) {
                    searched_up_to = collection.end;
                    found.extend(documents::values_in(text, collection).into_iter().map(Found::possible));
                }
                None
            }
            b':' if sets_passwords => assignment.secret().or_else(|| assignment.password_of_user()),
            _ => assignment.secret(),
        };
        if let Some(secret) = secret {
            // What is only hidden may have something inside it to report.
            if secret.kind.is_some() || secret.range.len() > LONGEST_SETTING {
                searched_up_to = secret.range.end;
            }
            found.push(secret);
        }
    }
}

impl Assignment<'_> {
    fn name(&self) -> &str {
        text_at(self.text, &self.name)
    }

    fn byte_before_name(&self) -> Option<u8> {
        self.text[..self.name.start].last().copied()
    }

    fn starts_collection_of_secrets(&self, is_kubernetes_secret: bool) -> bool {
        if is_kubernetes_secret && matches!(self.name(), "data" | "stringData") {
            return true;
        }
        match meaning(self.name()).holds {
            Holds::Anything => false,
            Holds::PossibleSecrets => self.text[self.sign + 1..].trim_ascii_start().starts_with(b"{\""),
            Holds::Secrets => true,
        }
    }

    /// The value, if the name says that it is a secret.
    fn secret(&self) -> Option<Found> {
        let own = meaning(self.name());
        if own.signs_url && own.promise < Promise::Likely && self.is_in_query() {
            return self.signature();
        }
        if own.promise == Promise::None && !own.is_pair_value {
            return None;
        }
        let start = self.start_of_value();
        if self.name().to_ascii_lowercase().ends_with("authorization") {
            return self.authorization(start);
        }
        let value = self.value(start)?;
        let mut name = self.name();
        if own.is_pair_value && own.promise < Promise::Likely {
            name = documents::label_of_pair(self.text, self.name.start..value.range.end).unwrap_or(name);
        }
        let mut secret = judge(self.text, name, &value)?;
        if !value.is_quoted {
            secret = self.check_unquoted(secret)?;
        }
        // A block of text in YAML goes on as long as its lines are indented.
        let starts_on_later_line = self.text[self.sign..start].contains(&b'\n');
        if starts_on_later_line && let Some(name_indentation) = indentation(self.text, self.name.start) {
            let first_line_end = line_end(self.text, secret.range.end);
            secret.range.end = documents::end_of_indented_lines(self.text, first_line_end, name_indentation);
        }
        Some(secret)
    }

    /// The offset after the sign, the spaces, and whatever YAML or SQL puts before a string.
    fn start_of_value(&self) -> usize {
        let text = self.text;
        let is_long_sign = text[self.sign..].starts_with(b"=>") || text[self.sign..].starts_with(b":=");
        let after_sign = if is_long_sign { self.sign + 2 } else { self.sign + 1 };
        let start = skip(text, after_sign, |byte| byte == b' ' || byte == b'\t');
        let after_marker = skip_at_most(text, start, 2, |byte| b"|>-+".contains(&byte));
        let starts_block =
            matches!(text[start..], [b'|' | b'>', ..]) && matches!(text[after_marker..], [b'\r' | b'\n', ..]);
        if starts_block || self.has_value_on_next_line(start) {
            skip(text, after_marker, |byte| byte.is_ascii_whitespace())
        } else if text[start..].starts_with(b"!!str ") {
            start + b"!!str ".len()
        } else if text[start..].starts_with(b"PASSWORD('") {
            start + b"PASSWORD(".len()
        } else if text[start..].starts_with(b"N'") {
            // SQL Server writes its strings so.
            start + 1
        } else {
            start
        }
    }

    /// True if the value is alone on the next line and further in than the name, as YAML allows.
    fn has_value_on_next_line(&self, after_spaces: usize) -> bool {
        let text = self.text;
        if text[self.sign] != b':' || !matches!(text[after_spaces..], [b'\r' | b'\n', ..]) {
            return false;
        }
        let next = skip(text, after_spaces, |byte| byte.is_ascii_whitespace());
        let line = &text[next..line_end(text, next)];
        let is_under_name = indentation(text, self.name.start).is_some_and(|own| indentation(text, next) > Some(own));
        is_under_name && !line.contains(&b':') && !line.starts_with(b"- ") && !line.starts_with(b"#")
    }

    fn value(&self, start: usize) -> Option<Word> {
        let text = self.text;
        let follows_sign_at_once = start == self.sign + 1;
        if text[self.sign] == b'=' && follows_sign_at_once {
            return self.value_of_setting(start);
        }
        let word = word_at(text, start);
        // In `"password:"`, the quote ends a string and starts none.
        let is_closing_quote = word.is_quoted
            && follows_sign_at_once
            && !ends_word(text[self.sign - 1])
            && self.byte_before_name() == text.get(start).copied();
        if is_closing_quote { None } else { Some(word) }
    }

    /// The value in `name=value`, as a shell, a query or a connection string writes it.
    fn value_of_setting(&self, start: usize) -> Option<Word> {
        let text = self.text;
        match text[start..] {
            [b'"' | b'\'', b' ' | b',' | b')' | b'\n', ..] => None,
            [b'"' | b'\'', ..] => Some(word_at(text, start)),
            [b'{', next, ..] if next != b'{' && !ends_word(next) => {
                // ODBC puts braces around a value with odd characters.
                Some(Word::literal(start + 1..skip_at_most(text, start, LONGEST_SETTING, |byte| byte != b'}')))
            }
            _ => Some(Word::bare(start..self.end_of_setting(start))),
        }
    }

    /// A value ends where the next setting of a connection string or a query starts, or else with its word.
    fn end_of_setting(&self, start: usize) -> usize {
        let text = self.text;
        let mut end = start;
        while end < text.len().min(start + JUDGED_BYTES)
            && !ends_word(text[end])
            && text[end] != b'\\'
            && !starts_next_setting(text, end)
        {
            end += 1;
        }
        // Between semicolons, a value may have spaces.
        let semicolon = skip_at_most(text, end, LONGEST_SETTING, |byte| !b";=\"\n".contains(&byte));
        let is_between_semicolons = self.byte_before_name() == Some(b';') && text.get(semicolon) == Some(&b';');
        if is_between_semicolons { semicolon } else { end }
    }

    /// Says whether a word with no quotes is really given to the name, how far it goes, and whether it is still certain
    /// enough to report. Neither "the password: too short" nor an ARN's "secret:name" gives the name a value.
    fn check_unquoted(&self, secret: Found) -> Option<Found> {
        let is_spaced = secret.range.start > self.sign + 1;
        if self.text[self.sign] == b'=' {
            self.check_after_equals(secret, is_spaced)
        } else if is_spaced {
            self.check_after_colon_and_space(secret)
        } else {
            self.check_after_colon(secret)
        }
    }

    fn check_after_equals(&self, secret: Found, is_spaced: bool) -> Option<Found> {
        let value = text_at(self.text, &secret.range);
        if is_unlike_a_word(value) {
            return Some(secret);
        }
        if is_spaced && !self.is_end_of_line(secret.range.end) {
            return None;
        }
        // In a program, `password = pwd` and `connect(password=pwd)` name a variable.
        let may_be_variable = is_spaced || value.ends_with([',', ')']);
        Some(if may_be_variable { Found::possible(secret.range) } else { secret })
    }

    fn check_after_colon(&self, secret: Found) -> Option<Found> {
        let value = text_at(self.text, &secret.range);
        let is_header = self.name().contains('-') && self.byte_before_name().is_none_or(ends_word);
        let is_in_arn = self.byte_before_name() == Some(b':');
        let is_secret = (is_header && is_unlike_a_word(value)) || (looks_random(value) && !is_in_arn);
        is_secret.then_some(Found::possible(secret.range))
    }

    fn check_after_colon_and_space(&self, mut secret: Found) -> Option<Found> {
        let text = self.text;
        if self.is_end_of_line(secret.range.end) {
            return Some(secret);
        }
        let is_ordinary_word = !is_unlike_a_word(text_at(text, &secret.range));
        let ends_string = ends_word(text[secret.range.end]) && !text[secret.range.end].is_ascii_whitespace();
        let is_yaml_line = indentation(text, self.name.start).is_some() && memchr::memchr(b'\n', text).is_some();
        if is_ordinary_word && !is_yaml_line && !ends_string {
            return None;
        }
        if is_ordinary_word {
            secret.kind = None;
        }
        if is_yaml_line && !ends_string {
            secret.range.end = line_end(text, secret.range.end);
        }
        Some(secret)
    }

    fn is_end_of_line(&self, at: usize) -> bool {
        matches!(self.text.get(at), None | Some(b'\n' | b'\r'))
    }

    fn is_in_query(&self) -> bool {
        let is_first = self.byte_before_name().is_none_or(ends_word) && self.name() == "sig";
        self.text[self.sign] == b'=' && (is_first || matches!(self.byte_before_name(), Some(b'?' | b'&' | b';')))
    }

    /// The signature or the key in a URL's query.
    fn signature(&self) -> Option<Found> {
        let word = Word::bare(self.sign + 1..self.end_of_setting(self.sign + 1));
        let value = text_at(self.text, &word.range);
        let is_signature = self.name().to_ascii_lowercase().contains("sig");
        let is_ordinary = !is_signature && is_label(value) && !value.contains(char::is_uppercase);
        if is_slot(value) || is_ordinary {
            return None;
        }
        let is_reported = is_signature && value.len() >= 20 && looks_random(value);
        Some(Found { range: word.uncut_range(self.text), kind: is_reported.then_some(Embedded::Password) })
    }

    /// The header's value is a secret, after the name of a scheme if it has one.
    fn authorization(&self, start: usize) -> Option<Found> {
        let text = self.text;
        let first = word_at(text, start);
        let is_in_arn = start == self.sign + 1 && self.byte_before_name() == Some(b':');
        let is_code = !first.is_quoted && text[self.sign] == b'=' && start > self.sign + 1;
        if is_in_arn || is_code {
            return None;
        }
        let scheme_end = skip(text, first.range.start, |byte| byte.is_ascii_alphanumeric() || byte == b'-');
        let has_scheme = text.get(scheme_end) == Some(&b' ') && scheme_end - first.range.start <= 16;
        let after_scheme = skip(text, scheme_end, |byte| byte == b' ');
        let credential = word_at(text, if has_scheme { after_scheme } else { first.range.start });
        let mut secret = judge(text, "secret", &credential)?;
        // What seems to be a scheme may be the secret, with more text after it.
        if has_scheme && has_letters_and_digits(text_at(text, &(first.range.start..scheme_end))) {
            secret.range.start = first.range.start;
        }
        Some(secret)
    }

    /// The password in `user:x`, as `chpasswd` takes it: alone on its line, or echoed.
    fn password_of_user(&self) -> Option<Found> {
        let text = self.text;
        let user = name_before(text, self.sign, b"");
        let line = &text[skip_back(text, user.start, LONGEST_SETTING, |byte| byte != b'\n')..user.start];
        let lead = line.split(|byte| b" \"'-".contains(byte)).rfind(|word| !word.is_empty());
        if user.is_empty() || lead.is_some_and(|word| word != b"echo") {
            return None;
        }
        judge(text, "password", &word_at(text, self.sign + 1))
    }
}

/// Whether `;Name=`, `;Two Words=` or `&name=` starts here.
fn starts_next_setting(text: &[u8], at: usize) -> bool {
    if text[at] != b';' && text[at] != b'&' {
        return false;
    }
    let name_end = skip_at_most(text, at + 1, LONGEST_SETTING, |byte| is_in_name(byte) || byte == b' ');
    name_end > at + 1 && text.get(name_end) == Some(&b'=')
}
