//! What a file is to tfgate, by its name.

use super::FILE_NAME;
use crate::files::path;
use crate::module::config::is_source_file;
use crate::policy::POLICY_ENDING;
use crate::policy::testing::TEST_ENDING;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Variables,
    Module,
    Policy,
    Test,
    Settings,
}

impl Role {
    pub fn of(file: &str) -> Option<Role> {
        Some(match path::file_name(file) {
            name if is_variables_file(name) => Role::Variables,
            name if is_source_file(name) => Role::Module,
            name if name.ends_with(POLICY_ENDING) => Role::Policy,
            name if name.ends_with(TEST_ENDING) => Role::Test,
            FILE_NAME => Role::Settings,
            _ => return None,
        })
    }
}

pub fn is_variables_file(file: &str) -> bool {
    stem(file).is_some()
}

/// Whether Terraform loads it by itself, when it lies beside the module.
pub fn is_automatic(file: &str) -> bool {
    stem(path::file_name(file)).is_some_and(|stem| stem == "terraform" || stem.ends_with(".auto"))
}

/// A variables file's path without its ending.
pub fn stem(file: &str) -> Option<&str> {
    file.strip_suffix(".tfvars").or(file.strip_suffix(".tfvars.json"))
}
