//! Finding the providers that are installed.

use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::version::Version;

/// One release of a provider, on this machine.
pub struct Installed {
    /// A source address with no host, in lower case, such as `hashicorp/aws`.
    pub provider: String,
    pub version: Version,
    pub binary: PathBuf,
}

impl Installed {
    /// Its type, such as `aws`.
    pub fn name(&self) -> &str {
        self.provider.rsplit('/').next().unwrap_or_default()
    }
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

/// The releases under a folder that is laid out as HOST/NAMESPACE/TYPE/VERSION/PLATFORM.
pub fn in_plugin_folder(folder: &Path) -> Vec<Installed> {
    let mut found = Vec::new();
    for (_, host) in entries(folder) {
        for (namespace, namespace_folder) in entries(&host) {
            for (name, provider_folder) in entries(&namespace_folder) {
                for (version, release_folder) in entries(&provider_folder) {
                    let Some(version) = Version::parse(&version) else { continue };
                    let files = entries(&release_folder.join(platform()));
                    if let Some((_, binary)) =
                        files.into_iter().find(|(file, _)| file.starts_with("terraform-provider-"))
                    {
                        found.push(Installed {
                            provider: format!("{namespace}/{name}").to_lowercase(),
                            version,
                            binary,
                        });
                    }
                }
            }
        }
    }
    found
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
