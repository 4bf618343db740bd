//! Loading what is known of the providers that a root or a plan uses.

use std::cell::LazyCell;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::Workspace;
use crate::eval::Runtime;
use crate::failure::Failure;
use crate::files::{LoadError, Node, Unread, path, project_folder};
use crate::host::{HostError, Kind};
use crate::inventory::{PlanFile, Providers, used_types};
use crate::meter::Budget;
use crate::packs;
use crate::project::LEARNT_FOLDER;
use crate::schema::{LearntFile, Schemas, Store, UnreadableFile, UsedType};
use crate::version::Constraint;

const EXTENSION: &str = ".provider";

impl From<UnreadableFile> for Failure {
    fn from(file: UnreadableFile) -> Failure {
        Failure::unreadable(&file.name, file.why)
    }
}

/// True if `load` has nothing left to do for these types.
pub fn is_loaded(store: &Store, used_types: &[UsedType]) -> bool {
    let is_loaded = |provider| store.users_files.get().is_some() && store.missing_built_in_file(provider).is_none();
    providers_of(used_types).into_iter().all(is_loaded)
}

/// Opens the files that have what is learnt of these types.
pub async fn load(workspace: &Workspace<'_>, store: &Store, used_types: &[UsedType]) -> Result<(), Failure> {
    for provider in providers_of(used_types) {
        if store.users_files.get().is_none() {
            let files = open_users_files(workspace).await?;
            store.users_files.get_or_init(|| files);
        }
        if let Some(file_name) = store.missing_built_in_file(provider) {
            let bytes = workspace.host.read_built_in(file_name).await;
            if bytes == Err(HostError::NotShipped) {
                store.files_not_shipped.borrow_mut().push(file_name);
                continue;
            }
            let bytes = bytes.map_err(|why| Failure::unreadable(&LearntFile::name_of_built_in(file_name), why))?;
            LearntFile::open_built_in(file_name, bytes)?;
        }
    }
    Ok(())
}

/// The schemas of types that are loaded. `providers` is called only if some version matters.
pub fn of_types(
    store: &Store,
    used_types: &[UsedType],
    providers: impl FnOnce() -> Providers,
    runtime: &Runtime,
) -> Result<Schemas, Failure> {
    let providers = LazyCell::new(providers);
    let admitted = |provider: &str| providers.admitted(provider);
    let describe = |used: &UsedType, versions: &Constraint| packs::describe(used, versions, runtime);
    Ok(store.schemas(used_types, &admitted, &describe, &runtime.release())?)
}

/// For a plan whose source is not at hand.
pub async fn of_plan(workspace: &Workspace<'_>, plan: &PlanFile<'_>) -> Result<Schemas, Failure> {
    let used_types = used_types(None, Some(plan));
    load(workspace, &workspace.store, &used_types).await?;
    let _budget = Budget::open();
    of_types(&workspace.store, &used_types, || Providers::of_plan(plan), &workspace.runtime(&workspace.files.cwd))
}

/// Each once, in the order of its first use.
pub fn providers_of(used_types: &[UsedType]) -> Vec<&str> {
    let mut seen = FxHashSet::default();
    let providers = used_types.iter().filter(|used| used.can_be_learnt()).map(|used| used.provider.as_str());
    providers.filter(|provider| seen.insert(*provider)).collect()
}

/// Those that are found with no setting come first, so that those in `providers` win.
async fn open_users_files(workspace: &Workspace<'_>) -> Result<Vec<Rc<LearntFile>>, Failure> {
    let mut paths = Vec::new();
    for folder in usual_folders(workspace).await {
        paths.extend(files_at(workspace, &folder).await?);
    }
    for place in &workspace.project.providers {
        let found = files_at(workspace, place).await?;
        if found.is_empty() {
            let failure = Failure::new(format!("there are no learnt providers in {}", workspace.files.display(place)));
            return Err(failure.help(format!("`tfgate learn` writes them, with names that end in {EXTENSION}")));
        }
        paths.extend(found);
    }
    let mut files = Vec::new();
    for path in paths {
        files.push(LearntFile::open(&workspace.files.display(&path), workspace.read_in_project(&path).await?)?);
    }
    Ok(files)
}

/// The folders in which `tfgate learn` has left files: the project's, and those of the projects that the command names.
async fn usual_folders(workspace: &Workspace<'_>) -> Vec<String> {
    let Workspace { host, files, project, .. } = workspace;
    let mut tops = vec![project.folder.clone()];
    if project.file.is_none() {
        for target in &workspace.named_paths {
            let top = project_folder(*host, target).await;
            if !tops.contains(&top) && files.boundary.inspect(*host, &top).await.is_ok() {
                tops.push(top);
            }
        }
    }
    let mut folders = Vec::new();
    for top in tops {
        let folder = path::join(&top, LEARNT_FOLDER);
        if !matches!(host.inspect(&folder).await, Err(HostError::NotFound | HostError::NotADirectory)) {
            folders.push(folder);
        }
    }
    folders
}

/// A file itself, or the files of knowledge in a folder.
async fn files_at(workspace: &Workspace<'_>, place: &str) -> Result<Vec<String>, Failure> {
    let unread = |why: Unread| LoadError::Unread(place.into(), why);
    let Node::Folder(entries) = workspace.load(|_| workspace.files.node(place).map_err(unread)).await? else {
        return Ok(vec![place.into()]);
    };
    let files = entries.iter().filter(|entry| entry.kind != Kind::Directory && entry.name.ends_with(EXTENSION));
    Ok(files.map(|entry| path::join(place, &entry.name)).collect())
}
