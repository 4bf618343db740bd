//! The addresses of providers, and what no provider tells of itself: which others it is like, and which of its majors
//! have ended. `lineage.json` has those facts.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::source::Str;
use crate::version::Version;

/// Terraform's registry and OpenTofu's serve the same provider under one namespace and type.
const PUBLIC_HOSTS: [&str; 2] = ["registry.terraform.io/", "registry.opentofu.org/"];

#[derive(Default, Deserialize)]
struct Lineage {
    /// The providers in each of these are builds of those in another namespace.
    mirrored_namespaces: BTreeMap<Str, Str>,
    /// Each of these has the versions of another provider, and all that the other has, but more besides.
    variants: BTreeMap<Str, Str>,
    /// The last release of each major that has ended.
    last_releases: BTreeMap<Str, Vec<Str>>,
}

static LINEAGE: LazyLock<Lineage> = LazyLock::new(|| {
    let lineage = serde_json::from_str(include_str!("lineage.json"));
    debug_assert!(lineage.is_ok());
    lineage.unwrap_or_default()
});

/// The last two parts of a provider's source address.
pub fn without_host(source: &str) -> &str {
    source.rmatch_indices('/').nth(1).map_or(source, |(at, _)| &source[at + 1..])
}

/// It keeps the host of a private registry, whose `hashicorp/aws` may be anything.
pub fn without_public_host(source: &str) -> &str {
    PUBLIC_HOSTS.iter().find_map(|host| source.strip_prefix(host)).unwrap_or(source)
}

/// The provider that this one is a build of, which is usually itself.
pub fn original(provider: &str) -> Str {
    if let Some((namespace, ty)) = provider.split_once('/')
        && let Some(original_namespace) = LINEAGE.mirrored_namespaces.get(namespace)
    {
        return format!("{original_namespace}/{ty}").into();
    }
    provider.into()
}

/// True if what is learnt of `other` is likely to hold for a provider of which nothing is learnt.
pub fn resembles(provider: &str, other: &str) -> bool {
    if let Some(base) = LINEAGE.variants.get(provider) {
        return base == other;
    }
    // Without a `required_providers` entry Terraform assumes HashiCorp's namespace, from which some providers have moved.
    provider.strip_prefix("hashicorp/").is_some_and(|ty| other.rsplit('/').next() == Some(ty))
}

pub fn is_last_of_major(provider: &str, version: &Version) -> bool {
    let Some(last_releases) = LINEAGE.last_releases.get(provider) else { return false };
    last_releases.iter().any(|last| Version::parse(last).as_ref() == Some(version))
}
