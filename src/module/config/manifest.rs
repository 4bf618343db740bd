//! `modules.json`, where `terraform init` lists the modules that it has installed.

use serde::Deserialize;

use super::ModuleSource;
use crate::address::Address;
use crate::eval::Runtime;
use crate::files::{Unread, path};
use crate::host::HostError;
use crate::source::{Fault, Span};
use crate::version::{Constraint, Version};

#[derive(Default)]
pub struct Manifest {
    /// In the order of their keys.
    modules: Vec<Installed>,
    /// The file is not loaded yet, so there is no telling what is installed.
    pub is_pending: bool,
}

/// Terraform accepts a document in which any of these parts is null or missing.
#[derive(Deserialize)]
struct Document {
    #[serde(rename = "Modules")]
    modules: Option<Vec<Option<Installed>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub struct Installed {
    /// The names of the calls that lead to it, joined by dots.
    key: String,
    source: String,
    pub version: Option<String>,
    /// Its folder, from the root module's.
    pub dir: String,
}

impl Manifest {
    /// Reads the manifest in a data folder. A damaged one ends the run, since its modules would go unchecked.
    pub fn read(runtime: &Runtime, data_folder: &str) -> Manifest {
        let file = path::join(data_folder, "modules/modules.json");
        let cause = match runtime.files.bytes(&file) {
            Ok(bytes) => match Manifest::parse(&bytes) {
                Ok(manifest) => return manifest,
                Err(error) => format!("it is damaged at line {}", error.line()),
            },
            Err(Unread::Pending) => return Manifest { is_pending: true, ..Manifest::default() },
            Err(why) if is_not_installed(&why) => return Manifest::default(),
            Err(why) => why.to_string(),
        };
        let message = format!("cannot read {}: {cause}", runtime.files.display(&file));
        runtime.halt(Fault::new(Span::NONE, message).help("remove it, and run terraform init again".to_string()));
        Manifest::default()
    }

    fn parse(bytes: &[u8]) -> serde_json::Result<Manifest> {
        if bytes.is_empty() {
            return Ok(Manifest::default());
        }
        let document: Option<Document> = serde_json::from_slice(bytes)?;
        let listed = document.and_then(|document| document.modules).unwrap_or_default();
        let mut modules: Vec<Installed> = listed.into_iter().flatten().collect();
        modules.sort_by(|a, b| a.key.cmp(&b.key));
        Ok(Manifest { modules, is_pending: false })
    }

    /// What was installed for a call, unless its source or its version has changed since.
    pub fn find(&self, call: &Address, source: &ModuleSource, constraint: Option<&str>) -> Option<&Installed> {
        let key = call.calls().join(".");
        let position = self.modules.binary_search_by(|module| module.key.cmp(&key)).ok()?;
        let installed = &self.modules[position];
        if let Some(constraint) = constraint.and_then(Constraint::parse)
            && let Some(version) = installed.version.as_deref().and_then(Version::parse)
            && !constraint.allows(&version)
        {
            return None;
        }
        if source.is_recorded_as(&ModuleSource::parse(&installed.source)) { Some(installed) } else { None }
    }
}

/// True if a path could not be read just because `terraform init` has put nothing there.
pub fn is_not_installed(why: &Unread) -> bool {
    matches!(why, Unread::Outside | Unread::Failed(HostError::NotFound | HostError::NotADirectory))
}
