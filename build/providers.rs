//! Lists the files in `providers/`, for `src/knowledge/built_in.rs`.

use std::path::Path;

use crate::{Result, entries};

pub fn as_rust() -> Result<String> {
    let mut names = String::new();
    let mut contents = String::new();
    for (name, _) in entries(Path::new("providers"))? {
        if name.ends_with(".provider") {
            names += &format!("{name:?},");
            contents += &format!("include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/providers/\", {name:?})),");
        }
    }
    Ok(format!(
        "const FILE_NAMES: &[&str] = &[{names}];
        #[cfg(not(target_arch = \"wasm32\"))]
        static CONTENTS: &[&[u8]] = &[{contents}];"
    ))
}
