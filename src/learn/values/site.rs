//! The places in a type where a string or a number can be given, and asking the provider about one.

use std::cell::OnceCell;

use serde_json::Value;

use super::study::Kind;
use super::vocabulary::{VOCABULARY, fill_holes};
use crate::knowledge::{BlockFacts, Subject};
use crate::learn::paths::{Path, count_blocks, joined};
use crate::learn::{
    Diagnostic, Draft, Given, Plugin, TypeId, block_at, blocks_to_probe, can_be_set, draft_for, partners_of, type_of,
};
use crate::source::Str;

/// What a map's key or its value is while the other is tried.
const PLAIN_TEXT: &str = "shop";

/// Each question takes a hundred times as long in a type with more blocks than this, and in the block of a provider with
/// more types than this. Only the shallowest sites there are tried, and each with few values.
const LARGEST_QUICK_SIZE: usize = 500;
const MOST_SLOW_SITES: usize = 60;
const MOST_SLOW_QUESTIONS: usize = 30;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Position {
    Whole,
    /// In a list or a set that has this many elements.
    Element(usize),
    MapValue,
    MapKey,
}

pub struct Site {
    pub id: TypeId,
    pub path: Vec<Str>,
    pub position: Position,
    pub kind: Kind,
    pub is_slow: bool,
    /// What must be set together with it.
    partners: Vec<Path>,
}

impl Site {
    pub fn all_in(id: &TypeId, root: &BlockFacts, type_count: usize) -> Vec<Site> {
        let size = if id.subject == Subject::Provider { type_count } else { count_blocks(root) };
        let is_slow = size > LARGEST_QUICK_SIZE;
        let mut sites = Vec::new();
        for block_path in blocks_to_probe(root) {
            let Some(block) = block_at(root, &block_path) else { continue };
            for (name, attribute) in block.attributes.iter().filter(|(_, attribute)| can_be_set(attribute)) {
                for (position, kind) in positions(&type_of(attribute), attribute.least) {
                    let path = joined(&block_path, name);
                    let partners = partners_of(root, &path);
                    sites.push(Site { id: id.clone(), path, position, kind, is_slow, partners });
                }
            }
        }
        if is_slow {
            sites.truncate(MOST_SLOW_SITES);
        }
        sites
    }

    /// True if a made-up value is given beside the one that is tried, so that a refusal may be of either.
    pub fn has_company(&self) -> bool {
        matches!(self.position, Position::MapValue | Position::MapKey) || !self.partners.is_empty()
    }

    fn is_about_partner(&self, message: &str) -> bool {
        let words = || message.split(|character: char| !character.is_alphanumeric() && character != '_');
        let names = |path: &Path| path.last().is_some_and(|name| words().any(|word| word == name));
        self.partners.iter().any(names) && !names(&self.path)
    }

    fn given(&self, text: &str) -> Option<Given> {
        let value = match self.kind {
            Kind::Text => Given::Text(text.into()),
            Kind::Number => Given::Number(text.parse().ok().filter(|number: &f64| number.is_finite())?),
        };
        Some(match self.position {
            Position::Whole => value,
            Position::Element(count) => Given::List(vec![value; count]),
            Position::MapValue => Given::Map(vec![(PLAIN_TEXT.into(), value)]),
            Position::MapKey => Given::Map(vec![(text.into(), Given::Text(PLAIN_TEXT.into()))]),
        })
    }
}

fn positions(ty: &Value, least_elements: usize) -> Vec<(Position, Kind)> {
    let kind = match ty.get(1).unwrap_or(ty).as_str() {
        Some("string") => Kind::Text,
        Some("number") => Kind::Number,
        _ => return Vec::new(),
    };
    match ty[0].as_str() {
        None => vec![(Position::Whole, kind)],
        Some("map") if kind == Kind::Text => vec![(Position::MapValue, kind), (Position::MapKey, kind)],
        Some("map") => vec![(Position::MapValue, kind)],
        // Older providers look at no element of a list that is too short.
        Some("list") => vec![(Position::Element(least_elements.max(1)), kind)],
        _ => vec![(Position::Element(1), kind)],
    }
}

/// Puts values at a site, and picks out the errors that are about them.
pub struct Questioner<'a> {
    site: &'a Site,
    draft: Draft,
    /// The errors that the block has with no value at the site.
    errors_without_value: OnceCell<Vec<String>>,
    questions: usize,
}

impl<'a> Questioner<'a> {
    pub fn new(site: &'a Site, root: &BlockFacts) -> Questioner<'a> {
        Questioner { site, draft: draft_for(root, &site.path), errors_without_value: OnceCell::new(), questions: 0 }
    }

    /// True if questions have gone unasked, so that no conclusion can be drawn.
    pub fn has_given_up(&self) -> bool {
        self.site.is_slow && self.questions > MOST_SLOW_QUESTIONS
    }

    pub fn ask(&mut self, plugin: &mut Plugin, text: &str) -> Option<Vec<String>> {
        self.questions += 1;
        if self.has_given_up() {
            return None;
        }
        self.draft.set(&self.site.path, self.site.given(text)?);
        let mut messages = Vec::new();
        for (message, path) in self.errors(plugin, &self.draft)? {
            let is_surely_own = path.len() == 1 && path == self.site.path;
            // Without the value, a partner's error would be that it lacks this attribute, which hides its others.
            if is_surely_own
                || !self.site.is_about_partner(&message) && !self.errors_without_value(plugin).contains(&message)
            {
                messages.push(message);
            }
        }
        Some(messages)
    }

    fn errors_without_value(&self, plugin: &mut Plugin) -> &[String] {
        self.errors_without_value.get_or_init(|| {
            let mut draft = self.draft.clone();
            draft.set(&self.site.path, Given::Null);
            self.errors(plugin, &draft).unwrap_or_default().into_iter().map(|(message, _)| message).collect()
        })
    }

    /// The message and the path of each error that may be about the value. Only a path's first step can be trusted:
    /// it stops at a set, and older providers mix up the deeper steps of neighbouring attributes.
    fn errors(&self, plugin: &mut Plugin, draft: &Draft) -> Option<Vec<(String, Vec<Str>)>> {
        let mut errors = Vec::new();
        for Diagnostic { is_error, summary, detail, path } in plugin.validate(&self.site.id, draft)? {
            let message = format!("{summary}\n{detail}\n");
            let is_elsewhere = !path.is_empty() && path.first() != self.site.path.first();
            let is_unrelated = || VOCABULARY.unrelated.iter().any(|template| fill_holes(template, &message).is_some());
            if is_error && !is_elsewhere && !is_unrelated() {
                errors.push((message, path));
            }
        }
        Some(errors)
    }
}
