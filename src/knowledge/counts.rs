//! Reading a count from a file. Providers write "no limit" as Go's largest integer, which is too large for WebAssembly.

use serde::{Deserialize, Deserializer};

pub fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<usize, D::Error> {
    Ok(usize::try_from(u64::deserialize(deserializer)?).unwrap_or(usize::MAX))
}

pub fn read_limit<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<usize>, D::Error> {
    read(deserializer).map(Some)
}
