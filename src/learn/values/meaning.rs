//! Guessing from one error message what the provider demands.

use super::azure_id;
use super::vocabulary::{Family, Holes, VOCABULARY, fill_holes};
use crate::eval::functions::is_match;
use crate::knowledge::Check;
use crate::source::Str;

/// No text that we try is longer.
pub const LONGEST_TEXT: usize = 70_000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Meaning {
    /// What the message may stand for, from the strictest to the most lenient.
    pub readings: Vec<Check>,
    /// The message comes from a library that does just what it says.
    pub is_exact: bool,
    /// The words of a list of values that has no quotes, so that one value may be several of them.
    pub unquoted_words: Vec<Str>,
}

/// A meaning, with the texts that would put it to the test.
pub struct Guess {
    pub meaning: Meaning,
    pub samples: Vec<String>,
}

/// Every meaning that the message may have, the likeliest first.
pub fn guesses(message: &str, refused_text: &str) -> Vec<Guess> {
    let mut guesses = Vec::new();
    for family in &VOCABULARY.families {
        let Some(holes) = family.templates.iter().find_map(|template| fill_holes(template, message)) else { continue };
        let guess =
            if family.readings.is_empty() { from_holes(&holes) } else { from_family(family, &holes, refused_text) };
        if let Some(mut guess) = guess {
            guess.meaning.is_exact = family.is_exact;
            guesses.push(guess);
        }
    }
    guesses
}

pub fn guess(readings: Vec<Check>, samples: Vec<String>) -> Guess {
    Guess { meaning: Meaning { readings, ..Meaning::default() }, samples }
}

fn from_family(family: &Family, holes: &Holes, refused_text: &str) -> Option<Guess> {
    let part = holes.get("part").copied().unwrap_or_default();
    let mut readings = family.readings.clone();
    for reading in &mut readings {
        if let Check::Shape(pattern, meaning) = reading {
            *pattern = valid_pattern(pattern.replace("{part}", part))?;
            *meaning = meaning.replace("{part}", part).into();
        }
    }
    let mut samples = Vec::new();
    for sample in &family.samples {
        let sample = sample.replace("{part}", part).replace("{part in capitals}", &part.to_uppercase());
        samples.push(sample.replace("{value}", refused_text));
    }
    Some(guess(readings, samples))
}

fn from_holes(holes: &Holes) -> Option<Guess> {
    if let Some(values) = holes.get("values") {
        return from_values(values);
    }
    if let Some(segments) = holes.get("segments") {
        return azure_id::from_segments(holes.get("example")?, segments);
    }
    if let Some(prefix) = holes.get("prefix") {
        return from_prefix(prefix);
    }
    if let Some(fewest_bits) = holes.get("fewest_bits") {
        return Some(from_prefix_lengths(fewest_bits.parse().ok()?, holes.get("most_bits")?.parse().ok()?));
    }
    if let Some(factor) = holes.get("factor") {
        let factor = factor.parse().ok().filter(|factor| *factor > 0)?;
        return Some(guess(vec![Check::MultipleOf(factor)], vec![factor.to_string(), (factor + 1).to_string()]));
    }
    if holes.contains_key("shortest") || holes.contains_key("longest") {
        return from_lengths(holes);
    }
    if holes.contains_key("least") || holes.contains_key("most") {
        return from_range(holes);
    }
    let pattern = match holes.last_key_value()? {
        (&"regex", pattern) => pattern.to_string(),
        (&"quoted_regex", pattern) => unquote(pattern)?,
        (&"whole_regex", pattern) => format!("^({pattern})$"),
        (&"anchored_regex", pattern) => format!("^{pattern}$"),
        (&"quoted_whole_regex", pattern) => format!("^{}$", unquote(pattern)?),
        _ => return None,
    };
    // The first questions pass a pattern that looks only at how a value starts.
    Some(guess(vec![Check::Pattern(valid_pattern(pattern)?)], vec!["!!!".into()]))
}

fn from_prefix(written: &str) -> Option<Guess> {
    let prefix = written.trim_end_matches('.').trim_matches(['"', '\'', '`']);
    let is_plain = prefix.chars().all(|character| character.is_ascii_alphanumeric() || "-_/:".contains(character));
    // A bare word, as in "must start with letters", is no prefix.
    let is_bare_word = written.chars().all(|character| character.is_ascii_lowercase());
    if !is_plain || is_bare_word {
        return None;
    }
    let shape = |pattern: String| Check::Shape(pattern.into(), format!("start with \"{prefix}\"").into());
    let mut samples = vec![format!("{}shop1", prefix.to_uppercase()), format!("shop1{prefix}shop1")];
    for rest in ["shop1", "0123abcd", "0123456789abcdef0"] {
        samples.push(format!("{prefix}{rest}"));
    }
    Some(guess(vec![shape(format!("^{prefix}")), shape(format!("(?i)^{prefix}"))], samples))
}

fn from_prefix_lengths(fewest_bits: u8, most_bits: u8) -> Guess {
    let lengths: Vec<String> = (fewest_bits..=most_bits).map(|bits| bits.to_string()).collect();
    let pattern = format!("/0*({})$", lengths.join("|"));
    let meaning = format!("be a range from /{fewest_bits} to /{most_bits}");
    let samples = vec![format!("0.0.0.0/{fewest_bits}"), format!("0.0.0.0/{most_bits}")];
    guess(vec![Check::Shape(pattern.into(), meaning.into())], samples)
}

fn from_values(list: &str) -> Option<Guess> {
    let is_quoted = list.starts_with('"');
    let mut values: Vec<Str> = Vec::new();
    if is_quoted {
        // The values are JSON strings with spaces between them.
        for value in serde_json::Deserializer::from_str(list).into_iter() {
            values.push(value.ok()?);
        }
    } else {
        values.extend(list.split_whitespace().map(Str::from));
    }
    // A value that is wrongly listed is only let through, so quoted ones need no probe each.
    let tried = if is_quoted { &values[..values.len().min(2)] } else { &values };
    let mut samples: Vec<String> = tried.iter().map(Str::to_string).collect();
    samples.extend(in_another_case(&values));
    let mut guess = guess(readings_of_values(values.clone()), samples);
    if !is_quoted {
        guess.meaning.unquoted_words = values;
    }
    Some(guess)
}

pub fn readings_of_values(mut values: Vec<Str>) -> Vec<Check> {
    let mut seen = rustc_hash::FxHashSet::default();
    values.retain(|value| seen.insert(value.clone()));
    vec![Check::OneOf(values.clone()), Check::OneOfInAnyCase(values)]
}

/// A text that is among the values only if case does not matter.
pub fn in_another_case(values: &[Str]) -> Option<String> {
    let mut others = values.iter().flat_map(|value| [value.to_lowercase(), value.to_uppercase()]);
    others.find(|other| !values.iter().any(|value| value == other))
}

fn from_lengths(holes: &Holes) -> Option<Guess> {
    let (mut in_bytes, mut in_characters, mut samples) = (Vec::new(), Vec::new(), Vec::new());
    if let Some(shortest) = holes.get("shortest") {
        let shortest: usize = shortest.parse().ok().filter(|shortest| *shortest < LONGEST_TEXT)?;
        if shortest > 0 {
            in_bytes.push(Check::LeastBytes(shortest));
            in_characters.push(Check::LeastBytes(shortest));
        }
        samples.push("s".repeat(shortest.max(1)));
    }
    if let Some(longest) = holes.get("longest") {
        let longest: usize = longest.parse().ok()?;
        in_bytes.push(Check::MostBytes(longest));
        in_characters.push(Check::MostCharacters(longest));
        if longest < LONGEST_TEXT {
            samples.extend(["s".repeat(longest), "é".repeat(longest)]);
        }
    }
    Some(guess(vec![all_of(in_bytes), all_of(in_characters)], samples))
}

fn from_range(holes: &Holes) -> Option<Guess> {
    let (mut checks, mut samples) = (Vec::new(), Vec::new());
    // Go prints six decimals at most, so a bound with that many may have been rounded.
    let is_rounded = |bound: f64| (bound * 1e5).fract().abs() > 0.01 && (bound * 1e5).fract().abs() < 0.99;
    for (name, step) in [("least", -1.0), ("most", 1.0)] {
        let Some(bound) = holes.get(name) else { continue };
        let bound: f64 = bound.parse().ok().filter(|bound: &f64| bound.is_finite())?;
        if !is_rounded(bound) {
            checks.push(if name == "least" { Check::AtLeast(bound) } else { Check::AtMost(bound) });
        }
        if bound.abs() < f64::from(i32::MAX) {
            samples.extend([bound.to_string(), (bound + step).to_string()]);
        }
    }
    Some(guess(vec![all_of(checks)], samples))
}

/// The checks as one, with no needless nesting.
pub fn all_of(checks: Vec<Check>) -> Check {
    let mut parts = Vec::new();
    for check in checks {
        let inner = if let Check::All(inner) = check { inner } else { vec![check] };
        for part in inner {
            if !parts.contains(&part) {
                parts.push(part);
            }
        }
    }
    if parts.len() == 1 { parts.remove(0) } else { Check::All(parts) }
}

/// Go quotes a pattern as JSON would.
fn unquote(text: &str) -> Option<String> {
    serde_json::from_str(&format!("\"{text}\"")).ok()
}

fn valid_pattern(pattern: String) -> Option<Str> {
    matches!(is_match(&pattern, ""), Ok(Some(_))).then(|| pattern.into())
}
