//! Finding copies of many texts at once, in upper or lower case.
//!
//! There are often more secrets than a report has words, so adding one costs a few hash insertions and nothing is built.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::lists::{List, VALUES};
use super::words::{has_letters_and_digits, is_number};

/// The fewest bytes that are sought wherever they stand. They make one `u64`.
const SHORTEST: usize = 8;

/// The fewest bytes that are sought as a whole word.
const SHORTEST_WORD: usize = 5;

/// The same for a number that is certainly secret.
const SHORTEST_PIN: usize = 4;

/// Of this many bytes of a text, only one is looked at unless it may be in a copy.
const STRIDE: usize = SHORTEST - 3;

const SIEVE_SLOTS: usize = 1 << 16;

/// A longer text is sought in pieces of this size, which bounds the work at each byte.
pub const PIECE: usize = 64;

static COMMON: List = List::new(VALUES, "[common]");

pub fn is_distinctive(text: &str) -> bool {
    let text = text.trim();
    text.chars().nth(SHORTEST - 1).is_some() && !COMMON.has(text)
}

/// Such as `hunter2` or `493817`. A short plain word would be met by chance.
fn is_distinctive_word(text: &str) -> bool {
    let is_long_number = is_number(text) && text.len() > SHORTEST_WORD;
    (SHORTEST_WORD..SHORTEST).contains(&text.len()) && (has_letters_and_digits(text) || is_long_number)
}

#[derive(Clone, Default)]
pub struct Copies {
    /// In lower case.
    pieces: FxHashSet<Box<[u8]>>,
    /// For each way that pieces start, a bit for each of their lengths.
    lengths: FxHashMap<u64, u64>,
    /// By hash, the runs of four bytes among the first eight of each piece. Any copy has one at a multiple of `STRIDE`.
    sieve: Vec<bool>,
    /// The texts that are too short for a piece, in lower case.
    words: FxHashSet<Box<[u8]>>,
}

impl Copies {
    /// Does nothing with a text too short or common to tell a copy from a coincidence.
    pub fn add(&mut self, text: &str) {
        if !is_distinctive(text) {
            return;
        }
        let (bytes, length) = (text.as_bytes(), text.len().min(PIECE));
        for start in (0..bytes.len()).step_by(PIECE) {
            let piece = &bytes[start.min(bytes.len() - length)..][..length];
            if let Some(first) = piece.first_chunk() {
                *self.lengths.entry(folded(first)).or_default() |= 1 << (length - 1);
                self.sieve.resize(SIEVE_SLOTS, false);
                first.array_windows().for_each(|bytes| self.sieve[slot(bytes)] = true);
                self.pieces.insert(piece.to_ascii_lowercase().into());
            }
        }
    }

    /// As `add`, but a short text with digits in it is sought too, where it stands as a whole word.
    pub fn add_even_if_short(&mut self, text: &str) {
        if is_distinctive_word(text) {
            self.words.insert(text.to_ascii_lowercase().into_bytes().into());
        }
        self.add(text);
    }

    /// A short number, such as a PIN, is sought where it stands as a whole word. Any other text is ignored.
    pub fn add_pin(&mut self, text: &str) {
        if is_number(text) && (SHORTEST_PIN..SHORTEST).contains(&text.len()) {
            self.words.insert(text.as_bytes().into());
        }
    }

    pub fn absorb(&mut self, other: Copies) {
        self.words.extend(other.words);
        self.pieces.extend(other.pieces);
        self.sieve.resize(SIEVE_SLOTS, false);
        self.sieve.iter_mut().zip(other.sieve).for_each(|(own, other)| *own |= other);
        other.lengths.into_iter().for_each(|(first, lengths)| *self.lengths.entry(first).or_default() |= lengths);
    }

    /// The longest copy that starts at each byte. One may start or end inside a character.
    pub fn find<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = Range<usize>> + 'a {
        let hits = std::iter::successors(self.next_hit(text, 0), |hit| self.next_hit(text, hit + STRIDE));
        hits.flat_map(|hit| hit.saturating_sub(STRIDE - 1)..=hit).filter_map(move |at| {
            let lengths = *self.lengths.get(&folded(text[at..].first_chunk()?))?;
            Some(at..at + self.longest_start(&text[at..], lengths)?)
        })
    }

    pub fn find_words(&self, text: &[u8]) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        if self.words.is_empty() {
            return found;
        }
        let text = text.to_ascii_lowercase();
        let is_edge = |at: usize| {
            at == 0 || at == text.len() || !text[at - 1].is_ascii_alphanumeric() || !text[at].is_ascii_alphanumeric()
        };
        for start in (0..text.len()).filter(|start| text[*start] != b' ' && is_edge(*start)) {
            for end in start + SHORTEST_PIN..(start + SHORTEST).min(text.len() + 1) {
                if is_edge(end) && self.words.contains(&text[start..end]) {
                    found.push(start..end);
                }
            }
        }
        found
    }

    fn next_hit(&self, text: &[u8], mut at: usize) -> Option<usize> {
        while !*self.sieve.get(slot(text.get(at..)?.first_chunk()?))? {
            at += STRIDE;
        }
        Some(at)
    }

    fn longest_start(&self, text: &[u8], lengths: u64) -> Option<usize> {
        let lower = text[..text.len().min(PIECE)].to_ascii_lowercase();
        (1..=lower.len())
            .rev()
            .find(|length| lengths >> (length - 1) & 1 == 1 && self.pieces.contains(&lower[..*length]))
    }

    /// The first place from which the rest of the text is the beginning of a piece.
    pub fn start_of_unfinished(&self, text: &[u8]) -> Option<usize> {
        let begins =
            |piece: &[u8], rest: &[u8]| piece.len() > rest.len() && piece[..rest.len()].eq_ignore_ascii_case(rest);
        let mut starts = text.len().saturating_sub(PIECE)..text.len();
        starts.find(|start| self.pieces.iter().any(|piece| begins(piece, &text[*start..])))
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.find(text.as_bytes()).next().is_some()
    }
}

/// The same for both cases of a letter.
fn folded(bytes: &[u8; SHORTEST]) -> u64 {
    u64::from_le_bytes(*bytes) | u64::from_le_bytes([0x20; SHORTEST])
}

fn slot(bytes: &[u8; 4]) -> usize {
    let folded = u32::from_le_bytes(*bytes) | u32::from_le_bytes([0x20; 4]);
    (folded.wrapping_mul(0x9e37_79b1) >> 16) as usize
}
