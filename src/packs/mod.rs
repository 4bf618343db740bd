//! The built-in packs: the folders of `rules/`, embedded by `build.rs`. `docs/packs.md` describes their format.

pub mod catalogue;
mod judge;
mod manifest;
mod schema;

use std::sync::LazyLock;

pub use judge::Packs;
pub use manifest::Pack;
pub use schema::schemas;

use crate::module::config::Interface;

/// A folder of `rules/`.
pub struct Folder {
    pub name: &'static str,
    /// The path within the folder and the text of each file, in order.
    pub files: &'static [(&'static str, &'static str)],
}

const FOLDERS: &[Folder] = include!(concat!(env!("OUT_DIR"), "/rules.rs"));

impl Folder {
    pub fn file(&self, name: &str) -> Option<&'static str> {
        self.files.iter().find(|(path, _)| *path == name).map(|(_, text)| *text)
    }
}

/// The folders that have a manifest.
pub fn all() -> &'static [Pack] {
    static PACKS: LazyLock<Vec<Pack>> = LazyLock::new(|| FOLDERS.iter().filter_map(Pack::read).collect());
    &PACKS
}

/// The interface of each module's pack that has one.
pub fn interfaces() -> Vec<Interface> {
    all().iter().filter_map(|pack| Interface::new(pack.folder.name, pack.module.as_ref()?, pack.folder.files)).collect()
}
