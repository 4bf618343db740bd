//! From the facts of one release to the schema of a block.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Attribute, Block, Demand, Nested, Relation};
use crate::knowledge::{AttributeFacts, BlockFacts, Combination, Flags, KnowledgeError, NestedFacts};
use crate::value::{Type, Value, json};

#[derive(Default)]
pub struct FactsReader {
    /// By the address of their facts, which must outlive the reader. Equal blocks are shared as their facts are.
    blocks: FxHashMap<*const BlockFacts, Rc<Block>>,
}

impl FactsReader {
    pub fn block(&mut self, facts: &Arc<BlockFacts>) -> Result<Rc<Block>, KnowledgeError> {
        if let Some(block) = self.blocks.get(&Arc::as_ptr(facts)) {
            return Ok(block.clone());
        }
        let mut block = Block {
            relations: facts.combinations.iter().map(relation).collect(),
            deprecated: facts.flags.contains(Flags::DEPRECATED),
            ..Block::default()
        };
        for (name, attribute) in &facts.attributes {
            block.attributes.insert(name.clone(), self.attribute(attribute)?);
        }
        for (name, nested) in &facts.blocks {
            block.blocks.insert(name.clone(), self.nested(nested)?);
        }
        Ok(self.blocks.entry(Arc::as_ptr(facts)).or_insert(Rc::new(block)).clone())
    }

    fn nested(&mut self, facts: &NestedFacts) -> Result<Nested, KnowledgeError> {
        Ok(Nested {
            block: self.block(&facts.block)?,
            nesting: facts.nesting,
            least: facts.least,
            most: facts.most,
            defaults_to_empty: facts.defaults_to_empty,
            computed: facts.computed,
        })
    }

    fn attribute(&mut self, facts: &AttributeFacts) -> Result<Attribute, KnowledgeError> {
        let has = |flag| facts.flags.contains(flag);
        let mut attribute = Attribute {
            required: has(Flags::REQUIRED),
            optional: has(Flags::OPTIONAL),
            computed: has(Flags::COMPUTED),
            sensitive: has(Flags::SENSITIVE),
            may_be_sensitive: has(Flags::SENSITIVE),
            write_only: has(Flags::WRITE_ONLY),
            deprecated: has(Flags::DEPRECATED),
            refuses_value: has(Flags::REFUSES_VALUE),
            forces_replacement: has(Flags::FORCES_REPLACEMENT),
            check: facts.check.clone(),
            key_check: facts.key_check.clone(),
            least: facts.least,
            most: facts.most,
            ..self.typed_attribute(facts)?
        };
        if let Some(default) = &facts.default {
            let value = json::decode(default.get()).map_err(|_| KnowledgeError::Damaged)?;
            attribute.default = Some(value);
        } else if has(Flags::DEFAULTS_TO_NULL) {
            attribute.default = Some(Value::null(Type::Dynamic));
        }
        Ok(attribute)
    }

    /// An attribute with only its type and its members.
    fn typed_attribute(&mut self, facts: &AttributeFacts) -> Result<Attribute, KnowledgeError> {
        let plain_type = facts.ty.as_ref().map(|ty| serde_json::from_str::<Type>(ty.get()));
        let plain_type = plain_type.transpose().map_err(|_| KnowledgeError::Damaged)?;
        let Some(members) = &facts.members else { return Ok(Attribute::of(plain_type.unwrap_or(Type::String))) };
        let takes_blocks = facts.flags.contains(Flags::TAKES_BLOCKS);
        Ok(Attribute { plain_type, members: Some(self.nested(members)?), takes_blocks, ..Attribute::default() })
    }
}

fn relation(combination: &Combination) -> Relation {
    let (demand, names, when) = match combination {
        Combination::AtMostOne(paths) => (Demand::AtMostOne, paths.clone(), None),
        Combination::AtLeastOne { paths, when } => (Demand::AtLeastOne, paths.clone(), when.clone()),
    };
    Relation { demand, names, when, only_in: None }
}
