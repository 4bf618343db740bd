//! The schema of one block: its attributes, and the blocks inside it.
//!
//! It may stand for several releases of a provider. It then allows what any of them allows, and demands only what all
//! of them demand.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Nesting, Relation};
use crate::knowledge::Check;
use crate::source::Str;
use crate::value::{Field, Type, Value};

#[derive(Clone, Debug, Default)]
pub struct Block {
    /// A name is in both maps if it is an attribute in one release and a block in another.
    pub attributes: BTreeMap<Str, Attribute>,
    pub blocks: BTreeMap<Str, Nested>,
    pub relations: Vec<Relation>,
    /// Only some of the releases have this type.
    pub is_passing: bool,
    /// The attributes and blocks that only some of the releases have.
    pub passing_names: Vec<Str>,
    /// It may have more than is listed, and that is left alone.
    pub is_partial: bool,
    /// The type of an instance depends on the release that runs, so expressions must not rely on one.
    pub has_uncertain_type: bool,
    /// In the outermost block, this is about the resource type as a whole.
    pub deprecated: bool,
    pub(super) types: CachedTypes,
}

/// Some schemas nest thousands of copies of a few blocks, so each block makes its types once.
#[derive(Debug, Default)]
pub(super) struct CachedTypes {
    of_instance: OnceCell<Type>,
    with_optional_members: OnceCell<Type>,
    with_all_members: OnceCell<Type>,
}

/// A block is cloned in order to be changed, so the clone starts with no types.
impl Clone for CachedTypes {
    fn clone(&self) -> CachedTypes {
        CachedTypes::default()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Attribute {
    /// Without one, the type is that of `members`.
    pub(super) plain_type: Option<Type>,
    /// The attributes of the objects that it holds, each with its own flags and checks.
    pub members: Option<Nested>,
    /// Its `members` may be written as blocks. Written as objects, each must have every attribute, if only as null.
    pub takes_blocks: bool,
    /// The releases differ in its type, which is then `any`. So the provider may yet convert its value.
    pub has_uncertain_type: bool,
    pub required: bool,
    pub optional: bool,
    pub computed: bool,
    /// Terraform is sure to mark it as sensitive.
    pub sensitive: bool,
    /// Some release calls it sensitive. That is enough to hide it, but not to refuse an output.
    pub may_be_sensitive: bool,
    pub write_only: bool,
    pub deprecated: bool,
    /// The schema calls it optional, but the provider refuses a value. Older providers do so with `id`.
    pub refuses_value: bool,
    /// A change to it is likely to replace the resource. This is a hint, never the ground for an error.
    pub forces_replacement: bool,
    /// What a plan gives it when it is not set, which may be null. `None` if that is not known.
    pub default: Option<Value>,
    /// For a string or a number, or for each one in a list, a set or a map.
    pub check: Option<Check>,
    pub key_check: Option<Check>,
    /// The fewest and the most elements that it may have, if it is set.
    pub least: usize,
    pub most: Option<usize>,
}

/// The nested blocks of one kind, or the objects in an attribute.
#[derive(Clone, Debug)]
pub struct Nested {
    /// Equal blocks are shared. Follow what a configuration writes, and never walk a whole schema.
    pub block: Rc<Block>,
    pub nesting: Nesting,
    /// The fewest and the most blocks that may be written. An attribute has its own bounds.
    pub least: usize,
    pub most: Option<usize>,
    /// When no such block is written, a plan has none, in every release. False if that is not known.
    pub defaults_to_empty: bool,
    /// When no such block is written, a plan has an unknown, in some release.
    pub computed: bool,
}

impl Nested {
    pub fn new(block: Rc<Block>, nesting: Nesting) -> Nested {
        Nested { block, nesting, least: 0, most: None, defaults_to_empty: false, computed: false }
    }

    pub(super) fn most_blocks(&self) -> Option<usize> {
        if self.nesting == Nesting::Single { Some(1) } else { self.most }
    }

    fn collection_of(&self, element: &Type) -> Type {
        let element = element.clone();
        match self.nesting {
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
        self.types.of_instance.get_or_init(|| {
            if self.is_partial || self.has_uncertain_type {
                return Type::Dynamic;
            }
            let mut fields = Vec::new();
            for (name, attribute) in &self.attributes {
                fields.push(Field::required(name.clone(), attribute.ty()));
            }
            for (name, nested) in self.blocks.iter().filter(|(name, _)| !self.attributes.contains_key(*name)) {
                fields.push(Field::required(name.clone(), nested.collection_of(nested.block.ty())));
            }
            Type::object(fields)
        })
    }

    /// The constraint on an object with these members, which may leave out those that are not required.
    fn with_optional_members(&self) -> &Type {
        self.types.with_optional_members.get_or_init(|| {
            Type::object(self.attributes.iter().map(|(name, attribute)| {
                let default = if attribute.required { None } else { Some(Value::null(attribute.ty())) };
                Field { name: name.clone(), ty: attribute.constraint(), default }
            }))
        })
    }

    /// The type of an object that has every one of these members.
    fn with_all_members(&self) -> &Type {
        self.types.with_all_members.get_or_init(|| {
            Type::object(self.attributes.iter().map(|(name, attribute)| Field::required(name.clone(), attribute.ty())))
        })
    }

    /// True if there is no such attribute or block in the releases that it stands for.
    pub fn lacks(&self, name: &str) -> bool {
        !self.is_partial && !self.attributes.contains_key(name) && !self.blocks.contains_key(name)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.attributes.keys().chain(self.blocks.keys()).map(Str::as_str)
    }
}

impl Attribute {
    pub fn of(ty: Type) -> Attribute {
        let mut attribute = Attribute::default();
        // Older providers declare some blocks as a list of objects. Either syntax is accepted for those.
        if let Type::List(element) | Type::Set(element) = &ty
            && let Type::Object(fields) = &**element
        {
            let mut block = Block::default();
            for field in fields.iter() {
                let member = Attribute { optional: true, ..Attribute::of(field.ty.clone()) };
                block.attributes.insert(field.name.clone(), member);
            }
            let nesting = if matches!(ty, Type::Set(_)) { Nesting::Set } else { Nesting::List };
            attribute.members = Some(Nested::new(Rc::new(block), nesting));
            attribute.takes_blocks = true;
        }
        Attribute { plain_type: Some(ty), ..attribute }
    }

    pub(super) fn can_be_set(&self) -> bool {
        self.required || self.optional
    }

    pub(super) fn takes_value(&self) -> bool {
        self.can_be_set() && !self.refuses_value
    }

    /// What a written value must convert to.
    pub fn constraint(&self) -> Type {
        match (&self.plain_type, &self.members) {
            (Some(ty), _) => ty.clone(),
            (None, Some(members)) if !self.takes_blocks => members.collection_of(members.block.with_optional_members()),
            (None, _) => self.ty(),
        }
    }

    /// The type of its value, as other expressions see it.
    pub fn ty(&self) -> Type {
        match (&self.plain_type, &self.members) {
            (Some(ty), _) => ty.concrete(),
            (None, Some(members)) => members.collection_of(members.block.with_all_members()),
            (None, None) => Type::Dynamic,
        }
    }

    /// The schema for writing it as blocks, if it may be.
    pub fn as_block(&self) -> Option<&Block> {
        let members = self.members.as_ref()?;
        if self.takes_blocks { Some(&members.block) } else { None }
    }
}
