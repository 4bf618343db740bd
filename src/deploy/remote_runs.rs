//! The `remote` backend cannot save a plan in a workspace that runs remotely, and only a saved plan can be checked.
//!
//! Only the server knows how a workspace runs, so the source is ground for a note, and not for a refusal.

use super::environment::Surroundings;
use super::terraform::Finished;
use crate::failure::Failure;

/// With any text in it, Terraform runs here and keeps only its state on the server.
const FORCE_LOCAL: &str = "TF_FORCE_LOCAL_BACKEND";

/// Terraform and OpenTofu both say this. Before Terraform 1.6, a `cloud` block does too.
const REFUSAL: &str = "Saving a generated plan is currently not supported";

/// What to say of a module with `backend "remote"`, before Terraform is run.
pub fn note_on_remote_backend(surroundings: &Surroundings) -> Option<&'static str> {
    if surroundings.variables.get(FORCE_LOCAL).is_some_and(|value| !value.is_empty()) {
        return None;
    }
    Some("backend \"remote\" cannot save a plan unless the workspace's execution mode is local, and tfgate needs one")
}

/// Ends the run, since another try would be refused in the same way.
pub fn refuse_if_plan_cannot_be_saved(planned: &Finished) -> Result<(), Failure> {
    if !planned.has_printed(REFUSAL) {
        return Ok(());
    }
    let message =
        "the backend cannot save a plan, because this workspace runs remotely; tfgate applies only a saved plan";
    Err(Failure::new(message)
        .help(format!("set the workspace's execution mode to local, or set {FORCE_LOCAL}=1 in environment_variables")))
}
