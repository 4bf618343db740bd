//! Whether the release of a provider that runs is sure to refuse what a schema refuses.

use crate::suggest::Respelling;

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
