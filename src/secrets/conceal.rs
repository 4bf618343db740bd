//! The one place that decides which parts of a value are concealed.
//!
//! `is_secret` makes the decision. The evaluator and the policies mark what it names, so that whatever is computed from
//! a secret is hidden too. `clean_value` takes it out of a value that is about to be shown.

use super::copies::is_distinctive;
use super::names::may_name_secret;
use super::parts::{name_of_block, named_parts};
use super::{Secrets, texts};
use crate::meter;
use crate::value::{Kind, Marks, Value};

/// A number with fewer digits is taken for a setting, such as a count of hours.
const SHORTEST_SECRET_NUMBER: usize = 4;

/// `nonsensitive()` cannot take this mark off, and unlike `CONCEALED` it stays on a length or a bool.
const HIDDEN_FROM_MESSAGES: Marks = Marks::EPHEMERAL;

/// Says whether a text holds a secret, as `Secrets::has_copy_in` does.
type HoldsSecret<'a> = &'a dyn Fn(&str) -> bool;

/// True if a value is a secret for its own sake, so that it stays hidden even after `nonsensitive()`.
/// Of a collection, only the keys count. `is_sensitive` says that it, or a collection around it, is marked.
pub(super) fn is_secret(name: &str, value: &Value, is_sensitive: bool, holds_secret: HoldsSecret) -> bool {
    if is_named_secret(name, value) {
        return true;
    }
    match &value.kind {
        Kind::String(text) => {
            let may_be_credential = is_sensitive && is_distinctive(text) && texts::may_be_credential(name, text);
            may_be_credential || holds_secret(text)
        }
        Kind::Number(number) => {
            let digits = number.to_string();
            digits.len() >= SHORTEST_SECRET_NUMBER && (is_sensitive || holds_secret(&digits))
        }
        _ => value.as_entries().unwrap_or_default().iter().any(|(key, _)| holds_secret(key)),
    }
}

/// True for a string or a number whose name is reason enough to hide it.
pub fn is_named_secret(name: &str, value: &Value) -> bool {
    match &value.kind {
        Kind::String(text) => texts::may_be_secret(name, text),
        Kind::Number(number) => may_name_secret(name) && number.to_string().len() >= SHORTEST_SECRET_NUMBER,
        _ => false,
    }
}

/// Marks the secrets in a value as `CONCEALED`. This is for the evaluator, which runs before secrets are collected.
pub fn conceal(name: &str, value: &Value) -> Value {
    // With nothing collected, it finds the secrets that a text gives away by itself.
    let nothing_collected = Secrets::default();
    let holds_secret = &|text: &str| nothing_collected.has_copy_in(text);
    Concealment { purpose: Purpose::Evaluation, holds_secret }.mark(name, value, false)
}

/// Marks the secrets and the sensitive parts of a value, so that a policy's message cannot show them.
pub fn conceal_from_policy(value: &Value, holds_secret: HoldsSecret) -> Value {
    Concealment { purpose: Purpose::PolicyMessage, holds_secret }.mark("", value, false)
}

/// For a block whose attributes are shown one by one, each under its own key. It conceals those that only the block
/// shows to be secrets, such as a `value` beside `name = "DB_PASSWORD"`.
pub fn conceal_in_block(block_type: &str, attributes: &Value) -> Value {
    let mut keys = attributes.as_entries().unwrap_or_default().iter().map(|(key, _)| key.as_str());
    let mut names = named_parts(name_of_block(block_type), attributes).map(|(name, _)| name);
    attributes.map_parts(|attribute| match (keys.next(), names.next()) {
        (Some(key), Some(name)) if key != name => conceal(name, attribute),
        _ => attribute.clone(),
    })
}

/// What the block of a variable or an output says about hiding its value.
#[derive(Clone, Copy)]
pub struct Declaration<'a> {
    pub name: &'a str,
    /// Whether it is sensitive or ephemeral.
    pub marks: Marks,
    /// The block has a fault, and may have been meant to say that it is sensitive.
    pub has_fault: bool,
}

impl Declaration<'_> {
    /// The value with the declared marks, and with its secrets concealed.
    pub fn conceal(self, value: &Value) -> Value {
        if self.has_fault {
            conceal_every_part(value).marked(self.marks | Marks::CONCEALED)
        } else if !self.marks.is_empty() {
            conceal_every_part(value).marked(self.marks)
        } else {
            conceal(self.name, value)
        }
    }
}

/// Marks each string and number in a value as `CONCEALED`.
pub fn conceal_every_part(value: &Value) -> Value {
    match value.kind {
        Kind::String(_) | Kind::Number(_) => value.clone().marked(Marks::CONCEALED),
        _ => value.map_parts(conceal_every_part).map_members(conceal_every_part),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Evaluation,
    PolicyMessage,
}

struct Concealment<'a> {
    purpose: Purpose,
    holds_secret: HoldsSecret<'a>,
}

impl Concealment<'_> {
    fn mark(&self, name: &str, value: &Value, is_inside_sensitive: bool) -> Value {
        if self.purpose == Purpose::PolicyMessage {
            meter::spend(meter::EXPRESSION + value.as_str().map_or(0, |text| text.len() / 4));
        }
        let is_sensitive = is_inside_sensitive || value.marks.intersects(Marks::SECRET);
        let mut names = named_parts(name, value).map(|(name, _)| name);
        let mut marked = value.map_parts(|part| self.mark(names.next().unwrap_or(name), part, is_sensitive));
        if !marked.is_known() {
            marked = marked.map_members(|members| self.mark(name, members, is_sensitive));
        }

        let is_secret = is_secret(name, value, is_sensitive, self.holds_secret);
        match self.purpose {
            Purpose::Evaluation if is_secret => marked.marked(Marks::CONCEALED),
            Purpose::PolicyMessage if is_secret || value.marks.contains(Marks::SENSITIVE) => {
                marked.marked(HIDDEN_FROM_MESSAGES)
            }
            _ => marked,
        }
    }
}
