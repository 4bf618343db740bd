//! What Terraform counts as one character.

use unicode_normalization::char::is_combining_mark;
use unicode_segmentation::UnicodeSegmentation;

use crate::meter;

/// Grapheme clusters as of Unicode 15.0, which did not yet join Indic consonants across a virama.
pub fn graphemes(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.graphemes(true).inspect(|cluster| meter::spend(4 * cluster.len())).flat_map(|mut rest| {
        std::iter::from_fn(move || {
            let mut pairs = rest.chars().zip(rest.char_indices().skip(1));
            let joint = pairs.find(|&(before, (_, c))| is_joiner(before) && c.is_alphabetic() && !is_joiner(c));
            let cluster;
            (cluster, rest) = rest.split_at(joint.map_or(rest.len(), |(_, (at, _))| at));
            Some(cluster).filter(|cluster| !cluster.is_empty())
        })
    })
}

/// Thai's and Lao's "am" are letters, but join what precedes them as marks do.
fn is_joiner(c: char) -> bool {
    is_combining_mark(c) || matches!(c, '\u{200D}' | '\u{E33}' | '\u{EB3}')
}
