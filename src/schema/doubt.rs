//! Whether the release of a provider that runs is sure to refuse what a schema refuses.

use super::Block;
use crate::suggest::Respelling;
use crate::syntax::Body;

/// Why a refusal is only a warning: a release that has not been learnt may run.
#[derive(Debug)]
pub struct Doubt {
    /// For the finding. It names the release that refuses, and `tfgate learn`.
    pub help: String,
    /// That release may have types, arguments, blocks and attributes that no learnt one has. An unknown name is then
    /// reported only if it is a near miss of a known one.
    pub may_have_other_names: bool,
}

/// The doubts about one type in one root. With `None`, a refusal is an error.
///
/// The two differ with `--schema`, which settles all that it prints, but prints no rules.
#[derive(Clone, Copy, Debug, Default)]
pub struct Doubts<'a> {
    /// About names, types, what is required or computed, and the number of nested blocks.
    pub of_schema: Option<&'a Doubt>,
    /// About an attribute's `check`, `key_check`, `least`, `most` and `refuses_value`, and a block's `relations`.
    pub of_rules: Option<&'a Doubt>,
    /// Neither `--schema` nor a pack describes the type.
    pub is_only_learnt: bool,
}

impl Doubt {
    /// True if a name that no learnt release has is to be left alone, given what it may be a misspelling of.
    pub fn excuses_name(&self, respelling: Option<&Respelling>) -> bool {
        self.may_have_other_names && !respelling.is_some_and(Respelling::is_near_miss)
    }

    pub(super) fn new(refusal: &str, reason: &str) -> Doubt {
        let help = format!("{refusal}, but {reason}; to be sure, run `tfgate learn` after `terraform init`");
        Doubt { help, may_have_other_names: true }
    }
}

/// True if a body has a block, or sets a read-only attribute, that only some of a schema's releases have.
pub(super) fn has_passing_part(body: &Body, schema: &Block) -> bool {
    let is_passing = |name: &str| schema.passing_names.iter().any(|passing| passing == name);
    for argument in &body.attributes {
        let name = &argument.name.text;
        if is_passing(name) && !schema.attributes.get(name).is_some_and(|attribute| attribute.optional) {
            return true;
        }
    }
    for block in &body.blocks {
        let kind = block.generated_kind();
        let content = if block.kind.text == "dynamic" { block.body.blocks_of("content").next() } else { Some(block) };
        let inner = content.zip(schema.blocks.get(kind));
        if is_passing(kind) || inner.is_some_and(|(content, nested)| has_passing_part(&content.body, &nested.block)) {
            return true;
        }
    }
    false
}
