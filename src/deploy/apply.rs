//! Applying a plan, and keeping track of whether that has left anything behind.

use super::changes::Changes;
use super::folder::PLAN;
use super::run::{Deployment, Try, UNATTENDED};
use super::terraform::{Finished, Terraform};
use super::{End, Step, rescue};

impl Deployment<'_> {
    /// Refuses a plan that starts from nothing, if something may exist.
    pub(super) async fn require_state(&self, terraform: &Terraform<'_>, changes: &Changes) -> Result<(), End> {
        if changes.has_prior_objects || !self.state.may_have_objects().await? {
            return Ok(());
        }
        // A plan also starts from nothing if the refresh has found every object of the state to be gone.
        if self.state_has_objects(terraform, Step::CheckPlan).await? != Some(true) {
            self.state.refuse_as_lost().await?;
        }
        Ok(())
    }

    pub(super) async fn apply(&self, terraform: &Terraform<'_>, changes: &Changes) -> Result<Try, End> {
        let session = self.session;
        session.begin(Step::Apply, &format!("{} apply", terraform.name())).await;
        rescue::prepare(self.folder).await?;
        if changes.has_prior_objects || changes.leaves_objects {
            self.state.expect_objects().await?;
        }
        let mut args = [&["apply"], &UNATTENDED[..]].concat();
        args.extend(self.surroundings.apply_flags.iter().map(String::as_str));
        args.push(PLAN);
        let mut applied = session.execute_to_end(terraform, Step::Apply, &args).await?;

        let reviewed = self.review_apply(terraform, changes, &mut applied).await;
        session.show_errors(&applied).await;
        reviewed?;
        match applied.failure {
            None => Ok(Try::Applied),
            Some(_) if applied.was_interrupted => Err(End::interrupted()),
            Some(reason) => Ok(Try::Failed(reason)),
        }
    }

    /// Finds out what an apply has left. Its errors may be shown only after this.
    async fn review_apply(
        &self,
        terraform: &Terraform<'_>,
        changes: &Changes,
        applied: &mut Finished,
    ) -> Result<(), End> {
        let printed = rescue::take_printed(applied);
        let is_nothing_left = match applied.status {
            Some(0) => !changes.leaves_objects,
            status => {
                rescue::require_saved_state(&self.state, applied, printed).await?;
                // A Terraform that was killed or has crashed may have made what it never wrote down.
                status == Some(1)
                    && self.state_has_objects(terraform, Step::Apply).await? == Some(false)
                    && explains_empty_state(applied, changes)
            }
        };
        if is_nothing_left {
            self.state.expect_no_objects().await?;
        }
        Ok(())
    }

    /// `None` if the state cannot be read. Reading it also teaches us the secrets that an apply has just made.
    async fn state_has_objects(&self, terraform: &Terraform<'_>, step: Step) -> Result<Option<bool>, End> {
        let shown = self.session.execute(terraform, step, &["show", "-json"]).await?;
        Ok(if shown.failure.is_some() { None } else { self.session.read_state(&shown.stdout).ok() })
    }
}

/// Whether the log of a failed apply agrees that nothing is left. Otherwise the state was lost meanwhile.
fn explains_empty_state(applied: &Finished, changes: &Changes) -> bool {
    if applied.has_printed(": Creation complete") {
        false
    } else if changes.has_prior_objects {
        applied.has_printed(": Destruction complete")
    } else {
        !applied.has_printed(": Provisioning with")
    }
}
