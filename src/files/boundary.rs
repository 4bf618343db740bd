//! Where the project ends. A pull request's files are untrusted, so only the user can move that line.

use std::cell::RefCell;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{Unread, path};
use crate::host::{Host, HostError, Kind, Metadata};
use crate::source::decode;

/// It marks the top of a repository, and in CI its `config` holds a token.
const GIT_FOLDER: &str = ".git";

/// True if any step of a path is git's own folder.
pub fn is_in_git_folder(path: &str) -> bool {
    path.split('/').any(|name| name.eq_ignore_ascii_case(GIT_FOLDER))
}

/// Such as `/dev/stdin`. These links are the system's, even where a container makes the root the working folder.
pub fn is_stream(path: &str) -> bool {
    matches!(path::parent(path).as_deref(), Some("/dev" | "/dev/fd"))
}

/// The repository around a folder, or else the folder itself.
pub async fn project_folder(host: &dyn Host, folder: &str) -> String {
    repository(host, folder).await.unwrap_or_else(|| folder.into())
}

/// The top of the repository around a path. A submodule counts as a part of the one that holds it, whose pull
/// requests choose its commit.
pub async fn whole_repository(host: &dyn Host, place: &str) -> Option<String> {
    let mut top = repository(host, place).await?;
    while is_submodule(host, &top).await
        && let Some(above) = path::parent(&top)
        && let Some(outer) = repository(host, &above).await
    {
        top = outer;
    }
    Some(top)
}

/// Its `.git` is a file that names a folder under `modules`. A worktree's is too, but its folder has a `commondir`.
async fn is_submodule(host: &dyn Host, top: &str) -> bool {
    let Ok(bytes) = host.read_file(&path::join(top, GIT_FOLDER)).await else { return false };
    let text = decode(&bytes);
    let Some(written) = text.strip_prefix("gitdir:") else { return false };
    let git_folder = path::join(top, written.trim());
    git_folder.contains("/modules/") && host.inspect(&path::join(&git_folder, "commondir")).await.is_err()
}

pub async fn repository(host: &dyn Host, folder: &str) -> Option<String> {
    for above in path::ancestors(folder) {
        if host.inspect(&path::join(&above, GIT_FOLDER)).await.is_ok() {
            return Some(above);
        }
    }
    None
}

/// A path is inside if it is written within a named place, and leads to somewhere within a granted one.
#[derive(Default)]
pub struct Boundary {
    /// The top of the project around the working folder.
    pub top: String,
    named: RefCell<Vec<String>>,
    granted: RefCell<Vec<String>>,
    /// The real path of each granted place that is reached through a link, as a project under `/tmp` is on macOS.
    aliases: RefCell<BTreeMap<String, String>>,
    /// The names of the links in each folder that has been asked about.
    links: RefCell<FxHashMap<String, Vec<String>>>,
}

impl Boundary {
    /// The project around the working folder, and the paths of `--allow-read`, wherever they lead.
    pub async fn new(host: &dyn Host, allowed: &[String]) -> Boundary {
        let cwd = &host.context().cwd;
        let boundary = Boundary { top: project_folder(host, cwd).await, ..Boundary::default() };
        for place in allowed.iter().map(|written| path::join(cwd, written)).chain([boundary.top.clone()]) {
            let real_path = boundary.resolve(host, &place, &host.inspect(&place).await).await;
            boundary.grant(place, real_path);
        }
        boundary
    }

    /// Takes in a file or folder that the user has named, unless a link that a pull request could have made leads there.
    pub async fn allow(&self, host: &dyn Host, place: &str) {
        let real_path = self.resolve(host, place, &host.inspect(place).await).await;
        if real_path.as_deref() != Some(place) && self.has_untrusted_link(host, place).await {
            self.named.borrow_mut().push(place.into());
        } else {
            self.grant(place.into(), real_path);
        }
    }

    pub async fn allow_project(&self, host: &dyn Host, folder: &str) {
        self.allow(host, &project_folder(host, folder).await).await;
    }

    fn grant(&self, place: String, real_path: Option<String>) {
        if let Some(real_path) = &real_path
            && *real_path != place
        {
            self.aliases.borrow_mut().insert(place.clone(), real_path.clone());
        }
        for form in real_path.into_iter().chain([place]) {
            if !self.granted.borrow().contains(&form) {
                self.named.borrow_mut().push(form.clone());
                self.granted.borrow_mut().push(form);
            }
        }
    }

    /// The real path of something, spelt with the links by which the user named the project around it.
    pub fn as_named(&self, written: &str, real_path: String) -> String {
        // The outermost place comes first.
        for (place, real_place) in self.aliases.borrow().iter() {
            if path::is_within(written, place) && path::is_within(&real_path, real_place) {
                return path::join(place, &path::relative(real_place, &real_path));
            }
        }
        real_path
    }

    /// As the host's own, for what is inside. Of anything else, not even whether it exists is told.
    pub async fn inspect(&self, host: &dyn Host, path: &str) -> Result<Metadata, Unread> {
        if !self.named.borrow().iter().any(|place| path::is_within(path, place)) {
            return Err(Unread::Outside);
        }
        let found = host.inspect(path).await;
        let is_folder = found.as_ref().is_ok_and(|found| found.kind == Kind::Directory);
        let is_inside = match self.resolve(host, path, &found).await {
            Some(real_path) => self.holds(&real_path, is_folder),
            None => self.is_granted(path),
        };
        if is_inside { found.map_err(Unread::Failed) } else { Err(Unread::Outside) }
    }

    /// Whether the user has named this very path, which may then be a pipe.
    pub fn is_granted(&self, path: &str) -> bool {
        self.granted.borrow().iter().any(|place| place == path)
    }

    /// Git's folders can be listed, so that a search of the whole project has an answer.
    fn holds(&self, real_path: &str, is_folder: bool) -> bool {
        self.granted.borrow().iter().any(|place| {
            path::is_within(real_path, place)
                && (is_folder || !real_path.get(place.len()..).is_some_and(is_in_git_folder))
        })
    }

    /// Where a path leads, even to nothing. `None` for a link to nothing or to a device, which no host can follow.
    async fn resolve(&self, host: &dyn Host, path: &str, found: &Result<Metadata, HostError>) -> Option<String> {
        let (mut at, mut found) = (path.to_string(), found.clone());
        loop {
            match (found, path::parent(&at)) {
                (Ok(Metadata { kind, real_path, .. }), _) if kind != Kind::Other => {
                    return Some(path::join(&real_path, &path::relative(&at, path)));
                }
                (_, None) => return Some(path.into()),
                (_, Some(folder)) if self.is_link(host, &folder, path::file_name(&at)).await => return None,
                (_, Some(folder)) => (found, at) = (host.inspect(&folder).await, folder),
            }
        }
    }

    /// Whether the way to a path takes a link that lies in the project, or in any repository.
    async fn has_untrusted_link(&self, host: &dyn Host, path: &str) -> bool {
        for (at, folder) in path::ancestors(path).zip(path::ancestors(path).skip(1)) {
            if !is_stream(&at)
                && self.is_link(host, &folder, path::file_name(&at)).await
                && (host.inspect(&folder).await.is_ok_and(|found| self.holds(&found.real_path, true))
                    || repository(host, &folder).await.is_some())
            {
                return true;
            }
        }
        false
    }

    async fn is_link(&self, host: &dyn Host, folder: &str, name: &str) -> bool {
        if !self.links.borrow().contains_key(folder) {
            let links = host.list_dir(folder).await.into_iter().flatten().filter(|entry| entry.kind == Kind::Link);
            self.links.borrow_mut().insert(folder.into(), links.map(|entry| entry.name).collect());
        }
        // Some file systems ignore case.
        self.links.borrow().get(folder).into_iter().flatten().any(|link| link.eq_ignore_ascii_case(name))
    }
}
