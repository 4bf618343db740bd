//! Finding where a piece of JSON ends, and that it is well formed.
//!
//! Checking a plan is mostly passing over text. serde_json does that with several calls for each token, which V8 does
//! not inline, and which alone would make a run slower than Node's `JSON.parse`. Errors are still serde_json's to explain.

use crate::limits::JSON_DEPTH;

/// The first offset from this one that is not white space.
#[inline(always)]
pub fn after_space(bytes: &[u8], mut at: usize) -> usize {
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
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let (mut at, mut has_escape) = ((*bytes.get(open)? == b'"').then_some(open + 1)?, false);
    loop {
        // Eight bytes at a time: subtracting borrows into the top bit of a quote, a backslash or a control character.
        while let Some(eight) = bytes.get(at..at + 8).and_then(<[u8]>::first_chunk) {
            let word = u64::from_le_bytes(*eight);
            let [quotes, backslashes] = [word ^ (ONES * b'"' as u64), word ^ (ONES * b'\\' as u64)];
            let borrows = quotes.wrapping_sub(ONES) | backslashes.wrapping_sub(ONES) | word.wrapping_sub(ONES * 0x20);
            match borrows & !word & (ONES << 7) {
                0 => at += 8,
                found => {
                    at += found.trailing_zeros() as usize / 8;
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
