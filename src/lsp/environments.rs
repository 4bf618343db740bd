//! Which environments a document is checked in, and whose values it shows.

use std::cell::RefCell;
use std::collections::BTreeMap;

use super::editor::Editor;
use crate::driver::{self, Workspace};
use crate::failure::Failure;
use crate::project::Environment;
use crate::project::Role;
use crate::source::Str;

#[derive(Default)]
pub struct Environments {
    /// The names that the user chose, the latest first. Each file takes the first that it has.
    pub choices: Vec<Str>,
    /// By file, those found from the layout. Finding them can mean reading every module in a repository.
    discovered: RefCell<BTreeMap<String, Vec<Environment>>>,
}

impl Environments {
    pub fn forget_layout(&mut self) {
        self.discovered.get_mut().clear();
    }

    async fn of(&self, workspace: &Workspace<'_>, file: &str) -> Result<Vec<Environment>, Failure> {
        let is_declared = !workspace.project.environments.is_empty();
        if let Some(known) = self.discovered.borrow().get(file).filter(|_| !is_declared) {
            return Ok(known.clone());
        }
        let found = driver::environments_of(workspace, file).await?;
        if !is_declared && !found.is_empty() {
            self.discovered.borrow_mut().insert(file.into(), found.clone());
        }
        Ok(found)
    }
}

/// The environments of one file. With none, it stands for itself, as on the command line.
#[derive(Default)]
pub struct Selection {
    pub all: Vec<Environment>,
    pub chosen: Option<Environment>,
    /// The one whose values are shown: the chosen, or else one whose own variables are open, or else the first.
    pub shown: Option<Environment>,
    pub to_check: Vec<Environment>,
}

impl Editor {
    pub async fn environments_of(&self, workspace: &Workspace<'_>, file: &str) -> Result<Selection, Failure> {
        let all = self.environments.of(workspace, file).await?;
        let named = |name: &Str| all.iter().find(|environment| environment.name.as_ref() == Some(name));
        let is_open = |environment: &&Environment| {
            environment.var_files().last().is_some_and(|file| self.documents.contains_key(file))
        };
        let chosen = self.environments.choices.iter().find_map(named).cloned();
        let shown = chosen.as_ref().or(all.iter().find(is_open)).or(all.first()).cloned();
        // By the layout, a module may be called by dozens of examples that nobody asked to have checked.
        let are_all_meant = !workspace.project.environments.is_empty() || Role::of(file) == Some(Role::Variables);
        let to_check = if chosen.is_none() && are_all_meant { all.clone() } else { Vec::from_iter(shown.clone()) };
        Ok(Selection { all, chosen, shown, to_check })
    }

    pub async fn shown(&self, workspace: &Workspace<'_>, file: &str) -> Result<Environment, Failure> {
        match self.environments_of(workspace, file).await?.shown {
            Some(environment) => Ok(environment),
            None => driver::one_environment(workspace, Some(file)).await,
        }
    }
}
