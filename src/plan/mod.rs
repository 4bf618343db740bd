//! The JSON that `terraform show -json PLANFILE` prints.
//!
//! Reading checks the whole text, but borrows from it and decodes no value until asked.
//! Nothing here is `Debug`, since any part of a plan may be a secret.

mod change;
mod checks;
mod configuration;
mod counts;
mod error;
mod read;
mod secrets;
mod secrets_in_text;
mod state;
mod values;

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::source::Str;
use crate::value::Value;
use crate::value::json::Text;
pub use change::{Action, Change, Mode, ResourceChange};
pub use checks::{Check, CheckAddress, CheckKind, CheckStatus, Problem};
pub use configuration::{Body, Configuration, Expression, Module, ModuleCall, Output, Provider, Resource, Variable};
pub use counts::Counts;
pub use error::PlanError;
pub use read::without_wrapper;
pub use state::StateResource;
pub use values::Lazy;

/// serde refuses a key that comes twice, so no later copy can replace what was checked.
#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Plan<'a> {
    format_version: Text<'a>,
    /// OpenTofu gives its own version here.
    pub terraform_version: Option<Text<'a>>,
    #[serde(default)]
    pub errored: bool,
    /// Old releases and OpenTofu do not say.
    pub complete: Option<bool>,
    #[serde(default)]
    pub resource_changes: Vec<ResourceChange<'a>>,
    #[serde(default)]
    pub output_changes: BTreeMap<Str, Change<'a>>,
    #[serde(default)]
    pub checks: Vec<Check<'a>>,
    #[serde(default)]
    variables: BTreeMap<Str, GivenVariable<'a>>,
    #[serde(default)]
    deferred_changes: Vec<Lazy<'a>>,
    #[serde(default)]
    action_invocations: Vec<Lazy<'a>>,
    #[serde(default)]
    deferred_action_invocations: Vec<Lazy<'a>>,
    #[serde(default)]
    resource_drift: Lazy<'a>,
    #[serde(default)]
    prior_state: Lazy<'a>,
    #[serde(default)]
    planned_values: Lazy<'a>,
    #[serde(default, rename = "configuration")]
    raw_configuration: Lazy<'a>,
    #[serde(skip)]
    pub configuration: Configuration<'a>,
    #[serde(skip)]
    text: &'a str,
}

#[derive(Deserialize)]
struct GivenVariable<'a> {
    #[serde(borrow, default)]
    value: Lazy<'a>,
}

impl<'a> Plan<'a> {
    /// False for a plan to destroy or to refresh, which a failed condition does not stop.
    pub fn keeps_something(&self) -> bool {
        self.resource_changes.iter().any(|resource| resource.change.action != Action::Delete)
    }

    /// The root module's variables as they were given: not converted, and with no optional attribute filled in.
    ///
    /// For an ephemeral one, a plan holds the default in place of the value, and only OpenTofu says which those are.
    pub fn variables(&self) -> Result<BTreeMap<Str, Value>, PlanError> {
        let declared = &self.configuration.root_module.variables;
        let values = self.variables.iter().map(|(name, given)| {
            let marks = declared.get(name).map(Variable::marks).unwrap_or_default();
            Ok((name.clone(), given.value.decode()?.marked(marks)))
        });
        values.collect::<Result<BTreeMap<_, _>, _>>()
    }
}
