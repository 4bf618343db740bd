//! Secrets that the structure of a JSON, YAML or XML document gives away.

use std::ops::Range;

use super::scan::{
    Word, indentation, line_end, name_before, occurrences, skip, skip_at_most, text_at, whole_word_at, word_at,
};
use super::{Found, judge};
use crate::secrets::names::{Promise, meaning};

/// The most bytes between the two sides of a pair, and in an element of XML.
const REACH: usize = 400;

/// The secret name that the object around a `value` entry gives it, through a `name` or `key` on either side.
pub fn label_of_pair(text: &[u8], entry: Range<usize>) -> Option<&str> {
    let object = object_around(text, &entry);
    let text = &text[..object.end];
    let mut strongest = "";
    for sign in (object.start..entry.start).chain(entry.end..object.end) {
        if let Some(label) = label_after_sign(text, sign)
            && meaning(label).promise > meaning(strongest).promise
        {
            strongest = label;
        }
    }
    (meaning(strongest).promise > Promise::None).then_some(strongest)
}

fn object_around(text: &[u8], entry: &Range<usize>) -> Range<usize> {
    let mut start = entry.start;
    while start > entry.start.saturating_sub(REACH) && !is_edge_of_object(text, start - 1) {
        start -= 1;
    }
    let mut end = entry.end;
    while end < text.len().min(entry.end + REACH) && !is_edge_of_object(text, end) {
        end += 1;
    }
    start..end
}

/// The value of a `name` or a `key`, if this offset is that of its `:` or `=`.
fn label_after_sign(text: &[u8], sign: usize) -> Option<&str> {
    if !matches!(text[sign], b':' | b'=') {
        return None;
    }
    let key = text_at(text, &name_before(text, sign, b"\"' "));
    if !meaning(key).is_pair_label {
        return None;
    }
    let label = word_at(text, skip(text, sign + 1, |byte| byte == b' '));
    text_at(text, &label.range).split(',').next()
}

/// True at a brace that is not part of `${…}`, at the start of an XML tag, and at the dash before an item of YAML.
fn is_edge_of_object(text: &[u8], at: usize) -> bool {
    match text[at] {
        b'{' => !text[..at].ends_with(b"$"),
        b'}' => !text[..name_before(text, at, b"").start].ends_with(b"${"),
        b'<' => true,
        b'-' => text[at..].starts_with(b"- ") && indentation(text, at).is_some(),
        _ => false,
    }
}

/// The secret in `<password>x</password>` or `<entry key="password">x</entry>`. `name` is the last name in the
/// opening tag.
pub fn in_element(text: &[u8], name: Range<usize>, tag_end: usize) -> Option<Found> {
    let own = text_at(text, &name);
    let label = if text[..name.start].ends_with(b"<") {
        if meaning(own).is_pair_value { label_of_element(&text[..name.start - 1]).unwrap_or(own) } else { own }
    } else if text[..name.start].ends_with(b"=\"") {
        let attribute = text_at(text, &name_before(text, name.start, b"=\""));
        if !meaning(attribute).is_pair_label {
            return None;
        }
        own
    } else {
        return None;
    };
    judge(text, label, &Word::literal(content_of_element(text, tag_end + 1)?))
}

/// The text of an element that has no others inside it.
fn content_of_element(text: &[u8], start: usize) -> Option<Range<usize>> {
    const CDATA: &[u8] = b"<![CDATA[";
    if text[start..].starts_with(CDATA) {
        let start = start + CDATA.len();
        let length = occurrences(&text[start..text.len().min(start + REACH)], b"]]>").next()?;
        return Some(start..start + length);
    }
    let end = skip_at_most(text, start, REACH, |byte| byte != b'<');
    text[end..].starts_with(b"</").then_some(start..end)
}

/// The secret name that the text before a `<value>` gives it: `<Password>` or `<name>password</name>`.
fn label_of_element(before: &[u8]) -> Option<&str> {
    let before = before.trim_ascii_end().strip_suffix(b">")?;
    let mut label = name_before(before, before.len(), b"");
    if before[..label.start].ends_with(b"</") && meaning(text_at(before, &label)).is_pair_label {
        label = name_before(before, label.start - 2, b"");
    } else if !before[..label.start].ends_with(b"<") {
        return None;
    }
    let label = text_at(before, &label);
    (meaning(label).promise > Promise::None).then_some(label)
}

pub fn is_kubernetes_secret(text: &[u8]) -> bool {
    occurrences(text, b"Secret").any(|at| {
        let ends_here = !text.get(at + b"Secret".len()).is_some_and(u8::is_ascii_alphanumeric);
        ends_here && &text[name_before(text, at, b"\"': ")] == b"kind"
    })
}

/// The list or map that follows a key: in brackets, or on the lines that YAML indents under it.
pub fn collection_after(text: &[u8], key: usize, colon: usize) -> Option<Range<usize>> {
    let start = skip(text, colon + 1, |byte| byte == b' ');
    let range = match text.get(start)? {
        b'[' | b'{' => start..end_of_brackets(text, start),
        b'\r' | b'\n' => {
            let key_indentation = match indentation(text, key) {
                Some(columns) => columns,
                // A document may start just inside the quotes of a string.
                None if text[..key].ends_with(b"\"") => 0,
                None => return None,
            };
            start..end_of_indented_lines(text, start, key_indentation)
        }
        _ if text[colon + 1] == b' ' => whole_word_at(text, start).range,
        _ => return None,
    };
    (!text[range.clone()].trim_ascii().is_empty()).then_some(range)
}

/// What to hide of a collection of secrets. In JSON it is each string but the keys, so that what is left still parses.
/// In anything else it is the whole.
pub fn values_in(text: &[u8], collection: Range<usize>) -> Vec<Range<usize>> {
    if !matches!(text[collection.start], b'[' | b'{') {
        return vec![collection];
    }
    let inside = collection.start + 1..collection.end;
    let mut values = Vec::new();
    let mut at = inside.start;
    while at < inside.end {
        if text[at] == b'"' {
            let string = whole_word_at(text, at).range;
            at = text.len().min(string.end + 1);
            let is_key = matches!(text[at..].trim_ascii_start(), [b':' | b'=', ..]);
            if !is_key && !string.is_empty() {
                values.push(string);
            }
        } else {
            at += 1;
        }
    }
    let has_bare_values = !text[inside.clone()].contains(&b'"') && !text[inside.clone()].trim_ascii().is_empty();
    if has_bare_values { vec![inside] } else { values }
}

fn end_of_brackets(text: &[u8], start: usize) -> usize {
    let mut at = start;
    let mut depth = 0;
    while let Some(byte) = text.get(at) {
        match byte {
            b'"' => at = whole_word_at(text, at).range.end,
            b'[' | b'{' => depth += 1,
            b']' | b'}' if depth == 1 => return at,
            b']' | b'}' => depth -= 1,
            _ => {}
        }
        at += 1;
    }
    text.len()
}

/// The end of the lines after this offset that YAML takes to be under a key that is indented so far.
pub fn end_of_indented_lines(text: &[u8], mut end: usize, key_indentation: usize) -> usize {
    while end < text.len() {
        let line = skip(text, end, |byte| byte == b'\r' || byte == b'\n');
        let first = skip(text, line, |byte| byte == b' ');
        let is_item = first - line == key_indentation && text[first..].starts_with(b"- ");
        if first - line <= key_indentation && !is_item {
            break;
        }
        end = line_end(text, first);
    }
    end
}
