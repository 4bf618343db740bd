//! Finding the bounds of a number, or of a name's length, among the numbers that a message in prose mentions.

use super::alphabet::is_refused;
use super::interview::Interview;
use super::meaning::LONGEST_TEXT;
use super::study::Conclusion;
use crate::knowledge::Check;

/// Messages are often off by this much, since a pattern counts its first and last character apart.
const SLACK: i64 = 2;

/// The checks on a whole number.
pub fn of_number(interview: &mut Interview, conclusion: &mut Conclusion) -> Vec<Check> {
    let mentioned = mentioned_numbers(interview);
    for number in &mentioned {
        // Multiples tell a bound from a step, as in "a multiple of 100".
        let nearby = [number - 1, *number, number + 1, number * 2, number * 10, -number];
        interview.try_all(nearby.iter().filter(|it| it.abs() < i32::MAX.into()).map(i64::to_string));
    }
    let accepted: Vec<f64> = interview.accepted().filter_map(|text| text.parse().ok()).collect();
    let extremes = [accepted.iter().copied().reduce(f64::min), accepted.iter().copied().reduce(f64::max)];
    let mut checks = Vec::new();
    for (extreme, step) in extremes.into_iter().zip([-1.0, 1.0]) {
        let Some(extreme) = extreme else { continue };
        let beyond = (extreme + step).to_string();
        let is_mentioned = mentioned.iter().any(|number| (*number as f64 - extreme).abs() <= 1.0);
        // What lies beyond 32 bits is not tried, and may be accepted.
        let has_untried_range = step > 0.0 && mentioned.iter().any(|number| *number > i32::MAX.into());
        if !is_mentioned || has_untried_range || interview.accepts(&beyond) != Some(false) {
            continue;
        }
        // If fractions are allowed, the bound may be anywhere short of the refused number.
        let is_tight = interview.accepts(&(extreme + step / 1024.0).to_string()) == Some(false);
        let bound = if is_tight { extreme } else { extreme + step };
        checks.push(if step < 0.0 { Check::AtLeast(bound) } else { Check::AtMost(bound) });
        conclusion.witness(&beyond);
    }
    checks
}

/// The checks on the length of a name. `name` is accepted, and is made of ASCII letters and digits.
pub fn of_length(interview: &mut Interview, name: &str, conclusion: &mut Conclusion) -> Vec<Check> {
    let mut checks = Vec::new();
    interview.try_all([resized(name, 1), resized(name, 2), resized(name, 1100)]);
    let mentioned = mentioned_numbers(interview);
    let is_mentioned = |length: usize| mentioned.iter().any(|number| (number - length as i64).abs() <= SLACK);

    if let Some(longest) = longest_accepted(name, interview)
        && is_mentioned(longest)
    {
        // A limit may be on each part of a name, or a length may have to be even.
        let too_long = resized(name, longest + 1);
        interview.try_all(['.', '/', '-', ':', ' '].map(|separator| {
            let (first_part, second_part) = too_long.split_at(longest / 2);
            format!("{first_part}{separator}{second_part}")
        }));
        // Kubernetes does not count the dash that ends a prefix.
        interview.try_all([resized(name, longest + 2), resized(name, 2 * longest), resized(name, longest) + "-"]);
        conclusion.witness(&too_long);
        checks.push(Check::MostCharacters(longest));

        // These have one character of two bytes. The first fits the limit either way, and the second only in characters.
        let [fitting, overflowing] = [longest - 1, longest].map(|length| with_accent(&resized(name, length)));
        if interview.accepts(&fitting) == Some(true) && is_refused(&overflowing, interview) {
            conclusion.witness(&overflowing);
            checks.pop();
            checks.push(Check::MostBytes(longest));
        }
    }

    let shortest = (1..=name.len()).find(|length| !is_refused(&resized(name, *length), interview)).unwrap_or(1);
    if shortest > 1 && mentioned.contains(&(shortest as i64)) {
        conclusion.witness(&resized(name, shortest - 1));
        checks.push(Check::LeastBytes(shortest));
    }
    checks
}

fn longest_accepted(name: &str, interview: &mut Interview) -> Option<usize> {
    let (mut accepted, mut refused) = (name.len(), LONGEST_TEXT);
    if !is_refused(&resized(name, refused), interview) {
        return None;
    }
    while refused - accepted > 1 {
        // Most limits are small, so the search goes up from below.
        let length = accepted.midpoint(refused).min(4 * accepted);
        if interview.accepts(&resized(name, length))? {
            accepted = length;
        } else {
            refused = length;
        }
    }
    is_refused(&resized(name, refused), interview).then_some(accepted)
}

/// The name cut short, or with its middle character repeated.
fn resized(name: &str, length: usize) -> String {
    if length <= name.len() {
        return name[..length].into();
    }
    let (before, after) = name.split_at(name.len() / 2);
    format!("{before}{}{after}", after[..1].repeat(length - name.len()))
}

fn with_accent(name: &str) -> String {
    let (before, after) = name.split_at(name.len() / 2);
    format!("{before}é{}", &after[1..])
}

/// A message may also quote the value or its length. Those come after a word such as "got", and are left out.
fn mentioned_numbers(interview: &Interview) -> Vec<i64> {
    const MOST_NUMBERS: usize = 12;
    let mut numbers = Vec::new();
    for message in interview.prose() {
        let demand = message.split(" got").next().unwrap_or_default();
        // A comma may part two numbers, or the thousands of one.
        for text in [demand, &demand.replace(',', "")] {
            for digits in text.split(|character: char| !character.is_ascii_digit()) {
                if let Ok(number) = digits.parse::<u32>()
                    && !numbers.contains(&number.into())
                {
                    numbers.push(number.into());
                }
            }
        }
    }
    numbers.truncate(MOST_NUMBERS);
    numbers
}
