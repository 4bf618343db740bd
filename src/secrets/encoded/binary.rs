//! Undoing base64, and the gzip that may be inside it.

use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use miniz_oxide::inflate::decompress_to_vec_with_limit;

/// How many base64 digits it takes to spell eight bytes.
const SHORTEST_BASE64: usize = 11;

/// A decoding with less text than this in a row is noise: it holds no copy, and no name with a value.
const SHORTEST_TEXT: usize = 5;

const GZIP_START: [u8; 3] = [0x1F, 0x8B, 8];

/// Compressed text is not unpacked to more than this many times its size, or to more than this many bytes.
const MOST_COMPRESSION: usize = 50;
const MOST_UNPACKED: usize = 1 << 20;

/// The runs of base64 digits, in either alphabet, that are long enough to hold a secret.
pub fn base64_runs(text: &[u8]) -> Vec<Range<usize>> {
    let mut runs = Vec::new();
    let mut start = 0;
    for run in text.split(|byte| !byte.is_ascii_alphanumeric() && !b"+/-_".contains(byte)) {
        if run.len() >= SHORTEST_BASE64 {
            runs.push(start..start + run.len());
        }
        start += run.len() + 1;
    }
    runs
}

/// What a run may spell. Other text may be joined to its start, so each of the four alignments is tried.
pub fn base64_decodings(run: &[u8]) -> Vec<Vec<u8>> {
    // Three zero digits complete the last group, wherever it is cut.
    let digits: Vec<u8> = run.iter().map(in_standard_alphabet).chain(*b"AAA").collect();
    let mut decodings = Vec::new();
    for skipped in 0..4 {
        let aligned = &digits[skipped..];
        let whole_groups = &aligned[..aligned.len() / 4 * 4];
        let Ok(mut decoded) = STANDARD_NO_PAD.decode(whole_groups) else { continue };
        decoded.truncate(run.len().saturating_sub(skipped) * 3 / 4);
        let has_text = decoded.utf8_chunks().any(|chunk| chunk.valid().len() >= SHORTEST_TEXT);
        if has_text || is_gzip(&decoded) {
            decodings.push(decoded);
        }
    }
    decodings
}

fn in_standard_alphabet(digit: &u8) -> u8 {
    match digit {
        b'-' => b'+',
        b'_' => b'/',
        other => *other,
    }
}

pub fn is_gzip(bytes: &[u8]) -> bool {
    bytes.starts_with(&GZIP_START)
}

/// What gzip holds, if all of it can be read.
pub fn gunzip(gzip: &[u8]) -> Option<Vec<u8>> {
    const HEADER_LENGTH: usize = 10;
    const HAS_FILE_NAME: u8 = 8;
    let (header, rest) = gzip.split_at_checked(HEADER_LENGTH)?;
    let flags = header[3];
    let stream = match flags {
        0 => rest,
        HAS_FILE_NAME => &rest[memchr::memchr(0, rest)? + 1..],
        _ => return None,
    };
    let limit = gzip.len().saturating_mul(MOST_COMPRESSION).min(MOST_UNPACKED);
    decompress_to_vec_with_limit(stream, limit).ok()
}
