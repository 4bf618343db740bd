//! Adding to a schema what it does not state: rules on values, relations and defaults.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Attribute, Block, Demand, Nested};

/// The schema wins in all that it says. `is_certain` is true if the rules surely hold for the release that runs.
pub fn with_rules(schema: &Rc<Block>, rules: &Rc<Block>, is_certain: bool) -> Rc<Block> {
    RuleAdder { is_certain, blocks: FxHashMap::default() }.block(schema, rules)
}

struct RuleAdder {
    is_certain: bool,
    /// By the addresses of the schema and the rules, so that each pair is done once however often it is nested.
    blocks: FxHashMap<(*const Block, *const Block), Rc<Block>>,
}

impl RuleAdder {
    fn block(&mut self, schema: &Rc<Block>, rules: &Rc<Block>) -> Rc<Block> {
        let key = (Rc::as_ptr(schema), Rc::as_ptr(rules));
        if let Some(block) = self.blocks.get(&key) {
            return block.clone();
        }
        let mut block = Block::clone(schema);
        for relation in &rules.relations {
            // See `refined_by_pack` for the others.
            if !matches!(relation.demand, Demand::ReplacedBy(_)) && !schema.enforces(relation) {
                block.relations.push(relation.clone());
            }
        }
        for (name, attribute) in &mut block.attributes {
            if let Some(rules) = rules.attributes.get(name) {
                self.add_to_attribute(attribute, rules);
            }
        }
        for (name, nested) in &mut block.blocks {
            if let Some(rules) = rules.blocks.get(name) {
                self.add_to_nested(nested, rules);
            }
        }
        self.blocks.entry(key).or_insert(Rc::new(block)).clone()
    }

    fn add_to_nested(&mut self, nested: &mut Nested, rules: &Nested) {
        nested.block = self.block(&nested.block, &rules.block);
        nested.defaults_to_empty |= rules.defaults_to_empty;
        nested.computed |= rules.computed;
        // Newer providers keep these counts in validators. A wrong count is blamed on the schema, and so is an error.
        if self.is_certain {
            nested.least = nested.least.max(rules.least);
            nested.most = nested.most.or(rules.most);
        }
    }

    fn add_to_attribute(&mut self, attribute: &mut Attribute, rules: &Attribute) {
        attribute.may_be_sensitive |= rules.may_be_sensitive;
        attribute.forces_replacement |= rules.forces_replacement;
        attribute.refuses_value |= rules.refuses_value;
        if attribute.default.is_none() {
            attribute.default = rules.default.clone();
        }
        if let (Some(members), Some(rules_of_members)) = (&mut attribute.members, &rules.members) {
            members.block = self.block(&members.block, &rules_of_members.block);
            if self.is_certain && attribute.takes_blocks {
                require_members(Rc::make_mut(&mut members.block), &rules_of_members.block);
            }
        } else if attribute.plain_type != rules.plain_type {
            return;
        }
        attribute.check = attribute.check.take().or_else(|| rules.check.clone());
        attribute.key_check = attribute.key_check.take().or_else(|| rules.key_check.clone());
        attribute.least = attribute.least.max(rules.least);
        attribute.most = attribute.most.or(rules.most);
    }
}

/// Adds to a learnt block what a pack knows better: which attributes take no value, and what has replaced others.
pub fn refined_by_pack(learnt: &Block, described: &Block) -> Rc<Block> {
    let mut block = learnt.clone();
    for (name, attribute) in &mut block.attributes {
        if attribute.optional && described.attributes.get(name).is_some_and(|described| !described.can_be_set()) {
            attribute.refuses_value = true;
        }
    }
    // One note that names the successor stands in for a warning about each argument.
    for relation in described.relations.iter().filter(|relation| matches!(relation.demand, Demand::ReplacedBy(_))) {
        for name in &relation.names {
            if let Some(attribute) = block.attributes.get_mut(name) {
                attribute.deprecated = false;
            }
        }
        block.relations.push(relation.clone());
    }
    for (name, described_nested) in &described.blocks {
        if let Some(nested) = block.blocks.get_mut(name) {
            nested.block = refined_by_pack(&nested.block, &described_nested.block);
        }
    }
    Rc::new(block)
}

/// A printed schema does not say which members of an attribute that takes blocks are required.
fn require_members(members: &mut Block, rules: &Block) {
    for (name, member) in &mut members.attributes {
        if rules.attributes.get(name).is_some_and(|rules| rules.required) {
            member.required = true;
            member.optional = false;
        }
    }
}
