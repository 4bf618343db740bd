//! What has been read of files of knowledge. It lasts as long as the process, since the language server and the
//! playground start a run at each keystroke.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Block, LearntFile, Subject, UnreadableFile};
use crate::knowledge::KnowledgeFile;
use crate::source::Str;

thread_local! {
    static CACHE: Cache = Cache::default();
}

#[derive(Default)]
struct Cache {
    built_in_files: RefCell<FxHashMap<&'static str, Rc<LearntFile>>>,
    /// By the name that reports give them.
    users_files: RefCell<FxHashMap<Str, UsersFile>>,
    blocks: RefCell<FxHashMap<BlockKey, Option<Rc<Block>>>>,
    opened_count: Cell<usize>,
}

struct UsersFile {
    bytes: Rc<[u8]>,
    opened: Rc<LearntFile>,
}

/// What a merged block depends on.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct BlockKey {
    /// The id of each release's file, and the release's position in it.
    pub releases: Vec<(usize, usize)>,
    pub subject: Subject,
    pub name: Str,
}

impl LearntFile {
    /// A built-in file, if it has been opened.
    pub fn built_in(file_name: &str) -> Option<Rc<LearntFile>> {
        CACHE.with(|cache| cache.built_in_files.borrow().get(file_name).cloned())
    }

    pub fn open_built_in(file_name: &'static str, bytes: Cow<'static, [u8]>) -> Result<(), UnreadableFile> {
        let opened = open(LearntFile::name_of_built_in(file_name), bytes)?;
        CACHE.with(|cache| cache.built_in_files.borrow_mut().insert(file_name, opened));
        Ok(())
    }

    pub fn name_of_built_in(file_name: &str) -> Str {
        format!("the built-in file {file_name}").into()
    }

    /// Opens a file that `tfgate learn` wrote, unless it is as it was when it was last opened.
    pub fn open(name: &str, bytes: Rc<[u8]>) -> Result<Rc<LearntFile>, UnreadableFile> {
        CACHE.with(|cache| {
            let mut files = cache.users_files.borrow_mut();
            match files.get(name) {
                Some(known) if known.bytes == bytes => return Ok(known.opened.clone()),
                // Nothing will ask for the blocks of the old file again.
                Some(_) => cache.blocks.borrow_mut().clear(),
                None => {}
            }
            let opened = open(name.into(), Cow::Owned(bytes.to_vec()))?;
            files.insert(name.into(), UsersFile { bytes, opened: opened.clone() });
            Ok(opened)
        })
    }
}

fn open(name: Str, bytes: Cow<'static, [u8]>) -> Result<Rc<LearntFile>, UnreadableFile> {
    let knowledge = KnowledgeFile::open(bytes).map_err(|why| UnreadableFile { name: name.clone(), why })?;
    let id = CACHE.with(|cache| cache.opened_count.replace(cache.opened_count.get() + 1));
    Ok(Rc::new(LearntFile { id, name, knowledge }))
}

/// The block for a key. It is made if it has not been made before.
pub(super) fn block(
    key: BlockKey,
    make: impl FnOnce() -> Result<Option<Rc<Block>>, UnreadableFile>,
) -> Result<Option<Rc<Block>>, UnreadableFile> {
    if let Some(block) = CACHE.with(|cache| cache.blocks.borrow().get(&key).cloned()) {
        return Ok(block);
    }
    let block = make()?;
    CACHE.with(|cache| cache.blocks.borrow_mut().insert(key, block.clone()));
    Ok(block)
}
