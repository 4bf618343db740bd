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

const MOST_CACHED_NAMES: usize = 1 << 14;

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

/// All that the lists say about a name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Meaning {
    pub promise: Promise,
    pub holds: Holds,
    /// It names something that anyone may know, such as a user's name or an account's id.
    pub is_public: bool,
    /// It tells something about a secret and does not hold one, as `description` and `ttl` do.
    pub is_about: bool,
    /// In an object with a secret's name, it holds that secret, as `value` and `prod` do.
    pub is_content: bool,
    /// In a pair such as `{ name = "DB_PASSWORD", value = "…" }`, it is the first key.
    pub is_pair_label: bool,
    /// In such a pair, it is the second key.
    pub is_pair_value: bool,
    /// In a URL's query, it holds a signature or a key, as `sig` does.
    pub signs_url: bool,
}

thread_local! {
    /// A cache. The same few names come again and again.
    static MEANINGS: RefCell<FxHashMap<Str, Meaning>> = RefCell::default();
}

pub fn meaning(name: &str) -> Meaning {
    if name.is_empty() || name.len() > LONGEST_NAME {
        return Meaning::default();
    }
    MEANINGS.with_borrow_mut(|cache| {
        if let Some(meaning) = cache.get(name) {
            return *meaning;
        }
        if cache.len() == MOST_CACHED_NAMES {
            cache.clear();
        }
        let meaning = Name::new(name).meaning();
        cache.insert(name.into(), meaning);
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

/// True if a name holds the secret itself, as `password` does. `image_pull_secret` may hold only a secret's name.
pub fn names_secret_itself(name: &str) -> bool {
    meaning(name).promise >= Promise::Plain
}

pub fn is_public_name(name: &str) -> bool {
    meaning(name).is_public
}

/// True if a name's last word is one typing mistake away from a secret word, as in `db_pasword`.
pub fn is_misspelt_secret_name(name: &str) -> bool {
    const SECRET_WORDS: [&str; 4] = ["password", "passphrase", "secret", "token"];
    let last_word = name.rsplit(['_', '-']).next().unwrap_or(name).to_ascii_lowercase();
    let is_plural = last_word.ends_with('s');
    if is_plural {
        return false;
    }
    SECRET_WORDS
        .iter()
        .any(|word| last_word.len().abs_diff(word.len()) <= 1 && strsim::osa_distance(&last_word, word) == 1)
}

/// A name in small letters, with nothing between its words.
struct Name {
    letters: String,
    /// Where each word starts, and where the last one ends.
    bounds: Vec<usize>,
}

impl Name {
    fn new(name: &str) -> Name {
        let mut letters = String::new();
        let mut bounds = vec![0];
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

    /// The word with this number, counting from 1. It is empty if there is no such word.
    fn word(&self, number: usize) -> &str {
        if number == 0 || number > self.word_count() {
            return "";
        }
        &self.letters[self.bounds[number - 1]..self.bounds[number]]
    }

    /// True if an entry of the list ends where the word with this number does.
    fn has_entry_ending_at(&self, number: usize, list: &List) -> bool {
        let letters = &self.letters[..self.bounds[number]];
        list.possible_endings_of(letters).iter().any(|entry| {
            letters.ends_with(entry)
                && (entry.len() > SHORT_ENTRY || self.bounds.contains(&(letters.len() - entry.len())))
        })
    }

    /// True if an entry of the list is followed by a word such as `by`, as in `passwords_by_user`.
    fn is_grouping_of(&self, list: &List) -> bool {
        (1..self.word_count())
            .any(|number| GROUPINGS.has(self.word(number + 1)) && self.has_entry_ending_at(number, list))
    }

    /// How many words there are before the qualifiers at its end: two in `db_password_prod_2`.
    fn stem_length(&self) -> usize {
        let mut length = self.word_count();
        while length > 0 && (is_number(self.word(length)) || QUALIFIERS.has(self.word(length))) {
            length -= 1;
        }
        length
    }

    /// True if the name ends with an entry of the list, with or without its qualifiers.
    fn ends_with(&self, list: &List, stem_length: usize) -> bool {
        (stem_length..=self.word_count()).any(|number| self.has_entry_ending_at(number, list))
    }

    fn meaning(&self) -> Meaning {
        let count = self.word_count();
        let stem_length = self.stem_length();
        let last_word = self.word(count);
        let holds = self.holds(stem_length);
        let is_public = self.has_entry_ending_at(count, &PUBLIC);
        let promise = self.promise(stem_length, holds, is_public);
        let has_only_qualifiers = stem_length == 0 && count > 0;
        Meaning {
            promise,
            holds,
            is_public: is_public && promise < Promise::Possible,
            is_about: ABOUT.has(self.word(stem_length)),
            is_content: CONTENTS.has(&self.letters) || has_only_qualifiers,
            is_pair_label: PAIR_LABELS.has(last_word),
            is_pair_value: PAIR_VALUES.has(last_word),
            signs_url: QUERY.has(last_word),
        }
    }

    fn holds(&self, stem_length: usize) -> Holds {
        if self.ends_with(&PLURALS, stem_length) {
            Holds::Secrets
        } else if self.ends_with(&HOLDERS, stem_length)
            || self.is_grouping_of(&PLURALS)
            || self.is_grouping_of(&HOLDERS)
        {
            Holds::PossibleSecrets
        } else {
            Holds::Anything
        }
    }

    fn promise(&self, stem_length: usize, holds: Holds, is_public: bool) -> Promise {
        if self.ends_with(&PUBLIC_TOKENS, stem_length) {
            Promise::Possible
        } else if self.ends_with(&PASSWORDS, stem_length) {
            Promise::Password
        } else if self.ends_with(&PLAIN, stem_length) || self.letters == "token" {
            Promise::Plain
        } else if self.ends_with(&SECRET, stem_length) {
            Promise::Likely
        } else if self.ends_with(&POSSIBLE, stem_length) || holds != Holds::Anything {
            Promise::Possible
        } else if self.ends_with(&FAINT, stem_length) && !is_public {
            self.promise_of_inner_words(stem_length).max(Promise::Faint)
        } else {
            self.promise_of_inner_words(stem_length)
        }
    }

    /// For a name that goes on after a secret word: `password_for_reports`, but also `password_length`.
    fn promise_of_inner_words(&self, stem_length: usize) -> Promise {
        let Some(number) = self.last_inner_word_in(&[&PASSWORDS, &PLAIN, &SECRET], stem_length) else {
            // As in the path `secrets.stripe`.
            let is_inside_holder = self.last_inner_word_in(&[&PLURALS, &HOLDERS], stem_length).is_some();
            return if is_inside_holder { Promise::Faint } else { Promise::None };
        };
        let next_word = self.word(number + 1);
        if next_word == "for" {
            return Promise::Possible;
        }
        let is_password = self.has_entry_ending_at(number, &PASSWORDS);
        for word in [next_word, self.word(stem_length)] {
            // `password_backend` may be the backend's password, while `token_backend` only tells about a token.
            let says_whose_password = is_password && OWNERS.has(word);
            if ABOUT.has(word) && !says_whose_password {
                return Promise::Faint;
            }
        }
        Promise::Possible
    }

    /// The number of the last word before the stem's end at which an entry of one of the lists ends.
    fn last_inner_word_in(&self, lists: &[&List], stem_length: usize) -> Option<usize> {
        (1..stem_length).rfind(|&number| lists.iter().any(|list| self.has_entry_ending_at(number, list)))
    }
}

/// A bit for each run of three letters that can end a secret name, in either case.
pub struct SecretEndings([[u32; 32]; 32]);

pub static SECRET_ENDINGS: LazyLock<SecretEndings> = LazyLock::new(|| {
    let mut table = [[0; 32]; 32];
    for list in [&PASSWORDS, &PLAIN, &SECRET, &PLURALS, &POSSIBLE, &QUALIFIERS] {
        for entry in list.entries() {
            if let [.., first, second, third] = *format!("_{entry}").as_bytes() {
                table[letter_number(first)][letter_number(second)] |= 1 << letter_number(third);
            }
        }
    }
    SecretEndings(table)
});

impl SecretEndings {
    /// Rules out nearly every name by its last three letters, which is what makes a pass over a large plan quick.
    #[inline(always)]
    pub fn may_end(&self, name: &[u8]) -> bool {
        let [.., first, second, third] = *name else { return false };
        self.0[letter_number(first)][letter_number(second)] & (1 << letter_number(third)) != 0
    }
}

/// A number below 32 that is the same for both cases of a letter. Other bytes share these numbers.
#[inline(always)]
fn letter_number(byte: u8) -> usize {
    usize::from(byte % 32)
}
