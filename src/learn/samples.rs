//! Values to give to attributes that only have to be set.

use std::collections::BTreeMap;

use serde_json::Value as Type;

use super::draft::{Draft, Given, Part};
use super::paths::{self, Path};
use super::{Diagnostic, written_path};
use crate::knowledge::{BlockFacts, Flags};
use crate::source::Str;

const TEXTS_OF_TYPES: &str = include_str!("samples.txt");

/// The samples for the attributes of one type. Each has variants, which are numbered from 0 and differ if they can.
#[derive(Default)]
pub struct Samples {
    /// The texts that an attribute's own type accepts, where it has refused another.
    texts: BTreeMap<Path, Vec<String>>,
}

impl Samples {
    /// Sets the attribute at a path, or makes the blocks there, with those around it. What is set already stays.
    pub fn add(&self, draft: &mut Draft, root: &BlockFacts, path: &[Str], variant: usize) {
        let (mut draft, mut block) = (draft, root);
        for (depth, name) in path.iter().enumerate() {
            let so_far = &path[..=depth];
            if !draft.parts.contains_key(name) {
                let least = match block.attributes.get(name) {
                    Some(attribute) => attribute.least,
                    None => block.blocks.get(name).map_or(0, |nested| nested.least),
                };
                draft.parts.insert(name.clone(), self.part(block, so_far, least.max(1), Some(variant)));
            }
            let Some(nested) = paths::nested(block, name) else { return };
            (draft, block) = (draft.block_mut(&so_far[depth..]), &nested.block);
        }
    }

    /// What a block may have under the last name of a path: `count` elements or blocks that differ, or else one value.
    /// With no variant they differ by being unknown.
    pub fn part(&self, block: &BlockFacts, path: &[Str], count: usize, variant: Option<usize>) -> Part {
        let Some(name) = path.last() else { return Part::Value(Given::Null) };
        if let Some(nested) = paths::nested(block, name) {
            let mut drafts = vec![Draft::default(); count];
            for (position, draft) in drafts.iter_mut().enumerate().skip(1) {
                self.tell_apart(draft, &nested.block, path, variant.map(|_| position));
            }
            return Part::Blocks(drafts);
        }
        let Some(attribute) = block.attributes.get(name) else { return Part::Value(Given::Null) };
        let texts = match (self.texts.get(path), &attribute.check) {
            (Some(texts), _) => texts.iter().map(String::as_str).collect(),
            (None, Some(check)) => check.named_values().into_iter().filter(|text| !text.is_empty()).collect(),
            (None, None) => Vec::new(),
        };
        Part::Value(value(&paths::type_of(attribute), &texts, count, variant))
    }

    /// Sets one attribute, so that a set does not join this block with its like.
    fn tell_apart(&self, draft: &mut Draft, block: &BlockFacts, path: &[Str], variant: Option<usize>) {
        let plain = block.attributes.iter().filter(|(_, facts)| paths::can_be_set(facts) && facts.members.is_none());
        let best =
            plain.min_by_key(|(_, facts)| (paths::type_of(facts) == "bool", !facts.flags.contains(Flags::REQUIRED)));
        if let Some((name, _)) = best {
            draft.parts.insert(name.clone(), self.part(block, &paths::joined(path, name), 1, variant));
        } else if let Some((name, nested)) = paths::children(block).next() {
            let inner = draft.block_mut(std::slice::from_ref(name));
            self.tell_apart(inner, &nested.block, &paths::joined(path, name), variant);
        }
    }

    /// Takes better samples from the errors of the framework's types. True if there was one.
    pub fn mend(&mut self, diagnostics: &[Diagnostic]) -> bool {
        let known = self.texts.len();
        for diagnostic in diagnostics.iter().filter(|diagnostic| is_refusal_by_type(diagnostic)) {
            let line_after = |label: &str| diagnostic.detail.lines().find_map(|line| line.strip_prefix(label));
            // The diagnostic's own path stops at a set.
            let path = match line_after("Path: ").and_then(|text| written_path::parse(text).pop()) {
                Some(written) => written.target,
                None => diagnostic.path.clone(),
            };
            let list = line_after("Valid Values: ").or(diagnostic.detail.split("Valid values are: ").nth(1));
            let texts: Vec<String> = match list {
                Some(list) => list.trim_matches(['[', ']']).split_whitespace().map(String::from).collect(),
                None => text_of_type(&diagnostic.summary).into_iter().collect(),
            };
            if !texts.is_empty() {
                self.texts.entry(path).or_insert(texts);
            }
        }
        self.texts.len() > known
    }
}

/// `texts` are those that a string is known to accept, if any are.
fn value(ty: &Type, texts: &[&str], count: usize, variant: Option<usize>) -> Given {
    let element = |position: usize| value(&ty[1], texts, 1, variant.map(|first| first + position));
    match (ty.as_str().or(ty[0].as_str()), variant) {
        (Some("list" | "set"), _) => Given::List((0..count).map(element).collect()),
        (Some("map"), _) => Given::Map((0..count).map(|at| (format!("key{at}"), element(at))).collect()),
        (Some("object"), Some(_)) => Given::Map(Vec::new()),
        (Some("tuple"), _) | (_, None) => Given::Unknown,
        (Some("bool"), Some(variant)) => Given::Bool(variant % 2 == 0),
        (Some("number"), Some(variant)) => Given::Number((variant + 1) as f64),
        (_, Some(variant)) if texts.is_empty() => Given::Text(format!("sample{variant}")),
        (_, Some(variant)) => Given::Text(texts[variant % texts.len()].into()),
    }
}

/// True for an error such as "Invalid ARN Value", after which the framework runs no validator of the attribute.
pub fn is_refusal_by_type(diagnostic: &Diagnostic) -> bool {
    let summary = diagnostic.summary.as_str();
    let names_type = summary.starts_with("Invalid ") && summary.ends_with(" Value");
    (names_type && summary != "Invalid Attribute Value") || summary == "Duplicate Set Element"
}

fn text_of_type(summary: &str) -> Option<String> {
    for line in super::data_lines(TEXTS_OF_TYPES) {
        if let Some((word, text)) = line.split_once(' ')
            && summary.contains(word)
        {
            return Some(text.trim().into());
        }
    }
    None
}
