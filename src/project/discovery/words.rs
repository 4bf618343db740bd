//! The words of a path, and the lists in `words.txt`.

use std::collections::BTreeSet;

use crate::files::path;
use crate::secrets::List;
use crate::source::Str;

const FILE: &str = include_str!("words.txt");

pub static STAGES: List = List::new(FILE, "[stages]");
pub static SHARED: List = List::new(FILE, "[shared]");
pub static PLAIN: List = List::new(FILE, "[plain]");
pub static SAMPLES: List = List::new(FILE, "[samples]");
pub static LIBRARIES: List = List::new(FILE, "[libraries]");
pub static SCAFFOLDS: List = List::new(FILE, "[scaffolds]");
pub static FIXTURES: List = List::new(FILE, "[fixtures]");
pub static TESTS: List = List::new(FILE, "[tests]");
pub static EXAMPLES: List = List::new(FILE, "[examples]");
pub static BACKENDS: List = List::new(FILE, "[backends]");
pub static STATES: List = List::new(FILE, "[states]");
pub static BACKEND_PLACES: List = List::new(FILE, "[backend places]");
pub static OTHER_BACKEND_ARGUMENTS: List = List::new(FILE, "[other backend arguments]");
pub static HIDDEN_PIPELINES: List = List::new(FILE, "[hidden pipelines]");
pub static SCRIPTS: List = List::new(FILE, "[scripts]");
pub static PIPELINES: List = List::new(FILE, "[pipelines]");

pub type Words = BTreeSet<Str>;

/// In lower case and in order.
pub fn words_in(text: &str) -> Vec<Str> {
    let words = text.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(|word| word.to_lowercase().into()).collect()
}

pub fn has_word_from(text: &str, list: &List) -> bool {
    text.split(|character: char| !character.is_alphanumeric()).any(|word| list.has(word))
}

/// True if a folder on the way from the top down to this one has a name from the list.
pub fn is_below(list: &List, top: &str, folder: &str) -> bool {
    path::relative(top, folder).split('/').any(|name| list.has(name))
}

/// Two paths from the folder where they part. The first is empty if it holds the second.
pub fn from_common_folder<'a>(first: &'a str, second: &'a str) -> (&'a str, &'a str) {
    let common_folder = path::ancestors(first).find(|folder| path::is_within(second, folder)).unwrap_or_default();
    let rest_of = |whole: &'a str| whole[common_folder.len()..].trim_start_matches('/');
    (rest_of(first), rest_of(second))
}

pub fn stages_in(text: &str) -> Words {
    words_in(text).into_iter().filter(|word| STAGES.has(word)).collect()
}

pub fn are_different_stages(first: &Words, second: &Words) -> bool {
    !first.is_empty() && !second.is_empty() && first.is_disjoint(second)
}
