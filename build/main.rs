//! Turns the folder `rules/` into the table of built-in rules, which `src/rules/mod.rs` includes. It also lists
//! the built-in providers, and the differences between releases.
//!
//! A rule that is malformed, or a policy that has no page, stops the build.

mod pages;
mod policies;
mod providers;
mod releases;
mod table;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs, io, process};

use pages::Chapter;
use policies::PolicyBlock;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// One folder of `rules/`.
struct Group {
    name: String,
    /// The path within the folder of each file that is embedded.
    files: Vec<String>,
    chapter: Chapter,
    blocks: Vec<PolicyBlock>,
}

impl Group {
    fn read(name: String, folder: &Path) -> Result<Group> {
        let mut files = Vec::new();
        find_embedded_files(folder, "", &mut files)?;
        let page = fs::read_to_string(folder.join("rules.md")).map_err(|error| format!("rules.md: {error}"))?;
        let chapter = Chapter::parse(&page).map_err(|error| format!("rules.md: {error}"))?;
        let blocks = policies::read(&name, folder, &files)?;
        Ok(Group { name, files, chapter, blocks })
    }

    fn is_pack(&self) -> bool {
        self.files.iter().any(|file| file == "pack.hcl")
    }
}

fn main() {
    println!("cargo::rerun-if-changed=rules");
    println!("cargo::rerun-if-changed=providers");
    println!("cargo::rerun-if-changed={}", releases::TABLE);
    if let Err(error) = write_table() {
        eprintln!("error: {error}");
        process::exit(1);
    }
}

fn write_table() -> Result<()> {
    let mut groups = Vec::new();
    for (name, folder) in entries(Path::new("rules"))? {
        if folder.is_dir() {
            groups.push(Group::read(name.clone(), &folder).map_err(|error| format!("in rules/{name}: {error}"))?);
        }
    }
    // Lists show the rules for any change first, and then the packs.
    groups.sort_by_key(Group::is_pack);
    fs::write(Path::new(&env::var("OUT_DIR")?).join("rules.rs"), table::as_rust(&groups)?)?;
    fs::write(Path::new(&env::var("OUT_DIR")?).join("providers.rs"), providers::names_as_rust()?)?;
    fs::write(Path::new(&env::var("OUT_DIR")?).join("provider_files.rs"), providers::contents_as_rust()?)?;
    fs::write(Path::new(&env::var("OUT_DIR")?).join("features.rs"), releases::as_rust()?)?;
    Ok(())
}

/// Tests are left out, and so is `rules.md`, whose text goes into the table.
fn find_embedded_files(folder: &Path, prefix: &str, files: &mut Vec<String>) -> io::Result<()> {
    for (name, path) in entries(folder)? {
        if path.is_dir() {
            find_embedded_files(&path, &format!("{prefix}{name}/"), files)?;
        } else if name != "rules.md" && !name.ends_with(".policytest.hcl") {
            files.push(format!("{prefix}{name}"));
        }
    }
    Ok(())
}

/// The names and paths in a folder, in order, without hidden files.
fn entries(folder: &Path) -> io::Result<Vec<(String, PathBuf)>> {
    let mut entries = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if !name.starts_with('.') {
            entries.push((name, entry.path()));
        }
    }
    entries.sort();
    Ok(entries)
}
