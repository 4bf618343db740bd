//! Undoing the escapes of JSON, YAML, HCL and URLs.

use std::ops::Range;

pub struct EscapeStyle {
    /// The bytes that an escape can start with.
    first_bytes: &'static [u8],
    /// Reads the escape that a text starts with, if it starts with one.
    read: fn(&[u8]) -> Option<Escape>,
}

pub const ESCAPE_STYLES: [EscapeStyle; 3] = [
    EscapeStyle { first_bytes: b"\\", read: backslash_escape },
    EscapeStyle { first_bytes: b"%+", read: percent_escape },
    EscapeStyle { first_bytes: b"$%'", read: doubled_sign },
];

struct Escape {
    stands_for: Decoded,
    length: usize,
}

enum Decoded {
    Byte(u8),
    Character(char),
}

impl Escape {
    fn of_byte(byte: u8, length: usize) -> Escape {
        Escape { stands_for: Decoded::Byte(byte), length }
    }
}

pub struct Unescaped {
    pub text: Vec<u8>,
    /// For each byte of `text`, and for its end, the offset in the original.
    original_offsets: Vec<usize>,
}

impl Unescaped {
    pub fn original_range(&self, range: Range<usize>) -> Range<usize> {
        self.original_offsets[range.start]..self.original_offsets[range.end]
    }
}

impl EscapeStyle {
    /// `None` if the text has no escape of this style.
    pub fn unescape(&self, original: &[u8]) -> Option<Unescaped> {
        if !self.occurs_in(original) {
            return None;
        }
        let mut text = Vec::new();
        let mut original_offsets = Vec::new();
        let mut at = 0;
        while let Some(&byte) = original.get(at) {
            let escape = (self.read)(&original[at..]).unwrap_or(Escape::of_byte(byte, 1));
            match escape.stands_for {
                Decoded::Byte(byte) => text.push(byte),
                Decoded::Character(character) => text.extend(character.encode_utf8(&mut [0; 4]).bytes()),
            }
            original_offsets.resize(text.len(), at);
            at += escape.length;
        }
        original_offsets.push(original.len());
        Some(Unescaped { text, original_offsets })
    }

    fn occurs_in(&self, text: &[u8]) -> bool {
        for &first_byte in self.first_bytes {
            if memchr::memchr_iter(first_byte, text).any(|at| (self.read)(&text[at..]).is_some()) {
                return true;
            }
        }
        false
    }
}

/// As in JSON, YAML, HCL and Go.
fn backslash_escape(text: &[u8]) -> Option<Escape> {
    let [b'\\', letter, ..] = *text else { return None };
    match letter {
        b'n' => Some(Escape::of_byte(b'\n', 2)),
        b'r' => Some(Escape::of_byte(b'\r', 2)),
        b't' => Some(Escape::of_byte(b'\t', 2)),
        b'x' => code_point_escape(text, 2),
        b'u' => code_point_escape(text, 4),
        b'U' => code_point_escape(text, 8),
        _ if letter.is_ascii_punctuation() => Some(Escape::of_byte(letter, 2)),
        _ => None,
    }
}

/// A backslash, a letter, and this many hexadecimal digits.
fn code_point_escape(text: &[u8], digit_count: usize) -> Option<Escape> {
    let length = 2 + digit_count;
    let code_point = hexadecimal(text.get(2..length)?)?;
    Some(Escape { stands_for: Decoded::Character(char::from_u32(code_point)?), length })
}

/// As in a URL.
fn percent_escape(text: &[u8]) -> Option<Escape> {
    match *text {
        [b'+', ..] => Some(Escape::of_byte(b' ', 1)),
        [b'%', high, low, ..] => {
            let byte = u8::try_from(hexadecimal(&[high, low])?).ok()?;
            Some(Escape::of_byte(byte, 3))
        }
        _ => None,
    }
}

/// HCL's `$${` and `%%{`, and YAML's `''`.
fn doubled_sign(text: &[u8]) -> Option<Escape> {
    match text {
        [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] | [b'\'', b'\'', ..] => Some(Escape::of_byte(text[0], 2)),
        _ => None,
    }
}

fn hexadecimal(digits: &[u8]) -> Option<u32> {
    u32::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}
