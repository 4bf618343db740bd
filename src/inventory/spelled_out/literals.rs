//! The strings that a block spells out, each with what the marks and names around it say.

use std::fmt::Write;

use super::SpelledOut;
use crate::address::Address;
use crate::secrets::{Embedded, is_declared_secret, is_named_secret, named_parts};
use crate::source::{Span, Str};
use crate::value::{Marks, Value};

/// A string or a template in the configuration.
pub struct Literal {
    /// The address of its block, and the path to it as far as that may be shown.
    pub address: Address,
    /// The name that says what it holds. See `named_parts`.
    pub name: Str,
    /// In a template, `${}` stands for each interpolation.
    pub text: Str,
    pub span: Span,
    pub is_template: bool,
    /// It is in a variable's default.
    pub is_default: bool,
    pub sensitivity: Sensitivity,
    /// The secret that the text gives away by itself.
    pub embedded: Option<Embedded>,
}

/// How strongly marks say that a value is sensitive.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sensitivity {
    Unmarked,
    /// It is inside something sensitive, which may owe its mark to another part.
    NearMark,
    /// It is inside a sensitive list or map that is written out in full.
    InsideSensitive,
    /// A schema, the plan, a variable or `sensitive()` marks this very value.
    Marked,
}

pub(super) fn find_possible_secrets(spelled_out: &SpelledOut, found: &mut Vec<Literal>) {
    let counterparts = Counterparts {
        in_source: Vec::from_iter(spelled_out.marks_in_source),
        in_plan: Vec::from_iter(spelled_out.marks_in_plan),
    };
    let mut search = Search { address: spelled_out.address.to_string(), is_default: spelled_out.is_default, found };
    search.visit(spelled_out.name, &spelled_out.value, &counterparts, spelled_out.sensitivity);
}

/// What the evaluated source and the plan hold at one place in a block. Repeated nested blocks are not told apart, so
/// each may hold several values.
#[derive(Clone, Default)]
struct Counterparts<'a> {
    in_source: Vec<&'a Value>,
    in_plan: Vec<&'a Value>,
}

impl<'a> Counterparts<'a> {
    /// A schema marks an attribute in every nested block. A sensitive reference marks it only in its own.
    fn are_marked(&self) -> bool {
        are_all_marked(&self.in_source) || are_all_marked(&self.in_plan)
    }

    fn at_key(&self, key: &str) -> Counterparts<'a> {
        Counterparts { in_source: values_at_key(&self.in_source, key), in_plan: values_at_key(&self.in_plan, key) }
    }
}

fn are_all_marked(values: &[&Value]) -> bool {
    !values.is_empty() && values.iter().all(|value| value.marks.intersects(Marks::SECRET))
}

/// Each of the values is an object or a list of objects.
fn values_at_key<'a>(values: &[&'a Value], key: &str) -> Vec<&'a Value> {
    let mut parts = Vec::new();
    for &value in values {
        let objects = value.as_items().unwrap_or(std::slice::from_ref(value));
        parts.extend(objects.iter().filter_map(|object| object.get(key)));
    }
    // Each of many repeated blocks would look through them all, and most have no mark to find.
    let has_mark = parts.iter().any(|part| part.deep_marks().intersects(Marks::SECRET));
    if has_mark { parts } else { Vec::new() }
}

struct Search<'a> {
    /// The address of the value that is being visited.
    address: String,
    is_default: bool,
    found: &'a mut Vec<Literal>,
}

impl Search<'_> {
    /// `inherited` is what the collections around the value say of it.
    fn visit(&mut self, name: &str, value: &Value, counterparts: &Counterparts, inherited: Sensitivity) {
        let is_marked = value.marks.intersects(Marks::SECRET) || counterparts.are_marked();
        let sensitivity = if is_marked { Sensitivity::Marked } else { inherited };
        match value.as_str() {
            Some(text) => self.visit_string(name, value, text, sensitivity),
            None => self.visit_parts(name, value, counterparts, sensitivity),
        }
    }

    fn visit_string(&mut self, name: &str, value: &Value, text: &Str, sensitivity: Sensitivity) {
        let is_template = value.marks.contains(Marks::INEXACT);
        let is_sensitive = matches!(sensitivity, Sensitivity::Marked | Sensitivity::InsideSensitive);
        let embedded = Embedded::of(text);
        // A template's own text is no secret for its name's or its mark's sake. What it interpolates may be.
        let may_be_secret = embedded.is_some() || (!is_template && (is_sensitive || is_named_secret(name, value)));
        if may_be_secret {
            self.found.push(Literal {
                address: self.address.as_str().into(),
                name: name.into(),
                text: text.clone(),
                span: value.origin,
                is_template,
                is_default: self.is_default,
                sensitivity,
                embedded,
            });
        }
    }

    fn visit_parts(&mut self, name: &str, value: &Value, counterparts: &Counterparts, sensitivity: Sensitivity) {
        let is_marked = sensitivity == Sensitivity::Marked;
        let is_block = value.is_open() || value.parts().any(Value::is_open);
        let is_written_out = value.is_wholly_known() && !value.deep_marks().contains(Marks::INEXACT);
        let of_parts = match sensitivity {
            Sensitivity::Marked if is_written_out && !is_block => Sensitivity::InsideSensitive,
            Sensitivity::Marked => Sensitivity::NearMark,
            inherited => inherited,
        };
        // The keys of a sensitive map are part of the secret, and a function's arguments are no parts of its result.
        let parts_have_addresses =
            (is_block || of_parts == Sensitivity::Unmarked) && !value.marks.contains(Marks::UNSEEN);

        let address_length = self.address.len();
        for (at, (part_name, part)) in named_parts(name, value).enumerate() {
            let key = value.as_entries().map(|entries| entries[at].0.as_str());
            let part_counterparts = match key {
                // Parameter stores mark every value, whatever it is.
                Some("value") if is_declared_secret(value) == Some(false) => Counterparts::default(),
                Some(key) => counterparts.at_key(key),
                None if is_marked => Counterparts::default(),
                None => counterparts.clone(),
            };
            if parts_have_addresses {
                let _ = write!(self.address, "{}", value.step_to(at));
            }
            self.visit(part_name, part, &part_counterparts, of_parts);
            self.address.truncate(address_length);
        }
    }
}
