//! A configuration that is made to ask a provider about.

use std::collections::BTreeMap;

use crate::source::Str;

#[derive(Clone, Debug, PartialEq)]
pub enum Given {
    Null,
    Unknown,
    Bool(bool),
    Number(f64),
    Text(String),
    /// A list, a set or a tuple.
    List(Vec<Given>),
    /// A map, or an object whose other attributes are null.
    Map(Vec<(String, Given)>),
    /// This many nested blocks, or objects in an attribute that has `members`. Those that are there already are kept.
    Blocks(usize),
}

/// The body of a block. At first every attribute is null, and there are no nested blocks.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Draft {
    pub parts: BTreeMap<Str, Part>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    Value(Given),
    Blocks(Vec<Draft>),
}

impl Draft {
    /// Each step of the path but the last leads into the first block or object of that name, which is made if need be.
    /// A null makes none.
    pub fn set(&mut self, path: &[Str], value: Given) {
        let Some((name, parents)) = path.split_last() else { return };
        if value == Given::Null && !self.has(path) {
            return;
        }
        let parent = self.block_mut(parents);
        match value {
            Given::Null => drop(parent.parts.remove(name)),
            Given::Blocks(count) => parent.blocks_mut(name).resize(count, Draft::default()),
            _ => drop(parent.parts.insert(name.clone(), Part::Value(value))),
        }
    }

    pub fn has(&self, path: &[Str]) -> bool {
        let Some((name, rest)) = path.split_first() else { return true };
        match self.parts.get(name) {
            Some(Part::Blocks(blocks)) if !rest.is_empty() => blocks.first().is_some_and(|block| block.has(rest)),
            part => part.is_some() && rest.is_empty(),
        }
    }

    /// The first block at a path, which is made if need be.
    pub fn block_mut(&mut self, path: &[Str]) -> &mut Draft {
        let Some((name, rest)) = path.split_first() else { return self };
        let blocks = self.blocks_mut(name);
        if blocks.is_empty() {
            blocks.push(Draft::default());
        }
        blocks[0].block_mut(rest)
    }

    fn blocks_mut(&mut self, name: &Str) -> &mut Vec<Draft> {
        if !matches!(self.parts.get(name), Some(Part::Blocks(_))) {
            self.parts.insert(name.clone(), Part::Blocks(Vec::new()));
        }
        match self.parts.get_mut(name) {
            Some(Part::Blocks(blocks)) => blocks,
            _ => unreachable!("blocks have just been put there"),
        }
    }
}
