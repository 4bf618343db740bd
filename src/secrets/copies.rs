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

/// The fewest digits that are sought of a number that is certainly secret.
const SHORTEST_PIN: usize = 4;

/// Of this many bytes of a text, only one is looked at unless it may be in a copy.
const STRIDE: usize = SHORTEST - 3;

const SIEVE_SLOTS: usize = 1 << 16;

/// A longer text is sought in pieces of this size, which bounds the work at each byte.
pub const PIECE: usize = 64;

static COMMON: List = List::new(VALUES, "[common]");

/// True if a text is long and rare enough that a copy of it is no coincidence.
pub fn is_distinctive(text: &str) -> bool {
    let text = text.trim();
    text.chars().nth(SHORTEST - 1).is_some() && !COMMON.has(text)
}

/// True for a short text such as `hunter2` or `493817`. A short plain word would be met by chance.
fn is_distinctive_word(text: &str) -> bool {
    let is_long_number = is_number(text) && text.len() > SHORTEST_WORD;
    (SHORTEST_WORD..SHORTEST).contains(&text.len()) && (has_letters_and_digits(text) || is_long_number)
}

/// A set of texts to seek. A search has three stages, each of which passes few places on to the next: `sieve`,
/// `lengths_by_start` and `pieces`.
#[derive(Clone, Default)]
pub struct Copies {
    /// The texts in lower case, cut to at most `PIECE` bytes.
    pieces: FxHashSet<Box<[u8]>>,
    /// For the first eight bytes of a piece, a bit for the length of each piece that starts so.
    lengths_by_start: FxHashMap<u64, u64>,
    /// The slots of the runs of four bytes among the first eight of each piece. Any copy has such a run at an offset
    /// that is a multiple of `STRIDE`.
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
        let bytes = text.as_bytes();
        let length = bytes.len().min(PIECE);
        for start in (0..bytes.len()).step_by(PIECE) {
            // The last piece overlaps the one before, so that it is as long.
            let start = start.min(bytes.len() - length);
            self.add_piece(&bytes[start..start + length]);
        }
    }

    fn add_piece(&mut self, piece: &[u8]) {
        let Some(start) = piece.first_chunk() else { return };
        *self.lengths_by_start.entry(without_case(start)).or_default() |= length_bit(piece.len());
        self.sieve.resize(SIEVE_SLOTS, false);
        for run in start.array_windows() {
            self.sieve[sieve_slot(run)] = true;
        }
        self.pieces.insert(piece.to_ascii_lowercase().into());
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
        for (own, other) in self.sieve.iter_mut().zip(other.sieve) {
            *own |= other;
        }
        for (start, lengths) in other.lengths_by_start {
            *self.lengths_by_start.entry(start).or_default() |= lengths;
        }
    }

    /// The longest copy that starts at each byte. One may start or end inside a character.
    pub fn find<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = Range<usize>> + 'a {
        let hits = std::iter::successors(self.next_sieve_hit(text, 0), |hit| self.next_sieve_hit(text, hit + STRIDE));
        let possible_starts = hits.flat_map(|hit| hit.saturating_sub(STRIDE - 1)..=hit);
        possible_starts.filter_map(|start| self.longest_copy_at(text, start))
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.find(text.as_bytes()).next().is_some()
    }

    fn next_sieve_hit(&self, text: &[u8], mut at: usize) -> Option<usize> {
        loop {
            let run = text.get(at..)?.first_chunk()?;
            if *self.sieve.get(sieve_slot(run))? {
                return Some(at);
            }
            at += STRIDE;
        }
    }

    fn longest_copy_at(&self, text: &[u8], start: usize) -> Option<Range<usize>> {
        let rest = &text[start..];
        let lengths = *self.lengths_by_start.get(&without_case(rest.first_chunk()?))?;
        let lower_case = rest[..rest.len().min(PIECE)].to_ascii_lowercase();
        for length in (1..=lower_case.len()).rev() {
            if lengths & length_bit(length) != 0 && self.pieces.contains(&lower_case[..length]) {
                return Some(start..start + length);
            }
        }
        None
    }

    /// The copies of the short texts, where they stand as whole words.
    pub fn find_words(&self, text: &[u8]) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        if self.words.is_empty() {
            return found;
        }
        let text = text.to_ascii_lowercase();
        for start in 0..text.len() {
            if text[start] == b' ' || !is_edge_of_word(&text, start) {
                continue;
            }
            for end in start + SHORTEST_PIN..(start + SHORTEST).min(text.len() + 1) {
                if is_edge_of_word(&text, end) && self.words.contains(&text[start..end]) {
                    found.push(start..end);
                }
            }
        }
        found
    }

    /// The first place from which the rest of the text is the beginning of a piece.
    pub fn start_of_unfinished(&self, text: &[u8]) -> Option<usize> {
        let mut starts = text.len().saturating_sub(PIECE)..text.len();
        starts.find(|start| self.is_beginning_of_piece(&text[*start..]))
    }

    fn is_beginning_of_piece(&self, text: &[u8]) -> bool {
        self.pieces.iter().any(|piece| piece.len() > text.len() && piece[..text.len()].eq_ignore_ascii_case(text))
    }
}

fn is_edge_of_word(text: &[u8], at: usize) -> bool {
    at == 0 || at == text.len() || !text[at - 1].is_ascii_alphanumeric() || !text[at].is_ascii_alphanumeric()
}

fn length_bit(length: usize) -> u64 {
    1 << (length - 1)
}

/// The bytes as a number that is the same for both cases of a letter.
fn without_case(bytes: &[u8; SHORTEST]) -> u64 {
    u64::from_le_bytes(*bytes) | u64::from_le_bytes([0x20; SHORTEST])
}

/// A hash of the bytes that is the same for both cases of a letter.
fn sieve_slot(bytes: &[u8; 4]) -> usize {
    let without_case = u32::from_le_bytes(*bytes) | u32::from_le_bytes([0x20; 4]);
    (without_case.wrapping_mul(0x9e37_79b1) >> 16) as usize
}
