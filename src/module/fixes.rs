//! The fixes that add a required variable or attribute, or correct the name that was meant for it.

use std::ops::Range;
use std::rc::Rc;

use super::config::Variable;
use crate::finding::{Fix, FixEffect};
use crate::source::{Edit, Source, Sources, Span, Str};
use crate::suggest::Respelling;
use crate::syntax::write::{self, Entry};
use crate::syntax::{self, Block, Expr, ExprKind};
use crate::value::{Field, IncompleteObject, Mismatch, Type};

/// One very long name must not pad every other line to its length.
const WIDEST_ALIGNMENT: usize = 100;

/// Adds the missing variables at the end of a variables file.
pub fn add_to_variables_file(source: &Source, missing: &[&Variable]) -> Option<Rc<Fix>> {
    let missing = &variable_entries(missing);
    let ends_with_newline = source.text.is_empty() || source.text.ends_with('\n');
    let separator = if ends_with_newline { "" } else { "\n" };
    let end = source.text.len();
    let edit = source.edit(end..end, &format!("{separator}{}", assignments(missing, "")));
    addition(source, missing, "variable", vec![edit])
}

/// Adds the missing variables to a `module` block.
pub fn add_to_call(sources: &Sources, call: &Block, missing: &[&Variable]) -> Option<Rc<Fix>> {
    if missing.is_empty() {
        return None;
    }
    let missing = &variable_entries(missing);
    let source = sources.find(call.span)?;
    let after_header = source.range(Span { start: call.header().end, end: call.span.end });
    let opening_brace = after_header.start + source.text[after_header.clone()].find('{')?;
    let edits = edits_between_braces(&source, opening_brace..after_header.end, missing)?;
    addition(&source, missing, "variable", edits)
}

/// Finds the fixes for the mismatches of one value. Those of one object share a fix, and one reading of its text.
pub struct MismatchFixes<'a> {
    sources: &'a Sources,
    last_object: Option<WrittenObject>,
}

/// An object that lacks attributes, as it is written.
struct WrittenObject {
    object: Rc<IncompleteObject>,
    /// Each key with its span. It is empty if the object is computed.
    keys: Vec<(Str, Span)>,
    addition: Option<Rc<Fix>>,
}

impl<'a> MismatchFixes<'a> {
    pub fn new(sources: &'a Sources) -> MismatchFixes<'a> {
        MismatchFixes { sources, last_object: None }
    }

    /// If an attribute is missing, this corrects the key that was meant for it, or else adds it.
    pub fn fix_for(&mut self, mismatch: &Mismatch) -> Option<Rc<Fix>> {
        let missing = mismatch.missing.as_ref()?;
        let written = match self.last_object.take() {
            Some(last) if Rc::ptr_eq(&last.object, &missing.object) => last,
            _ => WrittenObject::read(self.sources, mismatch.origin, &missing.object),
        };
        let written = self.last_object.insert(written);
        match &missing.respelling {
            Some(respelling) => written.respell_key(respelling),
            None => written.addition.clone(),
        }
    }
}

impl WrittenObject {
    fn read(sources: &Sources, origin: Span, object: &Rc<IncompleteObject>) -> WrittenObject {
        let mut written = WrittenObject { object: object.clone(), keys: Vec::new(), addition: None };
        let Some(source) = sources.find(origin) else { return written };
        let Some(keys) = literal_keys(&source, origin) else { return written };
        // A computed object has the origin of one of its operands, which may be another object.
        let is_same_object =
            keys.len() >= object.value.parts().count() && keys.iter().all(|(key, _)| object.value.get(key).is_some());
        if !is_same_object {
            return written;
        }
        written.keys = keys;
        let missing = &attribute_entries(&object.fields_to_add);
        if let Some(edits) = edits_between_braces(&source, source.range(origin), missing) {
            written.addition = addition(&source, missing, "attribute", edits);
        }
        written
    }

    fn respell_key(&self, respelling: &Respelling) -> Option<Rc<Fix>> {
        let (_, key_span) = self.keys.iter().find(|(key, _)| *key == respelling.written)?;
        Some(Rc::new(Fix::respelling(Edit::respelling(*key_span, respelling)?)))
    }
}

/// The keys of the object at a span, if it is an object and they are all written out. JSON's objects parse as HCL too.
fn literal_keys(source: &Source, span: Span) -> Option<Vec<(Str, Span)>> {
    let text = source.slice(span);
    if !text.starts_with('{') {
        return None;
    }
    let (Expr { kind: ExprKind::Object(entries), .. }, _) = syntax::parse_expression(text, span.start) else {
        return None;
    };
    let mut keys = Vec::new();
    for (key, _) in entries {
        let ExprKind::String(name) = key.kind else { return None };
        keys.push((name, key.span));
    }
    Some(keys)
}

/// The edits are in HCL, so a JSON file gets no fix.
fn addition(source: &Source, missing: &[Entry], noun: &str, edits: Vec<Edit>) -> Option<Rc<Fix>> {
    if source.name.ends_with(".json") {
        return None;
    }
    let title = match missing {
        [] => return None,
        [(key, _)] => format!("Add the required {noun} \"{}\"", key.trim_matches('"')),
        _ => format!("Add the {} required {noun}s", missing.len()),
    };
    Some(Rc::new(Fix { title, edits, effect: FixEffect::AddsPlaceholders }))
}

/// Writes a line for each missing name before the closing brace. What is on the braces' own line gets a line too.
fn edits_between_braces(source: &Source, braces: Range<usize>, missing: &[Entry]) -> Option<Vec<Edit>> {
    let inside = source.text[braces.clone()].strip_prefix('{')?.strip_suffix('}')?;
    let inside_start = braces.start + 1;
    let inside_end = braces.end - 1;
    let outer_margin = source.indentation_at(braces.start);
    let inner_margin = format!("{outer_margin}  ");

    let mut edits = Vec::new();
    if !inside.contains('\n') && !inside.trim().is_empty() {
        let content_start = inside_end - inside.trim_start().len();
        edits.push(source.edit(inside_start..content_start, &format!("\n{inner_margin}")));
    }
    let content_end = inside_start + inside.trim_end().len();
    let new_lines = assignments(missing, &inner_margin);
    edits.push(source.edit(content_end..inside_end, &format!("\n{new_lines}{outer_margin}")));
    Some(edits)
}

/// A line for each entry, with the equals signs aligned.
fn assignments(entries: &[Entry], margin: &str) -> String {
    let width = entries.iter().map(|(key, _)| key.chars().count()).max().unwrap_or(0);
    let mut lines = String::new();
    for (key, value) in entries {
        lines += &format!("{margin}{}\n", write::aligned_attribute(key, width.min(WIDEST_ALIGNMENT), value));
    }
    lines
}

fn variable_entries(variables: &[&Variable]) -> Vec<Entry> {
    variables.iter().map(|variable| (variable.name.to_string(), placeholder(&variable.ty))).collect()
}

/// An entry for each of the fields that is required.
fn attribute_entries(fields: &[Field]) -> Vec<Entry> {
    let required = fields.iter().filter(|field| field.default.is_none());
    required.map(|field| (write::key(&field.name), placeholder(&field.ty))).collect()
}

/// The shortest value that has the type.
fn placeholder(ty: &Type) -> String {
    match ty {
        Type::Dynamic => "null".into(),
        Type::Bool => "false".into(),
        Type::Number => "0".into(),
        Type::String => write::string(""),
        Type::List(_) | Type::Set(_) => write::tuple_on_one_line(&[]),
        Type::Tuple(_) => {
            let items: Vec<String> = ty.parts().map(placeholder).collect();
            write::tuple_on_one_line(&items)
        }
        Type::Map(_) | Type::Object(_) => write::object_on_one_line(&attribute_entries(ty.fields())),
    }
}
