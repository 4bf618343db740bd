//! Regular expressions and globs, on the one engine that every pattern can use.
//!
//! The `regex` crate's faster engines cost more to load into V8 than they save on the short texts that Terraform has.

use std::cell::RefCell;
use std::ops::Range;

use regex_automata::nfa::thompson::{self, State, pikevm};
use regex_automata::util::captures::Captures;
use regex_automata::util::iter::Searcher;
use regex_automata::util::syntax;

use crate::{limits, meter};

#[derive(Clone, Debug)]
pub struct Matcher {
    machine: pikevm::PikeVM,
    cache: RefCell<pikevm::Cache>,
}

impl Matcher {
    /// `None` if it is not valid in the syntax of the `regex` crate, or is too large.
    pub fn regex(pattern: &str) -> Option<Matcher> {
        Matcher::new(pattern, syntax::Config::new())
    }

    /// `None` if it is too large.
    pub fn glob(glob: &globset::Glob) -> Option<Matcher> {
        Matcher::new(glob.regex(), syntax::Config::new().utf8(false).dot_matches_new_line(true))
    }

    fn new(pattern: &str, syntax: syntax::Config) -> Option<Matcher> {
        // Its tree takes many times the memory of its text.
        if pattern.len() > limits::PATTERN_BYTES / 4 {
            return None;
        }
        let config = thompson::Config::new().utf8(syntax.get_utf8()).nfa_size_limit(Some(limits::PATTERN_BYTES));
        let machine = pikevm::Builder::new().syntax(syntax).thompson(config).build(pattern).ok();
        meter::spend(machine.as_ref().map_or(limits::PATTERN_BYTES, |machine| machine.get_nfa().memory_usage()));
        // A search keeps the place of each group at each state.
        let places = |nfa: &thompson::NFA| nfa.states().len().saturating_mul(nfa.group_info().slot_len());
        let machine = machine.filter(|machine| places(machine.get_nfa()) <= limits::PATTERN_BYTES)?;
        Some(Matcher { cache: machine.create_cache().into(), machine })
    }

    /// For one search. At worst every state is live at every byte, though few usually are.
    pub fn steps_for(&self, bytes: usize) -> usize {
        bytes.saturating_mul(2 + self.machine.get_nfa().states().len() / 4)
    }

    /// How many bytes a search from this offset reads, which the engine does not tell. It goes on past a match for as
    /// long as a way that it prefers is open.
    pub fn bytes_read(&self, text: &str, from: usize) -> usize {
        let nfa = self.machine.get_nfa();
        let mut last_visits = vec![usize::MAX; nfa.states().len()];
        let (mut open, mut ways, mut has_match) = (Vec::new(), Vec::new(), false);
        let goes_on = |&(at, &byte): &(usize, &u8)| {
            // The preferred way is on top.
            ways.extend((!has_match).then(|| nfa.start_anchored()));
            ways.extend(open.drain(..).rev());
            while let Some(way) = ways.pop() {
                match nfa.state(way) {
                    _ if std::mem::replace(&mut last_visits[way.as_usize()], at) == at => {}
                    State::ByteRange { trans } => open.extend(trans.matches_byte(byte).then_some(trans.next)),
                    State::Sparse(choices) => open.extend(choices.matches_byte(byte)),
                    State::Dense(choices) => open.extend(choices.matches_byte(byte)),
                    State::Look { look, next } => {
                        ways.extend(nfa.look_matcher().matches(*look, text.as_bytes(), from + at).then_some(*next));
                    }
                    State::Union { alternates } => ways.extend(alternates.iter().rev()),
                    State::BinaryUnion { alt1, alt2 } => ways.extend([*alt2, *alt1]),
                    State::Capture { next, .. } => ways.push(*next),
                    State::Fail => {}
                    State::Match { .. } => {
                        has_match = true;
                        ways.clear();
                    }
                }
            }
            !has_match || !open.is_empty()
        };
        text.as_bytes().get(from..).unwrap_or_default().iter().enumerate().take_while(goes_on).count()
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.machine.is_match(&mut self.cache.borrow_mut(), text)
    }

    /// Every match, from left to right.
    pub fn matches<'t>(&self, text: &'t str) -> impl Iterator<Item = Match<'t>> {
        let mut searcher = Searcher::new(text.into());
        std::iter::from_fn(move || {
            let mut captures = self.machine.create_captures();
            let found = searcher.advance(|rest| {
                self.machine.search(&mut self.cache.borrow_mut(), rest, &mut captures);
                Ok(captures.get_match())
            })?;
            Some(Match { range: found.range(), text, captures })
        })
    }
}

pub struct Match<'t> {
    pub range: Range<usize>,
    text: &'t str,
    captures: Captures,
}

impl<'t> Match<'t> {
    /// What a group captured. Group 0 is the whole match.
    pub fn group(&self, number: usize) -> Option<&'t str> {
        self.text.get(self.captures.get_group(number)?.range())
    }
}

#[cfg(test)]
mod tests {
    use super::Matcher;

    #[test]
    fn a_search_reads_on_only_while_a_preferred_way_is_open() {
        for (pattern, read) in [("a.*?b|a", 4), ("a.*z|a", 8), ("a|a.*z", 2), ("^a.*z|a", 2), ("z", 8)] {
            assert_eq!(Matcher::regex(pattern).unwrap().bytes_read("a-a-b-a-b", 1), read, "{pattern}");
        }
    }
}
