//! The things that a module declares and that expressions or addresses can name.

use rustc_hash::FxHashMap;

use super::{Key, PossibleComment, Space, Variable};
use crate::schema::Subject;
use crate::source::{Span, Str};
use crate::syntax::{Attribute, Block, Expr};
use crate::value::{Marks, Type};

#[derive(Debug)]
pub enum Item {
    Variable(Variable),
    Local(Attribute),
    Output(Output),
    Resource(Resource),
    Call(Call),
    Provider(Provider),
    Check(Block),
}

#[derive(Debug)]
pub struct Output {
    pub name: Str,
    pub ty: Type,
    /// Whether it is sensitive or ephemeral.
    pub marks: Marks,
    /// Its block has a fault, and may have been meant to say that it is sensitive.
    pub has_faulty_declaration: bool,
    /// The advice in its `deprecated` argument.
    pub deprecation: Option<Str>,
    pub block: Block,
}

/// A managed resource, a data source, an ephemeral resource or an action. A provider defines each of them.
#[derive(Debug)]
pub struct Resource {
    pub key: Key,
    pub subject: Subject,
    /// The provider's local name.
    pub provider: Str,
    pub provider_alias: Option<Str>,
    /// It is a data source inside a `check` block, so its faults only warn.
    pub is_in_check: bool,
    pub possible_comments: Vec<PossibleComment>,
    pub block: Block,
}

/// A `module` block.
#[derive(Debug)]
pub struct Call {
    pub name: Str,
    pub block: Block,
    /// The position of each attribute in the block, since a call may have very many.
    argument_positions: FxHashMap<Str, usize>,
}

/// A `provider` block.
#[derive(Debug)]
pub struct Provider {
    /// The provider's local name.
    pub name: Str,
    pub alias: Option<Str>,
    pub possible_comments: Vec<PossibleComment>,
    pub block: Block,
}

impl Provider {
    /// Why a fault in a block that may be unused is only a warning.
    pub const UNUSED: &'static str = "Terraform configures a provider only if a resource uses it";

    /// A block that has nothing but an alias only declares that the caller passes one.
    pub fn is_configured(&self) -> bool {
        let body = &self.block.body;
        !body.blocks.is_empty() || body.attributes.iter().any(|attribute| attribute.name.text != "alias")
    }
}

impl Resource {
    pub fn is_action(&self) -> bool {
        self.key.space == Space::Action
    }
}

impl Item {
    pub fn key(&self) -> Key {
        match self {
            Item::Variable(variable) => Key::new(Space::Variable, &variable.name),
            Item::Local(local) => Key::new(Space::Local, &local.name.text),
            Item::Output(output) => Key::new(Space::Output, &output.name),
            Item::Resource(resource) => resource.key.clone(),
            Item::Call(call) => Key::new(Space::Call, &call.name),
            Item::Provider(Provider { name, alias, .. }) => {
                Key { space: Space::Provider, kind: name.clone(), name: alias.clone().unwrap_or_default() }
            }
            Item::Check(block) => Key::new(Space::Check, &block.labels[0].text),
        }
    }

    /// The block that declares it. A local has none of its own.
    pub fn block(&self) -> Option<&Block> {
        match self {
            Item::Local(_) => None,
            Item::Variable(Variable { block, .. })
            | Item::Output(Output { block, .. })
            | Item::Resource(Resource { block, .. })
            | Item::Call(Call { block, .. })
            | Item::Provider(Provider { block, .. })
            | Item::Check(block) => Some(block),
        }
    }

    /// The kind and labels of its block, or the name of a local.
    pub fn header(&self) -> Span {
        match self {
            Item::Local(local) => local.name.span,
            _ => self.block().map_or(Span::NONE, Block::header),
        }
    }
}

impl Call {
    pub(super) fn new(block: Block) -> Call {
        let mut argument_positions = FxHashMap::default();
        for (position, attribute) in block.body.attributes.iter().enumerate() {
            argument_positions.insert(attribute.name.text.clone(), position);
        }
        Call { name: block.labels[0].text.clone(), block, argument_positions }
    }

    pub fn argument(&self, name: &str) -> Option<&Expr> {
        let position = *self.argument_positions.get(name)?;
        Some(&self.block.body.attributes[position].value)
    }

    /// True if it has `count` or `for_each`.
    pub fn is_repeated(&self) -> bool {
        self.argument("count").is_some() || self.argument("for_each").is_some()
    }
}
