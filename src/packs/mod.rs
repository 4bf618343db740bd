//! The built-in packs: the folders of `rules/` that have a `pack.hcl`. `docs/packs.md` describes their format.

mod manifest;
mod recognition;
mod schema;
mod schema_file;
mod selection;
mod wording;

use std::sync::LazyLock;

pub use manifest::Pack;
pub use recognition::label_known_modules;
pub use schema::describe;
pub use selection::Packs;
pub use wording::reword_for_users;

use crate::module::config::Interface;
use crate::rules::GROUPS;

pub fn all() -> &'static [Pack] {
    static PACKS: LazyLock<Vec<Pack>> = LazyLock::new(|| GROUPS.iter().filter_map(Pack::read).collect());
    &PACKS
}

/// The interface of each module's pack that has one.
pub fn interfaces() -> Vec<Interface> {
    let mut interfaces = Vec::new();
    for pack in all() {
        if let Some(signs) = &pack.module {
            interfaces.extend(Interface::new(pack.group.name, signs, pack.group.files));
        }
    }
    interfaces
}
