//! Writes DEFLATE blocks, each in the shortest of its three forms.

use super::huffman;
use super::matches::Token;

const END_OF_BLOCK: usize = 256;
const LITERAL_SYMBOLS: usize = 286;
const DISTANCE_SYMBOLS: usize = 30;
const HEADER_ORDER: [usize; 19] = [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15];

/// A value and its width in bits.
type Field = (usize, usize);

/// A symbol and the extra bits after it. Distance symbols are numbered after all the others.
type Symbol = (usize, Field);

#[derive(Default)]
pub struct Bits {
    pub bytes: Vec<u8>,
    /// How many bits of the last byte are free.
    spare: usize,
}

impl Bits {
    fn push(&mut self, (value, width): Field) {
        for bit in 0..width {
            let last = if self.spare == 0 { 0 } else { self.bytes.pop().unwrap_or(0) };
            self.spare = (self.spare + 7) % 8;
            self.bytes.push(last | u8::from(value >> bit & 1 == 1) << (7 - self.spare));
        }
    }

    pub fn stored_block(&mut self, bytes: &[u8], is_last: bool) {
        self.push((is_last.into(), 3));
        for field in [(0, self.spare), (bytes.len(), 16), (!bytes.len(), 16)] {
            self.push(field);
        }
        self.bytes.extend(bytes);
    }

    pub fn block(&mut self, tokens: &[Token]) {
        let symbols: Vec<Symbol> = tokens.iter().flat_map(symbols_of).chain([(END_OF_BLOCK, (0, 0))]).collect();
        let mut counts = count(&symbols, LITERAL_SYMBOLS + DISTANCE_SYMBOLS);
        // With no matches, a block still needs a distance code, and Terraform counts one use of it.
        let unused = usize::from(tokens.iter().all(|token| token.distance == 0));
        counts[LITERAL_SYMBOLS] += unused;

        let fixed_literals = [[8; 144].as_slice(), &[9; 112], &[7; 24], &[8; 8]].concat();
        let (literals, distances) = counts.split_at(LITERAL_SYMBOLS);
        let (literals, distances) = (huffman::lengths(literals, 15), huffman::lengths(distances, 15));
        let fixed = [vec![(0b010, 3)], coded(&symbols, &fixed_literals, &[5; DISTANCE_SYMBOLS])].concat();
        let tailored = [header(&literals, &distances), coded(&symbols, &literals, &distances)].concat();

        let size = |fields: &[Field]| fields.iter().map(|(_, width)| width).sum::<usize>();
        let (fixed_size, tailored_size) = (size(&fixed) + 5 * unused, size(&tailored) + unused);
        let bytes: Vec<u8> = tokens.iter().flat_map(|token| token.bytes).copied().collect();
        if (bytes.len() + 5) * 8 < fixed_size.min(tailored_size) {
            return self.stored_block(&bytes, false);
        }
        for field in if tailored_size < fixed_size { tailored } else { fixed } {
            self.push(field);
        }
    }
}

fn symbols_of(token: &Token) -> Vec<Symbol> {
    // Each doubling of a length is shared among four symbols, and of a distance among two.
    let scaled = |first: usize, value: usize, kept_bits: u32| {
        let extra = value.max(1).ilog2().saturating_sub(kept_bits) as usize;
        (first + (extra << kept_bits) + (value >> extra), (value, extra))
    };
    let distance = || scaled(LITERAL_SYMBOLS, token.distance - 1, 1);
    match token.bytes {
        [byte] => vec![(usize::from(*byte), (0, 0))],
        longest if longest.len() == 258 => vec![(LITERAL_SYMBOLS - 1, (0, 0)), distance()],
        bytes => vec![scaled(END_OF_BLOCK + 1, bytes.len() - 3, 2), distance()],
    }
}

fn count(symbols: &[Symbol], alphabet: usize) -> Vec<usize> {
    let mut counts = vec![0; alphabet];
    symbols.iter().for_each(|(symbol, _)| counts[*symbol] += 1);
    counts
}

fn coded(symbols: &[Symbol], literals: &[usize], distances: &[usize]) -> Vec<Field> {
    let words: Vec<Field> =
        huffman::words(literals).into_iter().take(LITERAL_SYMBOLS).chain(huffman::words(distances)).collect();
    symbols.iter().flat_map(|&(symbol, extra)| [words[symbol], extra]).collect()
}

/// The start of a block that brings its own codes.
fn header(literals: &[usize], distances: &[usize]) -> Vec<Field> {
    let trimmed = |lengths: &[usize]| lengths[..=lengths.iter().rposition(|&length| length > 0).unwrap_or(0)].to_vec();
    let (literals, distances) = (trimmed(literals), trimmed(distances));
    let symbols = run_lengths(&[literals.as_slice(), &distances].concat());
    let lengths = huffman::lengths(&count(&symbols, HEADER_ORDER.len()), 7);
    let listed = trimmed(&HEADER_ORDER.map(|symbol| lengths[symbol]));
    let sizes = [(0b100, 3), (literals.len() - 257, 5), (distances.len() - 1, 5), (listed.len() - 4, 4)];
    sizes.into_iter().chain(listed.iter().map(|&length| (length, 3))).chain(coded(&symbols, &lengths, &[])).collect()
}

fn run_lengths(lengths: &[usize]) -> Vec<Symbol> {
    let mut symbols = Vec::new();
    for run in lengths.chunk_by(|a, b| a == b) {
        let mut left = run.len();
        while left > 0 {
            let (symbol, least, most, width) = match (run[0], left) {
                (0, 11..) => (18, 11, 138, 7),
                (0, 3..) => (17, 3, 10, 3),
                (_, 3..) if left < run.len() => (16, 3, 6, 2),
                (length, _) => (length, 1, 1, 0),
            };
            symbols.push((symbol, (left.min(most) - least, width)));
            left -= left.min(most);
        }
    }
    symbols
}
