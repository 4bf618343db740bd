//! Working out the rule of one attribute, by trying values until its messages are understood or not.

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::clauses::{Clause, clauses};
use super::interview::{Complaint, Interview, is_about_characters};
use super::meaning::{LONGEST_TEXT, Meaning, all_of, in_another_case, readings_of_values};
use super::vocabulary::VOCABULARY;
use super::{alphabet, bounds};
use crate::knowledge::Check;
use crate::source::Str;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Text,
    Number,
}

impl Kind {
    /// The values that show whether an attribute has a rule at all. The numbers stay within 32 bits.
    pub fn first_questions(self) -> Vec<String> {
        match self {
            Kind::Text => vec!["Zq!j ~*7".into(), String::new(), "s".repeat(LONGEST_TEXT)],
            Kind::Number => ["-2147483647", "2147483647", "0", "1.5"].map(String::from).into(),
        }
    }
}

#[derive(Default)]
pub struct Conclusion {
    /// What the provider demands of a value.
    pub checks: Vec<Check>,
    /// The values that the conclusion rests on. It holds for another attribute that answers alike to these, and to the
    /// first questions.
    pub witnesses: IndexSet<String>,
    /// What is accepted although it fails the checks.
    exceptions: Vec<Check>,
}

impl Conclusion {
    pub fn witness(&mut self, text: &str) {
        self.witnesses.insert(text.into());
    }

    pub fn check(&self) -> Option<Check> {
        if self.checks.is_empty() {
            return None;
        }
        let check = all_of(self.checks.clone());
        if self.exceptions.is_empty() {
            return Some(check);
        }
        Some(Check::Any([&[check], &self.exceptions[..]].concat()))
    }
}

/// With `has_company`, refusals show nothing until some value is accepted.
pub fn study(interview: &mut Interview, kind: Kind, has_company: bool) -> Conclusion {
    let mut conclusion = Conclusion::default();
    interview.try_all(kind.first_questions());
    explore(interview, kind, &mut conclusion);
    let inferred = infer_from_prose(interview, kind, &mut conclusion);
    interview.follow_up();
    settle_unquoted_lists(interview);

    // Validators that only sound alike are told apart by these.
    for text in &interview.samples_of_inexact_meanings {
        conclusion.witness(text);
    }

    let has_accepted = interview.accepted().next().is_some();
    if !has_accepted && (has_company || !interview.has_echo) {
        return conclusion;
    }
    if let Some(text) = interview.accepted().next() {
        conclusion.witness(text);
    }
    let mut clauses = clauses(interview);
    // What is inferred from prose is added last, and only if it says more.
    clauses.sort_by_key(|clause| clause.has_prose);
    for clause in clauses {
        let is_reliable = |position: &usize| {
            let meaning = &interview.meanings[*position];
            !interview.discredited.contains(meaning) && (has_accepted || meaning.is_exact)
        };
        if !clause.meanings.iter().all(is_reliable) {
            continue;
        }
        if !clause.has_prose {
            conclusion.add_clause(&clause, None, interview);
            continue;
        }
        // Some providers give a pattern, and then say the same in words.
        if !inferred.is_empty() && clause.meanings.iter().any(|position| is_pattern(&interview.meanings[*position])) {
            conclusion.add_clause(&clause, None, interview);
        }
        for check in &inferred {
            conclusion.add_clause(&clause, Some(check), interview);
        }
    }
    if kind == Kind::Text {
        settle_blank_and_wildcard(interview, &mut conclusion);
    }
    conclusion
}

fn explore(interview: &mut Interview, kind: Kind, conclusion: &mut Conclusion) {
    let needs_few_probes = is_wholly_exact(interview);
    interview.follow_up();
    if kind == Kind::Number {
        interview.try_all(["-1", "1"]);
    } else if !needs_few_probes {
        interview.try_all(&VOCABULARY.plain_names);
        interview.try_all(&VOCABULARY.special_words);
        interview.try_all(&VOCABULARY.assorted);
        interview.try_all(words_to_try(interview));
        // Some validators take a list and report only on its items, and some trim a value first.
        let variants = interview.accepted().next().map(|item| [format!("{item},{item}"), format!(" {item} ")]);
        for text in VOCABULARY.asked_of_each.iter().chain(variants.iter().flatten()) {
            interview.accepts(text);
            conclusion.witness(text);
        }
    } else if interview.accepted().next().is_none() {
        interview.try_all(&VOCABULARY.plain_names);
    }
    interview.follow_up();
}

/// True if every message comes from a library, apart from what is said of an empty value.
fn is_wholly_exact(interview: &Interview) -> bool {
    let mut complaints =
        interview.refusals().filter(|(text, _)| !text.is_empty()).flat_map(|(_, complaints)| complaints);
    complaints.all(|complaint| matches!(complaint, Complaint::Understood(at) if interview.meanings[*at].is_exact))
}

/// What a message has in quotes, or spells in a way that prose does not, may be a value or a part of one.
fn words_to_try(interview: &Interview) -> Vec<String> {
    const MOST_WORDS: usize = 10;
    let mut words = FxHashSet::default();
    let mut texts = Vec::new();
    for message in interview.prose().iter().take(3) {
        for written in message.split_whitespace() {
            let word = written.trim_end_matches(['.', ',', ':', ')']).trim_matches(['"', '\'', '`', '(']);
            let is_special = written.starts_with(['"', '\'', '`']) || word.contains(['.', '/', ':', '$', '*']);
            if is_special && word.len() > 1 && words.len() < MOST_WORDS && words.insert(word.to_string()) {
                texts.extend([word.to_string(), format!("shop1{word}"), format!("{word}shop1")]);
            }
        }
    }
    texts
}

/// The checks that stand for the messages in prose.
fn infer_from_prose(interview: &mut Interview, kind: Kind, conclusion: &mut Conclusion) -> Vec<Check> {
    if is_wholly_exact(interview) {
        return Vec::new();
    }
    if kind == Kind::Number {
        return bounds::of_number(interview, conclusion);
    }
    // A pattern that a provider quotes may not be the one that it uses, so its alphabet is tried as well.
    let has_quoted_pattern = interview.meanings.iter().any(is_pattern);
    if !has_quoted_pattern && !interview.prose().iter().any(|message| is_about_characters(message)) {
        return Vec::new();
    }
    let Some(name) = name_to_vary(interview) else { return Vec::new() };
    let mut checks = alphabet::infer(interview, name, conclusion);
    checks.extend(bounds::of_length(interview, name, conclusion));
    checks
}

fn is_pattern(meaning: &Meaning) -> bool {
    matches!(meaning.readings[..], [Check::Pattern(_)])
}

/// An accepted plain name. It is best if it meets no alternative but the one in prose.
fn name_to_vary(interview: &Interview) -> Option<&'static str> {
    let with_prose: Vec<Clause> = clauses(interview).into_iter().filter(|clause| clause.has_prose).collect();
    let meets_alternative = |name: &&String| {
        let mut alternatives = with_prose.iter().flat_map(|clause| &clause.meanings);
        alternatives.any(|position| interview.meanings[*position].readings.iter().any(|it| it.accepts(name)))
    };
    let accepted = VOCABULARY.plain_names.iter().filter(|name| interview.complaints(name) == Some(&[]));
    accepted.min_by_key(meets_alternative).map(String::as_str)
}

/// Finds the values with spaces in each list that has no quotes.
fn settle_unquoted_lists(interview: &mut Interview) {
    for position in 0..interview.meanings.len() {
        let words = interview.meanings[position].unquoted_words.clone();
        let has_repeats = words.iter().collect::<FxHashSet<_>>().len() < words.len();
        if !has_repeats && words.iter().all(|word| interview.accepts(word) == Some(true)) {
            continue;
        }
        let values = values_made_of(&words, interview);
        interview.try_all(values.as_deref().and_then(in_another_case));
        let meaning = &mut interview.meanings[position];
        match values {
            Some(values) => *meaning = Meaning { readings: readings_of_values(values), ..meaning.clone() },
            None => interview.discredited.push(meaning.clone()),
        }
    }
}

/// The runs of words that are accepted. `None` if some word is in none, as in a list that has been cut short.
fn values_made_of(words: &[Str], interview: &mut Interview) -> Option<Vec<Str>> {
    const MOST_WORDS: usize = 8;
    let mut values = Vec::new();
    let mut words_explained = 0;
    for first in 0..words.len() {
        for end in first + 1..=words.len().min(first + MOST_WORDS) {
            let value = words[first..end].join(" ");
            if interview.accepts(&value)? {
                values.push(value.into());
                words_explained = words_explained.max(end);
            }
        }
        if words_explained <= first {
            return None;
        }
    }
    Some(values)
}

/// Validators often treat these apart from all other values.
fn settle_blank_and_wildcard(interview: &Interview, conclusion: &mut Conclusion) {
    for text in ["", " ", "*"] {
        let Some(complaints) = interview.complaints(text) else { continue };
        let meets_checks = conclusion.checks.iter().all(|check| check.accepts(text));
        if complaints.is_empty() && !meets_checks {
            conclusion.exceptions.push(if text == " " { Check::blank() } else { Check::OneOf(vec![text.into()]) });
        } else if !complaints.is_empty() && meets_checks && text.is_empty() {
            conclusion.checks.push(Check::LeastBytes(1));
        }
        if !meets_checks {
            conclusion.witness(text);
        }
    }
}
