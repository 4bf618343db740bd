//! Where the state is, and the guard against going on without it.
//!
//! With no state, Terraform would make everything a second time, or destroy nothing and call that a success.

use serde_json::Value as Json;

use super::environment::Surroundings;
use super::folder::{
    ERRORED_STATE, Folder, MAY_EXIST, MODULE_STATE, OUTPUTS, PRIVATE, PROVIDER_LOCKS, SELECTED_WORKSPACE, STATE,
};
use super::program::Program;
use super::record::{Deployed, Record};
use super::state_text::{is_state, whole_length};
use crate::driver::chosen_workspace;
use crate::failure::Failure;

const MAY_EXIST_TEXT: &str = "An apply may have made objects, so tfgate stops if the state has none.\n";

pub struct State<'a> {
    pub folder: &'a Folder<'a>,
    pub surroundings: &'a Surroundings,
}

impl State<'_> {
    /// Whether an apply may have made something that has not been destroyed since.
    pub async fn may_have_objects(&self) -> Result<bool, Failure> {
        Ok(self.folder.inspect(MAY_EXIST).await?.is_some())
    }

    pub async fn expect_objects(&self) -> Result<(), Failure> {
        self.folder.write(MAY_EXIST, MAY_EXIST_TEXT.as_bytes(), PRIVATE).await
    }

    pub async fn expect_no_objects(&self) -> Result<(), Failure> {
        self.folder.remove(MAY_EXIST).await
    }

    /// Whether the file that held a deployment's state is missing or empty, though Terraform would still use it.
    pub async fn is_file_gone(&self, deployed: &Deployed) -> Result<bool, Failure> {
        let Some(file) = self.local_file_in_project().await? else { return Ok(false) };
        Ok(deployed.state_file.as_ref() == Some(&file) && !self.folder.has_content(&file).await?)
    }

    /// The refusal to go on from an empty state, when something may exist.
    pub async fn refuse_as_lost(&self) -> Result<(), Failure> {
        let fault = match self.local_file().await? {
            Some(file) => format!("{} is missing or empty", self.folder.display(&file)),
            None => "the backend's state is missing or empty".into(),
        };
        Err(Failure::new(format!("{fault}, though an earlier apply may have made something")).help(format!(
            "put the state back, or choose the backend and workspace that it had; if you know that nothing exists, remove {}",
            self.folder.display(MAY_EXIST)
        )))
    }

    /// Moves the Terraform module's state to where Terraform looks by itself. Returns a note if there was one.
    pub async fn adopt(&self, has_backend: bool) -> Result<Option<String>, Failure> {
        if !self.folder.has_content(MODULE_STATE).await? {
            return Ok(None);
        }
        let (state, old) = (self.file_of_local_backend(&Json::Null).await?, self.folder.display(MODULE_STATE));
        if has_backend {
            let failure = Failure::new(format!("{old} holds a state, but the module has a backend of its own"));
            return Err(failure.help("bring it there with `terraform state push`, then move the file away"));
        }
        if self.folder.has_content(&state).await? {
            let failure = Failure::new(format!("both {old} and {} hold a state", self.folder.display(&state)));
            return Err(failure.help("move away the one that is out of date"));
        }
        self.folder.rename(MODULE_STATE, &state).await?;
        Ok(Some(format!("the state in {old} is adopted, and is now {state}")))
    }

    /// Terraform leaves its files readable by everyone.
    pub async fn make_private(&self) -> Result<(), Failure> {
        let mut names = vec![ERRORED_STATE.into(), self.in_data_folder(STATE)];
        // A state that has moved to a backend leaves its backup in the default place.
        let default_file = self.file_of_local_backend(&Json::Null).await?;
        for file in [Some(default_file), self.local_file().await?].into_iter().flatten() {
            if !self.folder.is_outside_project(&file).await {
                names.extend([format!("{file}.backup"), file]);
            }
        }
        for name in names {
            self.folder.make_private(&name).await?;
        }
        Ok(())
    }

    /// Works out from the files what a record of version 1 does not say: whether something may exist.
    pub async fn upgrade(&self, record: &mut Record) -> Result<(), Failure> {
        let state = self.read_local().await?;
        let may_exist = match state.as_deref().and_then(lists_objects) {
            Some(lists_objects) => lists_objects,
            // Terraform leaves no state file until it applies, and only a destroy removes the outputs.
            None => state.is_some() || record.deployed.is_some() || self.folder.has_content(OUTPUTS).await?,
        };
        if may_exist {
            self.expect_objects().await?;
        }
        record.upgrade();
        record.save(self.folder).await
    }

    /// The program that has deployed here, as far as the files tell. Ask before staging, which replaces some of them.
    pub async fn infer_program(&self, record: &Record) -> Result<Option<Program>, Failure> {
        for state in [self.read_local().await?, self.folder.read(MODULE_STATE).await?].into_iter().flatten() {
            if is_state(&state) {
                return Ok(Some(Program::of_state(&state)));
            }
        }
        if !self.may_have_objects().await? {
            return Ok(None);
        }
        let by_locks = self.folder.read(PROVIDER_LOCKS).await?.and_then(|locks| Program::of_provider_locks(&locks));
        Ok(Program::of_files(record.staged.keys()).or(by_locks))
    }

    /// The local state's file, if it is empty or cut short.
    pub async fn damaged_local_file(&self) -> Result<Option<String>, Failure> {
        match self.read_local().await? {
            Some(text) if whole_length(&text).is_none() => self.local_file().await,
            _ => Ok(None),
        }
    }

    async fn read_local(&self) -> Result<Option<Vec<u8>>, Failure> {
        match self.local_file_in_project().await? {
            Some(file) => self.folder.read(&file).await,
            None => Ok(None),
        }
    }

    pub async fn local_file_in_project(&self) -> Result<Option<String>, Failure> {
        match self.local_file().await? {
            Some(file) if !self.folder.is_outside_project(&file).await => Ok(Some(file)),
            _ => Ok(None),
        }
    }

    /// The state's file, unless the backend that `init` last set up keeps it elsewhere.
    async fn local_file(&self) -> Result<Option<String>, Failure> {
        let saved = self.folder.read(&self.in_data_folder(STATE)).await?.unwrap_or_default();
        let saved: Json = serde_json::from_slice(&saved).unwrap_or_default();
        match saved["backend"]["type"].as_str() {
            None | Some("local") => self.file_of_local_backend(&saved["backend"]["config"]).await.map(Some),
            Some(_) => Ok(None),
        }
    }

    async fn file_of_local_backend(&self, backend: &Json) -> Result<String, Failure> {
        let selected = self.folder.read(&self.in_data_folder(SELECTED_WORKSPACE)).await?;
        Ok(match chosen_workspace(self.surroundings.variables.get("TF_WORKSPACE"), selected.as_deref()) {
            Some(workspace) if workspace != "default" => {
                format!("{}/{workspace}/{STATE}", backend["workspace_dir"].as_str().unwrap_or("terraform.tfstate.d"))
            }
            _ => backend["path"].as_str().unwrap_or(STATE).into(),
        })
    }

    fn in_data_folder(&self, name: &str) -> String {
        format!("{}/{name}", self.surroundings.data_path)
    }
}

/// `None` if the state is damaged or encrypted.
fn lists_objects(state: &[u8]) -> Option<bool> {
    let state: Json = serde_json::from_slice(state).ok()?;
    Some(state["resources"].as_array()?.iter().any(|resource| resource["mode"] == "managed"))
}
