//! Which one module a variables file is for, by where it lies or by what it is called.

use std::collections::BTreeMap;

use super::modules::{FoundModule, Modules};
use super::variables_file::VariablesFile;
use super::words::{self, Words, are_different_stages, from_common_folder, stages_in, words_in};
use crate::files::path;
use crate::source::Str;

pub struct OwnerFinder<'a> {
    modules: &'a Modules<'a>,
    /// By the words of their name.
    modules_by_name: BTreeMap<Vec<Str>, Namesakes<'a>>,
}

/// Above this many modules of one name, comparing each with each file would be slow.
const FEW_NAMESAKES: usize = 16;

/// The modules that have one name, such as a `network` in each account's folder.
#[derive(Default)]
struct Namesakes<'a> {
    all: Vec<&'a FoundModule<'a>>,
    by_word_of_path: BTreeMap<Str, Vec<&'a FoundModule<'a>>>,
}

impl<'a> Namesakes<'a> {
    /// Of many, those that have the rarest word of the file's path.
    fn candidates_for(&self, file: &VariablesFile) -> &[&'a FoundModule<'a>] {
        if self.all.len() <= FEW_NAMESAKES {
            return &self.all;
        }
        let with_each_word = words_in(&file.path).into_iter().filter_map(|word| self.by_word_of_path.get(&word));
        with_each_word.min_by_key(|modules| modules.len()).unwrap_or(&self.all)
    }
}

/// How well a path names a module. The fields are in the order of their weight.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Likeness {
    fits: bool,
    is_outside_library: bool,
    /// How many words of the module's path are in the file's.
    words_in_common: usize,
    declared_count: usize,
}

impl<'a> OwnerFinder<'a> {
    pub fn new(modules: &'a Modules<'a>, top: &str) -> OwnerFinder<'a> {
        let mut modules_by_name = BTreeMap::<_, Namesakes>::new();
        for found in modules.values().filter(|found| found.left_out.is_none()) {
            if let Some(name) = name_of(&path::relative(top, found.folder)) {
                let namesakes = modules_by_name.entry(name).or_default();
                namesakes.all.push(found);
                for word in Words::from_iter(words_in(found.folder)) {
                    namesakes.by_word_of_path.entry(word).or_default().push(found);
                }
            }
        }
        OwnerFinder { modules, modules_by_name }
    }

    /// There are several if they have one name, such as `web/eu` and `web/us` for `web.tfvars`.
    pub fn owners_of(&self, file: &VariablesFile) -> Vec<&'a FoundModule<'a>> {
        let around = self.module_around(file);
        if let Some(around) = around
            && around.folder == file.folder
            && (file.is_loaded_by(around.folder) || file.count_declared_by(&around.module) == file.names.len())
        {
            return vec![around];
        }
        let mut named = self.modules_named_by(file);
        let Some(around) = around else { return named };
        let declared_around = file.count_declared_by(&around.module);
        named.retain(|found| {
            let declared = file.count_declared_by(&found.module);
            declared > declared_around || (declared == declared_around && path::is_within(found.folder, around.folder))
        });
        if named.is_empty() { vec![around] } else { named }
    }

    /// The nearest module around the file that fits it. One that did not parse may declare anything.
    fn module_around(&self, file: &VariablesFile) -> Option<&'a FoundModule<'a>> {
        for folder in path::ancestors(&file.folder) {
            if let Some(found) = self.modules.get(folder.as_str())
                && found.left_out.is_none()
                && (file.is_loaded_by(found.folder) || file.fits(&found.module) || found.module.has_syntax_errors)
            {
                return Some(found);
            }
        }
        None
    }

    fn modules_named_by(&self, file: &VariablesFile) -> Vec<&'a FoundModule<'a>> {
        let mut candidates = Vec::new();
        for name in file.path.split('/') {
            let name = words_in(name);
            for length in 1..=name.len() {
                for run in name.windows(length) {
                    let Some(namesakes) = self.modules_by_name.get(run) else { continue };
                    for &found in namesakes.candidates_for(file) {
                        candidates.extend(likeness(file, found, run).map(|likeness| (likeness, found)));
                    }
                }
            }
        }
        let best = candidates.iter().map(|(likeness, _)| *likeness).max();
        let mut owners = BTreeMap::new();
        for (likeness, found) in candidates {
            if Some(likeness) == best {
                owners.insert(found.folder, found);
            }
        }
        owners.into_values().collect()
    }
}

/// The last folder of a path that says more than `terraform` or `prod` does.
fn name_of(folder: &str) -> Option<Vec<Str>> {
    let is_telling = |word: &Str| !words::PLAIN.has(word) && !words::STAGES.has(word);
    folder.rsplit('/').map(words_in).find(|name| name.iter().any(is_telling))
}

/// `None` unless the module's name stands in the part of the file's path that the two do not share.
fn likeness(file: &VariablesFile, found: &FoundModule, name: &[Str]) -> Option<Likeness> {
    let (module_path, file_path) = from_common_folder(found.folder, &file.path);
    // A name such as common.tfvars is for every module, and not for one that is called common.
    let file_path = if file.has_shared_name() && name.iter().all(|word| words::SHARED.has(word)) {
        file_path.strip_suffix(path::file_name(file_path))?
    } else {
        file_path
    };
    let file_words = words_in(file_path);
    if !file_words.windows(name.len()).any(|run| run == name)
        || are_different_stages(&stages_in(module_path), &stages_in(file_path))
    {
        return None;
    }
    let declared_count = file.count_declared_by(&found.module);
    let fits = file.fits(&found.module) || found.module.has_syntax_errors;
    // A file may set little that its module still declares. Its path must then leave no doubt.
    let (folders, file_name) = file_path.rsplit_once('/').unwrap_or(("", file_path));
    let is_folders_name = folders.split('/').any(|folder| words_in(folder) == name);
    let is_files_name = file_name.split('.').any(|part| words_in(part) == name);
    if !(fits || is_folders_name || (is_files_name && declared_count > 0)) {
        return None;
    }
    let module_words: Words = words_in(module_path).into_iter().collect();
    let words_in_common = module_words.iter().filter(|word| file_words.contains(word)).count();
    // A module that others call may have the name of a part of its caller, so all of its path must be there.
    if !found.stands_alone() && (module_words.len() == name.len() || words_in_common < module_words.len()) {
        return None;
    }
    Some(Likeness { fits, is_outside_library: !found.is_in_library, words_in_common, declared_count })
}
