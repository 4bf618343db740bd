//! Showing values: what a module would provision with some inputs, and the results of expressions.
//!
//! Nothing here sees the host or applies a rule.

mod document;
pub mod expressions;
mod text;
mod views;

pub use document::PreviewDocument;

use crate::failure::Failure;
use crate::module::config::Space;
use crate::module::walk::{BlockInstance, Evaluation, ItemValue};
use crate::packs::Packs;
use crate::policy::View;
use crate::secrets::{Secrets, conceal_in_block};
use crate::source::Str;
use crate::value::{Size, Value};

/// What a module would provision with these inputs.
pub struct Preview<'a> {
    pub evaluation: &'a Evaluation<'a>,
    pub secrets: &'a Secrets,
}

impl<'a> Preview<'a> {
    /// Instances share their values, so what fits in memory may still be too large to show.
    pub fn new(evaluation: &'a Evaluation<'a>, secrets: &'a Secrets) -> Result<Preview<'a>, Failure> {
        let preview = Preview { evaluation, secrets };
        let mut values: Vec<&Value> = evaluation.blocks.iter().map(|block| &block.attributes).collect();
        for space in [Space::Variable, Space::Output] {
            values.extend(preview.root_values(space).into_iter().map(|(_, value)| value));
        }
        let size: Size = values.iter().map(|value| value.size().laid_out()).sum();
        size.check().map_err(|limit| Failure::new(format!("the preview as a whole is {limit}")))?;
        Ok(preview)
    }

    /// The names and values of the root module's variables or outputs.
    fn root_values(&self, space: Space) -> Vec<(Str, &'a Value)> {
        let mut values = Vec::new();
        for ItemValue { item, value, .. } in self.evaluation.root_values() {
            let key = item.key();
            if key.space == space {
                values.push((key.name, value));
            }
        }
        values
    }

    fn views(&self) -> Vec<View> {
        Packs::new(self.evaluation.runtime().files).views(self.evaluation, &|text| self.secrets.has_copy_in(text))
    }

    fn space_of(&self, block: &BlockInstance) -> Space {
        self.evaluation.config().item(block.node).key().space
    }

    /// A block's attributes are shown one by one, but a `value` may be a secret for the sake of its block's `name`.
    fn protected(&self, block: &BlockInstance) -> Value {
        conceal_in_block(&self.evaluation.config().item(block.node).key().kind, &block.attributes)
    }
}

fn attributes_of(block: &Value) -> impl Iterator<Item = (Str, &Value)> {
    block.as_entries().unwrap_or_default().iter().map(|(name, value)| (name.clone(), value))
}
