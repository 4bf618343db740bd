//! Lists the files in `providers/`.

use std::path::Path;

use crate::{Result, entries};

/// For `src/knowledge/built_in.rs`.
pub fn names_as_rust() -> Result<String> {
    Ok(format!("const FILE_NAMES: &[&str] = &{:?};", file_names()?))
}

/// For `src/host/native/built_in.rs`.
pub fn contents_as_rust() -> Result<String> {
    let mut rust = String::from("static FILES: &[(&str, &[u8])] = &[");
    for name in file_names()? {
        let path = format!("/providers/{name}");
        rust += &format!("({name:?}, include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {path:?}))),");
    }
    Ok(rust + "];")
}

fn file_names() -> Result<Vec<String>> {
    let names = entries(Path::new("providers"))?.into_iter().map(|(name, _)| name);
    Ok(names.filter(|name| name.ends_with(".provider")).collect())
}
