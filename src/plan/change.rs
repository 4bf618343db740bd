//! What a plan does to one resource instance or output.

use serde::{Deserialize, Deserializer};

use super::values::Masked;
use super::{Lazy, PlanError};
use crate::address::Address;
use crate::value::Value;
use crate::value::json::Text;

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct ResourceChange<'a> {
    /// Unique only together with `deposed`.
    pub address: Address,
    pub module_address: Option<Text<'a>>,
    pub mode: Mode,
    #[serde(rename = "type")]
    pub ty: Text<'a>,
    pub name: Text<'a>,
    #[serde(default, rename = "provider_name")]
    pub provider: Text<'a>,
    pub deposed: Option<Text<'a>>,
    pub previous_address: Option<Address>,
    pub change: Change<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Managed,
    Data,
    Ephemeral,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Change<'a> {
    #[serde(rename = "actions")]
    pub action: Action,
    #[serde(default)]
    before: Lazy<'a>,
    #[serde(default)]
    after: Lazy<'a>,
    #[serde(default)]
    after_unknown: Lazy<'a>,
    #[serde(default)]
    before_sensitive: Lazy<'a>,
    #[serde(default)]
    after_sensitive: Lazy<'a>,
    /// Never shown: an import's id may be the secret itself.
    #[serde(default)]
    importing: Lazy<'a>,
}

impl<'a> Change<'a> {
    /// Null if there was no object. Given names, it decodes only those attributes.
    pub fn before(&self, only: Option<&[&str]>) -> Result<Value, PlanError> {
        Masked::known(self.before, self.before_sensitive).decode(only)
    }

    /// Null if there will be no object. Given names, it decodes only those attributes.
    pub fn after(&self, only: Option<&[&str]>) -> Result<Value, PlanError> {
        Masked { value: self.after, unknown: self.after_unknown, sensitive: self.after_sensitive }.decode(only)
    }

    /// What is left unmarked after and before, of the attributes whose JSON passes a test. The rest is not decoded.
    pub fn exposed(&self, test: &dyn Fn(&str) -> bool) -> Result<[Option<Value>; 2], PlanError> {
        let [before, after] = self.known_values();
        let is_same = before.value.text() == after.value.text();
        Ok([after.exposed(test)?, if is_same { None } else { before.exposed(test)? }])
    }

    /// The known attributes of the new object whose name and JSON pass a test.
    pub fn after_where(&self, test: &dyn Fn(&str, &str) -> bool) -> Result<Value, PlanError> {
        Ok(Masked::known(self.after, self.after_sensitive).decode_where(&|name, json, _| test(name, json))?)
    }

    /// The JSON of the new object, for a search that is quicker than decoding.
    pub fn after_text(&self) -> &'a str {
        self.after.text()
    }

    /// It grows with the number of sensitive parts, and is 0 if there is none.
    pub fn sensitivity(&self) -> usize {
        if self.after_sensitive.may_cover_some() { self.after_sensitive.text().len() } else { 0 }
    }

    pub fn is_import(&self) -> bool {
        self.importing.is_object()
    }

    pub(super) fn masks(&self) -> [Lazy<'a>; 3] {
        [self.after_unknown, self.before_sensitive, self.after_sensitive]
    }

    pub(super) fn known_values(&self) -> [Masked<'a>; 2] {
        [Masked::known(self.before, self.before_sensitive), Masked::known(self.after, self.after_sensitive)]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    NoOp,
    Create,
    Read,
    Update,
    Delete,
    DeleteThenCreate,
    CreateThenDelete,
    Forget,
    CreateThenForget,
    ForgetThenCreate,
    /// Of an ephemeral resource, in OpenTofu.
    Open,
    /// A plan that would take one is refused.
    Unrecognised,
}

const SPELLINGS: [(Action, &[&str]); 11] = [
    (Action::NoOp, &["no-op"]),
    (Action::Create, &["create"]),
    (Action::Read, &["read"]),
    (Action::Update, &["update"]),
    (Action::Delete, &["delete"]),
    (Action::DeleteThenCreate, &["delete", "create"]),
    (Action::CreateThenDelete, &["create", "delete"]),
    (Action::Forget, &["forget"]),
    (Action::CreateThenForget, &["create", "forget"]),
    (Action::ForgetThenCreate, &["forget", "create"]),
    (Action::Open, &["open"]),
];

impl Action {
    /// As the plan lists them.
    pub fn words(self) -> &'static [&'static str] {
        SPELLINGS.iter().find(|(action, _)| *action == self).map_or(&[], |(_, words)| words)
    }

    pub fn destroys(self) -> bool {
        matches!(self, Action::Delete | Action::DeleteThenCreate | Action::CreateThenDelete)
    }
}

impl<'de> Deserialize<'de> for Action {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Action, D::Error> {
        let given = Vec::<Text>::deserialize(deserializer)?;
        let known = SPELLINGS.iter().find(|(_, words)| given.iter().map(|word| &**word).eq(words.iter().copied()));
        Ok(known.map_or(Action::Unrecognised, |(action, _)| *action))
    }
}
