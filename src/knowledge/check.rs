//! What a provider demands of one string or number.

use serde::{Deserialize, Serialize};

use super::{Format, counts};
use crate::eval::functions::is_match;
use crate::source::Str;

/// The provider refuses whatever fails a check. It may refuse more.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Check {
    OneOf(Vec<Str>),
    OneOfInAnyCase(Vec<Str>),
    /// The least length, in bytes.
    LeastBytes(usize),
    MostBytes(#[serde(deserialize_with = "counts::read")] usize),
    MostCharacters(#[serde(deserialize_with = "counts::read")] usize),
    /// A text that is no number passes this check and the next two.
    AtLeast(f64),
    AtMost(f64),
    /// A multiple of 1 is a whole number.
    MultipleOf(i64),
    /// A regular expression in Go's syntax.
    Pattern(Str),
    /// A regular expression, and then what it stands for, worded to follow "must".
    Shape(Str, Str),
    Format(Format),
    All(Vec<Check>),
    Any(Vec<Check>),
}

impl Check {
    pub fn blank() -> Check {
        Check::Shape(r"^\s*$".into(), "be blank".into())
    }

    /// A number is given as Terraform would convert it to a string.
    pub fn accepts(&self, text: &str) -> bool {
        let number = || text.parse::<f64>().ok().filter(|number| number.is_finite());
        match self {
            Check::OneOf(values) => values.iter().any(|value| value == text),
            Check::OneOfInAnyCase(values) => values.iter().any(|value| value.to_lowercase() == text.to_lowercase()),
            Check::LeastBytes(least) => text.len() >= *least,
            Check::MostBytes(most) => text.len() <= *most,
            Check::MostCharacters(most) => text.chars().count() <= *most,
            Check::AtLeast(least) => number().is_none_or(|number| number >= *least),
            Check::AtMost(most) => number().is_none_or(|number| number <= *most),
            Check::MultipleOf(factor) => number().is_none_or(|number| number % *factor as f64 == 0.0),
            // A pattern that is too large for us to run refuses nothing.
            Check::Pattern(pattern) | Check::Shape(pattern, _) => !matches!(is_match(pattern, text), Ok(Some(false))),
            Check::Format(format) => format.accepts(text),
            Check::All(checks) => checks.iter().all(|check| check.accepts(text)),
            Check::Any(checks) => checks.iter().any(|check| check.accepts(text)),
        }
    }

    /// The first part of the check that a text fails.
    pub fn broken_by(&self, text: &str) -> Option<&Check> {
        match self {
            Check::All(checks) => checks.iter().find_map(|check| check.broken_by(text)),
            _ if self.accepts(text) => None,
            _ => Some(self),
        }
    }

    /// What a text that fails the check would have to do instead, worded to follow "must". It does not quote the text.
    pub fn demand(&self, text: &str) -> String {
        match self {
            Check::OneOf(values) | Check::OneOfInAnyCase(values) => one_of(values),
            Check::LeastBytes(1) => "not be empty".into(),
            Check::LeastBytes(least) => format!("have at least {least} characters"),
            Check::MostBytes(most) if !text.is_ascii() => format!("have at most {most} bytes"),
            Check::MostBytes(most) | Check::MostCharacters(most) => format!("have at most {most} characters"),
            Check::AtLeast(least) => format!("be at least {least}"),
            Check::AtMost(most) => format!("be at most {most}"),
            Check::MultipleOf(1) => "be a whole number".into(),
            Check::MultipleOf(factor) => format!("be a multiple of {factor}"),
            Check::Pattern(pattern) => format!("match {pattern}"),
            Check::Shape(_, meaning) => meaning.to_string(),
            Check::Format(format) => format!("be {}", format.description()),
            Check::All(_) => self.broken_by(text).map(|broken| broken.demand(text)).unwrap_or_default(),
            Check::Any(checks) => {
                let mut demands = Vec::new();
                // That an attribute may also be empty is of no use to someone who has given it a value.
                for check in checks.iter().filter(|check| !check.allows_only_empty()) {
                    let demand = check.demand(text);
                    if !demands.contains(&demand) {
                        demands.push(demand);
                    }
                }
                demands.join(", or ")
            }
        }
    }

    /// The values that the check names as allowed.
    pub fn named_values(&self) -> Vec<&str> {
        match self {
            Check::OneOf(values) | Check::OneOfInAnyCase(values) => values.iter().map(Str::as_str).collect(),
            Check::All(checks) | Check::Any(checks) => checks.iter().flat_map(Check::named_values).collect(),
            _ => Vec::new(),
        }
    }

    pub fn allows_only_empty(&self) -> bool {
        matches!(self, Check::OneOf(values) if values.iter().all(Str::is_empty)) || *self == Check::blank()
    }
}

fn one_of(values: &[Str]) -> String {
    const MOST_SHOWN: usize = 50;
    let shown: Vec<String> = values.iter().take(MOST_SHOWN).map(|value| format!("\"{value}\"")).collect();
    match values.len() {
        1 => format!("be {}", shown[0]),
        count if count > MOST_SHOWN => format!("be one of {} and {} more", shown.join(", "), count - MOST_SHOWN),
        _ => format!("be one of {}", shown.join(", ")),
    }
}
