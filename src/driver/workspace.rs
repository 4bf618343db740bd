//! The files, options and settings that one command works with.

use std::rc::Rc;

use super::cache::{CacheView, OpenedEntries};
use super::{Options, settings_file};
use crate::eval::Runtime;
use crate::failure::Failure;
use crate::files::{Boundary, Files, LoadError, Unread, is_stream, path};
use crate::host::{Host, Kind};
use crate::inventory::PlanFile;
use crate::meter::Budget;
use crate::module::config::{FetchedPackages, Graphs, Interface, Library, Lookup, is_source_file};
use crate::packs;
use crate::plan::without_wrapper;
use crate::project::{self, Project};
use crate::schema::{PrintedSchemas, Store};
use crate::source::decode;

pub struct Workspace<'h> {
    pub host: &'h dyn Host,
    pub files: Files,
    pub options: Options,
    pub project: Project,
    /// For a deployment: the folder that the module's files were copied from.
    pub staged_from: Option<String>,
    /// The modules that have been read, which environments share.
    pub(super) library: Library,
    pub(super) graphs: Graphs,
    opened_entries: OpenedEntries,
    /// The absolute paths that the command is about, if it takes any.
    pub(super) named_paths: Vec<String>,
    pub(super) store: Store,
    /// It has only what is built in and `--schema`, and nothing that the project's own files name.
    pub(super) store_without_hints: Store,
}

impl<'h> Workspace<'h> {
    /// With the settings of the working folder.
    pub async fn open(host: &'h dyn Host, options: Options) -> Result<Workspace<'h>, Failure> {
        let mut workspace = Workspace::without_settings(host, options).await;
        workspace.read_settings(&[]).await?;
        Ok(workspace)
    }

    /// With the settings that hold for the paths of a command.
    pub async fn open_for(host: &'h dyn Host, options: Options, paths: &[String]) -> Result<Workspace<'h>, Failure> {
        let mut workspace = Workspace::without_settings(host, options).await;
        let mut targets = Vec::new();
        for target in workspace.targets(paths).await {
            // Nothing is told of what lies behind a link out of the project.
            if workspace.files.inspect_named(host, &target).await.is_ok() {
                targets.push(target);
            }
        }
        workspace.read_settings(&targets).await?;
        for target in &targets {
            settings_file::refuse_other_project(&workspace, target).await?;
        }
        workspace.named_paths = targets;
        Ok(workspace)
    }

    /// With neither `tfgate.hcl` nor schemas.
    pub async fn without_settings(host: &'h dyn Host, options: Options) -> Workspace<'h> {
        let mut library = Library::new(options.first_plan, packs::interfaces());
        let boundary = Boundary::new(host, &options.allowed).await;
        library.fetched = FetchedPackages::in_project(&boundary.top);
        let store_without_hints = Store::default();
        store_without_hints.users_files.get_or_init(Vec::new);
        Workspace {
            host,
            files: Files::new(&host.context().cwd, boundary),
            options,
            project: Project::default(),
            staged_from: None,
            library,
            graphs: Graphs::default(),
            opened_entries: OpenedEntries::default(),
            named_paths: Vec::new(),
            store: Store::default(),
            store_without_hints,
        }
    }

    async fn read_settings(&mut self, targets: &[String]) -> Result<(), Failure> {
        self.project = settings_file::read_project(self, targets).await?;
        for file in &self.project.schemas {
            let bytes = self.read_in_project(file).await?;
            add_schema(&mut self.store.printed, &self.files.display(file), &bytes)?;
        }
        for written in &self.options.schemas {
            let bytes = self.files.read_named(self.host, &self.locate(written)).await;
            let bytes = bytes.map_err(|why| Failure::unreadable(written, why))?;
            add_schema(&mut self.store_without_hints.printed, written, &bytes)?;
        }
        self.store.printed.add_all(&self.store_without_hints.printed);
        Ok(())
    }

    /// The absolute form of a path that the user wrote.
    pub fn locate(&self, written: &str) -> String {
        path::join(&self.files.cwd, written)
    }

    /// Where an editor can open a file that a report names. That of a fetched package is in the cache.
    pub fn locate_on_disk(&self, name: &str) -> String {
        let place = self.locate(name);
        let stored = self.library.fetched.path_within(&place).and_then(|rest| self.opened_entries.stored_file(rest));
        stored.unwrap_or(place)
    }

    /// Where remote modules are looked for. Terraform makes a plan or a deployment from its own download, which only
    /// a pinned package in the cache is sure to match.
    pub(super) fn lookup<'a>(&self, data_folder: &'a str, plan: Option<&PlanFile>) -> Lookup<'a> {
        let needs_pinned = plan.is_some() || self.staged_from.is_some();
        Lookup { data_folder: Some(data_folder), is_ready_in_cache: &|_| true, needs_pinned }
    }

    /// An empty one counts as unset.
    pub(super) fn environment_variable(&self, name: &str) -> Option<&String> {
        self.host.context().env.get(name).filter(|value| !value.is_empty())
    }

    /// For evaluating in this folder, as Terraform would if it ran there.
    pub fn runtime(&self, folder: &str) -> Runtime<'_> {
        let home = self.environment_variable("HOME").or(self.environment_variable("USERPROFILE"));
        Runtime::new(&self.files, folder).with_home(home.map(|home| self.locate(home)))
    }

    /// Runs some work again and again, until every file that it asks for is loaded. It answers `None` while it waits
    /// for one. A limit that any attempt reaches is a failure.
    pub(super) async fn run_until_loaded<T>(
        &self,
        folder: &str,
        mut work: impl FnMut(&Runtime) -> Result<Option<T>, Failure>,
    ) -> Result<T, Failure> {
        let mut limit_reached: Option<Failure> = None;
        let attempt = || {
            if let Some(failure) = &limit_reached {
                return Err(failure.clone());
            }
            let _budget = Budget::open();
            let runtime = self.runtime(folder);
            let result = work(&runtime);
            let Some(fault) = runtime.limit_reached() else { return result };
            Err(limit_reached.insert(Failure::at(std::slice::from_ref(fault), &self.files.sources)).clone())
        };
        let view = CacheView { host: self.host, packages: &self.library.fetched, opened: &self.opened_entries };
        let answer = self.files.run_until_loaded(&view, attempt).await;
        self.opened_entries.refuse_damaged()?;
        answer?.ok_or_else(|| Failure::new("internal fault: a file was never loaded"))
    }

    /// As `run_until_loaded`, for work that says which file it could not read.
    pub(super) async fn load<T>(&self, work: impl FnMut(&Runtime) -> Result<T, LoadError>) -> Result<T, Failure> {
        self.load_in(&self.files.cwd, work).await
    }

    /// As `load`, with paths starting from another folder.
    pub(super) async fn load_in<T>(
        &self,
        folder: &str,
        mut work: impl FnMut(&Runtime) -> Result<T, LoadError>,
    ) -> Result<T, Failure> {
        let attempt = |runtime: &Runtime| match work(runtime) {
            Ok(loaded) => Ok(Some(loaded)),
            Err(LoadError::Unread(_, Unread::Pending)) => Ok(None),
            Err(LoadError::Unread(path, why)) => {
                let path = self.files.unread_file_in(&path, &why, is_source_file).unwrap_or(path);
                Err(Failure::unreadable(&self.files.display(&path), self.files.explain_unread(&path, &why)))
            }
            Err(LoadError::Faulty(faults)) => Err(Failure::at(&faults, &self.files.sources)),
        };
        self.run_until_loaded(folder, attempt).await
    }

    /// A file that `tfgate.hcl` names, which must be within the project.
    pub(super) async fn read_in_project(&self, file: &str) -> Result<Rc<[u8]>, Failure> {
        self.load(|_| self.files.bytes(file).map_err(|why| LoadError::Unread(file.into(), why))).await
    }

    pub(super) async fn is_folder(&self, place: &str) -> bool {
        self.host.inspect(place).await.is_ok_and(|found| found.kind == Kind::Directory)
    }

    /// True if the folder has Terraform files.
    pub(super) async fn is_module(&self, folder: &str) -> bool {
        project::has_source(&self.host.list_dir(folder).await.unwrap_or_default())
    }

    /// The folder that `--module` names.
    pub(super) fn named_module(&self) -> Option<String> {
        self.options.module.as_ref().map(|module| self.locate(module))
    }

    /// The built-in interface that `--module` names, unless a folder has that name.
    pub(super) async fn named_interface(&self) -> Option<&Interface> {
        let interface = self.library.interface(self.options.module.as_ref()?)?;
        self.host.list_dir(&self.locate(&interface.name)).await.is_err().then_some(interface)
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
}

fn add_schema(schemas: &mut PrintedSchemas, name: &str, bytes: &[u8]) -> Result<(), Failure> {
    let text = without_wrapper(&decode(bytes)).to_string();
    schemas.add(text).map_err(|why| Failure::unreadable(name, why))
}
