//! Writing a file of knowledge. The same facts always give the same bytes.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use indexmap::IndexSet;
use miniz_oxide::deflate::compress_to_vec;
use rustc_hash::FxHashMap;
use serde_json::value::RawValue;

use super::file::{FORMAT_VERSION, Index, NAMES_KEY, SIGNATURE, StoredType, checksum_line, key};
use super::{BlockFacts, Subject};
use crate::source::Str;
use crate::version::Version;

/// A page ends once its text is this long. Longer pages make a smaller file, and each type slower to read.
const PAGE_BYTES: usize = 32 << 10;

const BEST_COMPRESSION: u8 = 10;

/// All that has been learnt of one release of a provider.
pub struct Release {
    pub version: Version,
    pub types: BTreeMap<(Subject, Str), Arc<BlockFacts>>,
}

/// The releases must be in order, from the oldest.
pub fn write(provider: &str, releases: &[Release]) -> serde_json::Result<Vec<u8>> {
    let all_types: BTreeSet<_> = releases.iter().flat_map(|release| release.types.keys()).collect();
    let mut lines = BTreeMap::new();
    let mut names = Vec::new();
    for subject_and_name in all_types {
        let key = key(subject_and_name.0, &subject_and_name.1);
        let roots: Vec<_> = releases.iter().map(|release| release.types.get(subject_and_name)).collect();
        let presence: String = roots.iter().map(|root| if root.is_some() { '1' } else { '0' }).collect();
        names.push(format!("{key}={presence}"));
        lines.insert(key, type_as_json(&roots)?);
    }

    let mut pages = vec![(Str::from(NAMES_KEY), format!("{NAMES_KEY}\t{}\n", names.join(",")))];
    for (key, json) in lines {
        let line = format!("{key}\t{json}\n");
        match pages.last_mut() {
            Some((first_key, text)) if first_key != NAMES_KEY && text.len() < PAGE_BYTES => text.push_str(&line),
            _ => pages.push((key.into(), line)),
        }
    }

    let versions = releases.iter().map(|release| release.version.to_string().into()).collect();
    let mut index = Index { provider: provider.to_lowercase().into(), releases: versions, pages: Vec::new() };
    let mut compressed = Vec::new();
    for (first_key, text) in pages {
        let page = compress_to_vec(text.as_bytes(), BEST_COMPRESSION);
        index.pages.push((first_key, page.len()));
        compressed.extend(page);
    }
    let contents = [serde_json::to_string(&index)?.as_bytes(), b"\n", &compressed].concat();
    let head = format!("{SIGNATURE}{FORMAT_VERSION}\n{}\n", checksum_line(&contents));
    Ok([head.as_bytes(), &contents].concat())
}

fn type_as_json(roots: &[Option<&Arc<BlockFacts>>]) -> serde_json::Result<String> {
    let mut distinct = DistinctBlocks::default();
    let mut stored = StoredType { roots: Vec::new(), blocks: Vec::new() };
    for root in roots {
        stored.roots.push(root.map(|root| distinct.position_of(root)).transpose()?);
    }
    for json in &distinct.as_json {
        stored.blocks.push(serde_json::from_str::<&RawValue>(json)?);
    }
    serde_json::to_string(&stored)
}

/// The blocks of one type in all releases, with equal ones kept once.
#[derive(Default)]
struct DistinctBlocks {
    as_json: IndexSet<String>,
    /// This saves a walk through each copy of a shared block.
    positions: FxHashMap<*const BlockFacts, usize>,
}

impl DistinctBlocks {
    fn position_of(&mut self, block: &Arc<BlockFacts>) -> serde_json::Result<usize> {
        if let Some(position) = self.positions.get(&Arc::as_ptr(block)) {
            return Ok(*position);
        }
        let mut stored = BlockFacts::clone(block);
        for nested in stored.nested_mut() {
            nested.position = self.position_of(&nested.block)?;
        }
        let (position, _) = self.as_json.insert_full(serde_json::to_string(&stored)?);
        self.positions.insert(Arc::as_ptr(block), position);
        Ok(position)
    }
}
