//! Which repository each policy, each settings file and each checked path lies in.
//!
//! That decides a file's `Reach`: the mandatory policies that it may make an exception to.

use super::cache::{CACHE_VARIABLE, Cache};
use super::{Workspace, subject};
use crate::check::Reaches;
use crate::failure::Failure;
use crate::files::{path, whole_repository};
use crate::host::Host;
use crate::project::{Reach, Role};
use crate::source::Str;

/// The real path of the repository that something lies in, or of the folder that stands in for one.
type Repository = Option<String>;

#[derive(Default)]
pub struct Repositories {
    /// The folders that stand in for a repository where there is no git. The first that holds a path counts.
    stand_ins: Vec<String>,
    of_checked_paths: Vec<Repository>,
    /// True for a plan with no source and no repository around it, which may have come from any.
    may_check_any: bool,
    of_policy_folders: Vec<(Str, Repository)>,
}

/// What a run checks, by absolute paths.
#[derive(Default)]
struct CheckedPaths {
    /// The folders of modules and variables files.
    sources: Vec<String>,
    plans: Vec<String>,
}

impl Repositories {
    pub async fn find(workspace: &Workspace<'_>, paths: &[String], policy_folders: &[&str]) -> Repositories {
        let mut repositories = Repositories::default();
        if policy_folders.is_empty() {
            return repositories;
        }
        let host = workspace.host;
        let cwd = &workspace.files.cwd;
        let CheckedPaths { sources, plans } = checked_paths(workspace, paths).await;
        let mut places: Vec<&String> = sources.iter().chain(&plans).collect();
        if sources.is_empty() {
            places.push(cwd);
            repositories.may_check_any = whole_repository(host, cwd).await.is_none();
        }
        for folder in stand_ins(workspace, &places).iter().chain(&sources) {
            repositories.stand_ins.push(real_path(host, folder).await);
        }
        for place in places {
            let repository = repositories.repository_of(host, place).await;
            repositories.of_checked_paths.push(repository);
        }
        for folder in policy_folders {
            // Whoever can edit a `tfgate.hcl` chooses the policies that it fetches, as with a submodule's commit.
            let is_fetched = workspace.library.fetched.path_within(folder).is_some();
            let place = if is_fetched { workspace.project.folder.as_str() } else { folder };
            let repository = repositories.repository_of(host, place).await;
            repositories.of_policy_folders.push((Str::new(folder), repository));
        }
        repositories
    }

    /// Fails if a pull request could have written the cached copy of policies that an outside `tfgate.hcl` names.
    pub async fn refuse_cache_in_reach(&self, workspace: &Workspace<'_>) -> Result<(), Failure> {
        let Workspace { host, project, .. } = workspace;
        if !project.policy_sources.is_empty()
            && let Some(cache) = Cache::find(*host).await
            && self.is_checked(&self.repository_of(*host, &cache.folder).await)
            && !self.is_checked(&self.repository_of(*host, &project.folder).await)
        {
            let message = "the cache is inside the repository that is checked, so a pull request could replace the outside policies";
            return Err(Failure::new(message).help(format!("set {CACHE_VARIABLE} to a folder outside the repository")));
        }
        Ok(())
    }

    fn is_checked(&self, repository: &Repository) -> bool {
        repository.is_some() && self.of_checked_paths.contains(repository)
    }

    /// The reach of the run's settings and baseline. That of comments is set for each environment.
    pub async fn reaches(&self, workspace: &Workspace<'_>) -> Reaches {
        let Workspace { host, options, project, .. } = workspace;
        let settings = match &options.config {
            Some(written) => self.reach_of_named(*host, &workspace.locate(written)).await,
            None => self.reach_from(*host, &project.folder).await,
        };
        let named_baseline = options.write_baseline.as_ref().or(options.baseline.as_ref());
        let baseline = match (named_baseline, &project.baseline) {
            (Some(written), _) => self.reach_of_named(*host, &workspace.locate(written)).await,
            (None, Some(file)) => self.reach_of_named(*host, file).await.shared_with(&settings),
            (None, None) => Reach::default(),
        };
        Reaches { settings, baseline, comments: Reach::default() }
    }

    /// The reach of what tfgate finds in a folder by itself: the policies of the same repository.
    pub async fn reach_from(&self, host: &dyn Host, folder: &str) -> Reach {
        let mut reach = Reach::default();
        if !self.of_policy_folders.is_empty() {
            self.limit_to(&mut reach, &self.repository_of(host, folder).await);
        }
        reach
    }

    /// The reach of a file that the user has named. One from outside what is checked may do anything.
    pub async fn reach_of_named(&self, host: &dyn Host, file: &str) -> Reach {
        let mut reach = Reach::default();
        if self.of_policy_folders.is_empty() {
            return reach;
        }
        // A pull request can write a link as well as its target.
        for place in [file, &path::join(file, "..")] {
            let repository = self.repository_of(host, place).await;
            let may_be_checked = self.may_check_any && whole_repository(host, place).await.is_some();
            if self.is_checked(&repository) || may_be_checked {
                self.limit_to(&mut reach, &repository);
            }
        }
        reach
    }

    /// Leaves only the policies in this repository within the reach.
    fn limit_to(&self, reach: &mut Reach, repository: &Repository) {
        for (folder, policys_repository) in &self.of_policy_folders {
            if repository.is_none() || policys_repository != repository {
                reach.exclude(folder);
            }
        }
    }

    async fn repository_of(&self, host: &dyn Host, place: &str) -> Repository {
        let place = real_path(host, place).await;
        match whole_repository(host, &place).await {
            Some(top) => Some(top),
            None => self.stand_ins.iter().find(|folder| path::is_within(&place, folder)).cloned(),
        }
    }
}

async fn checked_paths(workspace: &Workspace<'_>, paths: &[String]) -> CheckedPaths {
    let has_piped_plan = paths.iter().any(|path| path == "-");
    let mut checked = CheckedPaths::default();
    for place in workspace.targets(paths).await {
        let stands_for_piped_plan =
            has_piped_plan && place == workspace.files.cwd && !workspace.is_module(&place).await;
        if stands_for_piped_plan || !subject::is_source(workspace, &place).await {
            checked.plans.push(place);
        } else if Role::of(&place).is_some() {
            checked.sources.push(path::join(&place, ".."));
        } else {
            checked.sources.push(place);
        }
    }
    checked.sources.extend(workspace.staged_from.clone());
    checked
}

/// The folder of a `tfgate.hcl` above what is checked, and then the working folder.
fn stand_ins(workspace: &Workspace, checked: &[&String]) -> Vec<String> {
    let mut folders = Vec::new();
    if let Some(folder) = workspace.project.file.as_deref().and_then(path::parent)
        && checked.iter().any(|place| path::is_within(place, &folder))
    {
        folders.push(folder);
    }
    // In a container the working folder may be the root, which holds the server's policies too.
    if path::parent(&workspace.files.cwd).is_some() {
        folders.push(workspace.files.cwd.clone());
    }
    folders
}

/// With links resolved, as far as the path exists.
async fn real_path(host: &dyn Host, place: &str) -> String {
    for above in path::ancestors(place) {
        if let Ok(found) = host.inspect(&above).await {
            return path::join(&found.real_path, &path::relative(&above, place));
        }
    }
    place.into()
}
