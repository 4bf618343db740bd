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
    let mut done = 0;
    for sign in memchr::memchr3_iter(b':', b'=', b'>', text) {
        if sign < done || text[sign..].starts_with(b"://") {
            continue;
        }
        let assignment = Assignment { text, name: name_before(text, sign, b"\"' ]"), sign };
        let secret = match text[sign] {
            b'>' => documents::in_element(text, assignment.name, sign),
            b':' if assignment.starts_collection_of_secrets(is_kubernetes_secret) => {
                if let Some(collection) = documents::collection_after(text, assignment.name.start, sign) {
                    done = collection.end;
                    found.extend(documents::values_in(text, collection).into_iter().map(Found::possible));
                }
                None
            }
            b':' if sets_passwords => assignment.secret().or_else(|| assignment.after_user()),
            _ => assignment.secret(),
        };
        if let Some(secret) = secret {
            // What is only hidden may have something inside it to report.
            if secret.kind.is_some() || secret.range.len() > LONGEST_SETTING {
                done = secret.range.end;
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
            self.settle_bare_value(&mut secret)?;
        }
        // A block of text in YAML goes on as long as its lines are indented.
        let starts_on_later_line = self.text[self.sign..start].contains(&b'\n');
        if starts_on_later_line && let Some(own) = indentation(self.text, self.name.start) {
            secret.range.end = documents::end_of_indented_lines(self.text, line_end(self.text, secret.range.end), own);
        }
        Some(secret)
    }

    /// After the sign, the spaces, and what YAML or SQL puts before a string.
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

    /// As YAML allows: alone on that line, and further in than the name.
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
        if text[self.sign] != b'=' || start > self.sign + 1 {
            // In `"password:"`, the quote ends a string and starts none.
            let is_closing_quote = start == self.sign + 1 && !ends_word(text[self.sign - 1]);
            let word = word_at(text, start);
            return if word.is_quoted && is_closing_quote && self.byte_before_name() == text.get(start).copied() {
                None
            } else {
                Some(word)
            };
        }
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

    /// Decides whether a word with no quotes is really given to the name, and how far its value goes.
    /// Neither "the password: too short" nor an ARN's "secret:name" gives one.
    fn settle_bare_value(&self, secret: &mut Found) -> Option<()> {
        let (text, value) = (self.text, text_at(self.text, &secret.range));
        let is_spaced = secret.range.start > self.sign + 1;
        let is_unlike_a_word = is_unlike_a_word(value);
        let ends_line = matches!(text.get(secret.range.end), None | Some(b'\n' | b'\r'));
        if text[self.sign] == b'=' {
            // In a program, `password = pwd` and `connect(password=pwd)` name a variable.
            let may_be_variable = is_spaced || value.ends_with([',', ')']);
            if may_be_variable && !is_unlike_a_word {
                secret.kind = None;
            }
            return (!is_spaced || ends_line || is_unlike_a_word).then_some(());
        }
        if !is_spaced {
            let is_header = self.name().contains('-') && self.byte_before_name().is_none_or(ends_word);
            secret.kind = None;
            return (is_header && is_unlike_a_word || looks_random(value) && self.byte_before_name() != Some(b':'))
                .then_some(());
        }
        if ends_line {
            return Some(());
        }
        let ends_string = ends_word(text[secret.range.end]) && !text[secret.range.end].is_ascii_whitespace();
        if !is_unlike_a_word {
            secret.kind = None;
        }
        let is_yaml_line = indentation(text, self.name.start).is_some() && memchr::memchr(b'\n', text).is_some();
        if is_yaml_line && !ends_string {
            secret.range.end = line_end(text, secret.range.end);
        }
        (is_yaml_line || ends_string || is_unlike_a_word).then_some(())
    }

    fn is_in_query(&self) -> bool {
        let is_first = self.byte_before_name().is_none_or(ends_word) && self.name() == "sig";
        self.text[self.sign] == b'=' && (is_first || matches!(self.byte_before_name(), Some(b'?' | b'&' | b';')))
    }

    fn signature(&self) -> Option<Found> {
        let word = Word::bare(self.sign + 1..self.end_of_setting(self.sign + 1));
        let value = text_at(self.text, &word.range);
        let is_signature = self.name().to_ascii_lowercase().contains("sig");
        if is_slot(value) || !is_signature && is_label(value) && !value.contains(char::is_uppercase) {
            return None;
        }
        let is_reported = is_signature && value.len() >= 20 && looks_random(value);
        Some(Found { range: word.whole(self.text), kind: is_reported.then_some(Embedded::Password) })
    }

    /// The header's value is a secret, after the name of a scheme if it has one.
    fn authorization(&self, start: usize) -> Option<Found> {
        let text = self.text;
        let first = word_at(text, start);
        let is_in_arn = start == self.sign + 1 && self.byte_before_name() == Some(b':');
        if is_in_arn || !first.is_quoted && text[self.sign] == b'=' && start > self.sign + 1 {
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

    /// `user:x`, as `chpasswd` takes it: alone on its line, or echoed.
    fn after_user(&self) -> Option<Found> {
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
