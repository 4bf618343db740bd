//! Which packages the environments and `tfgate.hcl` need, and who needs each.

use std::collections::{BTreeMap, BTreeSet};

use crate::address::Address;
use crate::deploy::program::opentofu_signs_in;
use crate::driver::{self, Workspace};
use crate::eval::Runtime;
use crate::failure::Failure;
use crate::module::config::{Config, Node, Package};
use crate::project::Environment;
use crate::rules::terraform;
use crate::source::Span;

/// One package, in each of the spellings that were met. There is at least one.
#[derive(Clone)]
pub struct Need {
    pub spellings: Vec<Package>,
}

impl Need {
    pub fn package(&self) -> &Package {
        &self.spellings[0]
    }
}

/// The places in the project that lead to something, each with a call's address. An entry of `policies` has none.
pub type Callers = BTreeMap<Span, Option<Address>>;

#[derive(Default)]
pub struct Survey {
    /// By the package's name: those that no round has taken yet.
    pub needs: BTreeMap<String, Need>,
    /// By the package's name: all that have been met.
    pub callers: BTreeMap<String, Callers>,
    /// The calls whose source or version is computed from something that we cannot see.
    pub unknown_calls: Callers,
    /// The first syntax error of each module that has any, since it may hide calls.
    pub syntax_errors: BTreeSet<Span>,
    /// Why some environments could not be read.
    pub failures: Vec<Failure>,
    /// From the environments that need a package.
    pub opentofu_signs: Vec<String>,
}

/// A call to a module that is not local.
struct RemoteCall {
    /// There is none if the source or the version is not known.
    package: Option<Package>,
    address: Address,
    place: Span,
}

impl Survey {
    pub fn of_policies(workspace: &Workspace) -> Survey {
        let mut survey = Survey::default();
        for source in &workspace.project.policy_sources {
            survey.add(&source.package, source.span, None);
        }
        survey
    }

    /// True if the environment calls a package that is yet to be looked for, and so must be read again.
    pub async fn add_environment(
        &mut self,
        workspace: &Workspace<'_>,
        environment: &Environment,
        ready: &BTreeSet<String>,
    ) -> bool {
        let is_ready = |package: &Package| ready.contains(&package.name);
        let describe = |config: &Config, runtime: &Runtime| {
            (remote_calls(config), first_syntax_errors(config), opentofu_signs_in(config, runtime, workspace.host))
        };
        let followed = driver::follow_calls(workspace, environment, &is_ready, describe).await;
        let (calls, syntax_errors, opentofu_signs) = match followed {
            Ok(found) => found,
            Err(failure) => {
                if self.failures.iter().all(|known| known.message != failure.message) {
                    self.failures.push(failure);
                }
                return false;
            }
        };
        self.syntax_errors.extend(syntax_errors);
        let mut has_new_need = false;
        for RemoteCall { package, address, place } in calls {
            match package {
                Some(package) => has_new_need |= self.add(&package, place, Some(address)),
                None => _ = self.unknown_calls.entry(place).or_insert(Some(address)),
            }
        }
        if has_new_need && self.opentofu_signs.is_empty() {
            self.opentofu_signs = opentofu_signs;
        }
        has_new_need
    }

    /// In order, so that the ranges of one module's versions stay together.
    pub fn take_new_needs(&mut self) -> Vec<Need> {
        let mut needs: Vec<Need> = std::mem::take(&mut self.needs).into_values().collect();
        needs.sort_by(|a, b| a.package().shown.cmp(&b.package().shown));
        needs
    }

    /// False if an earlier round has dealt with the package.
    fn add(&mut self, package: &Package, place: Span, address: Option<Address>) -> bool {
        if !self.callers.contains_key(&package.name) {
            self.needs.insert(package.name.clone(), Need { spellings: vec![package.clone()] });
        }
        self.callers.entry(package.name.clone()).or_default().entry(place).or_insert(address);
        let Some(need) = self.needs.get_mut(&package.name) else { return false };
        if !need.spellings.iter().any(|known| known.is_spelt_as(package)) {
            need.spellings.push(package.clone());
        }
        true
    }
}

fn remote_calls(config: &Config) -> Vec<RemoteCall> {
    let mut calls = Vec::new();
    for node in config.nodes() {
        let Node { site, item } = node;
        let Some(child) = config.sites[site].children.get(&item) else { continue };
        if child.package.is_some() || child.source.is_in_registry() || !child.source.is_known() {
            let place = config.source_in_project(node);
            calls.push(RemoteCall { package: child.package.clone(), address: config.address(node), place });
        }
    }
    calls
}

fn first_syntax_errors(config: &Config) -> Vec<Span> {
    let mut places = Vec::new();
    for site in &config.sites {
        if let Some(finding) = site.module.findings.iter().find(|finding| finding.rule == terraform::SYNTAX) {
            places.push(finding.span);
        }
    }
    places
}
