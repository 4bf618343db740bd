//! Which files of a download are kept: all but git's own, and those behind a link that leads out of the package.

use crate::driver::Workspace;
use crate::files::{Unread, is_in_git_folder, path};
use crate::host::{Host, Kind};
use crate::limits::{self, Limit};
use crate::source::decode;

pub struct KeptFile {
    /// Its path from the top of the package.
    pub name: String,
    pub real_path: String,
    pub size: u64,
    /// A link leads to it, so the file that is there has another name or another owner, and must be copied.
    pub is_behind_link: bool,
}

impl KeptFile {
    /// No run could read it, so only its size is noted.
    pub fn is_too_large(&self) -> bool {
        self.size > limits::FILE_BYTES as u64
    }
}

/// A folder that is yet to be listed.
struct PendingFolder {
    /// Its path from the top of the package, with a closing slash unless it is the top.
    prefix: String,
    real_path: String,
    is_behind_link: bool,
    /// The real paths of the folders on the way to it. A link to one of them would go round for ever.
    way_here: Vec<String>,
}

/// The error is the reason why the package cannot be kept.
pub async fn to_keep(workspace: &Workspace<'_>, download: &str, cache_folder: &str) -> Result<Vec<KeptFile>, String> {
    let host = workspace.host;
    let top = real_path(host, download).await?;
    let cache_folder = real_path(host, cache_folder).await?;
    // Terraform links to a folder on this machine. To copy just any would let a pull request read it.
    let is_users_folder = path::parent(&top) != Some(real_path(host, &path::join(download, "..")).await?);
    if is_users_folder && (workspace.files.boundary.inspect(host, &top).await.is_err() || is_in_git_folder(&top)) {
        return Err(Unread::Outside.to_string());
    }

    let mut files = Vec::new();
    let mut entry_count = 0;
    let mut pending = vec![PendingFolder {
        prefix: String::new(),
        real_path: top.clone(),
        is_behind_link: is_users_folder,
        way_here: vec![top.clone()],
    }];
    while let Some(folder) = pending.pop() {
        let entries = host.list_dir(&folder.real_path).await;
        for entry in entries.map_err(|why| format!("cannot read its folder /{}: {why}", folder.prefix))? {
            entry_count += 1;
            if entry_count > limits::PACKAGE_FILES {
                return Err(format!("it is {}", Limit::PackageFiles));
            }
            // A link to nothing is no file.
            let Ok(found) = host.inspect(&format!("{}/{}", folder.real_path, entry.name)).await else { continue };
            let is_inside = path::is_within(&found.real_path, &top) && !is_in_git_folder(&found.real_path[top.len()..]);
            let is_cache = is_users_folder && path::is_within(&found.real_path, &cache_folder);
            if !is_inside || is_cache || is_in_git_folder(&entry.name) {
                continue;
            }
            let name = format!("{}{}", folder.prefix, entry.name);
            let is_behind_link = folder.is_behind_link || entry.kind == Kind::Link;
            let real_path = found.real_path;
            if found.kind == Kind::File {
                files.push(KeptFile { name, real_path, size: found.size, is_behind_link });
            } else if found.kind == Kind::Directory && !folder.way_here.contains(&real_path) {
                let mut way_here = folder.way_here.clone();
                way_here.push(real_path.clone());
                pending.push(PendingFolder { prefix: format!("{name}/"), real_path, is_behind_link, way_here });
            }
        }
    }
    let kept_bytes: u64 = files.iter().filter(|file| !file.is_too_large()).map(|file| file.size).sum();
    if kept_bytes > limits::PACKAGE_BYTES as u64 {
        return Err(format!("it is {}", Limit::PackageBytes));
    }
    Ok(files)
}

async fn real_path(host: &dyn Host, folder: &str) -> Result<String, String> {
    match host.inspect(folder).await {
        Ok(found) => Ok(found.real_path),
        Err(why) => Err(format!("cannot read the download: {why}")),
    }
}

/// True if a clone has a branch of this name. A branch such as `release-1.2` reads like a tag, but it moves.
pub async fn has_branch(host: &dyn Host, clone: &str, name: &str) -> bool {
    let packed_refs = host.read_file(&path::join(clone, ".git/packed-refs")).await.unwrap_or_default();
    for reference in [format!("refs/heads/{name}"), format!("refs/remotes/origin/{name}")] {
        let is_packed = decode(&packed_refs).lines().any(|line| line.ends_with(&format!(" {reference}")));
        let loose = host.inspect(&path::join(clone, &format!(".git/{reference}"))).await;
        if is_packed || loose.is_ok_and(|found| found.kind == Kind::File) {
            return true;
        }
    }
    false
}
