//! The contents of `messages.toml`, which explains each field.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::knowledge::Check;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Vocabulary {
    pub unrelated: Vec<String>,
    pub about_characters: Vec<String>,
    pub about_structure: Vec<String>,
    pub plain_names: Vec<String>,
    pub special_words: Vec<String>,
    pub asked_of_each: Vec<String>,
    pub assorted: Vec<String>,
    pub character_names: BTreeMap<char, Vec<String>>,
    #[serde(rename = "family")]
    pub families: Vec<Family>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Family {
    pub templates: Vec<String>,
    pub is_exact: bool,
    pub readings: Vec<Check>,
    pub samples: Vec<String>,
}

#[expect(clippy::expect_used, reason = "the file is part of the program")]
pub static VOCABULARY: LazyLock<Vocabulary> =
    LazyLock::new(|| toml::from_str(include_str!("messages.toml")).expect("messages.toml is valid"));

/// The text in each hole of a template, by the hole's name.
pub type Holes<'a> = BTreeMap<&'a str, &'a str>;

/// Matches a template anywhere in a message. Each hole takes as little as it can.
pub fn fill_holes<'a>(template: &'a str, message: &'a str) -> Option<Holes<'a>> {
    let mut pieces = template.split('{');
    let (_, mut rest) = message.split_once(pieces.next()?)?;
    let mut holes = Holes::new();
    for piece in pieces {
        let (name, text_after_hole) = piece.split_once('}')?;
        let (filling, after) = rest.split_once(text_after_hole)?;
        holes.insert(name, filling);
        rest = after;
    }
    Some(holes)
}
