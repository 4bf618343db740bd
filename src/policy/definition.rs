//! One policy: what it applies to, and what it reads.

use super::wildcard_match;
use crate::inventory::{Entity, Kind, Operations, Wanted};
use crate::rules::Rule;
use crate::source::Str;
use crate::syntax::{Attribute, Block, Body, Expr};
use crate::value::Value;

/// The label of the root module in the inventory, and the pattern that asks for it.
pub const ROOT_MODULE: &str = ".";

/// A policy block, or a `module_view` block.
#[derive(Clone, Debug)]
pub struct Policy {
    /// The kind of entity that it judges.
    pub kind: Kind,
    /// The first label, in which each `*` stands for any text.
    pub(super) pattern: Str,
    pub name: Str,
    pub rule: Rule,
    /// It belongs to a built-in pack.
    pub is_built_in: bool,
    pub operations: Operations,
    /// It applies only to a module that has all these variables.
    pub(super) required_variables: Vec<Str>,
    pub(super) locals: Vec<Attribute>,
    /// What it reads of `attrs` and `prior_attrs`.
    pub(super) wanted_attributes: Wanted,
    pub(super) reads_prior_attrs: bool,
    pub(super) calls_isliteral: bool,
    pub(super) calls_getresources: bool,
    /// The block as written, without its `locals` blocks.
    pub block: Block,
}

/// The condition of one `enforce` block.
#[derive(Clone, Copy)]
pub struct Condition<'a> {
    pub expr: &'a Expr,
    /// The collection for each of whose elements the condition must hold.
    pub for_each: Option<&'a Expr>,
    /// The body of the block, which has the messages.
    pub enforce: &'a Body,
}

impl Policy {
    pub(super) fn filter(&self) -> Option<&Expr> {
        self.block.body.expr("filter")
    }

    pub(super) fn enforce_blocks(&self) -> impl Iterator<Item = &Block> {
        self.block.body.blocks_of("enforce")
    }

    pub(super) fn conditions(&self) -> impl Iterator<Item = Condition<'_>> {
        self.enforce_blocks().filter_map(Condition::of)
    }

    /// True if it is for entities of this kind and label.
    pub fn matches(&self, entity: &Entity) -> bool {
        if self.kind != entity.kind {
            return false;
        }
        // The pattern of a built-in module policy is the name of a pack.
        if self.is_built_in && matches!(self.kind, Kind::Module | Kind::Call) {
            return entity.packs.contains(&self.pattern.as_str());
        }
        // A wildcard alone does not match the root module.
        let asks_for_root_module = self.pattern == ROOT_MODULE || !self.required_variables.is_empty();
        if entity.label == ROOT_MODULE && !asks_for_root_module {
            return false;
        }
        wildcard_match(&self.pattern, &entity.label) || self.matches_another_spelling_of_source(entity)
    }

    fn matches_another_spelling_of_source(&self, module: &Entity) -> bool {
        // Registries and the hosts of repositories ignore case. Folders may not.
        let is_folder = module.label.starts_with('.');
        for source in &module.other_labels {
            if wildcard_match(&self.pattern, source) {
                return true;
            }
            if !is_folder && wildcard_match(&self.pattern.to_lowercase(), &source.to_lowercase()) {
                return true;
            }
        }
        false
    }

    /// True if the entity is a module whose source is unknown, and whether the policy matches depends on that source.
    pub(super) fn may_match_unknown_source(&self, entity: &Entity) -> bool {
        entity.has_unknown_label
            && !self.is_built_in
            && self.kind == entity.kind
            && self.pattern != ROOT_MODULE
            && !self.matches(entity)
    }

    /// True if a module with these inputs has every variable that the policy lists in `variables`.
    pub(super) fn finds_required_variables_in(&self, attrs: &Value) -> bool {
        self.required_variables.iter().all(|name| attrs.get(name).is_some())
    }
}

impl Condition<'_> {
    /// `None` if the block has no condition, which loading reports as a fault.
    fn of(enforce: &Block) -> Option<Condition<'_>> {
        let body = &enforce.body;
        Some(Condition { expr: body.expr("condition")?, for_each: body.expr("for_each"), enforce: body })
    }
}
