//! The state before a plan and the state that it expects after, which have one shape.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::values::Masked;
use super::{Lazy, Mode, Plan, PlanError};
use crate::address::Address;
use crate::source::Str;
use crate::value::Value;
use crate::value::json::Text;

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct PriorState<'a> {
    values: State<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct State<'a> {
    outputs: BTreeMap<Str, StateOutput<'a>>,
    root_module: StateModule<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct StateOutput<'a> {
    value: Lazy<'a>,
    sensitive: Lazy<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct StateModule<'a> {
    address: Option<Text<'a>>,
    resources: Vec<StateResource<'a>>,
    child_modules: Vec<StateModule<'a>>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct StateResource<'a> {
    pub address: Address,
    #[serde(skip)]
    pub module_address: Option<Text<'a>>,
    pub mode: Mode,
    #[serde(rename = "type")]
    pub ty: Text<'a>,
    pub name: Text<'a>,
    #[serde(default, rename = "provider_name")]
    pub provider: Text<'a>,
    #[serde(default)]
    values: Lazy<'a>,
    #[serde(default)]
    sensitive_values: Lazy<'a>,
}

impl<'a> StateResource<'a> {
    /// Given names, it decodes only those attributes.
    pub fn values(&self, only: Option<&[&str]>) -> Result<Value, PlanError> {
        self.masked().decode(only)
    }

    fn masked(&self) -> Masked<'a> {
        Masked::known(self.values, self.sensitive_values)
    }
}

impl<'a> State<'a> {
    pub fn known_values(self) -> impl Iterator<Item = Masked<'a>> {
        let outputs = self.outputs.into_values().map(|output| Masked::known(output.value, output.sensitive));
        let resources = self.root_module.flattened().into_iter().flat_map(|module| module.resources);
        outputs.chain(resources.map(|resource| resource.masked()))
    }
}

impl StateModule<'_> {
    fn flattened(self) -> Vec<Self> {
        let (mut all, mut waiting) = (Vec::new(), vec![self]);
        while let Some(mut module) = waiting.pop() {
            waiting.append(&mut module.child_modules);
            all.push(module);
        }
        all
    }
}

impl<'a> Plan<'a> {
    /// Those read while planning, by address. One that is read only at apply is among the resource changes.
    pub fn data_sources(&self) -> Result<Vec<StateResource<'a>>, PlanError> {
        let mut sources = Vec::new();
        for StateModule { address, resources, .. } in self.prior_state()?.root_module.flattened() {
            let data = resources.into_iter().filter(|resource| resource.mode == Mode::Data);
            sources.extend(data.map(|source| StateResource { module_address: address.clone(), ..source }));
        }
        sources.sort_by(|a, b| a.address.cmp(&b.address));
        Ok(sources)
    }

    /// Whether the state has any managed object, once it has been refreshed.
    pub fn has_prior_objects(&self) -> Result<bool, PlanError> {
        let mut resources = self.prior_state()?.root_module.flattened().into_iter().flat_map(|module| module.resources);
        // Terraform lists there what the plan is about to import, too.
        let imports = self.resource_changes.iter().filter(|resource| resource.change.is_import());
        let imported = imports.map(|resource| &*resource.address).collect::<BTreeSet<_>>();
        Ok(resources.any(|resource| resource.mode == Mode::Managed && !imported.contains(&*resource.address)))
    }

    pub(super) fn prior_state(&self) -> Result<State<'a>, PlanError> {
        self.prior_state.parse().map(|state: PriorState| state.values)
    }
}
