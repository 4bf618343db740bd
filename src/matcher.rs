//! Regular expressions and globs, on the one engine that every pattern can use.
//!
//! The `regex` crate's faster engines cost more to load into V8 than they save on the short texts that Terraform has.

use std::cell::RefCell;
use std::ops::Range;

use regex_automata::Input;
use regex_automata::hybrid::dfa;
use regex_automata::nfa::thompson::{self, pikevm};
use regex_automata::util::captures::Captures;
use regex_automata::util::iter::Searcher;
use regex_automata::util::syntax;

use crate::{limits, meter};

#[derive(Clone, Debug)]
pub struct Matcher {
    machine: pikevm::PikeVM,
    cache: RefCell<pikevm::Cache>,
    /// Made when `bytes_read` first needs it.
    automaton: RefCell<Option<Automaton>>,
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
        Some(Matcher { cache: machine.create_cache().into(), machine, automaton: RefCell::default() })
    }

    /// For one search. At worst every state is live at every byte, though few usually are.
    pub fn steps_for(&self, bytes: usize) -> usize {
        bytes.saturating_mul(2 + self.machine.get_nfa().states().len() / 4)
    }

    /// About how many bytes a search from this offset reads, which the engine does not tell. It goes on past a match for
    /// as long as a way that it prefers is open.
    pub fn bytes_read(&self, text: &str, from: usize) -> usize {
        let mut automaton = self.automaton.borrow_mut();
        if automaton.is_none() {
            *automaton = Automaton::new(self.machine.get_nfa());
        }
        let read = automaton.as_mut().and_then(|automaton| automaton.bytes_until_dead(text, from));
        read.unwrap_or(text.len().saturating_sub(from))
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

/// The same pattern as a lazy DFA, which can be run a byte at a time.
#[derive(Clone, Debug)]
struct Automaton {
    dfa: dfa::DFA,
    cache: dfa::Cache,
}

impl Automaton {
    /// A pattern that needs more gets the least that it can work with.
    const CACHE_BYTES: usize = 256 << 10;

    fn new(nfa: &thompson::NFA) -> Option<Automaton> {
        let config = dfa::Config::new().cache_capacity(Automaton::CACHE_BYTES).skip_cache_capacity_check(true);
        let dfa = dfa::Builder::new().configure(config).build_from_nfa(nfa.clone()).ok()?;
        Some(Automaton { cache: dfa.create_cache(), dfa })
    }

    fn bytes_until_dead(&mut self, text: &str, from: usize) -> Option<usize> {
        let rest = text.as_bytes().get(from..)?;
        let mut state = self.dfa.start_state_forward(&mut self.cache, &Input::new(text).range(from..)).ok()?;
        for (count, &byte) in rest.iter().enumerate() {
            state = self.dfa.next_state(&mut self.cache, state, byte).ok()?;
            if state.is_dead() {
                // A DFA shows each match one byte late.
                return Some(count.saturating_sub(1));
            }
        }
        Some(rest.len())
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
