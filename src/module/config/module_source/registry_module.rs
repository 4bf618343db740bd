//! A module in a registry: `host/namespace/name/system//subfolder`, in which the host and the subfolder are optional.

use super::remote::{BITBUCKET, GITHUB};
use super::{split_off_subfolder, with_subfolder};
use crate::module::config::registry::{Registry, normal_host};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RegistryModule {
    /// `None` stands for the default registry of the program that runs.
    pub host: Option<String>,
    /// `namespace/name/system`.
    pub package: String,
    /// It is empty for the package's top folder.
    pub subfolder: String,
}

impl RegistryModule {
    pub(super) fn parse(written: &str) -> Option<RegistryModule> {
        if written.contains('?') {
            return None;
        }
        let (address, subfolder) = split_off_subfolder(written);
        let words: Vec<&str> = address.split('/').collect();
        let (host, [namespace, name, system]) = match words[..] {
            [namespace, name, system] => (None, [namespace, name, system]),
            [host, namespace, name, system] => (Some(normal_host(host)), [namespace, name, system]),
            _ => return None,
        };
        if !host.as_deref().is_none_or(is_registry_host) || !is_name(namespace) || !is_name(name) || !is_system(system)
        {
            return None;
        }
        Some(RegistryModule { host, package: format!("{namespace}/{name}/{system}"), subfolder: subfolder.into() })
    }

    pub(super) fn without_host(&self) -> String {
        with_subfolder(&self.package, &self.subfolder)
    }

    /// With a host only if one was written.
    pub(super) fn as_written(&self) -> String {
        match &self.host {
            Some(host) => format!("{host}/{}", self.without_host()),
            None => self.without_host(),
        }
    }

    pub(super) fn normal(&self, registry: Registry) -> String {
        format!("{}/{}", self.host.as_deref().unwrap_or(registry.host()), self.without_host())
    }

    /// A module in a default registry can be written with no host. OpenTofu's registry has the modules of Terraform's
    /// under the same names, so it can be written with Terraform's host too.
    pub(super) fn other_spellings(&self) -> Vec<String> {
        if let Some(host) = &self.host
            && Registry::ALL.iter().all(|registry| registry.host() != host)
        {
            return Vec::new();
        }
        let short = self.without_host();
        vec![short.clone(), format!("{}/{short}", Registry::Terraform.host())]
    }
}

fn is_registry_host(host: &str) -> bool {
    let (name, port) = host.split_once(':').unwrap_or((host, "443"));
    name.contains('.') && !name.contains('@') && port.parse::<u16>().is_ok() && host != GITHUB && host != BITBUCKET
}

fn is_name(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_')
}

fn is_system(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit())
}
