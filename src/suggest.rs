//! "Did you mean".

use std::cell::Cell;

use smol_str::SmolStr;

use crate::{limits, meter};

/// Longer candidates are not compared.
const LONGEST_CANDIDATE: usize = 100;

/// The most edits that can lie between a misspelt name and the name that was meant.
const MOST_EDITS: usize = 3;

/// A misspelt word, and the word that was probably meant.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Respelling {
    pub written: SmolStr,
    pub meant: SmolStr,
}

impl Respelling {
    pub fn new(written: impl Into<SmolStr>, meant: impl Into<SmolStr>) -> Respelling {
        Respelling { written: written.into(), meant: meant.into() }
    }

    pub fn help(&self) -> String {
        format!("did you mean \"{}\"?", self.meant)
    }

    /// True if it is so close that it is hardly a name of its own, as `secret_arn` is beside `secret_id`, or
    /// `ipv6_address` beside `ipv4_address`.
    pub fn is_near_miss(&self) -> bool {
        let (written, meant) = (simplified(&self.written), simplified(&self.meant));
        let without_digits = |name: &str| name.replace(|character: char| character.is_ascii_digit(), "");
        match strsim::osa_distance(&written, &meant) {
            0 => true,
            _ if without_digits(&written) == without_digits(&meant) => false,
            1 => true,
            2 => {
                let (written_words, meant_words) = (self.written.split('_'), self.meant.split('_'));
                written_words.clone().count() == meant_words.clone().count()
                    && written_words.zip(meant_words).all(|(one, other)| strsim::osa_distance(one, other) <= 1)
            }
            _ => false,
        }
    }
}

/// The candidate that a name is most likely a misspelling of. Of two that are equally near, it is the first by name.
pub fn did_you_mean<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if name.len() > 2 * LONGEST_CANDIDATE {
        return None;
    }
    let simplified_name = simplified(name);
    let allowed_edits = simplified_name.len().div_ceil(4).min(MOST_EDITS);
    let name_characters = character_bits(name);
    let mut near_candidates = Vec::new();
    for candidate in candidates {
        meter::spend(1);
        if candidate.len() > LONGEST_CANDIDATE || candidate.len().abs_diff(name.len()) > allowed_edits + 2 {
            continue;
        }
        // An edit brings in at most one character and drops at most one, which rules out most names cheaply.
        let differing_characters = (name_characters ^ character_bits(candidate)).count_ones() as usize;
        if differing_characters > 2 * allowed_edits {
            continue;
        }
        meter::spend(5 * meter::EXPRESSION + candidate.len() * name.len() / 2);
        let edits = strsim::osa_distance(&simplified_name, &simplified(candidate));
        if edits <= allowed_edits && edits < simplified_name.len() {
            near_candidates.push((edits, candidate));
        }
    }
    let (_, nearest) = near_candidates.into_iter().min()?;
    Some(nearest)
}

/// Case, hyphens and underscores do not count as edits.
fn simplified(name: &str) -> String {
    name.to_lowercase().replace(['-', '_'], "")
}

/// A bit for each ASCII letter and digit that is in a text.
fn character_bits(text: &str) -> u64 {
    let mut bits = 0;
    for character in text.chars() {
        if let Some(position) = character.to_digit(36) {
            bits |= 1 << position;
        }
    }
    bits
}

/// As `did_you_mean`, for `Fault::suggest` and `Finding::suggest`, which make both the help and the fix from it.
pub fn respelling<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<Respelling> {
    did_you_mean(name, candidates).map(|meant| Respelling::new(name, meant))
}

/// As `did_you_mean`, worded as help. This is for a name that gets no fix, such as one on the command line.
pub fn suggestion<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    Some(respelling(name, candidates)?.help())
}

/// For code that may meet both many misspelt names and many candidates. It gives up after `limits::SPELLINGS` of those.
#[derive(Default)]
pub struct Speller {
    candidates_seen: Cell<usize>,
}

impl Speller {
    pub fn has_given_up(&self) -> bool {
        self.candidates_seen.get() >= limits::SPELLINGS
    }

    pub fn did_you_mean<'a>(&self, name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
        if self.has_given_up() {
            return None;
        }
        // The upper bound counts, since the candidates that a filter drops take time too.
        let (least, most) = candidates.size_hint();
        self.candidates_seen.update(|seen| seen.saturating_add(most.unwrap_or(least)));
        did_you_mean(name, candidates)
    }

    pub fn respelling<'a>(&self, name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<Respelling> {
        self.did_you_mean(name, candidates).map(|meant| Respelling::new(name, meant))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_speller_gives_up_once_it_has_seen_enough() {
        let (speller, half) = (Speller::default(), std::iter::repeat_n("", limits::SPELLINGS / 2));
        let ask = || speller.did_you_mean("Nmae", half.clone().chain(["name"]));
        assert_eq!([ask(), ask(), ask()], [Some("name"), Some("name"), None]);
    }
}
