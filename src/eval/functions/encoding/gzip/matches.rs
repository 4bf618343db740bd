//! Finds the parts of the input that repeat earlier ones.

use rustc_hash::FxHashMap;

const WINDOW: usize = 1 << 15;
const SHORTEST: usize = 4;
const LONGEST: usize = 258;
/// The shortest match is only worth its bits within this distance.
const NEAR: usize = 4096;
/// A match of this length is taken without asking whether the next byte starts a longer one.
const TAKE_AT_ONCE: usize = 16;
/// A match of this length ends the search.
const LONG_ENOUGH: usize = 128;
const CANDIDATES: usize = 128;

/// Bytes that also occur `distance` earlier, or with no distance, one byte as it is.
#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub bytes: &'a [u8],
    pub distance: usize,
}

pub fn tokens(input: &[u8]) -> Vec<Token<'_>> {
    let earlier = earlier_starts(input);
    let (mut tokens, mut at) = (Vec::new(), 0);
    while at < input.len() {
        let mut token = longest_match(input, &earlier, at);
        let length = token.bytes.len();
        if (SHORTEST..TAKE_AT_ONCE).contains(&length) && longest_match(input, &earlier, at + 1).bytes.len() > length {
            token = Token { bytes: &input[at..=at], distance: 0 };
        }
        at += token.bytes.len();
        tokens.push(token);
    }
    tokens
}

/// For each place, the last one before it whose next four bytes have the same hash.
fn earlier_starts(input: &[u8]) -> Vec<Option<usize>> {
    let mut latest = FxHashMap::default();
    let hashes = input.array_windows().map(|four| u32::from_be_bytes(*four).wrapping_mul(0x1E35_A7BD) >> 15);
    hashes.enumerate().map(|(at, hash)| latest.insert(hash, at)).collect()
}

fn longest_match<'a>(input: &'a [u8], earlier: &[Option<usize>], at: usize) -> Token<'a> {
    let ahead = &input[at..input.len().min(at + LONGEST)];
    let mut best = Token { bytes: &ahead[..1], distance: 0 };
    let starts = std::iter::successors(earlier.get(at).copied().flatten(), |&start| earlier[start]);
    for start in starts.take(CANDIDATES).take_while(|start| at - start <= WINDOW) {
        let (length, distance) = (ahead.iter().zip(&input[start..]).take_while(|(a, b)| a == b).count(), at - start);
        if length > best.bytes.len() && length >= SHORTEST + usize::from(distance > NEAR) {
            best = Token { bytes: &ahead[..length], distance };
        }
        if best.bytes.len() >= LONG_ENOUGH {
            break;
        }
    }
    best
}
