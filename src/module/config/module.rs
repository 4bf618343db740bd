//! What the files of one folder declare.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::terraform_block::RequiredVersion;
use super::{FeatureUse, Item, Key, Output, Provider, Requirement, Space, Variable, normal_provider};
use crate::finding::Finding;
use crate::source::Str;
use crate::syntax::{Block, Expr};
use crate::value::{Field, Type};

#[derive(Debug, Default)]
pub struct Module {
    pub folder: String,
    /// In the order written. Elsewhere, a number that is called `item` is a position in this list.
    pub items: Vec<Item>,
    /// The position of each item.
    pub index: FxHashMap<Key, usize>,
    pub required_versions: Vec<RequiredVersion>,
    /// By local name.
    pub required_providers: BTreeMap<Str, Requirement>,
    /// The `moved`, `removed` and `import` blocks.
    pub statements: Vec<Block>,
    /// A measure of its size, from the number of its blocks and expressions.
    pub weight: usize,
    pub has_backend: bool,
    /// Its backend is the one that is called `remote`.
    pub has_remote_backend: bool,
    /// The settings of its backend that are no constants.
    pub computed_backend_settings: Vec<Expr>,
    /// The constraints on OpenTofu in its `language` blocks.
    pub opentofu_versions: Vec<RequiredVersion>,
    /// The one workspace that its `cloud` block names.
    pub cloud_workspace: Option<Str>,
    pub has_files: bool,
    /// Some declaration may have been lost or be out of sight, so nothing can be called undeclared.
    pub is_damaged: bool,
    /// That is because a file did not parse, and not just because we cannot see one.
    pub has_syntax_errors: bool,
    /// It is a built-in stand-in for a module that is not on disk, and has only the variables.
    pub is_interface: bool,
    /// Its folder has `.tofu` files, whether or not they were read.
    pub has_tofu_files: bool,
    /// A `.tofu` file has the name of a `.tf` file.
    pub has_replaced_files: bool,
    /// In the order of the text.
    pub feature_uses: Vec<FeatureUse>,
    /// What only an alpha release, an old one or one with a plugin accepts.
    pub unusual_needs: Vec<Finding>,
    /// What is wrong with its files and declarations.
    pub findings: Vec<Finding>,
    pub(super) output_types: OnceCell<Type>,
}

impl Module {
    /// The item with this key, and its position.
    pub fn find(&self, key: &Key) -> Option<(usize, &Item)> {
        let position = *self.index.get(key)?;
        Some((position, &self.items[position]))
    }

    pub(super) fn find_mut(&mut self, key: &Key) -> Option<&mut Item> {
        let position = *self.index.get(key)?;
        Some(&mut self.items[position])
    }

    pub(super) fn push(&mut self, item: Item) {
        self.index.insert(item.key(), self.items.len());
        self.items.push(item);
    }

    pub fn variable(&self, name: &Str) -> Option<&Variable> {
        match self.find(&Key::new(Space::Variable, name))? {
            (_, Item::Variable(variable)) => Some(variable),
            _ => None,
        }
    }

    pub fn variables(&self) -> impl Iterator<Item = &Variable> {
        self.items.iter().filter_map(|item| match item {
            Item::Variable(variable) => Some(variable),
            _ => None,
        })
    }

    pub fn variable_names(&self) -> impl Iterator<Item = &str> {
        self.variables().map(|variable| variable.name.as_str())
    }

    /// Each output, with its position among the items.
    pub fn outputs(&self) -> impl Iterator<Item = (usize, &Output)> {
        self.items.iter().enumerate().filter_map(|(position, item)| match item {
            Item::Output(output) => Some((position, output)),
            _ => None,
        })
    }

    /// The type that one instance has for its caller: an object of its outputs.
    pub fn output_types(&self) -> &Type {
        self.output_types.get_or_init(|| {
            Type::object(self.outputs().map(|(_, output)| Field::required(output.name.clone(), output.ty.concrete())))
        })
    }

    pub fn providers(&self) -> impl Iterator<Item = &Provider> {
        self.items.iter().filter_map(|item| match item {
            Item::Provider(provider) => Some(provider),
            _ => None,
        })
    }

    /// The source address behind a provider's local name.
    pub fn provider_source(&self, name: &str) -> Str {
        match self.required_providers.get(name).and_then(|requirement| requirement.source.as_ref()) {
            Some(source) => normal_provider(source).into(),
            None if name == "terraform" => "terraform.io/builtin/terraform".into(),
            None => normal_provider(name).into(),
        }
    }
}
