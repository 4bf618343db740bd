//! Searching a text as it is written, and as it reads once its escapes, base64 or gzip are undone.
//!
//! Decoding the little that is shown costs less than encoding every secret in every way.

use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use miniz_oxide::inflate::decompress_to_vec_with_limit;

use super::embedded::Found;

/// Encodings inside one another, as with JSON in JSON in base64.
const LAYERS: usize = 3;

/// How many base64 digits it takes to spell eight bytes.
const SHORTEST_BASE64: usize = 11;

/// With less text than this in a row, a reading is noise: it holds no copy, and no name with a value.
const SHORTEST_TEXT: usize = 5;

/// How gzip starts.
const GZIP: [u8; 3] = [0x1F, 0x8B, 8];

/// Compressed text that unpacks to more than this many times its size, or this many bytes, is hidden unread.
const MOST_COMPRESSION: usize = 50;
const MOST_UNPACKED: usize = 1 << 20;

type Search<'a> = &'a dyn Fn(&[u8]) -> Vec<Found>;

/// The character that an escape at the start of a text stands for, and the escape's length.
type Escape = fn(&[u8]) -> Option<(Decoded, usize)>;

/// Each with the bytes that can start it.
const ESCAPES: [(&[u8], Escape); 3] = [(b"\\", backslash), (b"%+", percent), (b"$%'", doubled)];

/// What is done with compressed text.
#[derive(Clone, Copy)]
enum Gzip {
    /// It is searched, and hidden unread only if that fails.
    Unpack,
    /// It lies in other compressed text. Unpacking both could take too long.
    Hide,
    /// It was met already, before escapes were undone. Taking its `+` for a space has spoilt it.
    Pass,
}

enum Decoded {
    Byte(u8),
    Character(char),
}

/// Where a search succeeds in any reading of the text. A run of base64 counts as a whole.
pub fn find(text: &[u8], search: Search) -> Vec<Found> {
    find_within(text, search, LAYERS, Gzip::Unpack)
}

fn find_within(text: &[u8], search: Search, layers: usize, gzip: Gzip) -> Vec<Found> {
    let mut found = search(text);
    let Some(layers) = layers.checked_sub(1) else { return found };
    for (signs, escape) in ESCAPES {
        if let Some((reading, starts)) = unescaped(text, signs, escape) {
            for Found { range, kind } in find_within(&reading, search, layers, Gzip::Pass) {
                found.push(Found { range: starts[range.start]..starts[range.end], kind });
            }
        }
    }
    for run in base64_runs(text) {
        let padding = text[run.end..].iter().take(2).take_while(|byte| **byte == b'=').count();
        let range = run.start..run.end + padding;
        for reading in base64_readings(&text[run]) {
            let inside = match gzip {
                _ if !reading.starts_with(&GZIP) => find_within(&reading, search, layers, gzip),
                Gzip::Unpack if let Some(text) = unpacked(&reading) => find_within(&text, search, layers, Gzip::Hide),
                Gzip::Unpack | Gzip::Hide => vec![Found::possible(0..reading.len())],
                Gzip::Pass => Vec::new(),
            };
            if let Some(kind) = inside.iter().map(|found| found.kind).max() {
                found.push(Found { range: range.clone(), kind });
            }
        }
    }
    found
}

/// What gzip holds, if all of it can be read.
fn unpacked(gzip: &[u8]) -> Option<Vec<u8>> {
    const HAS_NAME: u8 = 8;
    let (header, rest) = gzip.split_at_checked(10)?;
    let stream = match header[3] {
        0 => rest,
        HAS_NAME => &rest[memchr::memchr(0, rest)? + 1..],
        _ => return None,
    };
    decompress_to_vec_with_limit(stream, gzip.len().saturating_mul(MOST_COMPRESSION).min(MOST_UNPACKED)).ok()
}

/// The text with each kind of escape that it has undone.
pub fn unescapings(text: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    ESCAPES.into_iter().filter_map(move |(signs, escape)| Some(unescaped(text, signs, escape)?.0))
}

/// With the offset in the text of each byte, and of the end. `None` if there is no escape.
fn unescaped(text: &[u8], signs: &[u8], escape: Escape) -> Option<(Vec<u8>, Vec<usize>)> {
    let mut places = signs.iter().flat_map(|sign| memchr::memchr_iter(*sign, text));
    places.find(|at| escape(&text[*at..]).is_some())?;
    let (mut reading, mut starts, mut at) = (Vec::new(), Vec::new(), 0);
    while let Some(&byte) = text.get(at) {
        let (decoded, length) = escape(&text[at..]).unwrap_or((Decoded::Byte(byte), 1));
        match decoded {
            Decoded::Byte(byte) => reading.push(byte),
            Decoded::Character(character) => reading.extend(character.encode_utf8(&mut [0; 4]).bytes()),
        }
        starts.resize(reading.len(), at);
        at += length;
    }
    starts.push(text.len());
    Some((reading, starts))
}

/// As in JSON, YAML, HCL and Go.
fn backslash(text: &[u8]) -> Option<(Decoded, usize)> {
    let character =
        |digits: usize| Some((Decoded::Character(char::from_u32(hexadecimal(text.get(2..2 + digits)?)?)?), 2 + digits));
    match text.strip_prefix(b"\\")?.first()? {
        b'n' => Some((Decoded::Byte(b'\n'), 2)),
        b'r' => Some((Decoded::Byte(b'\r'), 2)),
        b't' => Some((Decoded::Byte(b'\t'), 2)),
        b'x' => character(2),
        b'u' => character(4),
        b'U' => character(8),
        same => same.is_ascii_punctuation().then_some((Decoded::Byte(*same), 2)),
    }
}

/// As in a URL.
fn percent(text: &[u8]) -> Option<(Decoded, usize)> {
    match text {
        [b'+', ..] => Some((Decoded::Byte(b' '), 1)),
        [b'%', high, low, ..] => Some((Decoded::Byte(u8::try_from(hexadecimal(&[*high, *low])?).ok()?), 3)),
        _ => None,
    }
}

/// HCL's `$${` and `%%{`, and YAML's `''`.
fn doubled(text: &[u8]) -> Option<(Decoded, usize)> {
    match text {
        [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] | [b'\'', b'\'', ..] => Some((Decoded::Byte(text[0]), 2)),
        _ => None,
    }
}

fn hexadecimal(digits: &[u8]) -> Option<u32> {
    u32::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}

fn base64_runs(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    let runs = text.split(|byte| !byte.is_ascii_alphanumeric() && !b"+/-_".contains(byte)).map(move |run| {
        start += run.len() + 1;
        start - run.len() - 1..start - 1
    });
    runs.filter(|run| run.len() >= SHORTEST_BASE64)
}

/// What a run spells, in either alphabet. Other text may be joined to its start, so each alignment is tried.
fn base64_readings(run: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    let standard = |digit: &u8| match digit {
        b'-' => b'+',
        b'_' => b'/',
        other => *other,
    };
    // Three zero digits complete the last group, wherever it is cut.
    let digits: Vec<u8> = run.iter().map(standard).chain(*b"AAA").collect();
    (0..4).filter_map(move |skipped| {
        let rest = digits.get(skipped..)?;
        let mut reading = STANDARD_NO_PAD.decode(&rest[..rest.len() / 4 * 4]).ok()?;
        reading.truncate(run.len().saturating_sub(skipped) * 3 / 4);
        let has_text = reading.utf8_chunks().any(|chunk| chunk.valid().len() >= SHORTEST_TEXT);
        (has_text || reading.starts_with(&GZIP)).then_some(reading)
    })
}
