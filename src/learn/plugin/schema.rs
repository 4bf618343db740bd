//! From a provider's schemas to facts.

use std::sync::Arc;

use prost::Message;
use prost::bytes::Bytes;
use rustc_hash::FxHashMap;
use serde_json::Value;
use serde_json::value::to_raw_value;

use super::messages::{Attribute, AttributeIn5, AttributeIn6, Block, SchemaResponse};
use super::process::Protocol;
use crate::knowledge::{AttributeFacts, BlockFacts, Flags, NestedFacts, Nesting, Subject};
use crate::learn::Types;
use crate::source::Str;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

pub fn read(response: &SchemaResponse, provider_name: &str, protocol: Protocol) -> Result<Types> {
    let mut reader = Reader { protocol, by_bytes: FxHashMap::default(), by_contents: FxHashMap::default() };
    let mut types = Types::new();
    types.insert((Subject::Provider, provider_name.into()), reader.block(&response.provider.block)?);
    for (subject, schemas) in [
        (Subject::Resource, &response.resources),
        (Subject::Data, &response.data_sources),
        (Subject::Ephemeral, &response.ephemeral_resources),
    ] {
        for (name, schema) in schemas {
            types.insert((subject, name.into()), reader.block(&schema.block)?);
        }
    }
    for (name, action) in &response.actions {
        types.insert((Subject::Action, name.into()), reader.block(&action.schema.block)?);
    }
    Ok(types)
}

struct Reader {
    protocol: Protocol,
    by_bytes: FxHashMap<Bytes, Arc<BlockFacts>>,
    /// By a block's JSON and the blocks in it. This joins those that differ only in their descriptions.
    by_contents: FxHashMap<(String, Vec<*const BlockFacts>), Arc<BlockFacts>>,
}

impl Reader {
    fn block(&mut self, bytes: &Bytes) -> Result<Arc<BlockFacts>> {
        if let Some(block) = self.by_bytes.get(bytes) {
            return Ok(block.clone());
        }
        let schema = Block::decode(bytes.clone())?;
        let mut block = self.with_attributes(&schema.attributes)?;
        block.flags.set(Flags::DEPRECATED, schema.deprecated);
        for nested in schema.blocks {
            let mut facts = NestedFacts::new(self.block(&nested.block)?, nesting(nested.nesting));
            facts.least = nested.least as usize;
            facts.most = if nested.most == 0 { None } else { Some(nested.most as usize) };
            block.blocks.insert(nested.name.into(), facts);
        }
        let block = self.shared(block)?;
        self.by_bytes.insert(bytes.clone(), block.clone());
        Ok(block)
    }

    fn shared(&mut self, mut block: BlockFacts) -> Result<Arc<BlockFacts>> {
        let nested = block.nested_mut().map(|nested| Arc::as_ptr(&nested.block)).collect();
        let contents = (serde_json::to_string(&block)?, nested);
        Ok(self.by_contents.entry(contents).or_insert_with(|| Arc::new(block)).clone())
    }

    fn with_attributes(&mut self, attributes: &[Bytes]) -> Result<BlockFacts> {
        let mut block = BlockFacts::default();
        for bytes in attributes {
            let (name, facts) = self.attribute(bytes)?;
            block.attributes.insert(name, facts);
        }
        Ok(block)
    }

    fn attribute(&mut self, bytes: &Bytes) -> Result<(Str, AttributeFacts)> {
        let schema = Attribute::decode(bytes.clone())?;
        let AttributeIn6 { nested_type, write_only } = match self.protocol {
            Protocol::Five => {
                AttributeIn6 { nested_type: None, write_only: AttributeIn5::decode(bytes.clone())?.write_only }
            }
            Protocol::Six => AttributeIn6::decode(bytes.clone())?,
        };
        let mut facts = match nested_type {
            Some(nested) => {
                let members = self.with_attributes(&nested.attributes)?;
                let members = NestedFacts::new(self.shared(members)?, nesting(nested.nesting));
                AttributeFacts { members: Some(members), ..AttributeFacts::default() }
            }
            None => self.of_type(&serde_json::from_slice(&schema.ty)?, schema.required || schema.optional)?,
        };
        facts.flags.set(Flags::REQUIRED, schema.required);
        facts.flags.set(Flags::OPTIONAL, schema.optional);
        facts.flags.set(Flags::COMPUTED, schema.computed);
        facts.flags.set(Flags::SENSITIVE, schema.sensitive);
        facts.flags.set(Flags::DEPRECATED, schema.deprecated);
        facts.flags.set(Flags::WRITE_ONLY, write_only);
        Ok((schema.name.into(), facts))
    }

    /// A list or a set of objects may be written as blocks. The type does not say which members are required.
    fn of_type(&mut self, ty: &Value, can_be_set: bool) -> Result<AttributeFacts> {
        let mut facts = AttributeFacts::default();
        if ty != "string" {
            facts.ty = Some(to_raw_value(ty)?);
        }
        if can_be_set
            && (ty[0] == "list" || ty[0] == "set")
            && let Some(member_types) = ty[1][1].as_object()
        {
            let mut members = BlockFacts::default();
            for (name, member_type) in member_types {
                let mut member = self.of_type(member_type, true)?;
                member.flags |= Flags::OPTIONAL;
                members.attributes.insert(name.into(), member);
            }
            let nesting = if ty[0] == "set" { Nesting::Set } else { Nesting::List };
            facts.members = Some(NestedFacts::new(self.shared(members)?, nesting));
            facts.flags |= Flags::TAKES_BLOCKS;
        }
        Ok(facts)
    }
}

fn nesting(mode: i32) -> Nesting {
    match mode {
        2 => Nesting::List,
        3 => Nesting::Set,
        4 => Nesting::Map,
        _ => Nesting::Single,
    }
}
