//! The `secrets/*` rules, for any provider: secrets that are written into source, or left where anyone can read them.
//!
//! What a mark or a key's own heading proves is an error. What only a name suggests is a warning.

mod exposed;
mod literal;
mod variables;
mod written;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::address::Address;
use crate::finding::{Finding, Severity};
use crate::inventory::Change;
use crate::module::config::ModuleSource;
use crate::plan;
use crate::rules::secrets as rule;
use crate::secrets::{Embedded, Secrets};
use crate::source::Span;
use crate::value::{Path, PathStep};

/// `secrets` must hold those of the change already. It gains the literals that the findings point at.
pub fn findings(change: Change, secrets: &mut Secrets) -> Vec<Finding> {
    let mut modules = Vec::new();
    if let Some(file) = change.plan() {
        PlannedModule::gather(&file.plan.configuration.root_module, String::new(), Some(".".into()), &mut modules);
    }
    let mut found = literal::findings(change, &modules, secrets);
    found.extend(variables::findings(change));
    found.extend(exposed::findings(change, &modules, secrets));

    found.sort_by_key(|finding| finding.severity());
    let (mut spans, mut addresses) = (FxHashSet::default(), FxHashSet::default());
    found.retain(|finding| {
        let address = without_keys(finding.address.as_deref().unwrap_or_default());
        let is_new_place = finding.span.is_none() || spans.insert(finding.span);
        let is_new_address = addresses.insert((finding.rule.clone(), address));
        is_new_place && (is_new_address || finding.rule == rule::HARD_CODED && !finding.span.is_none())
    });
    found
}

/// A module in a plan's configuration.
struct PlannedModule<'a> {
    /// Such as `module.a.module.b.`, and empty for the root.
    prefix: String,
    /// Relative to the root. `None` for someone else's code, which `init` downloaded.
    folder: Option<String>,
    module: &'a plan::Module<'a>,
}

impl<'a> PlannedModule<'a> {
    fn gather(module: &'a plan::Module<'a>, prefix: String, folder: Option<String>, all: &mut Vec<Self>) {
        all.push(PlannedModule { prefix: prefix.clone(), folder: folder.clone(), module });
        for (name, call) in &module.module_calls {
            let folder = folder.as_ref().and_then(|folder| ModuleSource::parse(&call.source).local_folder(folder));
            PlannedModule::gather(&call.module, format!("{prefix}module.{name}."), folder, all);
        }
    }

    /// Every resource, by its address without keys.
    fn bodies<'m>(modules: &'m [Self]) -> FxHashMap<String, (&'m Self, plan::Body<'a>)> {
        let all = modules.iter().flat_map(|within| {
            let resources = within.module.resources.iter();
            resources.map(move |resource| (within.prefix.clone() + &resource.address, (within, resource.expressions)))
        });
        all.collect()
    }
}

fn without_keys(address: &str) -> String {
    Address::from(address).without_keys().to_string()
}

fn is_user_data(name: &str) -> bool {
    let name = name.strip_suffix("_base64").unwrap_or(name);
    USER_DATA_NAMES.contains(&name)
}

const USER_DATA_NAMES: [&str; 6] =
    ["user_data", "user-data", "userdata", "custom_data", "metadata_startup_script", "startup-script"];

fn in_user_data(secret: Embedded, span: Span, address: String) -> Finding {
    let (severity, message) = match secret {
        Embedded::PrivateKey => (Severity::Error, "this user data holds a private key"),
        Embedded::Token => (Severity::Warning, "this user data holds a token, going by its shape"),
        Embedded::Password => (Severity::Warning, "this user data seems to hold a password or a token"),
    };
    let help = "any process on the machine can read user data; have the machine fetch the secret when it boots";
    Finding::new(rule::USER_DATA, span, message).level(severity).address(address).help(help.to_string())
}

fn attribute_names(path: &Path) -> impl Iterator<Item = &str> {
    path.0.iter().filter_map(|step| if let PathStep::Attribute(name) = step { Some(name.as_str()) } else { None })
}
