//! Finding the providers that `terraform init` or `tofu init` installed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::deploy::PROVIDER_LOCKS;
use crate::failure::Failure;
use crate::version::Version;

const BINARY_PREFIX: &str = "terraform-provider-";

const SKIPPED_FOLDERS: [&str; 3] = [".git", ".terraform", "node_modules"];

/// One release of a provider.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct ReleaseId {
    /// A source address with no host, in lower case, such as `hashicorp/aws`.
    pub provider: String,
    pub version: Version,
}

/// The binary of each release, or why there is none that can run here.
pub type Installed = BTreeMap<ReleaseId, Result<PathBuf, String>>;

impl ReleaseId {
    /// The provider's type, such as `aws`.
    pub fn name(&self) -> &str {
        self.provider.rsplit('/').next().unwrap_or_default()
    }
}

impl std::fmt::Display for ReleaseId {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} {}", self.provider, self.version)
    }
}

/// What is installed in these folders and in those under them. `data_folder` is the value of `TF_DATA_DIR`.
pub fn find(folders: &[String], data_folder: Option<&str>) -> Result<Installed, Failure> {
    let mut installed = Installed::new();
    for written in folders {
        let folder = Path::new(written);
        fs::read_dir(folder).map_err(|why| Failure::unreadable(written, crate::host::HostError::from(why)))?;
        let mut found = Vec::new();
        add_roots(folder, data_folder, &mut found)?;
        if found.is_empty() {
            found = in_plugin_folder(folder);
        }
        if found.is_empty() {
            let failure = Failure::new(format!("no providers are installed in {written}, or in a folder under it"));
            return Err(failure.help("run `terraform init -backend=false` in each root module first"));
        }
        for (release, binary) in found {
            if !matches!(installed.get(&release), Some(Ok(_))) {
                installed.insert(release, binary);
            }
        }
    }
    Ok(installed)
}

type Found = Vec<(ReleaseId, Result<PathBuf, String>)>;

fn add_roots(folder: &Path, data_folder: Option<&str>, found: &mut Found) -> Result<(), Failure> {
    let mut here = in_plugin_folder(&folder.join(data_folder.unwrap_or(".terraform")).join("providers"));
    if !here.is_empty()
        && let Some(locked) = locked_releases(folder)?
    {
        // An upgrade leaves the older releases behind.
        here.retain(|(release, _)| locked.contains(release));
        for release in locked {
            if !here.iter().any(|(installed, _)| *installed == release) {
                here.push((release, Err("it is in the lock file, but not installed; run `terraform init`".into())));
            }
        }
    }
    found.extend(here);
    // An absolute data folder belongs to one root, and would be found again from every other.
    let data_folder = data_folder.filter(|data_folder| Path::new(data_folder).is_relative());
    for (name, path) in entries(folder) {
        if !SKIPPED_FOLDERS.contains(&name.as_str()) && !path.is_symlink() && path.is_dir() {
            add_roots(&path, data_folder, found)?;
        }
    }
    Ok(())
}

/// `None` if the folder has no lock file.
fn locked_releases(folder: &Path) -> Result<Option<BTreeSet<ReleaseId>>, Failure> {
    let path = folder.join(PROVIDER_LOCKS);
    let Ok(text) = fs::read_to_string(&path) else { return Ok(None) };
    let body = hcl::parse(&text).map_err(|_| Failure::unreadable(&path.to_string_lossy(), "it is not valid HCL"))?;
    let mut releases = BTreeSet::new();
    for block in body.blocks() {
        if let Some((_host, provider)) = block.labels.first().and_then(|label| label.as_str().split_once('/'))
            && let Some(version) = block.body.attributes().find(|attribute| attribute.key() == "version")
            && let hcl::Expression::String(version) = &version.expr
            && let Some(version) = Version::parse(version)
        {
            releases.insert(ReleaseId { provider: provider.to_lowercase(), version });
        }
    }
    Ok(Some(releases))
}

/// The releases under a folder that is laid out as HOST/NAMESPACE/TYPE/VERSION/PLATFORM.
fn in_plugin_folder(folder: &Path) -> Found {
    let mut found = Vec::new();
    for (host, host_folder) in entries(folder) {
        for (namespace, namespace_folder) in entries(&host_folder) {
            for (name, provider_folder) in entries(&namespace_folder) {
                for (version, release_folder) in entries(&provider_folder) {
                    let Some(version) = Version::parse(&version) else { continue };
                    let binary = binary_in(&release_folder);
                    // Any other tree of folders may happen to have a version at this depth.
                    if binary.is_ok() || host.contains('.') {
                        let provider = format!("{namespace}/{name}").to_lowercase();
                        found.push((ReleaseId { provider, version }, binary));
                    }
                }
            }
        }
    }
    found
}

fn binary_in(release_folder: &Path) -> Result<PathBuf, String> {
    let this_platform = platform();
    let files = entries(&release_folder.join(&this_platform));
    if let Some((_, binary)) = files.into_iter().find(|(name, path)| name.starts_with(BINARY_PREFIX) && path.is_file())
    {
        return Ok(binary);
    }
    Err(match entries(release_folder).into_iter().find(|(name, path)| *name != this_platform && path.is_dir()) {
        Some((other, _)) => {
            format!("it is installed for {other}, and this is {this_platform}; run `terraform init` here")
        }
        None => "its program is missing; run `terraform init`".into(),
    })
}

/// Terraform's name for this platform, such as `linux_amd64`.
fn platform() -> String {
    let system = if env::consts::OS == "macos" { "darwin" } else { env::consts::OS };
    let processor = match env::consts::ARCH {
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        "x86" => "386",
        other => other,
    };
    format!("{system}_{processor}")
}

/// The names and paths in a folder, sorted. What is no folder has none.
fn entries(folder: &Path) -> Vec<(String, PathBuf)> {
    let mut entries = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        entries.push((entry.file_name().to_string_lossy().into_owned(), entry.path()));
    }
    entries.sort();
    entries
}
