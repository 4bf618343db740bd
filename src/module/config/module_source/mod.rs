//! The `source` of a module call. This is the only code that takes its text apart.

mod credentials;
mod package;
mod registry_module;
mod remote;

pub use package::{Package, sha256_in_hex};
use registry_module::RegistryModule;
use remote::RemoteModule;

use super::Registry;
use crate::files::path;
use crate::source::Str;

#[derive(Clone, Debug, Default)]
pub struct ModuleSource {
    /// The text in the call. It is empty if that is not known.
    pub written: Str,
    pub kind: SourceKind,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum SourceKind {
    /// The path of a folder, from the calling module's, with forward slashes.
    Local(String),
    Registry(RegistryModule),
    /// A git repository, an archive or a bucket.
    Remote(RemoteModule),
    /// The call has no source, or has one that is computed from something that we cannot see.
    #[default]
    Unknown,
    /// Terraform would refuse it.
    Invalid,
}

impl ModuleSource {
    pub fn parse(written: &str) -> ModuleSource {
        let with_slashes = written.replace('\\', "/");
        let kind = if is_local_path(&with_slashes) {
            SourceKind::Local(with_slashes)
        } else if let Some(module) = RegistryModule::parse(written) {
            SourceKind::Registry(module)
        } else if may_be_remote(&with_slashes) {
            SourceKind::Remote(RemoteModule::parse(written))
        } else {
            SourceKind::Invalid
        };
        ModuleSource { written: written.into(), kind }
    }

    pub fn is_known(&self) -> bool {
        self.kind != SourceKind::Unknown
    }

    pub fn is_in_registry(&self) -> bool {
        matches!(self.kind, SourceKind::Registry(_))
    }

    /// The folder of a local module, given that of the module that calls it.
    pub fn local_folder(&self, caller_folder: &str) -> Option<String> {
        match &self.kind {
            SourceKind::Local(folder) => Some(path::join(caller_folder, folder)),
            _ => None,
        }
    }

    /// The path of a local module, as its call writes it.
    pub fn local_path(&self) -> Option<&str> {
        match &self.kind {
            SourceKind::Local(folder) => Some(folder),
            _ => None,
        }
    }

    /// The branch, tag or commit that `?ref=` names.
    pub fn git_ref(&self) -> Option<&str> {
        match &self.kind {
            SourceKind::Remote(module) => module.git_ref.as_deref(),
            _ => None,
        }
    }

    /// What must be downloaded for it, given the call's `version`. A local module has none.
    pub fn package(&self, version_constraint: Option<&str>) -> Option<Package> {
        match &self.kind {
            SourceKind::Registry(module) => Some(Package::in_registry(module, version_constraint)),
            SourceKind::Remote(module) => Some(Package::remote(module)),
            SourceKind::Local(_) | SourceKind::Unknown | SourceKind::Invalid => None,
        }
    }

    /// The folder within its package. It is empty for the top.
    pub fn subfolder(&self) -> &str {
        match &self.kind {
            SourceKind::Registry(module) => &module.subfolder,
            SourceKind::Remote(module) => &module.subfolder,
            SourceKind::Local(_) | SourceKind::Unknown | SourceKind::Invalid => "",
        }
    }

    /// The one spelling that `terraform init` records. What Terraform would refuse stays as it is written.
    pub fn normal(&self, registry: Registry) -> String {
        match &self.kind {
            SourceKind::Local(folder) => normal_folder(folder),
            SourceKind::Registry(module) => module.normal(registry),
            SourceKind::Remote(module) => module.normal(),
            SourceKind::Unknown | SourceKind::Invalid => self.written.to_string(),
        }
    }

    /// True if this is the source that `terraform init` has recorded. Releases of Terraform and OpenTofu differ in how
    /// they respell a URL, so it is the package and the folder that are compared.
    pub fn is_recorded_as(&self, recorded: &ModuleSource) -> bool {
        match (&self.kind, &recorded.kind) {
            // An address with no host leaves the choice of registry to the program that ran.
            (SourceKind::Registry(own), SourceKind::Registry(recorded)) if own.host.is_none() => {
                own.without_host() == recorded.without_host()
            }
            (SourceKind::Remote(own), SourceKind::Remote(recorded)) => {
                let folder_of = |module: &RemoteModule| path::clean(&format!("./{}", module.subfolder));
                Package::remote(own).name == Package::remote(recorded).name && folder_of(own) == folder_of(recorded)
            }
            _ => self.normal(Registry::default()) == recorded.normal(Registry::default()),
        }
    }

    /// The usual ways to write this source, any of which a policy's pattern may have been written for.
    pub fn spellings(&self, registry: Registry) -> Vec<String> {
        let mut spellings = vec![self.written.to_string(), self.normal(registry)];
        match &self.kind {
            SourceKind::Registry(module) => spellings.extend(module.other_spellings()),
            SourceKind::Remote(module) => spellings.extend(module.other_spellings()),
            SourceKind::Local(_) | SourceKind::Unknown | SourceKind::Invalid => {}
        }
        spellings
    }
}

fn is_local_path(source: &str) -> bool {
    matches!(source.split('/').next(), Some("." | ".."))
}

/// True if it has a scheme, a host or a root, or else three parts, as an address in a registry has.
fn may_be_remote(source: &str) -> bool {
    let package = source.split("//").next().unwrap_or_default();
    let parts: Vec<&str> = package.split('/').collect();
    source.contains(':') || source.starts_with('/') || parts.len() == 3 || parts[0].contains('.')
}

fn normal_folder(folder: &str) -> String {
    if matches!(folder, "." | "..") {
        return folder.into();
    }
    let folder = path::clean(folder);
    if folder.starts_with("../") { folder } else { format!("./{folder}") }
}

/// Splits `package//subfolder`. The subfolder may be empty, and the slashes of a scheme do not start one.
fn split_off_subfolder(address: &str) -> (&str, &str) {
    let after_scheme = address.find("://").map_or(0, |at| at + "://".len());
    match address[after_scheme..].find("//") {
        Some(at) => (&address[..after_scheme + at], &address[after_scheme + at + "//".len()..]),
        None => (address, ""),
    }
}

fn with_subfolder(package: &str, subfolder: &str) -> String {
    if subfolder.is_empty() { package.into() } else { format!("{package}//{}", path::clean(subfolder)) }
}

#[cfg(test)]
mod tests {
    use super::{ModuleSource, Registry, SourceKind};

    #[test]
    fn a_local_path_starts_with_a_whole_dot_or_two() {
        for (written, folder) in [("./a", "/m/a"), ("..\\a", "/a"), (".", "/m"), ("..", "/")] {
            assert_eq!(ModuleSource::parse(written).local_folder("/m").as_deref(), Some(folder));
        }
        assert_eq!(ModuleSource::parse(".hidden/a").local_folder("/m"), None);
        assert_eq!(ModuleSource::parse("modules/a").kind, SourceKind::Invalid);
    }

    #[test]
    fn a_registry_module_takes_the_host_of_the_program() {
        let source = ModuleSource::parse("a/b/aws//modules/c");
        assert_eq!(source.normal(Registry::OpenTofu), "registry.opentofu.org/a/b/aws//modules/c");
        assert!(source.is_recorded_as(&ModuleSource::parse("registry.opentofu.org/a/b/aws//modules/c")));
        assert!(!source.is_recorded_as(&ModuleSource::parse("registry.opentofu.org/a/b/aws")));
    }

    #[test]
    fn a_remote_module_has_its_subfolder_and_ref() {
        let source = ModuleSource::parse("github.com/a/b/c//d?depth=1&ref=feature/x");
        let SourceKind::Remote(module) = &source.kind else { panic!("{source:?} is not remote") };
        assert_eq!((module.url.as_str(), module.subfolder.as_str()), ("https://github.com/a/b.git", "c/d"));
        assert_eq!(source.git_ref(), Some("feature/x"));
    }
}
