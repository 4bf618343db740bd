//! What one release of a provider has shown of one of its blocks.
//!
//! The short names that serde is given are those in the file. A fact that is absent has not been learnt.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Check, counts};
use crate::source::Str;

pub type Json = Box<serde_json::value::RawValue>;

/// What a schema describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Subject {
    /// The provider's own block. Its name is the provider's type, such as `aws`.
    Provider,
    Resource,
    Data,
    Ephemeral,
    /// The `config` block of an action.
    Action,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct BlockFacts {
    #[serde(rename = "a", skip_serializing_if = "BTreeMap::is_empty")]
    pub attributes: BTreeMap<Str, AttributeFacts>,
    #[serde(rename = "b", skip_serializing_if = "BTreeMap::is_empty")]
    pub blocks: BTreeMap<Str, NestedFacts>,
    #[serde(rename = "c", skip_serializing_if = "Vec::is_empty")]
    pub combinations: Vec<Combination>,
    #[serde(rename = "f", skip_serializing_if = "Flags::is_empty")]
    pub flags: Flags,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct AttributeFacts {
    /// As `terraform providers schema -json` writes it. Without one, the type is that of `members`, or else a string.
    #[serde(rename = "t", skip_serializing_if = "Option::is_none")]
    pub ty: Option<Json>,
    /// The attributes of the objects that it holds. See `Flags::TAKES_BLOCKS`.
    #[serde(rename = "m", skip_serializing_if = "Option::is_none")]
    pub members: Option<NestedFacts>,
    #[serde(rename = "f", skip_serializing_if = "Flags::is_empty")]
    pub flags: Flags,
    /// What a plan gives it when it is not set. See also `Flags::DEFAULTS_TO_NULL`.
    #[serde(rename = "d", skip_serializing_if = "Option::is_none")]
    pub default: Option<Json>,
    /// For a string or a number, or for each one in a list, a set or a map.
    #[serde(rename = "c", skip_serializing_if = "Option::is_none")]
    pub check: Option<Check>,
    #[serde(rename = "k", skip_serializing_if = "Option::is_none")]
    pub key_check: Option<Check>,
    /// The fewest and the most elements that it may have, if it is set.
    #[serde(rename = "l", skip_serializing_if = "is_zero")]
    pub least: usize,
    #[serde(rename = "u", deserialize_with = "counts::read_limit", skip_serializing_if = "Option::is_none")]
    pub most: Option<usize>,
}

/// The nested blocks of one kind, or the objects in an attribute.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct NestedFacts {
    /// Equal blocks are shared, since some types nest thousands of copies of a few.
    #[serde(skip)]
    pub block: Arc<BlockFacts>,
    /// Where the file keeps `block`, among the blocks of its type.
    #[serde(rename = "b")]
    pub(super) position: usize,
    #[serde(rename = "n", skip_serializing_if = "Nesting::is_list")]
    pub nesting: Nesting,
    /// The fewest and the most blocks that may be written. An attribute has its own bounds.
    #[serde(rename = "l", skip_serializing_if = "is_zero")]
    pub least: usize,
    #[serde(rename = "u", deserialize_with = "counts::read_limit", skip_serializing_if = "Option::is_none")]
    pub most: Option<usize>,
    /// When no such block is written, a plan has none.
    #[serde(rename = "e", skip_serializing_if = "std::ops::Not::not")]
    pub defaults_to_empty: bool,
    /// When no such block is written, a plan has an unknown. Only older providers do this, and no schema says so.
    #[serde(rename = "c", skip_serializing_if = "std::ops::Not::not")]
    pub computed: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Nesting {
    #[serde(alias = "group")]
    Single,
    #[default]
    List,
    Set,
    Map,
}

/// What a provider demands of several attributes or nested blocks together.
///
/// A path starts in the block that has the combination. In one such as `disk.size`, `disk` is a block of which there is
/// at most one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Combination {
    AtMostOne(Vec<Str>),
    AtLeastOne {
        paths: Vec<Str>,
        /// It holds only if this path is set.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        when: Option<Str>,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flags(u16);

bitflags::bitflags! {
    impl Flags: u16 {
        const OPTIONAL = 1;
        const COMPUTED = 2;
        const REQUIRED = 4;
        const SENSITIVE = 8;
        const WRITE_ONLY = 16;
        const DEPRECATED = 32;
        /// In a plan it is null when it is not set.
        const DEFAULTS_TO_NULL = 64;
        /// A change to it replaced the resource when that was tried. This is a hint: other values may not.
        const FORCES_REPLACEMENT = 128;
        /// Its `members` may be written as blocks. Written as objects, each must have every attribute, if only as null.
        const TAKES_BLOCKS = 256;
        /// The schema calls it optional, but the provider refuses a value. Older providers do so with `id`.
        const REFUSES_VALUE = 512;
    }
}

impl BlockFacts {
    /// Its nested blocks, and the members of its attributes.
    pub fn nested_mut(&mut self) -> impl Iterator<Item = &mut NestedFacts> {
        let members = self.attributes.values_mut().filter_map(|attribute| attribute.members.as_mut());
        members.chain(self.blocks.values_mut())
    }
}

impl NestedFacts {
    pub fn new(block: Arc<BlockFacts>, nesting: Nesting) -> NestedFacts {
        NestedFacts { block, nesting, ..NestedFacts::default() }
    }
}

impl Nesting {
    fn is_list(&self) -> bool {
        *self == Nesting::List
    }
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}
