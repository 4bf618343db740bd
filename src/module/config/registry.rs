//! Registries, and the addresses of the providers in them.

/// The registry that an address with no host means, which depends on the program.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Registry {
    #[default]
    Terraform,
    OpenTofu,
}

impl Registry {
    pub const ALL: [Registry; 2] = [Registry::Terraform, Registry::OpenTofu];

    pub fn host(self) -> &'static str {
        match self {
            Registry::Terraform => "registry.terraform.io",
            Registry::OpenTofu => "registry.opentofu.org",
        }
    }

    /// The default registry of the program that wrote these full addresses. If both are named it is OpenTofu's, since
    /// its users often name Terraform's too.
    pub fn behind<'a>(addresses: impl Iterator<Item = &'a str>) -> Option<Registry> {
        let hosts: Vec<&str> = addresses.filter_map(|address| address.split('/').next()).collect();
        [Registry::OpenTofu, Registry::Terraform].into_iter().find(|registry| hosts.contains(&registry.host()))
    }

    /// A provider's address with its host.
    pub fn provider(self, address: &str) -> String {
        if address.split('/').count() == 2 { format!("{}/{address}", self.host()) } else { address.into() }
    }
}

/// A registry's host as Terraform keeps it: in lower case, and without the default port.
pub fn normal_host(written: &str) -> String {
    let host = written.to_lowercase();
    let Some((name, port)) = host.split_once(':') else { return host };
    match port.parse::<u16>() {
        Ok(443) => name.into(),
        Ok(port) => format!("{name}:{port}"),
        Err(_) => host,
    }
}

/// A provider's source in lower case and with its namespace. It has a host only if one was written.
pub fn normal_provider(written: &str) -> String {
    let source = written.to_lowercase();
    match source.split_once('/') {
        None => format!("hashicorp/{source}"),
        Some((host, rest)) if rest.contains('/') => format!("{}/{rest}", normal_host(host)),
        Some(_) => source,
    }
}
