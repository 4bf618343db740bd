//! Which files have a say over which mandatory policies.
//!
//! Whoever opens a pull request writes the files of its repository. So those files may make exceptions to the
//! mandatory policies that lie beside them, and to no others.

use crate::files::{path, whole_repository};
use crate::host::Host;
use crate::source::Str;

/// The real path of the repository that something lies in, or of the folder that stands for one.
type Home = Option<String>;

/// The mandatory policies that one file has a say over. By default, all of them.
#[derive(Clone, Default)]
pub struct Reach {
    /// The folders of the policies that it has no say over.
    beyond: Vec<Str>,
}

impl Reach {
    pub fn includes(&self, policy_folder: &str) -> bool {
        !self.beyond.iter().any(|folder| folder == policy_folder)
    }

    /// What both reach.
    pub fn shared_with(mut self, other: &Reach) -> Reach {
        self.beyond.extend_from_slice(&other.beyond);
        self
    }
}

/// What a run checks, by absolute paths.
#[derive(Default)]
pub struct Subjects {
    /// The folders of modules and variables files.
    pub sources: Vec<String>,
    pub plans: Vec<String>,
    /// The `tfgate.hcl` in use.
    pub settings: Option<String>,
}

/// Where the policies of a run lie, and where what it checks does.
#[derive(Default)]
pub struct Repositories {
    /// The folders that stand for a repository where there is no git. The first that holds a path counts.
    stand_ins: Vec<String>,
    checked: Vec<Home>,
    /// True for a plan with no source and no repository around it, which may have come from any.
    may_check_any: bool,
    /// By the policies' folder.
    policies: Vec<(Str, Home)>,
}

impl Repositories {
    pub async fn find(host: &dyn Host, subjects: &Subjects, policy_folders: &[&str]) -> Repositories {
        let cwd = &host.context().cwd;
        let mut places: Vec<&String> = subjects.sources.iter().chain(&subjects.plans).collect();
        if subjects.sources.is_empty() {
            places.push(cwd);
        }
        let mut repositories = Repositories::default();
        for folder in stand_ins(subjects, &places, cwd) {
            repositories.stand_ins.push(real_path(host, &folder).await);
        }
        repositories.may_check_any = subjects.sources.is_empty() && whole_repository(host, cwd).await.is_none();
        for place in places {
            let home = repositories.home_of(host, place).await;
            repositories.checked.push(home);
        }
        for folder in policy_folders {
            let home = repositories.home_of(host, folder).await;
            repositories.policies.push((Str::new(folder), home));
        }
        repositories
    }

    /// The reach of what tfgate finds in a folder by itself: the policies of the same repository.
    pub async fn reach_from(&self, host: &dyn Host, folder: &str) -> Reach {
        let mut reach = Reach::default();
        if !self.policies.is_empty() {
            self.keep_to_repository(&mut reach, &self.home_of(host, folder).await);
        }
        reach
    }

    /// The reach of a file that the user has named. One from outside what is checked may do anything.
    pub async fn reach_of_named(&self, host: &dyn Host, file: &str) -> Reach {
        let mut reach = Reach::default();
        if self.policies.is_empty() {
            return reach;
        }
        // A pull request can write a link as well as its target.
        for place in [file, &path::join(file, "..")] {
            let home = self.home_of(host, place).await;
            let may_be_checked = self.may_check_any && whole_repository(host, place).await.is_some();
            if may_be_checked || home.is_some() && self.checked.contains(&home) {
                self.keep_to_repository(&mut reach, &home);
            }
        }
        reach
    }

    fn keep_to_repository(&self, reach: &mut Reach, home: &Home) {
        for (folder, own_home) in &self.policies {
            if home.is_none() || own_home != home {
                reach.beyond.push(folder.clone());
            }
        }
    }

    async fn home_of(&self, host: &dyn Host, place: &str) -> Home {
        let place = real_path(host, place).await;
        match whole_repository(host, &place).await {
            Some(top) => Some(top),
            None => self.stand_ins.iter().find(|folder| path::is_within(&place, folder)).cloned(),
        }
    }
}

/// The folder of a `tfgate.hcl` above what is checked, then the working folder, then the checked folders.
fn stand_ins(subjects: &Subjects, checked: &[&String], cwd: &str) -> Vec<String> {
    let mut folders = Vec::new();
    if let Some(folder) = subjects.settings.as_deref().and_then(path::parent)
        && checked.iter().any(|place| path::is_within(place, &folder))
    {
        folders.push(folder);
    }
    // In a container the working folder may be the root, which holds the server's policies too.
    if path::parent(cwd).is_some() {
        folders.push(cwd.into());
    }
    folders.extend_from_slice(&subjects.sources);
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
