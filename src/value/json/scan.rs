//! Finding where a piece of JSON ends, and that it is well formed.
//!
//! Checking a plan is mostly passing over text. serde_json does that with several calls for each token, which V8 does
//! not inline, and checking a large plan would take a fifth longer or more. Errors are still serde_json's to explain.

use wide::u8x16;

use crate::limits::JSON_DEPTH;

/// Bytes that are compared at once.
const CHUNK: usize = 16;

#[inline(always)]
fn chunk_at(bytes: &[u8], at: usize) -> Option<u8x16> {
    bytes.get(at..at + CHUNK)?.first_chunk().map(|chunk| u8x16::from_array(*chunk))
}

#[inline(always)]
fn equal(chunk: u8x16, byte: u8) -> u8x16 {
    chunk.simd_eq(u8x16::splat(byte))
}

/// The first offset from this one that is not white space.
#[inline(always)]
pub fn after_space(bytes: &[u8], at: usize) -> usize {
    if at < bytes.len() && bytes[at] > b' ' { at } else { after_indentation(bytes, at) }
}

#[inline(never)]
fn after_indentation(bytes: &[u8], mut at: usize) -> usize {
    while let Some(chunk) = chunk_at(bytes, at) {
        let blanks = (equal(chunk, b' ') | equal(chunk, b'\n')).to_bitmask().trailing_ones() as usize;
        at += blanks;
        if blanks < CHUNK {
            break;
        }
    }
    while let Some(b' ' | b'\n' | b'\r' | b'\t') = bytes.get(at) {
        at += 1;
    }
    at
}

/// The end of the value that starts at an offset, `depth` levels into a document.
#[inline(always)]
pub fn value_end(bytes: &[u8], at: usize, depth: usize) -> Option<usize> {
    match *bytes.get(at)? {
        b'"' => string_end(bytes, at).map(|(end, _)| end),
        b'{' | b'[' => container_end(bytes, at, depth),
        _ => match bytes.get(at..)? {
            [b'n', b'u', b'l', b'l', ..] | [b't', b'r', b'u', b'e', ..] => Some(at + 4),
            [b'f', b'a', b'l', b's', b'e', ..] => Some(at + 5),
            _ => number_end(bytes, at),
        },
    }
}

fn container_end(bytes: &[u8], open: usize, depth: usize) -> Option<usize> {
    let is_object = *bytes.get(open).filter(|_| depth < JSON_DEPTH)? == b'{';
    let close = if is_object { b'}' } else { b']' };
    let mut at = after_space(bytes, open + 1);
    if *bytes.get(at)? == close {
        return Some(at + 1);
    }
    loop {
        if is_object {
            at = after_colon(bytes, string_end(bytes, at)?.0)?;
        }
        at = after_space(bytes, value_end(bytes, at, depth + 1)?);
        match *bytes.get(at)? {
            b',' => at = after_space(bytes, at + 1),
            last => return (last == close).then_some(at + 1),
        }
    }
}

/// Where the value starts, from the end of its key.
#[inline(always)]
pub fn after_colon(bytes: &[u8], at: usize) -> Option<usize> {
    let colon = after_space(bytes, at);
    (*bytes.get(colon)? == b':').then(|| after_space(bytes, colon + 1))
}

/// The end of the string that starts at an offset, and whether it has an escape.
#[inline(always)]
pub fn string_end(bytes: &[u8], open: usize) -> Option<(usize, bool)> {
    let (mut at, mut has_escape) = ((*bytes.get(open)? == b'"').then_some(open + 1)?, false);
    loop {
        while let Some(chunk) = chunk_at(bytes, at) {
            let controls = chunk.min(u8x16::splat(0x1f)).simd_eq(chunk);
            match (equal(chunk, b'"') | equal(chunk, b'\\') | controls).to_bitmask() {
                0 => at += CHUNK,
                found => {
                    at += found.trailing_zeros() as usize;
                    break;
                }
            }
        }
        match *bytes.get(at)? {
            b'"' => return Some((at + 1, has_escape)),
            b'\\' => (at, has_escape) = (escape_end(bytes, at)?, true),
            ..0x20 => return None,
            _ => at += 1,
        }
    }
}

fn escape_end(bytes: &[u8], backslash: usize) -> Option<usize> {
    match bytes.get(backslash + 1)? {
        b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't' => Some(backslash + 2),
        b'u' => bytes.get(backslash + 2..backslash + 6)?.iter().all(u8::is_ascii_hexdigit).then_some(backslash + 6),
        _ => None,
    }
}

fn number_end(bytes: &[u8], start: usize) -> Option<usize> {
    let past = |at: usize, signs: &[u8]| at + usize::from(bytes.get(at).is_some_and(|byte| signs.contains(byte)));
    let digits = |at: usize| {
        Some(at + bytes.get(at..)?.iter().take_while(|byte| byte.is_ascii_digit()).count()).filter(|end| *end > at)
    };
    let first = past(start, b"-");
    let mut at = digits(first).filter(|end| *end == first + 1 || bytes[first] != b'0')?;
    if past(at, b".") > at {
        at = digits(at + 1)?;
    }
    if past(at, b"eE") > at { digits(past(at + 1, b"+-")) } else { Some(at) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn accepts_what_serde_json_accepts() {
        let sample = r##"{"a long key, é": [1, -0.5e+3, 10E2, true, false, null, {}, [ ]], "b":{"c":"x\"\\\u00e9\n !#]^ 12345678"}}"##;
        let (mut random, mut accepted) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..50_000 {
            let mut text: Vec<char> = sample.chars().collect();
            for _ in 0..random.usize(1..3) {
                let (at, other) = (
                    random.usize(..text.len()),
                    random.choice("\"\\{}[],: \n\t01-+.eu\u{1f}é".chars().collect::<Vec<_>>()),
                );
                text.splice(at..at + random.usize(..2), other.filter(|_| random.bool()));
            }
            let text = String::from_iter(text);
            let bytes = text.as_bytes();
            let ours =
                value_end(bytes, after_space(bytes, 0), 0).is_some_and(|end| after_space(bytes, end) == bytes.len());
            assert_eq!(ours, serde_json::from_str::<&serde_json::value::RawValue>(&text).is_ok(), "{text}");
            accepted += usize::from(ours);
        }
        assert!((10_000..40_000).contains(&accepted), "{accepted}");
    }
}
