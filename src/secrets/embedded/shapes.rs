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
    start: &'static [u8],
    /// The start is a mark inside the token.
    is_inside: bool,
    alphabet: fn(u8) -> bool,
    hidden_from: usize,
    reported_from: usize,
}

struct Shapes {
    /// By the first byte of their start.
    all: [Vec<Shape>; 128],
    /// For each first byte of a start, a bit for each second byte.
    first_two: [u128; 128],
}

impl Shapes {
    fn read() -> Shapes {
        let mut shapes = Shapes { all: [const { Vec::new() }; 128], first_two: [0; 128] };
        for line in LINES.entries() {
            let shape = Shape::read(line);
            debug_assert!(shape.is_some(), "this is no shape: {line}");
            if let Some(shape) = shape {
                shapes.first_two[usize::from(shape.start[0])] |= 1 << shape.start[1];
                shapes.all[usize::from(shape.start[0])].push(shape);
            }
        }
        shapes
    }

    fn may_start(&self, first: u8, second: u8) -> bool {
        (first | second).is_ascii() && self.first_two[usize::from(first)] >> second & 1 == 1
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
        let rest = at + self.start.len();
        if is_within_word != self.is_inside {
            return None;
        }
        let rest = rest..skip(text, rest, self.alphabet);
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

/// Documents show a token's shape with `xxxx`, `0000` or words in place of the random part.
fn looks_real(rest: &str) -> bool {
    let mut seen = 0_u128;
    for byte in pieces(rest).flat_map(str::bytes) {
        seen |= 1 << byte;
    }
    let has_run = rest.as_bytes().array_windows().any(|[a, b, c, d]| a == b && b == c && c == d);
    let is_varied = seen.count_ones() >= if has_run { 6 } else { 4 };
    let digits = rest.bytes().filter(u8::is_ascii_digit).count();
    let is_in_words = digits <= 2 && pieces(rest).all(|piece| piece.len() < 16 && words(piece).len() <= 2);
    is_varied && !is_in_words
}

pub fn find(text: &[u8], found: &mut Vec<Found>) {
    let shapes = &*KNOWN;
    let mut at = 0;
    while at + 1 < text.len() {
        if shapes.may_start(text[at], text[at + 1])
            && let Some(token) = shapes.all[usize::from(text[at])].iter().find_map(|shape| shape.token_at(text, at))
        {
            at = token.range.end;
            found.push(token);
        } else {
            at += 1;
        }
    }
}
