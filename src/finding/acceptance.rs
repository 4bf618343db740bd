//! What may hide or lower a finding, so that a project can accept it.

use serde::Serialize;

use super::{Certainty, Finding};
use crate::source::Str;

/// Where a mandatory policy lies, and which files therefore have no say over it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Mandate {
    /// The folder of the policy's file.
    pub folder: Str,
    /// True for `mandatory_overridable`, which anyone may waive with a reason.
    pub is_overridable: bool,
    pub is_beyond_settings: bool,
    pub is_beyond_baseline: bool,
    pub is_beyond_comments: bool,
}

impl Mandate {
    pub fn new(folder: &str, is_overridable: bool) -> Mandate {
        Mandate {
            folder: folder.into(),
            is_overridable,
            is_beyond_settings: false,
            is_beyond_baseline: false,
            is_beyond_comments: false,
        }
    }
}

/// A way to hide or lower a finding.
#[derive(Clone, Copy)]
pub enum Means {
    /// `rules`, `exclude` and `undecided_blocks` in `tfgate.hcl`.
    Settings,
    WaiverBlock,
    Comment,
    Baseline,
}

/// Why a finding is only counted, and does not block.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[cfg_attr(test, derive(ts_rs::TS), ts(concrete(Text = crate::secrets::Clean)))]
pub enum Suppression<Text = String> {
    /// A `waiver` block in `tfgate.hcl`.
    Waiver {
        reason: Text,
    },
    /// A `tfgate:ignore` comment.
    Inline {
        reason: Text,
    },
    Baseline,
}

impl Finding {
    /// True if no setting, waiver or baseline may hide it or lower it.
    pub fn must_be_mended(&self) -> bool {
        self.certainty == Certainty::Broken || self.is_error() && !self.rule.errors_can_be_waived()
    }

    /// True if it may be hidden or lowered in this way.
    pub fn yields_to(&self, means: Means) -> bool {
        if self.must_be_mended() {
            return false;
        }
        let Some(mandate) = &self.mandate else { return true };
        match means {
            Means::Settings => !mandate.is_beyond_settings,
            Means::WaiverBlock => !mandate.is_beyond_settings || mandate.is_overridable,
            Means::Comment => !mandate.is_beyond_comments || mandate.is_overridable,
            Means::Baseline => !mandate.is_beyond_baseline,
        }
    }

    /// Says in the help why the repository's own files do not get past a mandatory policy.
    pub fn explain_refusal(&mut self) {
        let reason = match &self.mandate {
            Some(_) if self.must_be_mended() => return,
            Some(mandate) if mandate.is_overridable => {
                "this policy lies outside the repository, so only a waiver with a reason makes an exception to it"
            }
            Some(_) => {
                "this policy is mandatory and lies outside the repository, so only a --config from outside makes an \
                 exception to it"
            }
            None => return,
        };
        match &mut self.help {
            Some(help) if help.ends_with(reason) => {}
            Some(help) => *help += &format!("\n{reason}"),
            None => self.help = Some(reason.into()),
        }
    }
}
