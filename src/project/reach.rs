//! Which files have a say over which mandatory policies.
//!
//! Whoever opens a pull request writes the files of its repository. So those files may make exceptions to the
//! mandatory policies that lie beside them, and to no others.

use crate::source::Str;

/// The mandatory policies that one file has a say over. By default, all of them.
#[derive(Clone, Default)]
pub struct Reach {
    /// The folders of the policies that it has no say over.
    beyond: Vec<Str>,
}

impl Reach {
    pub fn includes(&self, policy_folder: &str) -> bool {
        !self.beyond.iter().any(|folder| folder == policy_folder)
    }

    pub fn exclude(&mut self, policy_folder: &Str) {
        self.beyond.push(policy_folder.clone());
    }

    /// What both reach.
    pub fn shared_with(mut self, other: &Reach) -> Reach {
        self.beyond.extend_from_slice(&other.beyond);
        self
    }
}
