//! Finding which characters a name may have, start with and end with, when the provider says so only in prose.

use std::collections::BTreeSet;

use super::interview::{Complaint, Interview, is_about_characters};
use super::study::Conclusion;
use super::vocabulary::VOCABULARY;
use crate::knowledge::Check;

/// Characters that are allowed or refused together: a word for them, their form in a pattern, and some to try.
const CLASSES: [(&str, &str, &str); 4] = [
    ("lower-case letters", "a-z", "az"),
    ("capitals", "A-Z", "AZ"),
    ("digits", "0-9", "71"),
    ("characters outside printable ASCII", r"\x00-\x1f\x7f-\x{10FFFF}", "é中\n\t"),
];

/// These are in so many real names that each attribute with the same message is asked about them again.
const COMMON_CHARACTERS: &str = "aA7-_. /";

const SEPARATORS: [char; 2] = [':', '/'];

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Start,
    Middle,
    End,
}

/// Punctuation stands for itself, and the first character to try of a class for that class.
type Alphabet = BTreeSet<char>;

/// The checks on a name's characters. `name` is accepted, and is made of ASCII letters and digits.
pub fn infer(interview: &mut Interview, name: &str, conclusion: &mut Conclusion) -> Vec<Check> {
    let Some(start) = allowed_at(Place::Start, name, interview) else { return Vec::new() };
    let Some(middle) = allowed_at(Place::Middle, name, interview) else { return Vec::new() };
    let Some(end) = allowed_at(Place::End, name, interview) else { return Vec::new() };
    let (mut start, mut end, mut anywhere) = (start.clone(), end.clone(), &(&start | &middle) | &end);

    let prose = interview.prose().join(" ").to_lowercase();
    let mut named = Alphabet::new();
    for (character, names) in &VOCABULARY.character_names {
        if names.iter().any(|name| prose.contains(name)) {
            named.insert(*character);
        }
    }
    // In a strict name, a separator that the message is silent about may lead to a part with another alphabet.
    let is_strict = !anywhere.contains(&'+') && !anywhere.contains(&'#');
    if is_strict && SEPARATORS.iter().any(|sign| anywhere.contains(sign) && !named.contains(sign)) {
        return Vec::new();
    }
    anywhere.extend(named);
    // A word such as `$root` may have siblings that we do not know of.
    for word in &VOCABULARY.special_words {
        if interview.accepts(word) == Some(true) {
            start.extend(word.chars().next().map(representative));
            end.extend(word.chars().last().map(representative));
            anywhere.extend(word.chars().map(representative));
        }
    }

    for character in COMMON_CHARACTERS.chars() {
        if !anywhere.contains(&character) {
            conclusion.witness(&with(character, Place::Middle, name));
            continue;
        }
        for (place, alphabet) in [(Place::Start, &start), (Place::End, &end)] {
            if !alphabet.contains(&character) {
                conclusion.witness(&with(character, place, name));
            }
        }
    }

    let mut checks = Vec::new();
    if anywhere.len() < every_character().len() {
        checks.push(shape("^[{}]*$", "have", &anywhere));
    }
    if !start.is_superset(&anywhere) {
        checks.push(shape("^([{}]|$)", "start with", &start));
    }
    if !end.is_superset(&anywhere) {
        checks.push(shape("(^|[{}])$", "end with", &end));
    }
    checks
}

/// `None` if even one of the name's own characters cannot be added there, so that refusals would show nothing.
fn allowed_at(place: Place, name: &str, interview: &mut Interview) -> Option<Alphabet> {
    let own_character = match place {
        Place::Start => name.chars().next()?,
        Place::Middle => name.chars().nth(name.len() / 2)?,
        Place::End => name.chars().last()?,
    };
    if !interview.accepts(&with(own_character, place, name))? {
        return None;
    }
    let mut allowed = Alphabet::from([representative(own_character)]);
    let class_members = CLASSES.iter().flat_map(|(_, _, members)| members.chars());
    for character in class_members.chain(punctuation()) {
        if !allowed.contains(&representative(character)) && !is_refused(&with(character, place, name), interview) {
            allowed.insert(representative(character));
        }
    }
    Some(allowed)
}

/// True if the text is refused, and no message hints at a structure in which it might have been accepted.
pub fn is_refused(text: &str, interview: &mut Interview) -> bool {
    let is_plain = |complaint: &Complaint| match complaint {
        Complaint::Understood(_) => true,
        Complaint::Prose(message) => is_about_characters(message),
    };
    interview.accepts(text) == Some(false) && interview.complaints(text).unwrap_or_default().iter().all(is_plain)
}

/// The character is added rather than put in another's place, since a name may need one of each class.
fn with(character: char, place: Place, name: &str) -> String {
    let mut text = name.to_string();
    let position = match place {
        Place::Start => 0,
        Place::Middle => name.len() / 2,
        Place::End => name.len(),
    };
    text.insert(position, character);
    text
}

fn punctuation() -> impl Iterator<Item = char> {
    (' '..='~').filter(|character| !character.is_ascii_alphanumeric())
}

fn every_character() -> Alphabet {
    punctuation().chain(['a', 'A', '7', 'é']).collect()
}

fn representative(character: char) -> char {
    match character {
        'a'..='z' => 'a',
        'A'..='Z' => 'A',
        '0'..='9' => '7',
        ' '..='~' => character,
        _ => 'é',
    }
}

/// `{}` in the template stands for the characters. The check names those that are refused, if they are fewer.
fn shape(template: &str, verb: &str, allowed: &Alphabet) -> Check {
    let refused = &every_character() - allowed;
    let (class, meaning) = if refused.len() < allowed.len() {
        (format!("^{}", class_of(&refused)), format!("not {verb} {}", in_words(&refused)))
    } else {
        (class_of(allowed), format!("{verb} only {}", in_words(allowed)))
    };
    Check::Shape(template.replace("{}", &class).into(), meaning.replace("with only", "with").into())
}

fn class_of(alphabet: &Alphabet) -> String {
    let mut class = String::new();
    for (_, range, members) in CLASSES {
        if members.starts_with(|first| alphabet.contains(&first)) {
            class += range;
        }
    }
    for sign in punctuation().filter(|sign| alphabet.contains(sign)) {
        if r"\-[]^".contains(sign) {
            class.push('\\');
        }
        class.push(sign);
    }
    class
}

fn in_words(alphabet: &Alphabet) -> String {
    let mut words = Vec::new();
    for (word, _, members) in CLASSES {
        if members.starts_with(|first| alphabet.contains(&first)) {
            words.push(word.to_string());
        }
    }
    for sign in punctuation().filter(|sign| alphabet.contains(sign)) {
        words.push(if sign == ' ' { "spaces".into() } else { format!("'{sign}'") });
    }
    let last_word = words.pop().unwrap_or_default();
    if words.is_empty() { last_word } else { format!("{} or {last_word}", words.join(", ")) }
}
