//! A module that Terraform may be run in, with the variables files that have been found for it.

use std::collections::BTreeSet;

use super::modules::FoundModule;
use super::variables_file::VariablesFile;
use crate::source::Str;

pub struct Root<'a> {
    pub found: &'a FoundModule<'a>,
    /// Its variables files, but for those that Terraform loads by itself.
    pub files: Vec<&'a VariablesFile>,
    pub automatic_files: Vec<&'a VariablesFile>,
    /// Some of its files lie in it or are named after it.
    pub has_own_files: bool,
    /// Only the variables that it declares tie it to its files, and they would tie other roots as well.
    pub has_guessed_files: bool,
    /// The required variables that its automatic files do not set.
    pub needs: BTreeSet<Str>,
}

impl<'a> Root<'a> {
    pub fn new(found: &'a FoundModule<'a>, all_files: Vec<&'a VariablesFile>) -> Root<'a> {
        let (automatic_files, files): (Vec<_>, Vec<_>) =
            all_files.into_iter().partition(|file| file.is_loaded_by(found.folder));
        let mut needs = BTreeSet::new();
        for variable in found.module.variables() {
            if variable.default.is_none() && automatic_files.iter().all(|file| !file.names.contains(&variable.name)) {
                needs.insert(variable.name.clone());
            }
        }
        let has_own_files = files.iter().any(|file| !file.has_shared_name() && !file.is_sample_for(found.folder));
        Root { found, files, automatic_files, has_own_files, has_guessed_files: false, needs }
    }

    pub fn lacks_all_values(&self) -> bool {
        !self.needs.is_empty() && self.files.is_empty() && !self.found.is_in_library
    }
}
