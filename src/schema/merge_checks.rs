//! Making one check of two, which accepts what either accepts.
//!
//! `Check::Any` of the two would do. But a finding words a check, and one list of values reads better than two.

use crate::knowledge::Check;
use crate::source::Str;

/// `None` is no check, which accepts anything.
pub fn either(older: Option<&Check>, newer: Option<&Check>) -> Option<Check> {
    let mut only_in_older = parts(older?).to_vec();
    let mut only_in_newer = Vec::new();
    let mut merged = Vec::new();
    for part in parts(newer?) {
        match take_widened(&mut only_in_older, part) {
            Some(widened) => merged.push(widened),
            None => only_in_newer.push(part.clone()),
        }
    }
    if let (Some(older), Some(newer)) = (all_of(only_in_older), all_of(only_in_newer)) {
        merged.push(any_of(&older, &newer));
    }
    all_of(merged)
}

/// The checks that a text must all pass.
fn parts(check: &Check) -> &[Check] {
    if let Check::All(parts) = check { parts } else { std::slice::from_ref(check) }
}

fn alternatives(check: &Check) -> &[Check] {
    if let Check::Any(alternatives) = check { alternatives } else { std::slice::from_ref(check) }
}

fn all_of(mut parts: Vec<Check>) -> Option<Check> {
    if parts.len() > 1 { Some(Check::All(parts)) } else { parts.pop() }
}

fn any_of(older: &Check, newer: &Check) -> Check {
    let mut only_in_older = alternatives(older).to_vec();
    let mut merged = Vec::new();
    for alternative in alternatives(newer) {
        merged.push(take_widened(&mut only_in_older, alternative).unwrap_or_else(|| alternative.clone()));
    }
    merged.extend(only_in_older);
    Check::Any(merged)
}

/// Removes the first of `olders` that is of one kind with `newer`, and gives a check that accepts what either does.
fn take_widened(olders: &mut Vec<Check>, newer: &Check) -> Option<Check> {
    for position in 0..olders.len() {
        if let Some(check) = widened(&olders[position], newer) {
            olders.remove(position);
            return Some(check);
        }
    }
    None
}

fn widened(older: &Check, newer: &Check) -> Option<Check> {
    use Check::{AtLeast, AtMost, LeastBytes, MostBytes, MostCharacters, OneOf, OneOfInAnyCase};
    Some(match (older, newer) {
        _ if older == newer => newer.clone(),
        // A finding leaves out that the text may be empty, but only while that is an alternative of its own.
        _ if older.allows_only_empty() || newer.allows_only_empty() => return None,
        (OneOf(older), OneOf(newer)) => OneOf(union(older, newer)),
        (OneOf(older) | OneOfInAnyCase(older), OneOf(newer) | OneOfInAnyCase(newer)) => {
            OneOfInAnyCase(union(older, newer))
        }
        (LeastBytes(older), LeastBytes(newer)) => LeastBytes(*older.min(newer)),
        (MostBytes(older), MostBytes(newer)) => MostBytes(*older.max(newer)),
        (MostBytes(older) | MostCharacters(older), MostBytes(newer) | MostCharacters(newer)) => {
            MostCharacters(*older.max(newer))
        }
        (AtLeast(older), AtLeast(newer)) => AtLeast(older.min(*newer)),
        (AtMost(older), AtMost(newer)) => AtMost(older.max(*newer)),
        _ => return None,
    })
}

fn union(older: &[Str], newer: &[Str]) -> Vec<Str> {
    newer.iter().chain(older.iter().filter(|value| !newer.contains(value))).cloned().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_merged_check_accepts_whatever_either_check_accepts() {
        let checks = [
            r#"{"one_of":["a","b"]}"#,
            r#"{"one_of":["b","c"]}"#,
            r#"{"one_of_in_any_case":["d"]}"#,
            r#"{"any":[{"one_of":[""]},{"one_of":["e"]}]}"#,
            r#"{"all":[{"at_least":1},{"at_most":5},{"multiple_of":1}]}"#,
            r#"{"all":[{"at_least":3},{"at_most":9}]}"#,
            r#"{"all":[{"least_bytes":2},{"most_bytes":3},{"pattern":"^a"}]}"#,
            r#"{"all":[{"most_characters":2},{"pattern":"^é"}]}"#,
        ];
        let checks = checks.map(|json| serde_json::from_str::<Check>(json).unwrap());
        let texts = ["", "a", "b", "c", "D", "e", "0", "1", "3.5", "9", "10", "abc", "abcd", "éé"];
        for older in &checks {
            for newer in &checks {
                let merged = either(Some(older), Some(newer)).unwrap();
                for text in texts.iter().filter(|text| older.accepts(text) || newer.accepts(text)) {
                    assert!(merged.accepts(text), "{merged:?} refuses {text:?}");
                }
            }
        }
        let demand =
            |older: usize, newer: usize, text| either(checks.get(older), checks.get(newer)).unwrap().demand(text);
        assert_eq!(demand(0, 1, "x"), r#"be one of "b", "c", "a""#);
        assert_eq!(demand(4, 5, "10"), "be at most 9");
    }
}
