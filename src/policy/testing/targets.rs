//! Choosing the policy files that a test file is for.

use crate::files::{Files, LoadError, Unread, path};
use crate::policy::grammar::AllowedNames;
use crate::policy::{POLICY_ENDING, find_files, literal_strings};
use crate::source::Fault;
use crate::syntax::Body;

/// The policy files of the run.
#[derive(Clone, Copy)]
pub enum AvailablePolicies<'a> {
    /// The user has named them. A test file with no targets is for all of them.
    Named(&'a [String]),
    /// They were found near the tests. A test file with no targets is for those in its own folder, if there are any.
    Found(&'a [String]),
}

impl<'a> AvailablePolicies<'a> {
    fn all(self) -> &'a [String] {
        match self {
            AvailablePolicies::Named(paths) | AvailablePolicies::Found(paths) => paths,
        }
    }

    fn default_for(self, test_folder: &str) -> Vec<String> {
        if let AvailablePolicies::Found(paths) = self {
            let beside_test: Vec<String> =
                paths.iter().filter(|file| path::join(file, "..") == test_folder).cloned().collect();
            if !beside_test.is_empty() {
                return beside_test;
            }
        }
        self.all().to_vec()
    }
}

/// The files that the `targets` of the test file name, or else the default ones.
pub fn policy_files_to_test(
    test_file: &Body,
    test_folder: &str,
    available: AvailablePolicies,
    files: &Files,
    faults: &mut Vec<Fault>,
) -> Result<Vec<String>, LoadError> {
    let mut targeted = Vec::new();
    for settings in test_file.blocks_of("policytest") {
        AllowedNames::of_block("policytest").check(&settings.body, faults);
        for target in literal_strings(&settings.body, "targets", faults) {
            let found = files_of_target(&target.text, test_folder, available, files)?;
            if found.is_empty() {
                faults.push(Fault::new(target.span, "there is no policy file at this target"));
            }
            targeted.extend(found);
        }
    }
    Ok(if targeted.is_empty() { available.default_for(test_folder) } else { targeted })
}

/// A target is a path from the test's folder, with or without its ending, or else the name of an available file.
fn files_of_target(
    target: &str,
    test_folder: &str,
    available: AvailablePolicies,
    files: &Files,
) -> Result<Vec<String>, LoadError> {
    for relative_path in [target, &format!("{target}{POLICY_ENDING}")] {
        match find_files(files, &path::join(test_folder, relative_path), POLICY_ENDING) {
            Ok(found) if !found.is_empty() => return Ok(found),
            Ok(_) | Err(LoadError::Unread(_, Unread::Failed(_))) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(available.all().iter().filter(|file| path::file_name(file) == target).cloned().collect())
}
