//! From paths and options to a report. Every front end comes through here.
//!
//! The driver does all that needs the host: it works out what the paths mean, loads the files, and evaluates each
//! environment. It then hands the result to `check` or `preview`, which are synchronous and see no host.
//!
//! A front end opens a `Workspace`, and passes it to one of the functions below.

mod baseline_file;
pub mod cache;
mod environments;
mod evaluation;
mod inherited_values;
mod init;
mod left_out;
mod options;
mod output;
mod plan_file;
mod policy_files;
mod policy_tests;
pub mod progress;
mod release;
mod remote_calls;
mod rendering;
mod repositories;
mod run;
mod schemas;
mod selection;
mod settings_file;
mod showing;
mod subject;
mod unchecked;
mod workspace;

pub use baseline_file::write_baseline;
pub use environments::{environment_in, environments_of};
pub use evaluation::{chosen_workspace, evaluate};
pub use init::{Found, init};
pub use options::Options;
pub use output::save;
pub use policy_files::{describe_policies, lint_policies};
pub use policy_tests::test_policies;
pub use remote_calls::{environments_to_check, follow_calls};
pub use rendering::redact;
pub use run::{check_environment, check_environments, check_paths};
pub use selection::one_environment;
pub use settings_file::refuse_other_project;
pub use showing::{evaluate_expressions, evaluate_expressions_in, preview};
pub use workspace::Workspace;
