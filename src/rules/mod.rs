//! The rules: one table of those that are built in, and the type that names any rule.
//!
//! `build/` makes the table from the folder `rules/`. A rule that is written in Rust gets a constant from its section
//! of `rules.md`: the section `duplicate-key` in `rules/lint/rules.md` is `rules::lint::DUPLICATE_KEY`.
//! A section that no code reports is therefore an unused constant, which the compiler warns of.

pub mod description;
mod table;

use std::fmt;

use serde::{Deserialize, Serialize};
pub use table::{BuiltInRule, Group, PolicyBlock};

use crate::source::Str;

include!(concat!(env!("OUT_DIR"), "/rules.rs"));

/// What the id of every user's policy starts with.
pub const POLICY_PREFIX: &str = "policy/";

/// A built-in rule, or one of the user's policies.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Rule(Identity);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Identity {
    /// A row of `TABLE`.
    BuiltIn(usize),
    /// The whole id.
    Policy(Str),
}

/// The order is from the gravest to the mildest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum Severity {
    /// Blocks.
    Error,
    Warning,
    Note,
}

impl Severity {
    pub fn is_milder_than(self, other: Severity) -> bool {
        self > other
    }

    /// The milder of the two.
    pub fn at_most(self, limit: Severity) -> Severity {
        self.max(limit)
    }
}

impl Rule {
    const fn at_row(row: usize) -> Rule {
        Rule(Identity::BuiltIn(row))
    }

    pub fn all_built_in() -> impl Iterator<Item = Rule> {
        (0..TABLE.len()).map(Rule::at_row)
    }

    pub fn of_policy(name: &str) -> Rule {
        Rule(Identity::Policy(Str::from_iter([POLICY_PREFIX, name])))
    }

    /// Its row in the table. A user's policy has none.
    pub fn built_in(&self) -> Option<&'static BuiltInRule> {
        match self.0 {
            Identity::BuiltIn(row) => Some(&TABLE[row]),
            Identity::Policy(_) => None,
        }
    }

    pub fn is_built_in(&self) -> bool {
        self.built_in().is_some()
    }

    /// Such as `lint/duplicate-key`.
    pub fn id(&self) -> &str {
        match &self.0 {
            Identity::BuiltIn(row) => TABLE[*row].id,
            Identity::Policy(id) => id,
        }
    }

    /// The part of its id before the slash.
    pub fn group(&self) -> &str {
        self.id().split_once('/').map_or("", |(group, _)| group)
    }

    /// The part of its id after the slash.
    pub fn name(&self) -> &str {
        self.id().split_once('/').map_or("", |(_, name)| name)
    }

    /// True if it reports what Terraform or a provider would report itself.
    pub fn is_terraforms_own(&self) -> bool {
        self.group() == "terraform"
    }

    /// True if it reports something that Terraform accepts but that nobody meant.
    pub fn is_lint(&self) -> bool {
        self.group() == "lint"
    }

    /// The severity of a certain failure. A policy is mandatory unless it says otherwise.
    pub fn level(&self) -> Severity {
        self.built_in().map_or(Severity::Error, |row| row.level)
    }

    pub fn errors_can_be_waived(&self) -> bool {
        self.built_in().is_none_or(|row| row.errors_can_be_waived)
    }

    /// The other names that it answers to in `tfgate.hcl`, in a waiver and in `tfgate rules`.
    pub fn aliases(&self) -> &'static [&'static str] {
        self.built_in().map_or(&[], |row| row.aliases)
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.id())
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.id())
    }
}
