//! An environment, whether it is declared, discovered or given on the command line.

use std::collections::BTreeMap;

use super::role::is_loaded_automatically;
use crate::files::path;
use crate::module::config::is_source_file;
use crate::module::inputs::Argument;
use crate::source::Str;
use crate::value::Value;

/// A root module with the inputs for it. Paths are absolute.
#[derive(Clone, Default)]
pub struct Environment {
    /// An environment that is put together on the command line has no name.
    pub name: Option<Str>,
    /// The root module's folder.
    pub folder: String,
    pub arguments: Vec<Argument>,
    /// The built-in interface to use, whatever is in the folder.
    pub interface: Option<Str>,
    /// The variables that a pipeline sets.
    pub supplied_later: Vec<Str>,
    /// The variables that discovery takes a pipeline to set.
    pub presumed_supplied: Vec<Str>,
    /// Its variables files only show what real ones look like.
    pub is_sample: bool,
    pub workspace: Option<Str>,
    pub policy_inputs: BTreeMap<Str, Value>,
    /// True to evaluate it without the `supplied_later` and `schemas` of `tfgate.hcl`, learnt files, the release that
    /// the repository names, or what the layout suggests of its purpose and its pipeline.
    pub ignores_hints: bool,
    /// True to evaluate it as Terraform, whatever signs of OpenTofu it has.
    pub ignores_tofu_files: bool,
}

impl Environment {
    pub fn var_files(&self) -> impl Iterator<Item = &String> {
        self.arguments.iter().filter_map(|argument| match argument {
            Argument::File(file) => Some(file),
            Argument::Assignment(..) => None,
        })
    }

    /// True for a file that Terraform finds in the root module's folder, for one of the variables files, and for a
    /// folder that holds one of the variables files.
    pub fn reads(&self, file_or_folder: &str) -> bool {
        let is_found_by_name = is_source_file(file_or_folder) || is_loaded_automatically(file_or_folder);
        if is_found_by_name && path::join(file_or_folder, "..") == self.folder {
            return true;
        }
        self.var_files().any(|var_file| path::is_within(var_file, file_or_folder))
    }
}
