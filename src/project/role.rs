//! What kind of file a name stands for.

use super::FILE_NAME;
use crate::files::path;
use crate::module::config::is_source_file;
use crate::policy::POLICY_ENDING;
use crate::policy::testing::TEST_ENDING;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// A `.tfvars` file.
    Variables,
    /// One of a module's files, such as `main.tf`.
    Module,
    Policy,
    /// The tests of policies.
    Test,
    /// `tfgate.hcl`.
    Settings,
}

impl Role {
    pub fn of(file: &str) -> Option<Role> {
        let name = path::file_name(file);
        if is_variables_file(name) {
            Some(Role::Variables)
        } else if is_source_file(name) {
            Some(Role::Module)
        } else if name.ends_with(POLICY_ENDING) {
            Some(Role::Policy)
        } else if name.ends_with(TEST_ENDING) {
            Some(Role::Test)
        } else if name == FILE_NAME {
            Some(Role::Settings)
        } else {
            None
        }
    }
}

pub fn is_variables_file(file: &str) -> bool {
    without_tfvars_ending(file).is_some()
}

/// True for the variables files that Terraform loads without `-var-file`, when they lie in the module's folder.
pub fn is_loaded_automatically(file: &str) -> bool {
    match without_tfvars_ending(path::file_name(file)) {
        Some(stem) => stem == "terraform" || stem.ends_with(".auto"),
        None => false,
    }
}

/// `None` if it is not a variables file.
pub fn without_tfvars_ending(file: &str) -> Option<&str> {
    file.strip_suffix(".tfvars").or(file.strip_suffix(".tfvars.json"))
}
