//! What a path is taken for when it stands for no environment.

use super::{Environment, Failure, Workspace};
use crate::files::{Unread, path};
use crate::host::Kind;
use crate::module::inputs::Argument;
use crate::project::Role;
use crate::suggest::suggestion;

/// One thing to check.
pub enum Subject {
    Source(Environment),
    /// The path of a plan, or `None` for standard input.
    Plan(Option<String>),
}

impl Subject {
    pub fn as_source(&self) -> Option<&Environment> {
        match self {
            Subject::Source(environment) => Some(environment),
            Subject::Plan(_) => None,
        }
    }
}

/// An empty path would mean the working folder, but it comes from a script's variable that was never set.
pub fn refuse_empty(paths: &[String]) -> Result<(), Failure> {
    match paths.iter().any(String::is_empty) {
        true => Err(Failure::new("a path is empty").help("for the working folder, write a dot")),
        false => Ok(()),
    }
}

impl Workspace<'_> {
    pub(super) async fn itself(&self, written: &str) -> Result<Vec<Subject>, Failure> {
        if written == "-" {
            return Ok(vec![Subject::Plan(None)]);
        }
        let interface = self.named_interface().await;
        if let Some(interface) = interface.filter(|interface| written == "." || written == interface.name) {
            return Ok(vec![Subject::Source(self.environment(self.locate(&interface.name), None).await)]);
        }
        let path = self.locate(written);
        let found = match self.files.inspect_named(self.host, &path).await {
            Ok(found) => found,
            Err(Unread::Outside) => return Err(Failure::unreadable(written, Unread::Outside)),
            Err(why) => {
                return Err(Failure { help: self.meant_by(written).await, ..Failure::unreadable(written, why) });
            }
        };
        match Role::of(&path) {
            _ if found.kind == Kind::Directory => self.folder(path, written).await,
            Some(Role::Module) => self.folder(path::join(&path, ".."), written).await,
            Some(Role::Variables) => Ok(vec![self.variables_file(path).await]),
            Some(Role::Policy) => {
                Err(Failure::new(format!("{written} holds policies, and nothing to check with them"))
                    .help(format!("to apply them, pass --policy {written}")))
            }
            Some(Role::Test) => Err(Failure::new(format!("{written} holds the tests of policies"))
                .help(format!("run tfgate test {written}"))),
            Some(Role::Settings) => Err(Failure::new(format!("{written} holds tfgate's settings"))
                .help(format!("to check its environments, pass --config {written} and no path"))),
            None => Ok(vec![Subject::Plan(Some(path))]),
        }
    }

    /// True for a folder, a module's file or a variables file, and false for a plan.
    pub(super) async fn is_source(&self, place: &str) -> bool {
        Role::of(place).is_some() || self.host.inspect(place).await.is_ok_and(|found| found.kind == Kind::Directory)
    }

    /// For a path that is not there: an environment of that name, or a file with a name like it.
    async fn meant_by(&self, written: &str) -> Option<String> {
        let is_word = !written.contains(['/', '.']);
        let known = match is_word && self.project.environments.is_empty() {
            true => self.discovered(&self.files.cwd).await.map(|layout| layout.environments).unwrap_or_default(),
            false => self.project.environments.clone(),
        };
        if known.iter().any(|environment| environment.name.as_deref() == Some(written)) {
            return Some(format!("for the environment of that name, pass --env {written}"));
        }
        let missing = self.locate(written);
        let beside = self.host.list_dir(&path::parent(&missing)?).await.ok()?;
        suggestion(path::file_name(&missing), beside.iter().map(|entry| entry.name.as_str()))
    }

    /// A module. Or with `--module`, a folder of variables files for that one.
    async fn folder(&self, folder: String, written: &str) -> Result<Vec<Subject>, Failure> {
        let module = self.named_module().unwrap_or(folder.clone());
        if module != folder && written != "." {
            let files = if self.is_module(&folder).await {
                Vec::new()
            } else {
                self.files.boundary.allow(self.host, &folder).await;
                self.files.boundary.allow_project(self.host, &module).await;
                let survey = self.survey(&folder).await?;
                self.load(|runtime| Ok(survey.files_for(Some(&module), runtime, &self.library))).await?
            };
            let mut subjects = Vec::new();
            for file in files {
                subjects.push(self.variables_file(file).await);
            }
            let failure = Failure::new(format!("--module names the module, so {written} would not be checked"))
                .help("leave out --module, or name variables files or a plan as the path");
            return if subjects.is_empty() { Err(failure) } else { Ok(subjects) };
        }
        Ok(vec![Subject::Source(self.environment(module, None).await)])
    }

    async fn variables_file(&self, file: String) -> Subject {
        self.files.boundary.allow(self.host, &file).await;
        let module = self.named_module().unwrap_or(path::join(&file, ".."));
        Subject::Source(self.environment(module, Some(Argument::File(file))).await)
    }
}
