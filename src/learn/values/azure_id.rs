//! The messages in which azurerm describes a resource id, segment by segment.

use super::meaning::{Guess, guess};
use super::vocabulary::fill_holes;
use crate::knowledge::Check;

/// `segments` has a line for each, such as `* Segment 0 - this should be the literal value "subscriptions"`.
pub fn from_segments(example: &str, segments: &str) -> Option<Guess> {
    let mut patterns = Vec::new();
    let mut shown = String::new();
    let mut samples = vec![example.to_string()];
    for line in segments.lines().filter(|line| line.starts_with("* Segment")) {
        if let Some(word) = fixed_word(line) {
            patterns.push(word.replace('.', "\\."));
            shown += &format!("/{word}");
            // Each word is tried, since some parsers let only one of them be in another case.
            samples.push(example.replacen(&format!("/{word}"), &format!("/{}", word.to_uppercase()), 1));
        } else {
            // A scope is itself an id, of any length.
            patterns.push(if line.to_lowercase().contains("scope") { ".*" } else { "[^/]*" }.to_string());
            shown += "/...";
        }
    }
    samples.extend([
        example.strip_prefix('/')?.to_string(),
        format!("{example}/"),
        format!("{example}/shops/shop"),
        format!("/shops/shop{example}"),
    ]);

    let body = patterns.join("/");
    // A scope brings its own slash.
    let start = if body.starts_with(".*") { "" } else { "/" };
    let readings = [
        format!("^{start}{body}$"),
        format!("^{start}{body}/*$"),
        format!("^/*{body}/*$"),
        format!("(?i)^/*{body}/*$"),
        format!("(?i){body}"),
    ];
    let meaning = format!("be an id of the form {shown}");
    Some(guess(readings.map(|pattern| Check::Shape(pattern.into(), meaning.as_str().into())).into(), samples))
}

fn fixed_word(line: &str) -> Option<&str> {
    let templates = ["the literal value \"{word}\"", "name of the Resource Provider [for example '{word}']"];
    let word = *templates.iter().find_map(|template| fill_holes(template, line))?.get("word")?;
    word.chars().all(|character| character.is_ascii_alphanumeric() || ".-_".contains(character)).then_some(word)
}
