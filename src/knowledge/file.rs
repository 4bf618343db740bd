//! Reading a file of knowledge, which holds one or more releases of one provider.
//!
//! The types are sorted by name and compressed in pages, so that reading one type unpacks only its neighbours.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use miniz_oxide::inflate::decompress_to_vec_with_limit;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{BlockFacts, Subject};
use crate::limits;
use crate::source::Str;
use crate::version::Version;

/// The first line is this, and then the version of the format.
pub(super) const SIGNATURE: &str = "tfgate provider knowledge ";
pub(super) const FORMAT_VERSION: u32 = 1;

/// The key of the line that lists every type. It sorts before all others.
pub(super) const NAMES_KEY: &str = "*";

#[derive(Serialize, Deserialize)]
pub(super) struct Index {
    pub provider: Str,
    pub releases: Vec<Str>,
    /// The first key and the compressed length of each page.
    pub pages: Vec<(Str, usize)>,
}

/// What a page holds for one type.
#[derive(Serialize, Deserialize)]
pub(super) struct StoredType<'a> {
    /// For each release that has the type, the position of its outermost block.
    pub roots: Vec<Option<usize>>,
    #[serde(borrow)]
    pub blocks: Vec<&'a RawValue>,
}

pub struct KnowledgeFile {
    /// A source address with no host, in lower case, such as `hashicorp/aws`.
    pub provider: Str,
    /// From the oldest to the newest. Elsewhere, a number that is called `release` is a position in this list.
    pub releases: Vec<Version>,
    bytes: Cow<'static, [u8]>,
    pages: Vec<Page>,
}

struct Page {
    first_key: Str,
    range: Range<usize>,
    /// One line for each type: its key, a tab and its JSON.
    text: OnceCell<Option<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KnowledgeError {
    Foreign,
    LfsPointer,
    TooNew(u32),
    Damaged,
}

impl fmt::Display for KnowledgeError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            KnowledgeError::Foreign => f.write_str("this is not a file that `tfgate learn` writes"),
            KnowledgeError::LfsPointer => f.write_str("this is a Git LFS pointer; run `git lfs pull`"),
            KnowledgeError::TooNew(version) => {
                write!(f, "its format is version {version}, and this tfgate reads version {FORMAT_VERSION}; upgrade it")
            }
            KnowledgeError::Damaged => f.write_str("it is damaged: cut short, edited, or saved as text"),
        }
    }
}

impl KnowledgeFile {
    pub fn open(bytes: Cow<'static, [u8]>) -> Result<KnowledgeFile, KnowledgeError> {
        let contents = verified_contents(&bytes)?;
        let (index, compressed) = split_line(contents).ok_or(KnowledgeError::Damaged)?;
        let index: Index = serde_json::from_str(index).map_err(|_| KnowledgeError::Damaged)?;
        let mut releases = Vec::new();
        for release in &index.releases {
            releases.push(Version::parse(release).ok_or(KnowledgeError::Damaged)?);
        }
        let mut pages = Vec::new();
        let mut start = bytes.len() - compressed.len();
        for (first_key, length) in index.pages {
            let end = start.saturating_add(length);
            pages.push(Page { first_key, range: start..end, text: OnceCell::new() });
            start = end;
        }
        if start != bytes.len() || releases.is_empty() {
            return Err(KnowledgeError::Damaged);
        }
        Ok(KnowledgeFile { provider: index.provider, releases, bytes, pages })
    }

    /// The facts of a type in each of these releases, or `None` where a release lacks the type. Equal blocks are shared.
    pub fn facts(
        &self,
        subject: Subject,
        name: &str,
        releases: &[usize],
    ) -> Result<Vec<Option<Arc<BlockFacts>>>, KnowledgeError> {
        let Some(json) = self.line(&key(subject, name))? else { return Ok(vec![None; releases.len()]) };
        let stored: StoredType = serde_json::from_str(json).map_err(|_| KnowledgeError::Damaged)?;
        let mut blocks = FxHashMap::default();
        let mut facts = Vec::new();
        for &release in releases {
            facts.push(match stored.roots.get(release) {
                Some(Some(root)) => Some(read_block(&stored, *root, 0, &mut blocks).ok_or(KnowledgeError::Damaged)?),
                _ => None,
            });
        }
        Ok(facts)
    }

    /// The types that any of these releases has.
    pub fn names(&self, subject: Subject, releases: &[usize]) -> Result<Vec<&str>, KnowledgeError> {
        let prefix = key(subject, "");
        let mut names = Vec::new();
        // Each is a key, `=`, and a 1 or a 0 for each release.
        for entry in self.line(NAMES_KEY)?.unwrap_or_default().split(',') {
            if let Some((key, presence)) = entry.split_once('=')
                && let Some(name) = key.strip_prefix(&prefix)
                && releases.iter().any(|&release| presence.as_bytes().get(release) == Some(&b'1'))
            {
                names.push(name);
            }
        }
        Ok(names)
    }

    fn line(&self, wanted_key: &str) -> Result<Option<&str>, KnowledgeError> {
        let pages_before = self.pages.partition_point(|page| page.first_key.as_str() <= wanted_key);
        let Some(page) = self.pages[..pages_before].last() else { return Ok(None) };
        let text = page.text.get_or_init(|| {
            let bytes = decompress_to_vec_with_limit(&self.bytes[page.range.clone()], limits::FILE_BYTES).ok()?;
            String::from_utf8(bytes).ok()
        });
        for line in text.as_ref().ok_or(KnowledgeError::Damaged)?.lines() {
            if let Some((key, rest)) = line.split_once('\t')
                && key == wanted_key
            {
                return Ok(Some(rest));
            }
        }
        Ok(None)
    }
}

pub(super) fn key(subject: Subject, name: &str) -> String {
    let kind = match subject {
        Subject::Provider => "provider",
        Subject::Resource => "resource",
        Subject::Data => "data",
        Subject::Ephemeral => "ephemeral",
        Subject::Action => "action",
    };
    format!("{kind} {name}")
}

/// What follows the first two lines, which have the version of the format and a checksum of the rest.
fn verified_contents(bytes: &[u8]) -> Result<&[u8], KnowledgeError> {
    if bytes.starts_with(b"version https://git-lfs") {
        return Err(KnowledgeError::LfsPointer);
    }
    if SIGNATURE.as_bytes().starts_with(bytes) {
        return Err(KnowledgeError::Damaged);
    }
    let after_signature = bytes.strip_prefix(SIGNATURE.as_bytes()).ok_or(KnowledgeError::Foreign)?;
    let (version, rest) = split_line(after_signature).ok_or(KnowledgeError::Damaged)?;
    match version.parse() {
        Ok(FORMAT_VERSION) => {}
        Ok(version) if version > FORMAT_VERSION => return Err(KnowledgeError::TooNew(version)),
        _ => return Err(KnowledgeError::Damaged),
    }
    let (checksum, contents) = split_line(rest).ok_or(KnowledgeError::Damaged)?;
    if checksum != checksum_line(contents) {
        return Err(KnowledgeError::Damaged);
    }
    Ok(contents)
}

/// It ends with a zero byte, by which git knows that the file is not text, and leaves its line ends alone.
pub(super) fn checksum_line(contents: &[u8]) -> String {
    format!("{:08x}\0", adler2::adler32_slice(contents))
}

fn split_line(bytes: &[u8]) -> Option<(&str, &[u8])> {
    let end = memchr::memchr(b'\n', bytes)?;
    Some((str::from_utf8(&bytes[..end]).ok()?, &bytes[end + 1..]))
}

/// Reads a block with those inside it. `blocks` has the ones that are read already, by position.
fn read_block(
    stored: &StoredType,
    position: usize,
    depth: usize,
    blocks: &mut FxHashMap<usize, Arc<BlockFacts>>,
) -> Option<Arc<BlockFacts>> {
    if let Some(block) = blocks.get(&position) {
        return Some(block.clone());
    }
    if depth > limits::NESTING {
        return None;
    }
    let mut block: BlockFacts = serde_json::from_str(stored.blocks.get(position)?.get()).ok()?;
    for nested in block.nested_mut() {
        nested.block = read_block(stored, nested.position, depth + 1, blocks)?;
    }
    Some(blocks.entry(position).or_insert(Arc::new(block)).clone())
}
