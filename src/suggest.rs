//! "Did you mean".

use std::cell::Cell;

use smol_str::SmolStr;

use crate::{limits, meter};

/// A word within a finding's span, and what an editor may offer to put in its place.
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
}

/// The candidate that a name is most likely a slip for.
pub fn did_you_mean<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST: usize = 100;
    let fold = |text: &str| text.to_lowercase().replace(['-', '_'], "");
    if name.len() > 2 * LONGEST {
        return None;
    }
    let wanted = fold(name);
    let allowed = wanted.len().div_ceil(4).min(3);
    let near = candidates
        .into_iter()
        .inspect(|_| meter::spend(1))
        .filter(|c| c.len() <= LONGEST && c.len().abs_diff(name.len()) <= allowed + 2);
    // An edit brings in at most one character and drops at most one, which rules out most names cheaply.
    let own = characters(name);
    let scored = near
        .filter(|c| (own ^ characters(c)).count_ones() as usize <= 2 * allowed)
        .inspect(|c| meter::spend(5 * meter::EXPRESSION + c.len() * name.len() / 2))
        .map(|candidate| (strsim::osa_distance(&wanted, &fold(candidate)), candidate));
    scored.filter(|&(distance, _)| distance <= allowed && distance < wanted.len()).min().map(|(_, candidate)| candidate)
}

/// A bit for each ASCII letter and digit in a text.
fn characters(text: &str) -> u64 {
    text.chars().filter_map(|c| c.to_digit(36)).fold(0, |all, digit| all | 1 << digit)
}

/// As `did_you_mean`, for `Fault::suggest` and `Finding::suggest`.
pub fn respelling<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<Respelling> {
    did_you_mean(name, candidates).map(|meant| Respelling::new(name, meant))
}

/// The same, worded as help, for a name that no editor can mend.
pub fn suggestion<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    respelling(name, candidates).as_ref().map(Respelling::help)
}

/// For where both the slips and the candidates may be many. It gives up after `limits::SPELLINGS` candidates.
#[derive(Default)]
pub struct Speller {
    seen: Cell<usize>,
}

impl Speller {
    pub fn has_given_up(&self) -> bool {
        self.seen.get() >= limits::SPELLINGS
    }

    pub fn did_you_mean<'a>(&self, name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
        if self.has_given_up() {
            return None;
        }
        // Those that a filter drops take time too.
        let (least, most) = candidates.size_hint();
        self.seen.update(|seen| seen.saturating_add(most.unwrap_or(least)));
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
