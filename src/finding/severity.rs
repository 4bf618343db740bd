//! The one place that decides a finding's severity.
//!
//! It comes from three things, in this order: the rule's level, how certain the finding is, and what `tfgate.hcl`
//! says. Other code sets those three, and only this file combines them.

use serde::{Deserialize, Serialize};

use super::{Finding, Severity};

/// How sure a rule is of what it has found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Certainty {
    /// It fails whatever the unknown or absent values turn out to be.
    Certain,
    /// It fails on an assumption, such as that a block is made at all, or that a name tells what a value is.
    Likely,
    /// It depends on a value that is not known yet, and a plan may tell.
    Undecided,
    /// It depends on a value that even the plan does not know, so no later check will tell.
    UndecidedInPlan,
    /// The policy could not be evaluated.
    Broken,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum Outcome {
    Fail,
    /// It depends on a value that is not known yet.
    Undecided,
}

/// What `tfgate.hcl` says of a rule's level. By default it says nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct LevelSetting {
    /// From `rules`.
    pub level: Option<Severity>,
    /// From `undecided_blocks = "never"`.
    pub undecided_never_blocks: bool,
}

impl Finding {
    pub fn severity(&self) -> Severity {
        self.severity_under(self.level_setting)
    }

    /// The severity that it would have with this setting.
    pub fn severity_under(&self, setting: LevelSetting) -> Severity {
        let default = self.default_severity();
        match (self.outcome(), setting.level) {
            (Outcome::Undecided, _) if setting.undecided_never_blocks => Severity::Note,
            // A level is for failures, so it can only lower what may yet pass.
            (Outcome::Undecided, Some(level)) => default.at_most(level),
            (Outcome::Fail, Some(level)) => level,
            (_, None) => default,
        }
    }

    fn default_severity(&self) -> Severity {
        // Users cannot mend a built-in rule, so only a failure of one may block them.
        let is_users_policy = !self.rule.is_built_in();
        match self.certainty {
            Certainty::Certain => self.level,
            Certainty::Likely => self.level.at_most(Severity::Warning),
            Certainty::UndecidedInPlan if is_users_policy && self.level == Severity::Error => Severity::Error,
            Certainty::Broken if is_users_policy => Severity::Error,
            Certainty::Undecided | Certainty::UndecidedInPlan | Certainty::Broken => Severity::Note,
        }
    }

    pub fn is_error(&self) -> bool {
        self.severity() == Severity::Error
    }

    pub fn outcome(&self) -> Outcome {
        match self.certainty {
            Certainty::Certain | Certainty::Likely => Outcome::Fail,
            Certainty::Undecided | Certainty::UndecidedInPlan => Outcome::Undecided,
            Certainty::Broken if self.rule.is_built_in() => Outcome::Undecided,
            Certainty::Broken => Outcome::Fail,
        }
    }
}
