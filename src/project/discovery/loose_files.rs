//! Finding, among the files that belong to no one module, those that may add to a root's own.

use std::collections::BTreeMap;

use super::root::Root;
use super::variables_file::VariablesFile;
use super::words::{self, Words, words_in};
use crate::files::path;
use crate::source::Str;

pub struct LooseFiles<'a> {
    /// By the last word of their path that tells anything, if there is one.
    by_word: BTreeMap<Option<Str>, Vec<&'a VariablesFile>>,
}

impl<'a> LooseFiles<'a> {
    pub fn new(files: &[&'a VariablesFile], top: &str) -> LooseFiles<'a> {
        let mut by_word = BTreeMap::<_, Vec<_>>::new();
        for &file in files {
            let mut words = words_in(&path::relative(top, &file.path));
            words.retain(|word| !words::PLAIN.has(word) && !words::SHARED.has(word));
            by_word.entry(words.pop()).or_default().push(file);
        }
        LooseFiles { by_word }
    }

    /// A file can add to others only if the words of its path are in theirs, or in the root's.
    pub fn that_may_add_to(&self, root: &Root) -> Vec<&'a VariablesFile> {
        let mut root_words = Words::from_iter(words_in(root.found.folder));
        for file in &root.files {
            root_words.extend(words_in(&file.path));
        }
        let mut files = Vec::new();
        for word in root_words.into_iter().map(Some).chain([None]) {
            files.extend(self.by_word.get(&word).into_iter().flatten());
        }
        files.retain(|file: &&VariablesFile| {
            let may_be_of_use = file.names.is_empty() || file.count_declared_by(&root.found.module) > 0;
            may_be_of_use && !file.is_sample_for(root.found.folder)
        });
        files.sort_by_key(|file| &file.path);
        files
    }
}
