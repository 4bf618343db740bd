//! Which environments a document is checked in, and whose values it shows.

use std::cell::RefCell;
use std::collections::BTreeMap;

use super::editor::Editor;
use crate::driver::{self, Workspace};
use crate::failure::Failure;
use crate::project::{Environment, Role};

/// A cache of the environments that were found from the layout, since that can mean reading every module.
#[derive(Default)]
pub struct DiscoveredEnvironments {
    by_file: RefCell<BTreeMap<String, Vec<Environment>>>,
}

impl DiscoveredEnvironments {
    pub fn forget(&mut self) {
        self.by_file.get_mut().clear();
    }

    async fn find(&self, workspace: &Workspace<'_>, file: &str) -> Result<Vec<Environment>, Failure> {
        if let Some(known) = self.by_file.borrow().get(file) {
            return Ok(known.clone());
        }
        let found = driver::environments_of(workspace, file).await?;
        if !found.is_empty() {
            self.by_file.borrow_mut().insert(file.into(), found.clone());
        }
        Ok(found)
    }
}

/// The environments that one file takes part in. With none, it is checked by itself, as on the command line.
#[derive(Default)]
pub struct FileEnvironments {
    pub all: Vec<Environment>,
    /// The one that the user chose.
    pub chosen: Option<Environment>,
    /// The one whose values are shown: the chosen, or else one whose own variables file is open, or else the first.
    pub shown: Option<Environment>,
    pub to_check: Vec<Environment>,
}

impl Editor {
    pub async fn environments_of(&self, workspace: &Workspace<'_>, file: &str) -> Result<FileEnvironments, Failure> {
        let are_declared = !workspace.project.environments.is_empty();
        let all = if are_declared {
            driver::environments_of(workspace, file).await?
        } else {
            self.discovered.find(workspace, file).await?
        };
        let chosen = self.chosen_among(&all).cloned();
        let with_open_file = all.iter().find(|environment| self.has_variables_file_open(environment));
        let shown = chosen.as_ref().or(with_open_file).or(all.first()).cloned();
        // By the layout, a module may be called by dozens of examples that nobody asked to have checked.
        let checks_all = chosen.is_none() && (are_declared || Role::of(file) == Some(Role::Variables));
        let to_check = if checks_all { all.clone() } else { Vec::from_iter(shown.clone()) };
        Ok(FileEnvironments { all, chosen, shown, to_check })
    }

    /// The environment whose values a file shows. A file that takes part in none gets one of its own.
    pub async fn shown_environment(&self, workspace: &Workspace<'_>, file: &str) -> Result<Environment, Failure> {
        match self.environments_of(workspace, file).await?.shown {
            Some(environment) => Ok(environment),
            None => driver::one_environment(workspace, Some(file)).await,
        }
    }

    fn chosen_among<'a>(&self, environments: &'a [Environment]) -> Option<&'a Environment> {
        for name in &self.chosen_environments {
            if let Some(chosen) = environments.iter().find(|environment| environment.name.as_ref() == Some(name)) {
                return Some(chosen);
            }
        }
        None
    }

    /// An environment's own file is its last. Earlier ones may be shared with other environments.
    fn has_variables_file_open(&self, environment: &Environment) -> bool {
        environment.var_files().last().is_some_and(|file| self.documents.contains_key(file))
    }
}
