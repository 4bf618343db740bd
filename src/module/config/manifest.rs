//! `modules.json`, where `terraform init` lists the modules that it has installed.

use serde::Deserialize;

use crate::order::Sort;
use crate::version::{Constraint, Version};

#[derive(Default, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Manifest {
    /// In the order of their keys.
    modules: Vec<Installed>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Installed {
    /// The names of the calls that lead to it, joined by dots.
    key: String,
    source: String,
    pub version: Option<String>,
    pub dir: String,
}

impl Manifest {
    /// One that is damaged lists nothing.
    pub fn parse(bytes: &[u8]) -> Manifest {
        let mut manifest: Manifest = serde_json::from_slice(bytes).unwrap_or_default();
        manifest.modules.order_by(|a, b| a.key.cmp(&b.key));
        manifest
    }

    /// What was installed for a call, unless the call has changed since.
    pub fn find(&self, key: &str, source: &str, constraint: Option<&str>) -> Option<&Installed> {
        let installed = &self.modules[self.modules.binary_search_by_key(&key, |module| &module.key).ok()?];
        let wanted = constraint.and_then(Constraint::parse).zip(installed.version.as_deref().and_then(Version::parse));
        let is_current = wanted.is_none_or(|(constraint, version)| constraint.allows(&version));
        (is_current && essence(&installed.source).ends_with(&essence(source))).then_some(installed)
    }
}

/// Terraform records a source in its long form, with a scheme or a registry's host in front.
fn essence(source: &str) -> String {
    let address = source.rsplit("::").next().unwrap_or(source);
    address.replace(".git", "").replace(':', "/").replace("//", "/").to_lowercase()
}
