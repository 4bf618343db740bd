//! Whether two values differ by more than a provider's conversions, defaults and tidying would explain.

use crate::value::{Marks, Type, Value};

/// A provider may reorder a list, so each element is sought among all. Longer lists are compared only by length.
const MOST_ELEMENTS: usize = 32;
/// A longer text may be a document that a provider has reformatted, or a digest that it keeps in a text's place.
const LONGEST_WORD: usize = 31;

pub fn differ(written: &Value, planned: &Value) -> bool {
    if written.marks.intersects(Marks::UNCERTAIN) {
        return false;
    }
    if let Some(written_items) = written.as_items() {
        return match (written_items, planned.as_items()) {
            // A block of which there can be only one is a list in the source, and an object in the plan.
            ([block], None) if planned.as_entries().is_some() => differ(block, planned),
            (_, Some(planned_items)) => lists_differ(written_items, planned_items),
            (_, None) => false,
        };
    }
    if let (Some(entries), Some(_)) = (written.as_entries(), planned.as_entries()) {
        return entries.iter().any(|(key, written_part)| match planned.get(key) {
            Some(planned_part) => differ(written_part, planned_part),
            None => is_certain_text(written_part),
        });
    }
    let (Ok(written), Ok(planned)) = (written.convert(&Type::String), planned.convert(&Type::String)) else {
        return false;
    };
    match (written.as_str(), planned.as_str()) {
        (Some(written), Some(planned)) => texts_differ(written, planned),
        _ => false,
    }
}

fn lists_differ(written: &[Value], planned: &[Value]) -> bool {
    // A provider may fill an empty list, and may drop elements that hold nothing.
    if written.is_empty() {
        return false;
    }
    if planned.is_empty() {
        return written.iter().any(|item| is_certain_text(item) || item.parts().any(is_certain_text));
    }
    if planned.len() > written.len() {
        return true;
    }
    let is_missing = |item: &Value| planned.iter().all(|candidate| differ(item, candidate));
    written.len() <= MOST_ELEMENTS && written.iter().any(is_missing)
}

/// True for a text that is not empty and that we know exactly. No provider would drop it.
fn is_certain_text(value: &Value) -> bool {
    value.as_str().is_some_and(|text| !text.is_empty()) && !value.marks.intersects(Marks::UNCERTAIN)
}

/// Providers change case and punctuation, lengthen a name to an id, and respell `all` as `-1` and `60m` as `1h`.
fn texts_differ(written: &str, planned: &str) -> bool {
    if let (Some(written), Some(planned)) = (letters_of_word(written), letters_of_word(planned)) {
        return !written.contains(&planned) && !planned.contains(&written);
    }
    if !is_numeric(written) || !is_numeric(planned) {
        return false;
    }
    // A fraction may be rounded. An IP address may gain a prefix length, and a version a part.
    if written.contains('.') || planned.contains('.') {
        return written.matches('.').count() > 1 && !written.starts_with(planned) && !planned.starts_with(written);
    }
    written.trim_start_matches('0') != planned.trim_start_matches('0')
}

/// The letters and digits of a short text that starts with a letter, in lower case.
fn letters_of_word(text: &str) -> Option<String> {
    if text.len() > LONGEST_WORD || !text.starts_with(|first: char| first.is_ascii_alphabetic()) {
        return None;
    }
    Some(text.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_ascii_lowercase())
}

/// True for a number, a version or an IP range.
fn is_numeric(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'/'))
}

#[cfg(test)]
mod tests {
    use super::texts_differ;

    #[test]
    fn a_providers_tidying_is_no_difference() {
        for (written, planned) in [
            ("West Europe", "westeurope"),
            ("example.org.", "example.org"),
            ("all", "-1"),
            ("6", "tcp"),
            ("60m", "1h0m0s"),
            ("8.0", "8.0.35"),
            ("0.33333333333333333333", "0.3333333333333333"),
            ("echo hello", "a94a8fe5ccb19ba61c4c0873d391e987982fbbd3"),
        ] {
            assert!(!texts_differ(written, planned), "{written}");
        }
        for (written, planned) in [("22", "2222"), ("true", "false"), ("dev", "prod"), ("10.0.0.0/8", "0.0.0.0/0")] {
            assert!(texts_differ(written, planned), "{written}");
        }
    }
}
