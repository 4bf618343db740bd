//! Searching a text as it is written, and as it reads once its escapes, base64 or gzip are undone.
//!
//! Decoding the little that is shown costs less than encoding every secret in every way.

mod binary;
mod escapes;

use std::ops::Range;

use super::embedded::Found;
use escapes::ESCAPE_STYLES;

/// The most encodings inside one another that are undone, as with JSON in JSON in base64.
const MOST_LAYERS: usize = 3;

/// Finds the secrets in a text that is not encoded.
type Search<'a> = &'a dyn Fn(&[u8]) -> Vec<Found>;

/// What is done with compressed text.
#[derive(Clone, Copy)]
enum OnGzip {
    /// It is unpacked and searched. If it cannot be unpacked, it is hidden unread.
    Unpack,
    /// It lies in other compressed text. Unpacking both could take too long.
    Hide,
    /// It was searched already, before escapes were undone. Taking its `+` for a space has spoilt it since.
    Skip,
}

/// Where a search succeeds in the text or in any decoding of it. A run of base64 is found as a whole.
pub fn find(text: &[u8], search: Search) -> Vec<Found> {
    find_in_layers(text, search, MOST_LAYERS, OnGzip::Unpack)
}

/// The text with its escapes undone, once for each style of escape that it has.
pub fn unescaped_forms(text: &[u8]) -> Vec<Vec<u8>> {
    ESCAPE_STYLES.iter().filter_map(|style| style.unescape(text)).map(|unescaped| unescaped.text).collect()
}

fn find_in_layers(text: &[u8], search: Search, layers: usize, on_gzip: OnGzip) -> Vec<Found> {
    let mut found = search(text);
    if layers == 0 {
        return found;
    }
    for style in &ESCAPE_STYLES {
        let Some(unescaped) = style.unescape(text) else { continue };
        for Found { range, kind } in find_in_layers(&unescaped.text, search, layers - 1, OnGzip::Skip) {
            found.push(Found { range: unescaped.original_range(range), kind });
        }
    }
    for run in binary::base64_runs(text) {
        for decoded in binary::base64_decodings(&text[run.clone()]) {
            let found_inside = find_in_decoded_base64(&decoded, search, layers - 1, on_gzip);
            if let Some(kind) = found_inside.iter().map(|inside| inside.kind).max() {
                found.push(Found { range: with_padding(text, &run), kind });
            }
        }
    }
    found
}

fn find_in_decoded_base64(decoded: &[u8], search: Search, layers: usize, on_gzip: OnGzip) -> Vec<Found> {
    if !binary::is_gzip(decoded) {
        return find_in_layers(decoded, search, layers, on_gzip);
    }
    match on_gzip {
        OnGzip::Unpack if let Some(text) = binary::gunzip(decoded) => {
            find_in_layers(&text, search, layers, OnGzip::Hide)
        }
        OnGzip::Unpack | OnGzip::Hide => vec![Found::possible(0..decoded.len())],
        OnGzip::Skip => Vec::new(),
    }
}

fn with_padding(text: &[u8], run: &Range<usize>) -> Range<usize> {
    let padding = text[run.end..].iter().take(2).take_while(|byte| **byte == b'=').count();
    run.start..run.end + padding
}
