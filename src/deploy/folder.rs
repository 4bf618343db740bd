//! The files of `deploy_path`.

use crate::failure::Failure;
use crate::files::{Boundary, Unread, path};
use crate::host::{DeployHost, HostError, Metadata};

pub const INPUTS: &str = "inputs.tfvars";
/// A copy of the inputs, while a command runs. Its name sorts last, so that it wins over the module's own such files.
pub const AUTOMATIC_INPUTS: &str = "~tfgate.auto.tfvars";
pub const OUTPUTS: &str = "outputs.json";
pub const OWN_FOLDER: &str = ".tfgate";
pub const LOCK: &str = ".tfgate/lock";
pub const RECORD: &str = crate::project::DEPLOY_RECORD;
pub const PLAN: &str = ".tfgate/plan";
/// It is there from before an apply that can make something, until nothing is left.
pub const MAY_EXIST: &str = ".tfgate/may-exist";
/// It is there during an apply, and becomes `UNSAVED` if need be.
pub const APPLYING: &str = ".tfgate/applying";
/// It marks a state that Terraform could not save, and holds the path of our copy.
pub const UNSAVED: &str = ".tfgate/unsaved";
pub const PROVIDER_LOCKS: &str = ".terraform.lock.hcl";
/// In the data folder.
pub const SELECTED_WORKSPACE: &str = "environment";
pub const STATE: &str = "terraform.tfstate";
/// Where the Terraform module of the same settings keeps its state.
pub const MODULE_STATE: &str = "tfstate";
/// Where Terraform leaves a state that its backend would not take.
pub const ERRORED_STATE: &str = "errored.tfstate";

pub const PRIVATE: u32 = 0o600;
const PRIVATE_FOLDER: u32 = 0o700;

/// Names are relative to the folder, or absolute. The settings and the record give them, so each must be in the project.
pub struct Folder<'h> {
    pub host: &'h dyn DeployHost,
    pub path: String,
    pub boundary: Boundary,
}

impl Folder<'_> {
    pub fn locate(&self, name: &str) -> String {
        path::join(&self.path, name)
    }

    pub fn display(&self, name: &str) -> String {
        path::relative(&self.host.context().cwd, &self.locate(name))
    }

    pub fn cannot(&self, verb: &str, name: &str) -> impl FnOnce(HostError) -> Failure {
        move |why| Failure::new(format!("cannot {verb} {}: {why}", self.display(name)))
    }

    /// A file that cannot be looked at is never taken for a missing one.
    pub async fn inspect(&self, name: &str) -> Result<Option<Metadata>, Failure> {
        match self.boundary.inspect(self.host, &self.locate(name)).await {
            Ok(found) => Ok(Some(found)),
            Err(Unread::Failed(why)) => if_present(Err(why)).map_err(self.cannot("read", name)),
            Err(why) => Err(Failure::new(format!("cannot use {}: {why}", self.display(name)))),
        }
    }

    pub async fn is_outside_project(&self, name: &str) -> bool {
        matches!(self.boundary.inspect(self.host, &self.locate(name)).await, Err(Unread::Outside))
    }

    /// As `locate`, for what is about to be read or changed.
    pub async fn reach(&self, name: &str) -> Result<String, Failure> {
        self.inspect(name).await.map(|_| self.locate(name))
    }

    pub async fn has_content(&self, name: &str) -> Result<bool, Failure> {
        let found = self.inspect(name).await?;
        Ok(found.is_some_and(|found| found.size > 0))
    }

    pub async fn read(&self, name: &str) -> Result<Option<Vec<u8>>, Failure> {
        if_present(self.host.read_file(&self.reach(name).await?).await).map_err(self.cannot("read", name))
    }

    pub async fn write(&self, name: &str, bytes: &[u8], mode: u32) -> Result<(), Failure> {
        self.make_room_for(name).await?;
        self.host.write_file(&self.locate(name), bytes, mode).await.map_err(self.cannot("write", name))
    }

    pub async fn rename(&self, from: &str, to: &str) -> Result<(), Failure> {
        self.make_room_for(to).await?;
        self.host.rename(&self.reach(from).await?, &self.locate(to)).await.map_err(self.cannot("move", from))
    }

    pub async fn remove(&self, name: &str) -> Result<(), Failure> {
        if_present(self.host.remove_file(&self.reach(name).await?).await).map(drop).map_err(self.cannot("remove", name))
    }

    pub async fn make_private(&self, name: &str) -> Result<(), Failure> {
        let changed = self.host.set_mode(&self.reach(name).await?, PRIVATE).await;
        if_present(changed).map(drop).map_err(self.cannot("restrict", name))
    }

    pub async fn make_room_for(&self, name: &str) -> Result<(), Failure> {
        let above = path::join(&self.reach(name).await?, "..");
        self.host.make_dir(&above, PRIVATE_FOLDER).await.map_err(self.cannot("make the folder", &above))
    }

    /// With links resolved, as far as it exists.
    pub async fn real_path(&self, name: &str) -> Result<String, Failure> {
        let found = self.inspect(name).await?;
        Ok(found.map_or_else(|| self.locate(name), |found| found.real_path))
    }
}

fn if_present<T>(result: Result<T, HostError>) -> Result<Option<T>, HostError> {
    match result {
        Err(HostError::NotFound | HostError::NotADirectory) => Ok(None),
        result => result.map(Some),
    }
}
