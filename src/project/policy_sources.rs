//! The entries of `policies` in `tfgate.hcl`: paths, and module sources for the policies that teams share.

use super::settings_body::{SettingsBody, WrittenText};
use crate::module::config::{ModuleSource, Package};
use crate::source::{Fault, Span, Str};
use crate::value::Value;

const SETTING: &str = "policies";

/// Policies that `tfgate fetch` gets.
pub struct PolicySource {
    pub package: Package,
    /// What the source names after `//`.
    pub subfolder: String,
    pub span: Span,
}

#[derive(Default)]
pub struct PolicyPlaces {
    pub paths: Vec<WrittenText>,
    pub sources: Vec<PolicySource>,
}

enum WrittenEntry {
    Text(WrittenText),
    /// As in a module block.
    Call {
        source: WrittenText,
        version: Option<Str>,
    },
}

pub fn read(settings: SettingsBody) -> Result<PolicyPlaces, Fault> {
    let convert = |list: &Value| list.as_items()?.iter().map(|item| written_entry(settings, item)).collect();
    let expected = "a list of strings that are not empty, or of objects with a source and a version";
    let entries: Vec<WrittenEntry> = settings.get(SETTING, expected, convert)?.unwrap_or_default();
    let mut places = PolicyPlaces::default();
    for entry in entries {
        match entry {
            WrittenEntry::Text(written) if !is_plainly_source(&written.text) => places.paths.push(written),
            WrittenEntry::Text(source) => places.sources.push(pinned_source(&source, None)?),
            WrittenEntry::Call { source, version } => places.sources.push(pinned_source(&source, version.as_deref())?),
        }
    }
    Ok(places)
}

fn written_entry(settings: SettingsBody, item: &Value) -> Option<WrittenEntry> {
    let Some(attributes) = item.as_entries() else { return settings.as_text(SETTING, item).map(WrittenEntry::Text) };
    let (mut source, mut version) = (None, None);
    for (name, value) in attributes.iter() {
        match name.as_str() {
            "source" => source = Some(settings.as_text(SETTING, value)?),
            "version" => version = Some(value.as_str()?.clone()),
            _ => return None,
        }
    }
    Some(WrittenEntry::Call { source: source?, version })
}

/// `policies/a/b` and `github.com/a/b` read as sources too, but they are also likely paths, so they stay paths.
fn is_plainly_source(text: &str) -> bool {
    let is_path = text.starts_with(['.', '/']);
    !is_path && (text.contains("::") || text.contains("://") || text.contains("?ref=") || text.starts_with("git@"))
}

fn pinned_source(written: &WrittenText, version: Option<&str>) -> Result<PolicySource, Fault> {
    let source = ModuleSource::parse(&written.text);
    let Some(package) = source.package(version) else {
        let fault = Fault::new(written.span, "this is not the address of a remote module");
        return Err(fault.help("for a file or a folder, write its path as a plain string".to_string()));
    };
    if version.is_some() && !package.is_in_registry() {
        return Err(Fault::new(written.span, "only a module in a registry has a version"));
    }
    // Only the repository can tell a tag from a branch, so `fetch` does that.
    if !package.is_pinned && package.git_ref().is_none() {
        let help = if package.is_in_registry() {
            "give it an exact version, such as version = \"1.2.0\""
        } else {
            "end it with ?ref= and a commit or a tag such as v1.2.0, or for an archive with ?checksum="
        };
        let fault = Fault::new(written.span, "this source of policies is not pinned, so they could change unseen");
        return Err(fault.help(help.to_string()));
    }
    Ok(PolicySource { package, subfolder: source.subfolder().into(), span: written.span })
}

impl PolicySource {
    /// For a `ref` that turned out to be a branch when it was fetched.
    pub fn branch_fault(&self) -> Fault {
        let message = format!("{} names a branch, so its policies could change unseen", self.package.shown);
        Fault::new(self.span, message).help("name a tag or a commit".to_string())
    }
}
