//! What the user has asked of a run.

use crate::module::inputs::Argument;
use crate::release::Release;
use crate::source::Str;

/// Paths here are as the user wrote them.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// `--var` and `--var-file`, in the order given.
    pub variables: Vec<Argument>,
    /// The source behind a variables file or a plan.
    pub module: Option<String>,
    pub schemas: Vec<String>,
    pub policies: Vec<String>,
    /// Values for the policies' inputs.
    pub inputs: Vec<(Str, String)>,
    pub input_files: Vec<String>,
    pub first_plan: bool,
    /// What is known of the program that tfgate itself will run.
    pub running_release: Option<Release>,
    /// What may be read outside the project.
    pub allowed: Vec<String>,
    /// The `tfgate.hcl` to read in place of the nearest.
    pub config: Option<String>,
    /// The names or patterns in `--env`.
    pub environments: Vec<String>,
    pub baseline: Option<String>,
    pub write_baseline: Option<String>,
    pub shows_progress: bool,
}

impl Options {
    /// The last `--var-file`.
    pub(super) fn last_var_file(&self) -> Option<&String> {
        self.variables.iter().rev().find_map(|argument| match argument {
            Argument::File(written) => Some(written),
            Argument::Assignment(..) => None,
        })
    }

    /// True if `--env` is given.
    pub(super) fn picks_environments(&self) -> bool {
        !self.environments.is_empty()
    }
}
