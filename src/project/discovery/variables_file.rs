//! A variables file as discovery sees it: which names it sets, and whether it is for an environment at all.

use std::collections::BTreeSet;

use super::template::is_template;
use super::words::{self, from_common_folder, has_word_from, words_in};
use crate::eval::Runtime;
use crate::files::{LoadError, path};
use crate::module::config::{Module, parse_variables_file};
use crate::module::unseen_file::note_if_unseen;
use crate::project::role::{is_loaded_automatically, without_tfvars_ending};
use crate::source::Str;

pub struct VariablesFile {
    pub path: String,
    pub folder: String,
    /// The variables that it sets. There are none if we cannot read it.
    pub names: BTreeSet<Str>,
    /// A program makes a variables file from it, and it does not parse as it is.
    pub is_template: bool,
    /// It is encrypted, or only the pipeline has it.
    pub is_unseen: bool,
}

impl VariablesFile {
    pub fn read(runtime: &Runtime, file: &str) -> Result<VariablesFile, LoadError> {
        let unread = |why| LoadError::Unread(file.into(), why);
        let mut found = VariablesFile {
            path: file.into(),
            folder: path::join(file, ".."),
            names: BTreeSet::new(),
            is_template: false,
            is_unseen: note_if_unseen(runtime.files, file).map_err(unread)?.is_some(),
        };
        if found.is_unseen {
            return Ok(found);
        }
        let (body, syntax_errors) = parse_variables_file(runtime, file).map_err(unread)?;
        found.names = body.attributes.into_iter().map(|attribute| attribute.name.text).collect();
        let has_sample_name = has_word_from(found.stem(), &words::SAMPLES);
        found.is_template =
            !syntax_errors.is_empty() && (has_sample_name || is_template(&runtime.files.sources, &syntax_errors));
        Ok(found)
    }

    /// Its name without the ending.
    pub fn stem(&self) -> &str {
        without_tfvars_ending(path::file_name(&self.path)).unwrap_or_default()
    }

    pub fn has_shared_name(&self) -> bool {
        has_word_from(self.stem(), &words::SHARED)
    }

    /// True if it shows what a real one looks like, or is the input of a test. Its values may then be placeholders.
    pub fn is_sample_for(&self, module_folder: &str) -> bool {
        let (_, own_path) = from_common_folder(module_folder, &self.path);
        if own_path.split('/').any(|name| words::TESTS.has(name)) {
            return true;
        }
        // A module may itself be called sample-app.
        let is_sample_word =
            |word: &Str| words::SAMPLES.has(word) && !words_in(path::file_name(module_folder)).contains(word);
        words_in(self.stem()).iter().any(is_sample_word) && !is_loaded_automatically(&self.path)
    }

    pub fn is_loaded_by(&self, module_folder: &str) -> bool {
        self.folder == module_folder && is_loaded_automatically(&self.path)
    }

    /// True if all that it sets could be for `terraform init -backend-config`.
    pub fn has_only_backend_arguments(&self) -> bool {
        let is_place = |name: &Str| words::BACKEND_PLACES.has(name);
        self.names.iter().any(is_place)
            && self.names.iter().all(|name| is_place(name) || words::OTHER_BACKEND_ARGUMENTS.has(name))
    }

    pub fn count_declared_by(&self, module: &Module) -> usize {
        self.names.iter().filter(|name| module.variable(name).is_some()).count()
    }

    /// True if the module declares at least half of what it sets.
    pub fn fits(&self, module: &Module) -> bool {
        self.count_declared_by(module) * 2 >= self.names.len()
    }
}
