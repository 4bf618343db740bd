//! What a provider demands of a block's arguments together. `terraform providers schema` leaves this out.

use super::Block;
use crate::source::Str;

#[derive(Clone, Debug, PartialEq)]
pub struct Relation {
    pub demand: Demand,
    /// Of arguments or blocks. In a path such as `disk.size`, `disk` is a block of which there is at most one.
    pub names: Vec<Str>,
    /// The demand holds only if this path is set.
    pub when: Option<Str>,
    /// The versions that make this demand, if the configuration admits others too.
    pub only_in: Option<Str>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Demand {
    AtMostOne,
    AtLeastOne,
    /// They still work, but this has taken their place.
    ReplacedBy(Str),
}

impl Relation {
    /// True if whatever breaks the other relation breaks this one too.
    pub(super) fn implies(&self, other: &Relation) -> bool {
        match (&self.demand, &other.demand) {
            (Demand::AtMostOne, Demand::AtMostOne) => other.names.iter().all(|name| self.names.contains(name)),
            (Demand::AtLeastOne, Demand::AtLeastOne) => {
                (self.when.is_none() || self.when == other.when)
                    && self.names.iter().all(|name| other.names.contains(name))
            }
            _ => self == other,
        }
    }
}

impl Block {
    /// True if it refuses whatever breaks a relation, if only because it lacks a name that the relation has.
    pub(super) fn enforces(&self, relation: &Relation) -> bool {
        let mut relation = relation.clone();
        relation.names.retain(|name| !self.lacks_path(name));
        let needs_no_relation = match relation.demand {
            Demand::AtMostOne => relation.names.len() < 2,
            Demand::AtLeastOne => {
                relation.when.as_ref().is_some_and(|when| self.lacks_path(when))
                    || relation.names.iter().any(|name| self.requires(name))
            }
            Demand::ReplacedBy(_) => false,
        };
        needs_no_relation || self.relations.iter().any(|own| own.implies(&relation))
    }

    fn requires(&self, name: &str) -> bool {
        self.attributes.get(name).is_some_and(|attribute| attribute.required && attribute.members.is_none())
            || self.blocks.get(name).is_some_and(|nested| nested.least > 0)
    }

    fn lacks_path(&self, path: &str) -> bool {
        let Some((first, rest)) = path.split_once('.') else { return self.lacks(path) };
        match self.blocks.get(first) {
            Some(nested) if !self.attributes.contains_key(first) => nested.block.lacks_path(rest),
            _ => self.lacks(first),
        }
    }
}
