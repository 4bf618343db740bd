//! The providers whose knowledge comes with tfgate: the files in `providers/`.
//!
//! This has only their names. `Host::read_built_in` gives their contents.

include!(concat!(env!("OUT_DIR"), "/providers.rs"));

/// The name of the file for a source address that has no host and is in lower case, such as `hashicorp/aws`.
pub fn file_name(provider: &str) -> Option<&'static str> {
    let name = format!("{}.provider", provider.replace('/', "."));
    FILE_NAMES.iter().copied().find(|known| *known == name)
}

/// The source address of each provider that has a file.
pub fn providers() -> impl Iterator<Item = String> {
    FILE_NAMES.iter().map(|name| name.trim_end_matches(".provider").replace('.', "/"))
}
