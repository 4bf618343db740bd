//! Which `tfgate.hcl` a run reads. Any other that lies above what is checked is refused or named, never passed over.

use rustc_hash::FxHashSet;

use super::{Failure, Subject, Workspace};
use crate::files::{is_stream, path, project_folder, repository};
use crate::host::HostError;
use crate::project::{FILE_NAME, Project};
use crate::report::Tally;

impl Workspace<'_> {
    /// From `--config`, or the nearest above the working folder, or else the one that all the targets lie under.
    pub(super) async fn read_project(&self, targets: &[String]) -> Result<Project, Failure> {
        let file = match &self.options.config {
            Some(written) => {
                let named = self.locate(written);
                self.files.boundary.allow_project(self.host, &path::join(&named, "..")).await;
                self.files.boundary.allow(self.host, &named).await;
                Some(named)
            }
            None => match self.settings_of_working_folder().await? {
                Some(file) => Some(file),
                None => self.settings_shared_by(targets).await,
            },
        };
        match file {
            Some(file) => self.load(|runtime| Project::read(runtime, &file)).await,
            None => Ok(Project::without_file(project_folder(self.host, &self.files.cwd).await)),
        }
    }

    /// The absolute paths that a command is about: those that it names, or else the working folder.
    pub(super) async fn targets(&self, paths: &[String]) -> Vec<String> {
        let mut targets = Vec::new();
        if self.named_interface().await.is_none() {
            targets.extend(self.named_module());
        }
        for written in paths.iter().filter(|written| *written != "-") {
            targets.push(self.locate(written));
        }
        targets.retain(|target| !is_stream(target));
        if targets.is_empty() {
            targets.push(self.files.cwd.clone());
        }
        targets
    }

    async fn settings_of_working_folder(&self) -> Result<Option<String>, Failure> {
        let top = project_folder(self.host, &self.files.cwd).await;
        for folder in path::ancestors(&self.files.cwd).take_while(|folder| path::is_within(folder, &top)) {
            if self.has_settings(&folder).await? {
                return Ok(Some(path::join(&folder, FILE_NAME)));
            }
        }
        Ok(None)
    }

    /// The file must lie in the project, since anyone may have left one further up, as in `/tmp`.
    async fn settings_shared_by(&self, targets: &[String]) -> Option<String> {
        let mut shared = None;
        for target in targets {
            let Some(file) = self.settings_above(target).await else {
                // A plan is often kept away from its source.
                if self.is_source(target).await {
                    return None;
                }
                continue;
            };
            if shared.get_or_insert(file.clone()) != &file {
                return None;
            }
            self.files.boundary.allow_project(self.host, target).await;
        }
        let file = shared?;
        self.files.boundary.inspect(self.host, &file).await.is_ok().then_some(file)
    }

    /// The nearest one up to the top of the repository, or up to the root where there is no repository.
    async fn settings_above(&self, start: &str) -> Option<String> {
        let top = repository(self.host, start).await;
        for folder in path::ancestors(start) {
            let file = path::join(&folder, FILE_NAME);
            if self.host.inspect(&file).await.is_ok() {
                return Some(file);
            }
            if top.as_ref() == Some(&folder) {
                break;
            }
        }
        None
    }

    /// Fails if a path is under a `tfgate.hcl` that this run has not read, unless `--config` has chosen.
    pub async fn refuse_other_project(&self, place: &str) -> Result<(), Failure> {
        match self.settings_above(place).await {
            Some(file) => self.refuse_unread(&file),
            None => Ok(()),
        }
    }

    /// The same for the environments that were declared or found below the paths.
    pub(super) async fn refuse_inner_projects(&self, subjects: &[Subject]) -> Result<(), Failure> {
        let mut seen = FxHashSet::default();
        seen.insert(self.project.folder.clone());
        for environment in subjects.iter().filter_map(Subject::as_source) {
            for folder in path::ancestors(&environment.folder) {
                let file = path::join(&folder, FILE_NAME);
                if !seen.insert(folder) {
                    break;
                }
                if self.host.inspect(&file).await.is_ok() && self.files.boundary.inspect(self.host, &file).await.is_ok()
                {
                    self.refuse_unread(&file)?;
                }
            }
        }
        Ok(())
    }

    fn refuse_unread(&self, file: &str) -> Result<(), Failure> {
        if self.options.config.is_some() || self.project.file.as_deref() == Some(file) {
            return Ok(());
        }
        let name = self.files.display(file);
        let help = match &self.project.file {
            None => format!("pass --config {name}"),
            Some(own) => format!(
                "a run reads one {FILE_NAME}: pass --config {name}, or --config {} to go without it",
                self.files.display(own)
            ),
        };
        Err(Failure::new(format!("{name} is not read from this working folder, so its policies would be left out"))
            .help(help))
    }

    /// Counts the file that the one in use stands in front of, since a pull request can add a nearer one.
    pub(super) async fn note_outer_settings(&self, tally: &mut Tally) {
        if self.options.config.is_some() || self.project.file.is_none() {
            return;
        }
        let top = repository(self.host, &self.project.folder).await;
        if let Some(above) = path::parent(&self.project.folder)
            && top.as_ref() != Some(&self.project.folder)
            && self.settings_above(&above).await.is_some()
        {
            tally.add_gap(1, "tfgate.hcl further up not read", "tfgate.hcl files further up not read");
        }
    }

    /// A link that leads nowhere counts, so that it is reported.
    pub(super) async fn has_settings(&self, folder: &str) -> Result<bool, Failure> {
        match self.host.list_dir(folder).await {
            Ok(entries) => Ok(entries.iter().any(|entry| entry.name == FILE_NAME)),
            Err(HostError::NotFound) => Ok(false),
            Err(why) => {
                Err(Failure::new(format!("cannot look for {FILE_NAME} in {}: {why}", self.files.display(folder))))
            }
        }
    }
}
