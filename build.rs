//! Embeds `rules/`.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-changed=rules");
    let mut folders = Vec::new();
    for (name, folder) in entries(Path::new("rules"))?.iter().filter(|(_, path)| path.is_dir()) {
        folders.push(format!("Folder {{ name: {name:?}, files: &[{}] }}", files(name, "", folder)?));
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("rules.rs"), format!("&[{}]", folders.join(", ")))?)
}

/// Rust source for the path and the text of each file below a folder, apart from tests.
fn files(top: &str, prefix: &str, folder: &Path) -> io::Result<String> {
    let mut source = String::new();
    for (name, path) in entries(folder)? {
        let name = format!("{prefix}{name}");
        if path.is_dir() {
            source += &files(top, &format!("{name}/"), &path)?;
        } else if !name.ends_with(".policytest.hcl") {
            let path = format!("/rules/{top}/{name}");
            source += &format!("({name:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {path:?}))),");
        }
    }
    Ok(source)
}

/// In order, without hidden files.
fn entries(folder: &Path) -> io::Result<Vec<(String, PathBuf)>> {
    let named = |entry: fs::DirEntry| (entry.file_name().to_string_lossy().into_owned(), entry.path());
    let mut entries = fs::read_dir(folder)?.map(|entry| entry.map(named)).collect::<io::Result<Vec<_>>>()?;
    entries.retain(|(name, _)| !name.starts_with('.'));
    entries.sort();
    Ok(entries)
}
