//! Reading one type, as `terraform providers schema -json` prints it.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Attribute, Block, Nested, Nesting};
use crate::limits;
use crate::source::Str;
use crate::value::Type;

/// A kind of nested block, or a type as a whole.
#[derive(Deserialize)]
struct PrintedNested<'a> {
    #[serde(borrow)]
    block: Option<&'a RawValue>,
    #[serde(default)]
    nesting_mode: Nesting,
    #[serde(default)]
    min_items: usize,
    #[serde(default)]
    max_items: usize,
}

/// A block, or the objects in an attribute.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct PrintedBlock<'a> {
    attributes: BTreeMap<Str, PrintedAttribute<'a>>,
    block_types: BTreeMap<Str, PrintedNested<'a>>,
    deprecated: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct PrintedAttribute<'a> {
    #[serde(rename = "type")]
    ty: Option<Type>,
    nested_type: Option<&'a RawValue>,
    required: bool,
    optional: bool,
    computed: bool,
    sensitive: bool,
    write_only: bool,
    deprecated: bool,
}

pub fn read(json: &str) -> Option<Rc<Block>> {
    let printed: PrintedNested = serde_json::from_str(json).ok()?;
    BlockReader::default().block(printed.block?.get(), 0)
}

#[derive(Default)]
struct BlockReader<'a> {
    /// By their JSON, so that equal blocks are shared.
    blocks: FxHashMap<&'a str, Rc<Block>>,
}

impl<'a> BlockReader<'a> {
    fn block(&mut self, json: &'a str, depth: usize) -> Option<Rc<Block>> {
        if let Some(block) = self.blocks.get(json) {
            return Some(block.clone());
        }
        if depth > limits::NESTING {
            return None;
        }
        let printed: PrintedBlock = serde_json::from_str(json).ok()?;
        let mut block = Block { deprecated: printed.deprecated, ..Block::default() };
        for (name, attribute) in printed.attributes {
            block.attributes.insert(name, self.attribute(attribute, depth)?);
        }
        for (name, nested) in printed.block_types {
            let inner = self.block(nested.block.map_or("{}", RawValue::get), depth + 1)?;
            let most = if nested.max_items == 0 { None } else { Some(nested.max_items) };
            let nested = Nested { least: nested.min_items, most, ..Nested::new(inner, nested.nesting_mode) };
            block.blocks.insert(name, nested);
        }
        Some(self.blocks.entry(json).or_insert(Rc::new(block)).clone())
    }

    fn attribute(&mut self, printed: PrintedAttribute<'a>, depth: usize) -> Option<Attribute> {
        let typed = match printed.nested_type {
            Some(json) => {
                let nesting = serde_json::from_str::<PrintedNested>(json.get()).ok()?.nesting_mode;
                let members = Nested::new(self.block(json.get(), depth + 1)?, nesting);
                Attribute { members: Some(members), ..Attribute::default() }
            }
            None => Attribute::of(printed.ty.unwrap_or(Type::Dynamic)),
        };
        Some(Attribute {
            required: printed.required,
            optional: printed.optional,
            computed: printed.computed,
            sensitive: printed.sensitive,
            may_be_sensitive: printed.sensitive,
            write_only: printed.write_only,
            deprecated: printed.deprecated,
            ..typed
        })
    }
}
