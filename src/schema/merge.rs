//! Making one block of two, which allows what either allows and demands only what both demand.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Attribute, Block, Nested, Nesting, merge_checks};
use crate::value::Type;

#[derive(Default)]
pub struct Merger {
    /// By the addresses of the two blocks, so that each pair is merged once however often it is nested.
    merged: FxHashMap<(*const Block, *const Block), MergedPair>,
}

struct MergedPair {
    block: Rc<Block>,
    /// These are kept alive so that no other block gets one of the addresses in the key.
    _sources: [Rc<Block>; 2],
}

impl Merger {
    /// Merges a type in each of some releases, from the oldest. `None` if none of them has it.
    pub fn any(releases: Vec<Option<Rc<Block>>>) -> Option<Rc<Block>> {
        let is_in_all = releases.iter().all(Option::is_some);
        let mut merger = Merger::default();
        let mut merged = releases.into_iter().flatten().reduce(|older, newer| merger.either(&older, &newer))?;
        if !is_in_all {
            Rc::make_mut(&mut merged).is_passing = true;
        }
        Some(merged)
    }

    pub fn either(&mut self, older: &Rc<Block>, newer: &Rc<Block>) -> Rc<Block> {
        if Rc::ptr_eq(older, newer) {
            return older.clone();
        }
        let key = (Rc::as_ptr(older), Rc::as_ptr(newer));
        if let Some(pair) = self.merged.get(&key) {
            return pair.block.clone();
        }
        let block = Rc::new(self.block(older, newer));
        self.merged.insert(key, MergedPair { block: block.clone(), _sources: [older.clone(), newer.clone()] });
        block
    }

    fn block(&mut self, older: &Block, newer: &Block) -> Block {
        let mut block = Block {
            is_partial: older.is_partial || newer.is_partial,
            has_uncertain_type: older.has_uncertain_type || newer.has_uncertain_type,
            deprecated: older.deprecated && newer.deprecated,
            ..Block::default()
        };
        for (own, other) in [(newer, older), (older, newer)] {
            for (name, attribute) in &own.attributes {
                if !block.attributes.contains_key(name) {
                    let merged = match other.attributes.get(name) {
                        Some(others) => self.attribute(others, attribute),
                        None => not_required(attribute),
                    };
                    block.attributes.insert(name.clone(), merged);
                }
            }
            for (name, nested) in &own.blocks {
                if !block.blocks.contains_key(name) {
                    let merged = match other.blocks.get(name) {
                        Some(others) => self.nested(others, nested),
                        None => Nested { least: 0, ..nested.clone() },
                    };
                    block.blocks.insert(name.clone(), merged);
                }
            }
            for name in own.names() {
                let is_in_both = other.attributes.contains_key(name) || other.blocks.contains_key(name);
                if !is_in_both || own.passing_names.iter().any(|passing| passing == name) {
                    block.passing_names.push(name.into());
                }
            }
            for relation in own.relations.iter().filter(|relation| other.enforces(relation)) {
                if !block.relations.iter().any(|kept| kept.implies(relation)) {
                    block.relations.retain(|kept| !relation.implies(kept));
                    block.relations.push(relation.clone());
                }
            }
        }
        self.reconcile_attributes_with_blocks(&mut block);
        block
    }

    /// Deals with each name that is an attribute in one release and a block in another.
    fn reconcile_attributes_with_blocks(&mut self, block: &mut Block) {
        for (name, nested) in &mut block.blocks {
            let Some(attribute) = block.attributes.get_mut(name) else { continue };
            block.has_uncertain_type = true;
            attribute.default = None;
            nested.defaults_to_empty = false;
            // A block of this name may then be meant for either.
            if attribute.takes_blocks
                && let Some(members) = &attribute.members
            {
                *nested = self.nested(members, nested);
            }
        }
    }

    fn nested(&mut self, older: &Nested, newer: &Nested) -> Nested {
        let mut block = self.either(&older.block, &newer.block);
        let mut nesting = newer.nesting;
        if older.nesting != newer.nesting {
            Rc::make_mut(&mut block).has_uncertain_type = true;
            // A map allows labels, and a set does not count blocks that are equal.
            let mut lenient_nestings = [Nesting::Map, Nesting::Set].into_iter();
            let lenient = lenient_nestings.find(|lenient| [older.nesting, newer.nesting].contains(lenient));
            nesting = lenient.unwrap_or(Nesting::List);
        }
        let most = greater_bound(older.most_blocks(), newer.most_blocks());
        Nested {
            block,
            nesting,
            least: older.least.min(newer.least),
            most,
            defaults_to_empty: older.defaults_to_empty && newer.defaults_to_empty,
            computed: older.computed || newer.computed,
        }
    }

    fn attribute(&mut self, older: &Attribute, newer: &Attribute) -> Attribute {
        let required = older.required && newer.required;
        let mut attribute = Attribute {
            required,
            optional: !required && (older.can_be_set() || newer.can_be_set()),
            computed: older.computed || newer.computed,
            sensitive: older.sensitive && newer.sensitive,
            may_be_sensitive: older.may_be_sensitive || newer.may_be_sensitive,
            write_only: older.write_only || newer.write_only,
            deprecated: older.deprecated && newer.deprecated,
            refuses_value: !older.takes_value() && !newer.takes_value() && (older.refuses_value || newer.refuses_value),
            forces_replacement: older.forces_replacement && newer.forces_replacement,
            default: if older.default == newer.default { newer.default.clone() } else { None },
            least: older.least.min(newer.least),
            most: greater_bound(older.most, newer.most),
            ..self.typed_attribute(older, newer)
        };
        if !attribute.has_uncertain_type {
            attribute.check = merge_checks::either(older.check.as_ref(), newer.check.as_ref());
            attribute.key_check = merge_checks::either(older.key_check.as_ref(), newer.key_check.as_ref());
        }
        attribute
    }

    /// An attribute with only its type and its members.
    fn typed_attribute(&mut self, older: &Attribute, newer: &Attribute) -> Attribute {
        let takes_blocks = older.takes_blocks || newer.takes_blocks;
        let (members, are_alike) = match (&older.members, &newer.members) {
            (Some(olders), Some(newers)) => {
                // An object for an attribute that takes blocks must have exactly the members of the release that runs.
                let are_alike = if takes_blocks {
                    older.takes_blocks == newer.takes_blocks && older.ty() == newer.ty()
                } else {
                    olders.nesting == newers.nesting && older.plain_type == newer.plain_type
                };
                (Some(self.nested(olders, newers)), are_alike)
            }
            (None, None) => (None, older.plain_type == newer.plain_type),
            (Some(members), None) | (None, Some(members)) => (takes_blocks.then(|| members.clone()), false),
        };
        let has_uncertain_type = !are_alike || older.has_uncertain_type || newer.has_uncertain_type;
        let plain_type = if has_uncertain_type { Some(Type::Dynamic) } else { newer.plain_type.clone() };
        Attribute { plain_type, members, takes_blocks, has_uncertain_type, ..Attribute::default() }
    }
}

/// For an attribute that the other block lacks.
fn not_required(attribute: &Attribute) -> Attribute {
    Attribute { required: false, optional: attribute.can_be_set(), ..attribute.clone() }
}

/// `None` is no bound.
fn greater_bound(first: Option<usize>, second: Option<usize>) -> Option<usize> {
    Some(first?.max(second?))
}
