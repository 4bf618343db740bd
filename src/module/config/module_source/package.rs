//! What one download brings: a repository at a ref, an archive, or a release in a registry.
//!
//! Calls that differ only in their subfolder, their spelling or their credentials have the same package.

use sha2::{Digest, Sha256};

use super::credentials::{self, SplitUrl};
use super::registry_module::RegistryModule;
use super::remote::{BITBUCKET, GITHUB, RemoteModule, sorted_query};
use crate::files::path;
use crate::module::config::Registry;
use crate::version::pinned_version;

const LONGEST_LABEL: usize = 40;
/// Enough that nobody can make up a source with the same name as another.
const HASH_DIGITS: usize = 16;

/// Not `Debug`, since its address may hold credentials.
#[derive(Clone)]
pub struct Package {
    /// Such as `vpc-0123456789abcdef`. It is the same for every spelling and on every machine.
    pub name: String,
    /// The source and version, without credentials.
    pub shown: String,
    /// As far as the text tells, it always stands for the same files.
    pub is_pinned: bool,
    origin: Origin,
}

#[derive(Clone, PartialEq)]
enum Origin {
    Registry { module: RegistryModule, constraint: Option<String> },
    Remote(RemoteModule),
}

impl Package {
    pub(super) fn in_registry(module: &RegistryModule, constraint: Option<&str>) -> Package {
        let module = RegistryModule { subfolder: String::new(), ..module.clone() };
        let exact_version = constraint.and_then(pinned_version);
        let versions = exact_version.as_deref().or(constraint).unwrap_or_default();
        // OpenTofu's registry has the modules of Terraform's under the same names.
        let address = match &module.host {
            Some(host) if Registry::ALL.iter().all(|registry| registry.host() != host) => module.as_written(),
            _ => module.without_host(),
        };
        let label = module.package.split('/').nth(1).unwrap_or_default();
        Package {
            name: name_of(label, &format!("registry {address} {}", versions.replace(' ', ""))),
            shown: format!("{address} {versions}").trim_end().into(),
            is_pinned: exact_version.is_some(),
            origin: Origin::Registry { module, constraint: constraint.map(String::from) },
        }
    }

    pub(super) fn remote(module: &RemoteModule) -> Package {
        let url = module.url.trim_end_matches('/').to_string();
        let module = RemoteModule { url, subfolder: String::new(), ..module.clone() };
        let Some(url) = SplitUrl::parse(&module.url) else {
            let name = name_of("package", &module.normal());
            let shown = credentials::without_credentials(&module.url);
            return Package { name, shown, is_pinned: false, origin: Origin::Remote(module) };
        };
        let label = path::file_name(url.path).split('.').next().unwrap_or_default();
        Package {
            name: name_of(label, &identity_of(&module, &url)),
            shown: credentials::without_credentials(&module.normal()),
            is_pinned: names_fixed_files(&module),
            origin: Origin::Remote(module),
        }
    }

    /// The `source` of a call to one of its folders. It may hold credentials.
    pub fn source_of(&self, subfolder: &str) -> String {
        match &self.origin {
            Origin::Registry { module, .. } => {
                RegistryModule { subfolder: subfolder.into(), ..module.clone() }.as_written()
            }
            Origin::Remote(module) => RemoteModule { subfolder: subfolder.into(), ..module.clone() }.normal(),
        }
    }

    /// The `version` of a call to it.
    pub fn version_constraint(&self) -> Option<&str> {
        match &self.origin {
            Origin::Registry { constraint, .. } => constraint.as_deref(),
            Origin::Remote(_) => None,
        }
    }

    /// One release of the same module in a registry.
    pub fn at_version(&self, version: &str) -> Option<Package> {
        match &self.origin {
            Origin::Registry { module, .. } => Some(Package::in_registry(module, Some(version))),
            Origin::Remote(_) => None,
        }
    }

    pub fn is_in_registry(&self) -> bool {
        matches!(self.origin, Origin::Registry { .. })
    }

    /// False if its URL cannot be taken apart, so that there is no telling which part is a password.
    pub fn is_well_formed(&self) -> bool {
        !matches!(&self.origin, Origin::Remote(module) if SplitUrl::parse(&module.url).is_none())
    }

    pub fn is_spelt_as(&self, other: &Package) -> bool {
        self.origin == other.origin
    }

    /// The branch, tag or commit that it names.
    pub fn git_ref(&self) -> Option<String> {
        match &self.origin {
            Origin::Remote(module) if module.is_in_git() => module.parameter("ref"),
            _ => None,
        }
    }

    /// Takes its own credentials, and those of any URL, out of what a program has said about it.
    pub fn hide_credentials(&self, text: &str) -> String {
        let text = credentials::hide_in_urls(text);
        match &self.origin {
            Origin::Remote(module) => credentials::hide_copies(module, &text),
            Origin::Registry { .. } => text,
        }
    }
}

/// A text that is the same for all the spellings of a package.
fn identity_of(module: &RemoteModule, url: &SplitUrl) -> String {
    let host = url.host.to_lowercase();
    let getter = module.getter.as_deref().unwrap_or(url.scheme);
    let mut scheme = url.scheme;
    let mut path = url.path;
    if module.is_in_git() && scheme != "file" {
        path = path.strip_suffix(".git").unwrap_or(path);
        // On other servers, one path may lead to different repositories by SSH and by HTTPS.
        if scheme == "ssh" && (host == GITHUB || host == BITBUCKET) {
            scheme = "https";
        }
    }
    let query = sorted_query(module.query.as_deref().unwrap_or_default());
    let mut parameters = Vec::new();
    for parameter in query.split('&') {
        let (key, _) = parameter.split_once('=').unwrap_or_default();
        let is_depth = key == "depth" && module.is_in_git();
        if !key.is_empty() && !is_depth && !credentials::is_credential_parameter(key) {
            parameters.push(parameter);
        }
    }
    format!("{getter}::{scheme}://{host}{path}?{}", parameters.join("&"))
}

fn names_fixed_files(module: &RemoteModule) -> bool {
    if module.is_in_git() {
        return module.parameter("ref").is_some_and(|name| is_commit(&name) || is_release(&name));
    }
    let is_version_in_bucket = module.getter.as_deref() == Some("s3") && module.parameter("version").is_some();
    // `checksum=file:URL` names a list of checksums, which can change with the archive.
    let has_checksum = module.parameter("checksum").is_some_and(|checksum| !checksum.starts_with("file:"));
    is_version_in_bucket || has_checksum || module.parameter("digest").is_some()
}

fn is_commit(git_ref: &str) -> bool {
    git_ref.len() >= 7 && git_ref.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// True for `v1.2` and `vpc-1.2.0`. Tags such as `v1` and `stable` are often moved.
fn is_release(git_ref: &str) -> bool {
    git_ref.as_bytes().windows(3).any(|part| part[0].is_ascii_digit() && part[1] == b'.' && part[2].is_ascii_digit())
}

/// The label is for people. It keeps to the characters that every file system treats alike.
fn name_of(label: &str, identity: &str) -> String {
    let mut name = String::new();
    for character in label.chars().take(LONGEST_LABEL) {
        name.push(if character.is_ascii_alphanumeric() { character.to_ascii_lowercase() } else { '-' });
    }
    if name.is_empty() {
        name.push_str("package");
    }
    format!("{name}-{}", &sha256_in_hex(identity.as_bytes())[..HASH_DIGITS])
}

pub fn sha256_in_hex(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use super::Package;
    use crate::module::config::ModuleSource;

    fn package(source: &str, version: Option<&str>) -> Package {
        ModuleSource::parse(source).package(version).unwrap()
    }

    #[test]
    fn spellings_subfolders_and_credentials_make_no_other_package() {
        let name = package("github.com/a/b?ref=x/y", None).name;
        for source in [
            "git::https://GitHub.com/a/b/?ref=x%2Fy",
            "git::https://me:secret@github.com/a/b.git//c?depth=1&ref=x/y",
            "git@github.com:a/b.git?ref=x/y&sshkey=AAAA",
        ] {
            assert_eq!(package(source, None).name, name, "{source}");
        }
        assert_eq!(package("a/b/c//d", Some("= 1.2")).name, package("registry.terraform.io/a/b/c", Some("1.2.0")).name);
    }

    #[test]
    fn another_host_ref_or_version_makes_another_package() {
        let sources = [
            ("git::https://example.com/a/b?ref=v1", None),
            ("git::https://example.com/a/b?ref=v2", None),
            ("git::https://example.org#@example.com/a/b?ref=v1", None),
            ("git::ssh://example.com/a/b?ref=v1", None),
            ("git::file:///a/b", None),
            ("git::file:///a/b.git", None),
            ("https://example.com/a/b?id=1", None),
            ("https://example.com/a/b?id=2", None),
            ("a/b/c", None),
            ("a/b/c", Some("1.0.0")),
            ("a/b/c", Some("~> 1.0.0")),
            ("example.com/a/b/c", Some("1.0.0")),
        ];
        let names: std::collections::BTreeSet<_> =
            sources.iter().map(|(source, version)| package(source, *version).name).collect();
        assert_eq!(names.len(), sources.len());
    }

    #[test]
    fn only_a_commit_a_release_or_a_checksum_pins() {
        for query in ["?ref=v1.2.0", "?ref=9facf9f", "?depth=1&ref=vpc/1.2"] {
            assert!(package(&format!("github.com/a/b{query}"), None).is_pinned, "{query}");
        }
        for query in ["", "?ref=main", "?ref=v1", "?ref=feature/x"] {
            assert!(!package(&format!("github.com/a/b{query}"), None).is_pinned, "{query}");
        }
        assert!(package("https://example.com/a.zip?checksum=sha256:00", None).is_pinned);
        assert!(!package("https://example.com/a-1.2.0.zip", None).is_pinned);
    }
}
