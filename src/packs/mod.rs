//! The built-in packs: the folders of `rules/`, embedded by `build/`. `docs/packs.md` describes their format.

mod judge;
mod manifest;
mod schema;

use std::sync::LazyLock;

pub use judge::Packs;
pub use manifest::Pack;
pub use schema::schemas;

use crate::module::config::Interface;
use crate::rules::GROUPS;

/// The folders that have a manifest.
pub fn all() -> &'static [Pack] {
    static PACKS: LazyLock<Vec<Pack>> = LazyLock::new(|| GROUPS.iter().filter_map(Pack::read).collect());
    &PACKS
}

/// The interface of each module's pack that has one.
pub fn interfaces() -> Vec<Interface> {
    all().iter().filter_map(|pack| Interface::new(pack.group.name, pack.module.as_ref()?, pack.group.files)).collect()
}
