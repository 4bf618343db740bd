//! Cutting a name or a text into words, and telling words from random characters.

/// The runs of letters and of digits. A capital starts a word too, as in `dbPassword` and `DBPassword`.
pub fn words(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for piece in pieces(text) {
        let mut start = 0;
        for at in 1..piece.len() {
            if starts_word(piece.as_bytes(), at) {
                words.push(&piece[start..at]);
                start = at;
            }
        }
        words.push(&piece[start..]);
    }
    words
}

/// The runs of ASCII letters and digits.
pub fn pieces(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_ascii_alphanumeric()).filter(|piece| !piece.is_empty())
}

fn starts_word(piece: &[u8], at: usize) -> bool {
    let before = piece[at - 1];
    let here = piece[at];
    if before.is_ascii_digit() != here.is_ascii_digit() {
        return true;
    }
    let is_before_small_letter = piece.get(at + 1).is_some_and(u8::is_ascii_lowercase);
    here.is_ascii_uppercase() && (before.is_ascii_lowercase() || is_before_small_letter)
}

pub fn is_number(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_digit())
}

pub fn has_letters_and_digits(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit()) && text.bytes().any(|byte| byte.is_ascii_alphabetic())
}

/// True if some part of the text seems made by a machine: `x9Qp2Lm7`, a long hexadecimal number or a UUID.
pub fn looks_random(text: &str) -> bool {
    let is_uuid = text.len() == 36 && text.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
    is_uuid || pieces(text).any(is_random_piece)
}

fn is_random_piece(piece: &str) -> bool {
    if piece.len() < 8 {
        return false;
    }
    let digits = piece.bytes().filter(u8::is_ascii_digit).count();
    let has_short_words = words(piece).len() > 3.max(piece.len() / 3);
    let is_long_and_mixed = piece.len() >= 16 && digits >= 3 && digits < piece.len();
    has_short_words || is_long_and_mixed
}

/// True for a text such as `hunter2`, which would hardly be the next word of a sentence or a program.
pub fn is_unlike_a_word(text: &str) -> bool {
    !text.starts_with("--") && (looks_random(text) || (text.len() >= 6 && has_letters_and_digits(text)))
}
