//! What a name says about the value under it. The words are in `data/names.txt`.

use std::cell::RefCell;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::lists::{List, NAMES};
use super::words::{is_number, words};
use crate::source::Str;

static PASSWORDS: List = List::new(NAMES, "[passwords]");
static PLAIN: List = List::new(NAMES, "[plain]");
static SECRET: List = List::new(NAMES, "[secret]");
static PLURALS: List = List::new(NAMES, "[plurals]");
static HOLDERS: List = List::new(NAMES, "[holders]");
static GROUPINGS: List = List::new(NAMES, "[groupings]");
static POSSIBLE: List = List::new(NAMES, "[possible]");
static FAINT: List = List::new(NAMES, "[faint]");
static QUALIFIERS: List = List::new(NAMES, "[qualifiers]");
static ABOUT: List = List::new(NAMES, "[about]");
static OWNERS: List = List::new(NAMES, "[owners]");
static PUBLIC: List = List::new(NAMES, "[public]");
static PUBLIC_TOKENS: List = List::new(NAMES, "[public tokens]");
static PAIR_LABELS: List = List::new(NAMES, "[pair labels]");
static PAIR_VALUES: List = List::new(NAMES, "[pair values]");
static CONTENTS: List = List::new(NAMES, "[contents]");
static QUERY: List = List::new(NAMES, "[query]");

/// A longer text is no name.
const LONGEST_NAME: usize = 200;

/// An entry this short must be a whole word: `db_pass` is a secret, and `bypass` is not.
const SHORT_ENTRY: usize = 4;

const MOST_REMEMBERED: usize = 1 << 14;

/// How strongly a name promises a secret.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Promise {
    #[default]
    None,
    /// Its value is hidden if that looks random: `stripe_key`, `secret_id`.
    Faint,
    /// Its value is hidden, and never reported: `password_for_reports`, `webhook_url`.
    Possible,
    /// It holds a secret or a secret's name: `image_pull_secret`.
    Likely,
    /// It holds the secret itself, which a machine has made: `api_key`.
    Plain,
    /// It holds the secret itself, which may be any words: `db_password_prod`.
    Password,
}

/// What a name says about the strings in a list or a map under it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Holds {
    #[default]
    Anything,
    PossibleSecrets,
    Secrets,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Meaning {
    pub promise: Promise,
    pub holds: Holds,
    /// Such as a user's name or an account's id.
    pub is_public: bool,
    /// Such as `description` or `ttl`.
    pub is_about: bool,
    /// Such as `value` or `prod`: in an object with a secret's name, it holds that secret.
    pub is_content: bool,
    pub is_pair_label: bool,
    pub is_pair_value: bool,
    pub signs_url: bool,
}

thread_local! {
    /// The same few names come again and again.
    static REMEMBERED: RefCell<FxHashMap<Str, Meaning>> = RefCell::default();
}

pub fn meaning(name: &str) -> Meaning {
    if name.is_empty() || name.len() > LONGEST_NAME {
        return Meaning::default();
    }
    REMEMBERED.with_borrow_mut(|remembered| {
        if let Some(meaning) = remembered.get(name) {
            return *meaning;
        }
        if remembered.len() == MOST_REMEMBERED {
            remembered.clear();
        }
        let meaning = Name::new(name).meaning();
        remembered.insert(name.into(), meaning);
        meaning
    })
}

/// Whether a name very likely holds a secret. To decide what to hide, use `may_be_secret`.
pub fn is_secret_name(name: &str) -> bool {
    meaning(name).promise >= Promise::Likely
}

/// Whether a name is reason enough to hide its value.
pub fn may_name_secret(name: &str) -> bool {
    meaning(name).promise >= Promise::Possible
}

/// A secret name that leaves no doubt: `password` is one, and `image_pull_secret` is not.
pub fn is_plain_spoken(name: &str) -> bool {
    meaning(name).promise >= Promise::Plain
}

pub fn is_public_name(name: &str) -> bool {
    meaning(name).is_public
}

/// Whether its last word is one slip of the hand from a secret one, as in `db_pasword`.
pub fn is_misspelt_secret_name(name: &str) -> bool {
    let last = name.rsplit(['_', '-']).next().unwrap_or(name).to_ascii_lowercase();
    let is_near = |word: &&str| last.len().abs_diff(word.len()) <= 1 && strsim::osa_distance(&last, word) == 1;
    !last.ends_with('s') && ["password", "passphrase", "secret", "token"].iter().any(is_near)
}

/// A name in small letters, with nothing between its words.
struct Name {
    letters: String,
    /// Where each word starts, and where the last one ends.
    bounds: Vec<usize>,
}

impl Name {
    fn new(name: &str) -> Name {
        let (mut letters, mut bounds) = (String::new(), vec![0]);
        for word in words(name) {
            letters += word;
            bounds.push(letters.len());
        }
        letters.make_ascii_lowercase();
        Name { letters, bounds }
    }

    fn word_count(&self) -> usize {
        self.bounds.len() - 1
    }

    /// Counting from 1. It is empty if there is no such word.
    fn word(&self, number: usize) -> &str {
        if number == 0 || number > self.word_count() {
            return "";
        }
        &self.letters[self.bounds[number - 1]..self.bounds[number]]
    }

    /// Whether an entry of the list ends where this word does.
    fn has_at(&self, number: usize, list: &List) -> bool {
        let letters = &self.letters[..self.bounds[number]];
        list.ending_like(letters).iter().any(|entry| {
            letters.ends_with(entry)
                && (entry.len() > SHORT_ENTRY || self.bounds.contains(&(letters.len() - entry.len())))
        })
    }

    /// As `passwords_by_user` is of `passwords`.
    fn is_grouping_of(&self, list: &List) -> bool {
        (1..self.word_count()).any(|number| GROUPINGS.has(self.word(number + 1)) && self.has_at(number, list))
    }

    /// How many words there are before the qualifiers at its end.
    fn stem_length(&self) -> usize {
        let mut length = self.word_count();
        while length > 0 && (is_number(self.word(length)) || QUALIFIERS.has(self.word(length))) {
            length -= 1;
        }
        length
    }

    fn meaning(&self) -> Meaning {
        let (count, stem_length) = (self.word_count(), self.stem_length());
        let ends_with = |list: &List| (stem_length..=count).any(|number| self.has_at(number, list));
        let holds = if ends_with(&PLURALS) {
            Holds::Secrets
        } else if ends_with(&HOLDERS) || self.is_grouping_of(&PLURALS) || self.is_grouping_of(&HOLDERS) {
            Holds::PossibleSecrets
        } else {
            Holds::Anything
        };
        let is_public = self.has_at(count, &PUBLIC);
        let promise = if ends_with(&PUBLIC_TOKENS) {
            Promise::Possible
        } else if ends_with(&PASSWORDS) {
            Promise::Password
        } else if ends_with(&PLAIN) || self.letters == "token" {
            Promise::Plain
        } else if ends_with(&SECRET) {
            Promise::Likely
        } else if ends_with(&POSSIBLE) || holds != Holds::Anything {
            Promise::Possible
        } else if ends_with(&FAINT) && !is_public {
            self.promise_of_inner_words(stem_length).max(Promise::Faint)
        } else {
            self.promise_of_inner_words(stem_length)
        };
        Meaning {
            promise,
            holds,
            is_public: is_public && promise < Promise::Possible,
            is_about: ABOUT.has(self.word(stem_length)),
            is_content: CONTENTS.has(&self.letters) || stem_length == 0 && count > 0,
            is_pair_label: PAIR_LABELS.has(self.word(count)),
            is_pair_value: PAIR_VALUES.has(self.word(count)),
            signs_url: QUERY.has(self.word(count)),
        }
    }

    /// For a name that goes on after a secret word: `password_for_reports`, but also `password_length`.
    fn promise_of_inner_words(&self, stem_length: usize) -> Promise {
        let is_secret_word =
            |number: &usize| [&PASSWORDS, &PLAIN, &SECRET].iter().any(|list| self.has_at(*number, list));
        let Some(number) = (1..stem_length).rfind(is_secret_word) else {
            // As in the path `secrets.stripe`.
            let is_inside_holder = (1..stem_length).any(|at| self.has_at(at, &PLURALS) || self.has_at(at, &HOLDERS));
            return if is_inside_holder { Promise::Faint } else { Promise::None };
        };
        let next = self.word(number + 1);
        let is_password = self.has_at(number, &PASSWORDS);
        let tells_about = |word: &str| ABOUT.has(word) && !(is_password && OWNERS.has(word));
        let is_about = next != "for" && (tells_about(next) || tells_about(self.word(stem_length)));
        if is_about { Promise::Faint } else { Promise::Possible }
    }
}

/// A bit for each run of three letters that can end a secret name, in either case.
pub struct SecretEndings([[u32; 32]; 32]);

pub static SECRET_ENDINGS: LazyLock<SecretEndings> = LazyLock::new(|| {
    let mut table = [[0; 32]; 32];
    for list in [&PASSWORDS, &PLAIN, &SECRET, &PLURALS, &POSSIBLE, &QUALIFIERS] {
        for entry in list.entries() {
            if let [.., a, b, c] = format!("_{entry}").as_bytes() {
                table[usize::from(a % 32)][usize::from(b % 32)] |= 1 << (c % 32);
            }
        }
    }
    SecretEndings(table)
});

impl SecretEndings {
    /// Rules out nearly every name by its last three letters, which is what makes a pass over a large plan quick.
    #[inline(always)]
    pub fn may_end(&self, name: &[u8]) -> bool {
        matches!(name, [.., a, b, c] if self.0[usize::from(a % 32)][usize::from(b % 32)] & 1 << (c % 32) != 0)
    }
}
