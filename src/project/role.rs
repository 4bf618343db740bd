//! What a file is to tfgate, by its name.

use super::{FILE_NAME, is_variables_file};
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
