//! Terraform's pure functions, one file to a family.

mod conversion;
mod lists;
mod maps;
mod math;
mod search;
mod sets;
mod signature;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
pub use signature::*;

const FAMILIES: &[&[Function]] =
    &[conversion::FUNCTIONS, lists::FUNCTIONS, maps::FUNCTIONS, math::FUNCTIONS, search::FUNCTIONS, sets::FUNCTIONS];

pub fn all() -> impl Iterator<Item = &'static Function> {
    FAMILIES.iter().copied().flatten()
}

pub fn find(name: &str) -> Option<&'static Function> {
    static BY_NAME: LazyLock<FxHashMap<&str, &Function>> = LazyLock::new(|| all().map(|f| (f.name, f)).collect());
    BY_NAME.get(name).copied()
}
