//! The schema of one block: its attributes, and the blocks inside it.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Demand, Relation};
use crate::source::Str;
use crate::value::{Field, Type, Value};

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Block {
    pub attributes: BTreeMap<Str, Attribute>,
    #[serde(rename = "block_types")]
    pub blocks: BTreeMap<Str, Nested>,
    /// It may have more than is listed, and that is left alone.
    #[serde(skip)]
    pub is_partial: bool,
    #[serde(skip)]
    pub relations: Vec<Relation>,
    #[serde(skip)]
    ty: OnceCell<Type>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Attribute {
    #[serde(rename = "type")]
    plain_type: Option<Type>,
    pub nested_type: Option<NestedType>,
    pub required: bool,
    pub optional: bool,
    pub computed: bool,
    pub sensitive: bool,
    pub write_only: bool,
    pub deprecated: bool,
    #[serde(skip)]
    pub default: Option<Value>,
    #[serde(skip)]
    as_block: OnceCell<Block>,
}

/// An attribute that holds objects, each with attributes of its own.
#[derive(Debug, Deserialize)]
pub struct NestedType {
    #[serde(flatten)]
    pub block: Block,
    pub nesting_mode: Nesting,
}

#[derive(Debug, Deserialize)]
pub struct Nested {
    #[serde(default)]
    pub block: Block,
    pub nesting_mode: Nesting,
    #[serde(default)]
    pub min_items: usize,
    pub max_items: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Nesting {
    #[serde(alias = "group")]
    Single,
    List,
    Set,
    Map,
}

impl Nesting {
    fn of(self, element: Type) -> Type {
        match self {
            Nesting::Single => element,
            // Elements of differing types make a tuple or an object instead.
            _ if element.has_dynamic() => Type::Dynamic,
            Nesting::List => Type::list(element),
            Nesting::Set => Type::set(element),
            Nesting::Map => Type::map(element),
        }
    }
}

impl Block {
    /// The type of an instance, as other expressions see it.
    pub fn ty(&self) -> &Type {
        self.ty.get_or_init(|| {
            if self.is_partial {
                return Type::Dynamic;
            }
            let attributes = self.attributes.iter().map(|(name, attribute)| (name, attribute.constraint().concrete()));
            let blocks =
                self.blocks.iter().map(|(name, nested)| (name, nested.nesting_mode.of(nested.block.ty().clone())));
            Type::object(attributes.chain(blocks).map(|(name, ty)| Field::required(name.clone(), ty)))
        })
    }

    /// Whether it is certain that there is no such attribute or block.
    pub fn lacks(&self, name: &str) -> bool {
        !self.is_partial && self.ty().field(name).is_none()
    }

    /// Takes from another schema what a provider does not print: its defaults and relations.
    pub(super) fn annotate(&mut self, other: Block) {
        self.relations.extend(other.relations.into_iter().filter(|it| !matches!(it.demand, Demand::ReplacedBy(_))));
        for (name, attribute) in other.attributes {
            self.attributes.entry(name).and_modify(|own| own.default = attribute.default);
        }
        for (name, nested) in other.blocks {
            self.blocks.entry(name).and_modify(|own| own.block.annotate(nested.block));
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.attributes.keys().chain(self.blocks.keys()).map(Str::as_str)
    }
}

impl Attribute {
    pub fn of(ty: Type) -> Attribute {
        Attribute { plain_type: Some(ty), ..Attribute::default() }
    }

    /// What a written value must convert to.
    pub fn constraint(&self) -> Type {
        let Some(nested) = &self.nested_type else { return self.plain_type.clone().unwrap_or(Type::Dynamic) };
        nested.nesting_mode.of(Type::object(nested.block.attributes.iter().map(|(name, attribute)| {
            let ty = attribute.constraint();
            Field { name: name.clone(), default: (!attribute.required).then(|| Value::null(ty.concrete())), ty }
        })))
    }

    /// The schema for writing it as blocks, in which any argument may be left out.
    pub fn as_block(&self) -> Option<&Block> {
        let fields = self.plain_type.as_ref()?.element()?.fields().iter();
        let attribute = |field: &Field| {
            (
                field.name.clone(),
                Attribute { plain_type: Some(field.ty.clone()), optional: true, ..Attribute::default() },
            )
        };
        Some(self.as_block.get_or_init(|| Block {
            attributes: fields.map(attribute).collect::<BTreeMap<_, _>>(),
            ..Block::default()
        }))
    }

    /// Older providers declare some blocks as a list of objects. Either syntax is accepted for those.
    pub fn takes_blocks(&self) -> bool {
        matches!(&self.plain_type, Some(Type::List(element) | Type::Set(element)) if matches!(**element, Type::Object(_)))
    }
}
