//! Reading the words around a place in a text of any kind.

use std::ops::Range;

/// The most bytes of a name, and of what lies between a name and its value.
const REACH: usize = 80;

/// Only this much of a word is read to judge it, which keeps a search linear in any text.
pub const JUDGED_BYTES: usize = 512;

pub struct Word {
    /// Without its quotes.
    pub range: Range<usize>,
    pub is_quoted: bool,
}

impl Word {
    pub fn bare(range: Range<usize>) -> Word {
        Word { range, is_quoted: false }
    }

    /// Its range, with the rest of the word if `word_at` cut it.
    pub fn uncut_range(&self, text: &[u8]) -> Range<usize> {
        let Range { start, end } = self.range;
        if end - start < JUDGED_BYTES {
            return start..end;
        }
        let has_quote = matches!(text[..start], [.., b'"' | b'\'']);
        start..whole_word_at(text, start - usize::from(has_quote)).range.end.max(end)
    }

    /// A word that can be nothing but data, though it has no quotes.
    pub fn literal(range: Range<usize>) -> Word {
        Word { range, is_quoted: true }
    }
}

/// The text in a range, up to the first byte that is not UTF-8.
pub fn text_at<'a>(text: &'a [u8], range: &Range<usize>) -> &'a str {
    text[range.clone()].utf8_chunks().next().map_or("", |chunk| chunk.valid())
}

/// Where a word starts in a text. Most texts are too short to repay building a searcher.
pub fn occurrences<'a>(text: &'a [u8], word: &'a [u8]) -> impl Iterator<Item = usize> + 'a {
    memchr::memchr_iter(word[0], text).filter(move |at| text[*at..].starts_with(word))
}

/// The name that ends at an offset, or before it with only some of the `passed` bytes between.
pub fn name_before(text: &[u8], at: usize, passed: &[u8]) -> Range<usize> {
    let end = skip_back(text, at, REACH, |byte| passed.contains(&byte));
    skip_back(text, end, REACH, is_in_name)..end
}

/// The inside of the quotes that start here, or else the word. It is cut at `JUDGED_BYTES`.
pub fn word_at(text: &[u8], start: usize) -> Word {
    whole_word_at(&text[..text.len().min(start + 1 + JUDGED_BYTES)], start)
}

/// As `word_at`, however long the word is.
pub fn whole_word_at(text: &[u8], start: usize) -> Word {
    let Some(&quote @ (b'"' | b'\'')) = text.get(start) else {
        return Word::bare(start..skip(text, start, |byte| !ends_word(byte) && byte != b'\\'));
    };
    let mut end = start + 1;
    while end < text.len() && text[end] != quote && text[end] != b'\n' {
        end += if text[end] == b'\\' { 2 } else { 1 };
    }
    Word::literal(start + 1..end.min(text.len()))
}

pub fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.')
}

pub fn ends_word(byte: u8) -> bool {
    byte.is_ascii_whitespace() || matches!(byte, b'"' | b'\'' | b'`')
}

/// The first offset from this one on whose byte fails the test, or else the end of the text.
pub fn skip(text: &[u8], from: usize, test: impl Fn(u8) -> bool) -> usize {
    from + text[from..].iter().take_while(|byte| test(**byte)).count()
}

pub fn skip_at_most(text: &[u8], from: usize, most: usize, test: impl Fn(u8) -> bool) -> usize {
    skip(&text[..text.len().min(from + most)], from, test)
}

/// The start of the run of bytes that pass the test and end at this offset. It goes back at most `most` bytes.
pub fn skip_back(text: &[u8], from: usize, most: usize, test: impl Fn(u8) -> bool) -> usize {
    from - text[..from].iter().rev().take(most).take_while(|byte| test(**byte)).count()
}

pub fn line_end(text: &[u8], from: usize) -> usize {
    skip(text, from, |byte| byte != b'\n' && byte != b'\r')
}

/// How far a place is indented, if nothing but spaces, quotes and YAML's dash come before it on its line.
pub fn indentation(text: &[u8], at: usize) -> Option<usize> {
    let start = skip_back(text, at, REACH, |byte| matches!(byte, b' ' | b'\t' | b'-' | b'"' | b'\''));
    let indent = skip(text, start, |byte| matches!(byte, b' ' | b'\t' | b'-')).min(at) - start;
    (start == 0 || text[start - 1] == b'\n').then_some(indent)
}
