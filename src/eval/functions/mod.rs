//! Terraform's pure functions, one file to a family.

mod buffer;
mod conversion;
mod cursor;
mod dates;
mod encoding;
mod format;
mod graphemes;
mod hash;
mod lists;
mod maps;
mod math;
mod network;
mod pattern;
mod search;
mod sets;
mod signature;
mod strings;

use std::sync::LazyLock;

pub use dates::{Dialect, Timestamp, is_duration, timestamp_at};
pub use encoding::{JSONDECODE_WITH_REPEATS, YAMLDECODE_WITH_UNDERSCORES, from_base64};
pub use hash::digest_function;
pub use network::{parse_address, parse_prefix};
pub use pattern::is_match;
use rustc_hash::FxHashMap;
pub use search::CONTAINS_WITH_NULL;
pub use signature::*;

const FAMILIES: &[&[Function]] = &[
    conversion::FUNCTIONS,
    dates::FUNCTIONS,
    encoding::FUNCTIONS,
    format::FUNCTIONS,
    hash::FUNCTIONS,
    lists::FUNCTIONS,
    maps::FUNCTIONS,
    math::FUNCTIONS,
    network::FUNCTIONS,
    pattern::FUNCTIONS,
    search::FUNCTIONS,
    sets::FUNCTIONS,
    strings::FUNCTIONS,
];

pub fn all() -> impl Iterator<Item = &'static Function> {
    FAMILIES.iter().copied().flatten()
}

pub fn find(name: &str) -> Option<&'static Function> {
    static BY_NAME: LazyLock<FxHashMap<&str, &Function>> = LazyLock::new(|| all().map(|f| (f.name, f)).collect());
    BY_NAME.get(name).copied()
}
