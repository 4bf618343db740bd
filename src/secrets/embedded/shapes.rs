//! Tokens that are known by how they start. The shapes are in `data/shapes.txt`.

use std::sync::LazyLock;

use super::scan::{skip, skip_back, text_at};
use super::{Embedded, Found};
use crate::secrets::lists::{List, SHAPES};
use crate::secrets::words::{pieces, words};

static LINES: List = List::new(SHAPES, "[shapes]");
static KNOWN: LazyLock<Shapes> = LazyLock::new(Shapes::read);

/// The most bytes of a token before a mark inside it.
const LONGEST_HEAD: usize = 2000;

struct Shape {
    /// The fixed text that such a token is known by.
    start: &'static [u8],
    /// That text stands inside the token, and not at its start.
    is_inside: bool,
    /// Says whether a byte may be in the token.
    alphabet: fn(u8) -> bool,
    /// With this many bytes after the fixed text, the token is hidden.
    hidden_from: usize,
    /// With this many, it is reported too.
    reported_from: usize,
}

struct Shapes {
    /// By the first byte of their fixed text.
    by_first_byte: [Vec<Shape>; 128],
    /// For each such first byte, a bit for each byte that comes second in some shape.
    second_bytes: [u128; 128],
}

impl Shapes {
    fn read() -> Shapes {
        let mut shapes = Shapes { by_first_byte: [const { Vec::new() }; 128], second_bytes: [0; 128] };
        for line in LINES.entries() {
            let shape = Shape::read(line);
            debug_assert!(shape.is_some(), "this is no shape: {line}");
            if let Some(shape) = shape {
                shapes.second_bytes[usize::from(shape.start[0])] |= 1 << shape.start[1];
                shapes.by_first_byte[usize::from(shape.start[0])].push(shape);
            }
        }
        shapes
    }

    fn may_start(&self, first: u8, second: u8) -> bool {
        (first | second).is_ascii() && self.second_bytes[usize::from(first)] & (1 << second) != 0
    }

    fn token_at(&self, text: &[u8], at: usize) -> Option<Found> {
        self.by_first_byte[usize::from(text[at])].iter().find_map(|shape| shape.token_at(text, at))
    }
}

impl Shape {
    fn read(line: &'static str) -> Option<Shape> {
        let mut fields = line.split(' ');
        let start = fields.next()?;
        Some(Shape {
            start: start.trim_start_matches('*').as_bytes(),
            is_inside: start.starts_with('*'),
            alphabet: alphabet(fields.next()?)?,
            hidden_from: fields.next()?.parse().ok()?,
            reported_from: fields.next()?.parse().unwrap_or(usize::MAX),
        })
    }

    fn token_at(&self, text: &[u8], at: usize) -> Option<Found> {
        if !text[at..].starts_with(self.start) {
            return None;
        }
        let is_within_word = at > 0 && text[at - 1].is_ascii_alphanumeric();
        if is_within_word != self.is_inside {
            return None;
        }
        let rest_start = at + self.start.len();
        let rest = rest_start..skip(text, rest_start, self.alphabet);
        if rest.len() < self.hidden_from {
            return None;
        }
        let start = if self.is_inside { skip_back(text, at, LONGEST_HEAD, self.alphabet) } else { at };
        let is_reported = rest.len() >= self.reported_from && looks_real(text_at(text, &rest));
        Some(Found { range: start..rest.end, kind: is_reported.then_some(Embedded::Token) })
    }
}

fn alphabet(name: &str) -> Option<fn(u8) -> bool> {
    Some(match name {
        "hex" => |byte| byte.is_ascii_hexdigit(),
        "upper" => |byte| byte.is_ascii_uppercase() || byte.is_ascii_digit(),
        "alnum" => |byte| byte.is_ascii_alphanumeric(),
        "word" => |byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte),
        "dotted" => |byte| byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte),
        "base64" => |byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte),
        "path" => |byte| byte.is_ascii_alphanumeric() || b"-_.~+/=@%:".contains(&byte),
        _ => return None,
    })
}

/// False for an example. Documents show a token's shape with `xxxx`, `0000` or words in place of the random part.
fn looks_real(rest: &str) -> bool {
    let mut bytes_used = 0_u128;
    for byte in pieces(rest).flat_map(str::bytes) {
        bytes_used |= 1 << byte;
    }
    let has_run = rest.as_bytes().array_windows().any(|[a, b, c, d]| a == b && b == c && c == d);
    let is_varied = bytes_used.count_ones() >= if has_run { 6 } else { 4 };
    let digits = rest.bytes().filter(u8::is_ascii_digit).count();
    let is_in_words = digits <= 2 && pieces(rest).all(|piece| piece.len() < 16 && words(piece).len() <= 2);
    is_varied && !is_in_words
}

pub fn find(text: &[u8], found: &mut Vec<Found>) {
    let shapes = &*KNOWN;
    let mut at = 0;
    while at + 1 < text.len() {
        if shapes.may_start(text[at], text[at + 1])
            && let Some(token) = shapes.token_at(text, at)
        {
            at = token.range.end;
            found.push(token);
        } else {
            at += 1;
        }
    }
}
