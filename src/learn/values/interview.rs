//! The values that one attribute has been given, and what the provider said of each.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::meaning::{Meaning, guesses};
use super::vocabulary::VOCABULARY;

/// Gives the provider's complaints about a value, or `None` if it gave no answer.
pub type Ask<'a> = &'a mut dyn FnMut(&str) -> Option<Vec<String>>;

/// Stands in a message for the value that the message quotes.
pub const ECHO: &str = "<value>";

#[derive(Clone, Debug, PartialEq)]
pub enum Complaint {
    /// The position of its meaning among those of the interview.
    Understood(usize),
    /// A message in the provider's own words.
    Prose(String),
}

pub struct Interview<'a> {
    ask: Ask<'a>,
    /// An accepted value has no complaints. A value that got no answer has `None`.
    answers: IndexMap<String, Option<Vec<Complaint>>>,
    pub meanings: Vec<Meaning>,
    /// Exact meanings whose message came for a value that meets them, so that it is about something else.
    pub discredited: Vec<Meaning>,
    /// The texts that would put the meanings to the test, and that have not been tried.
    untried_samples: Vec<String>,
    pub samples_of_inexact_meanings: Vec<String>,
    /// Some message has quoted the value, and so is about it.
    pub has_echo: bool,
}

impl<'a> Interview<'a> {
    pub fn new(ask: Ask<'a>) -> Interview<'a> {
        let (answers, meanings, discredited, untried_samples, samples_of_inexact_meanings) = Default::default();
        Interview { ask, answers, meanings, discredited, untried_samples, samples_of_inexact_meanings, has_echo: false }
    }

    /// Whether the provider accepts a value. It is asked only once.
    pub fn accepts(&mut self, text: &str) -> Option<bool> {
        if !self.answers.contains_key(text) {
            let messages = (self.ask)(text);
            let complaints = messages.map(|messages| messages.iter().map(|it| self.understand(it, text)).collect());
            self.answers.insert(text.into(), complaints);
        }
        Some(self.complaints(text)?.is_empty())
    }

    /// What the provider says of a value, in a form that does not depend on the attribute's name or on any prose.
    pub fn gist(&mut self, text: &str) -> Option<BTreeSet<String>> {
        self.accepts(text);
        let mut gist = BTreeSet::new();
        for complaint in self.complaints(text)? {
            gist.insert(match complaint {
                Complaint::Understood(position) => format!("{:?}", self.meanings[*position].readings),
                Complaint::Prose(_) => String::new(),
            });
        }
        Some(gist)
    }

    pub fn try_all<T: AsRef<str>>(&mut self, texts: impl IntoIterator<Item = T>) {
        for text in texts {
            self.accepts(text.as_ref());
        }
    }

    /// Tries the samples of each meaning, and those of the meanings that they bring to light.
    pub fn follow_up(&mut self) {
        const MOST_ROUNDS: usize = 8;
        for _ in 0..MOST_ROUNDS {
            let samples = std::mem::take(&mut self.untried_samples);
            self.try_all(samples);
        }
    }

    /// `None` if the value has not been tried, or got no answer.
    pub fn complaints(&self, text: &str) -> Option<&[Complaint]> {
        self.answers.get(text)?.as_deref()
    }

    pub fn answers(&self) -> impl Iterator<Item = (&str, &[Complaint])> {
        self.answers.iter().filter_map(|(text, complaints)| Some((text.as_str(), complaints.as_deref()?)))
    }

    pub fn refusals(&self) -> impl Iterator<Item = (&str, &[Complaint])> {
        self.answers().filter(|(_, complaints)| !complaints.is_empty())
    }

    /// The accepted values, but for blank ones: many validators let those through before they look at anything.
    pub fn accepted(&self) -> impl Iterator<Item = &str> {
        self.answers()
            .filter(|(text, complaints)| complaints.is_empty() && !text.trim().is_empty())
            .map(|(text, _)| text)
    }

    /// The distinct messages that were not understood.
    pub fn prose(&self) -> Vec<String> {
        let mut messages = Vec::new();
        for complaint in self.refusals().flat_map(|(_, complaints)| complaints) {
            if let Complaint::Prose(message) = complaint
                && !messages.contains(message)
            {
                messages.push(message.clone());
            }
        }
        messages
    }

    fn understand(&mut self, message: &str, text: &str) -> Complaint {
        let masked = without_echo(message, text);
        self.has_echo |= masked != message;
        // A value that the message itself gave, such as an example, would be masked there too.
        let message = if text.len() > 1000 { &masked } else { message };
        for guess in guesses(message, text) {
            let explains_refusal = guess.meaning.readings.first().is_some_and(|strictest| !strictest.accepts(text));
            if !explains_refusal {
                if guess.meaning.is_exact {
                    self.discredited.push(guess.meaning);
                }
                continue;
            }
            let position = self.meanings.iter().position(|known| *known == guess.meaning);
            return Complaint::Understood(position.unwrap_or_else(|| {
                if !guess.meaning.is_exact {
                    self.samples_of_inexact_meanings.extend_from_slice(&guess.samples);
                }
                self.meanings.push(guess.meaning);
                self.untried_samples.extend(guess.samples);
                self.meanings.len() - 1
            }));
        }
        Complaint::Prose(masked)
    }
}

/// A short value is left, since it could be any part of the message.
fn without_echo(message: &str, text: &str) -> String {
    const SHORTEST_ECHO: usize = 7;
    if text.len() < SHORTEST_ECHO {
        return message.into();
    }
    let quoted = serde_json::Value::from(text).to_string();
    message.replace(&quoted[1..quoted.len() - 1], ECHO).replace(text, ECHO)
}

/// True if a message is about a name's characters or its length, and about nothing harder to guess.
pub fn is_about_characters(message: &str) -> bool {
    let message = message.to_lowercase();
    let mentions = |words: &[String]| words.iter().any(|word| message.contains(word));
    mentions(&VOCABULARY.about_characters) && !mentions(&VOCABULARY.about_structure)
}
