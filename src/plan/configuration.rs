//! What a plan keeps of the source: blocks, and for each expression its constant value or its references.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Lazy, Mode, PlanError};
use crate::source::Str;
use crate::value::json::Text;
use crate::value::{Marks, Type};

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Configuration<'a> {
    /// By the key that resources give.
    #[serde(rename = "provider_config")]
    pub providers: BTreeMap<Str, Provider<'a>>,
    pub root_module: Module<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Provider<'a> {
    pub name: Text<'a>,
    pub full_name: Text<'a>,
    pub alias: Option<Text<'a>>,
    pub version_constraint: Option<Text<'a>>,
    pub module_address: Option<Text<'a>>,
    pub expressions: Body<'a>,
}

impl Provider<'_> {
    /// Such as `module.a.provider.aws.east`.
    pub fn address(&self) -> String {
        let words = [self.module_address.as_deref(), Some("provider"), Some(&self.name), self.alias.as_deref()];
        words.into_iter().flatten().collect::<Vec<_>>().join(".")
    }
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Module<'a> {
    pub resources: Vec<Resource<'a>>,
    pub variables: BTreeMap<Str, Variable<'a>>,
    pub outputs: BTreeMap<Str, Output<'a>>,
    pub module_calls: BTreeMap<Str, ModuleCall<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct ModuleCall<'a> {
    /// As written.
    pub source: Text<'a>,
    pub version_constraint: Option<Text<'a>>,
    pub expressions: Body<'a>,
    pub count_expression: Option<Expression<'a>>,
    pub for_each_expression: Option<Expression<'a>>,
    pub module: Module<'a>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Resource<'a> {
    /// Within its module, and with no instance key.
    pub address: Text<'a>,
    pub mode: Mode,
    #[serde(default)]
    pub provider_config_key: Text<'a>,
    #[serde(default)]
    pub expressions: Body<'a>,
    #[serde(default)]
    pub provisioners: Vec<Provisioner<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Provisioner<'a> {
    pub expressions: Body<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Variable<'a> {
    pub default: Lazy<'a>,
    pub sensitive: bool,
    /// Only OpenTofu gives this.
    pub ephemeral: bool,
    /// Only OpenTofu gives this, and without the defaults of optional attributes.
    #[serde(rename = "type")]
    pub ty: Option<Type>,
}

impl Variable<'_> {
    pub fn marks(&self) -> Marks {
        let mut marks = Marks::empty();
        marks.set(Marks::SENSITIVE, self.sensitive);
        marks.set(Marks::EPHEMERAL, self.ephemeral);
        marks
    }
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Output<'a> {
    pub sensitive: bool,
    pub expression: Expression<'a>,
}

/// It may have both parts, or neither: a function call on literals leaves no trace.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, bound(deserialize = "'de: 'a"))]
pub struct Expression<'a> {
    /// Not converted to the attribute's type.
    #[serde(rename = "constant_value")]
    pub constant: Lazy<'a>,
    /// Each with all its prefixes: `random_pet.a.id`, then `random_pet.a`.
    pub references: Vec<Text<'a>>,
}

/// The attributes and nested blocks of one block. Dynamic blocks are missing.
#[derive(Clone, Copy, Default, Deserialize)]
pub struct Body<'a>(#[serde(borrow)] Lazy<'a>);

impl<'a> Body<'a> {
    pub fn attributes(self) -> Result<BTreeMap<Str, Expression<'a>>, PlanError> {
        Ok(self
            .members()?
            .filter_map(|(name, member)| Some((name, as_expression(member)?)))
            .collect::<BTreeMap<_, _>>())
    }

    /// By kind. A kind of which there can be only one block is a list too.
    pub fn blocks(self) -> Result<BTreeMap<Str, Vec<Body<'a>>>, PlanError> {
        let blocks = self.members()?.filter(|(_, member)| as_expression(*member).is_none());
        blocks
            .map(|(kind, blocks)| Ok((kind, if blocks.is_object() { vec![Body(blocks)] } else { blocks.parse()? })))
            .collect::<Result<BTreeMap<_, _>, _>>()
    }

    fn members(self) -> Result<impl Iterator<Item = (Str, Lazy<'a>)>, PlanError> {
        self.0.parse().map(BTreeMap::into_iter)
    }
}

fn as_expression(member: Lazy<'_>) -> Option<Expression<'_>> {
    member.is_object().then(|| member.parse().ok()).flatten()
}
