//! Adding to a run's secrets.

use super::{Part, Secrets, copies, encoded, is_named_secret, is_public_name, texts};
use crate::source::Span;
use crate::value::{Kind, Marks, Value};

/// The start of a random text is hidden as a copy of it, if it has this many bytes.
const RECOGNISABLE_START: usize = 12;

impl Secrets {
    /// Remembers every secret in a value of this name: its marked parts, its strings under a secret name, and what its
    /// other strings give away.
    pub fn add(&mut self, name: &str, value: &Value) {
        let mut walk = std::mem::take(&mut self.walk);
        walk.visit(name, value, &mut |part| self.add_part(part));
        self.walk = walk;
    }

    /// As `add`, but a copy of one of these secrets is never reported.
    pub fn add_only_to_hide(&mut self, name: &str, value: &Value) {
        let credentials = std::mem::take(&mut self.credentials);
        self.add(name, value);
        self.credentials = credentials;
        self.note_sensitive_origins(value);
    }

    fn note_sensitive_origins(&mut self, value: &Value) {
        if matches!(value.kind, Kind::String(_) | Kind::Number(_)) && !value.origin.is_none() {
            self.sensitive_origins.insert(value.origin);
        }
        for part in value.parts() {
            self.note_sensitive_origins(part);
        }
    }

    fn add_part(&mut self, part: &Part) {
        let value = part.value;
        let is_secret = part.marks().intersects(Marks::SECRET) || is_named_secret(part.name, value);
        if is_secret && value.is_known() && !value.is_null() {
            self.hide_span(value.origin);
        }
        let is_concealed = value.marks.contains(Marks::CONCEALED);
        match &value.kind {
            Kind::String(text) => {
                if may_be_pin(part) {
                    self.copies.add_pin(text);
                }
                // Most lines of a document that is made with a secret are harmless.
                if is_secret || (is_concealed && !text.contains('\n')) {
                    self.add_text(text);
                }
                self.add_embedded(text);
                if is_marked_credential(part, text) {
                    self.add_credential(text);
                }
            }
            Kind::Number(number) if is_secret || is_concealed => {
                let digits = number.to_string();
                if may_be_pin(part) {
                    self.copies.add_pin(&digits);
                }
                self.add_text(&digits);
            }
            _ if part.marks().intersects(Marks::HIDDEN) => self.add_keys(value),
            _ => {}
        }
    }

    /// The keys of a hidden map are secrets too, unless they read as labels.
    fn add_keys(&mut self, map: &Value) {
        for (key, _) in map.as_entries().unwrap_or_default() {
            if !texts::is_wordlike(key) {
                self.add_text(key);
            }
        }
    }

    fn add_credential(&mut self, text: &str) {
        // A long text is sought in pieces, and the pieces of a document may well be harmless.
        let is_document = text.len() > copies::PIECE && text.contains([' ', '"']);
        if is_document || !copies::is_distinctive(text) {
            return;
        }
        self.credentials.add(text);
        let quoted = serde_json::Value::from(text).to_string();
        let in_json = &quoted[1..quoted.len() - 1];
        let in_plan = in_json.replace('<', "\\u003c").replace('>', "\\u003e").replace('&', "\\u0026");
        if in_plan != text {
            self.credentials.add(in_json);
            self.credentials.add(&in_plan);
        }
    }

    /// Hides copies of this text and of its lines, unless they are too short or common to tell from a coincidence.
    pub fn add_text(&mut self, text: &str) {
        self.harmless_texts.take();
        self.copies.add_even_if_short(text);
        // `Copies` ignores the case of ASCII letters only.
        if !text.is_ascii() {
            self.copies.add(&text.to_uppercase());
            self.copies.add(&text.to_lowercase());
        }
        // Messages often show how a key starts.
        if let Some(start) = text.get(..RECOGNISABLE_START)
            && is_start_of_key(start)
        {
            self.copies.add(start);
        }
        for line in text.lines().map(str::trim) {
            if line.len() < text.len() {
                self.copies.add(line);
            }
        }
    }

    /// Hides copies of the secrets that a script, a URL or a document gives away.
    pub fn add_embedded(&mut self, text: &str) {
        for found in self.embedded_in(text.as_bytes()) {
            let Some(secret) = text.get(found.range) else { continue };
            self.add_text(secret);
            // In a query or a connection string, the next setting follows with no space.
            if let Some((first_setting, _)) = secret.split_once(['&', ';']) {
                self.add_text(first_setting);
            }
            if secret.contains(['\\', '%']) {
                for unescaped in encoded::unescaped_forms(secret.as_bytes()) {
                    self.add_text(&String::from_utf8_lossy(&unescaped));
                }
            }
        }
    }

    /// Blanks a place in source, whatever it holds.
    pub fn hide_span(&mut self, span: Span) {
        if !span.is_none() {
            self.hidden_spans.insert(span);
        }
    }

    /// Blanks whatever source assigns to this sensitive variable, even where that does not parse.
    pub fn hide_variable(&mut self, name: &str) {
        self.hidden_variables.insert(name.into());
    }
}

/// True if the part is marked itself, and not only inside something marked. A mark on a `value` does not count, since
/// parameter stores mark every one, whatever it is.
fn has_own_mark(part: &Part) -> bool {
    part.value.marks.intersects(Marks::SECRET) && part.name != "value"
}

/// A short number that is only a part of something sensitive is more often a setting than a PIN.
fn may_be_pin(part: &Part) -> bool {
    has_own_mark(part) && !is_public_name(part.name)
}

/// True if the part is sensitive, and an unmarked copy of its text would be worth reporting.
fn is_marked_credential(part: &Part, text: &str) -> bool {
    if !part.marks().intersects(Marks::SECRET) {
        return false;
    }
    if texts::reads_as_secret(part.name, text) {
        return true;
    }
    has_own_mark(part) && !text.contains('\n') && texts::is_credential(part.name, text)
}

fn is_start_of_key(start: &str) -> bool {
    start.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte)) && !texts::is_label(start)
}
