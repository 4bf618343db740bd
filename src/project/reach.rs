//! Which files have a say over which mandatory policies.
//!
//! Whoever opens a pull request writes the files of its repository. So those files may make exceptions to the
//! mandatory policies that lie beside them, and to no others.

use super::role::Role;
use crate::files::{path, whole_repository};
use crate::host::{Host, Kind};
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

/// Where the policies of a run lie, and where what it checks does.
#[derive(Default)]
pub struct Repositories {
    /// Where there is no git repository, the working folder and the checked folders each stand for one.
    stand_ins: Vec<String>,
    checked: Vec<Home>,
    /// By the policies' folder.
    policies: Vec<(Str, Home)>,
}

impl Repositories {
    /// `checked` has the absolute paths of the folders, files and plans to check.
    pub async fn find(host: &dyn Host, checked: &[String], policy_folders: &[&str]) -> Repositories {
        let mut repositories = Repositories::default();
        if policy_folders.is_empty() {
            return repositories;
        }
        let cwd = &host.context().cwd;
        // In a container the working folder may be the root, which holds the server's policies too.
        if path::parent(cwd).is_some() || checked.contains(cwd) {
            repositories.stand_ins.push(real_path(host, cwd).await);
        }
        for place in checked {
            let is_folder = host.inspect(place).await.is_ok_and(|found| found.kind == Kind::Directory);
            if is_folder {
                repositories.stand_ins.push(real_path(host, place).await);
            } else if Role::of(place).is_some() {
                repositories.stand_ins.push(real_path(host, &path::join(place, "..")).await);
            }
        }
        for place in checked {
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
            if home.is_some() && self.checked.contains(&home) {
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

/// With links resolved, as far as the path exists.
async fn real_path(host: &dyn Host, place: &str) -> String {
    for above in path::ancestors(place) {
        if let Ok(found) = host.inspect(&above).await {
            return path::join(&found.real_path, &path::relative(&above, place));
        }
    }
    place.into()
}
