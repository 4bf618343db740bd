//! Telling a file that the pipeline may supply from one that is simply missing.

use std::fmt;

use gix_ignore::glob::pattern::Case;
use gix_ignore::glob::wildmatch::Mode;

use super::{Files, Unread, path};
use crate::host::{HostError, Kind};
use crate::source::decode;

const DATA_FOLDER: &str = ".terraform";

/// Why a checkout may lack a path that is there when Terraform runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Absence {
    IgnoredByGit,
    InSubmodule,
    InDataFolder,
}

impl Absence {
    /// The step that would bring the path into the checkout.
    pub fn cure(self) -> &'static str {
        match self {
            Absence::IgnoredByGit => "to have it checked, run the step that makes it first",
            Absence::InSubmodule => "to have it checked, run git submodule update --init",
            Absence::InDataFolder => "to have it checked, run terraform init",
        }
    }
}

impl fmt::Display for Absence {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Absence::IgnoredByGit => "git ignores its path",
            Absence::InSubmodule => "it lies in a submodule",
            Absence::InDataFolder => "it lies under .terraform",
        })
    }
}

impl Files {
    /// Why nothing is at a path, or at the end of a link there. An empty folder counts as nothing, since that is how
    /// git leaves a submodule. The answer means nothing while `is_waiting`.
    pub fn absence(&self, wanted: &str, kind: Kind) -> Option<Absence> {
        let place = self.missing_place(wanted)?;
        if let Some(known) = self.absences.borrow().get(&(place.clone(), kind == Kind::Directory)) {
            return *known;
        }
        let absence = self.reason_for_missing(&place, kind);
        // Every instance of a resource may ask about the same file.
        if !self.is_waiting() {
            self.absences.borrow_mut().insert((place, kind == Kind::Directory), absence);
        }
        absence
    }

    fn reason_for_missing(&self, place: &str, kind: Kind) -> Option<Absence> {
        let folders = self.folders_from_repository_to(place);
        let top = folders.first()?;
        if path::relative(top, place).split('/').any(|name| name == DATA_FOLDER) {
            return Some(Absence::InDataFolder);
        }
        if self.is_in_empty_submodule(top, place) {
            return Some(Absence::InSubmodule);
        }
        self.is_ignored(&folders, place, kind).then_some(Absence::IgnoredByGit)
    }

    fn missing_place(&self, wanted: &str) -> Option<String> {
        if self.is_nothing(wanted) {
            return Some(wanted.into());
        }
        if !matches!(self.node(wanted), Err(Unread::Outside)) {
            return None;
        }
        for ancestor in path::ancestors(wanted) {
            // Loading a link to nothing notes where it leads.
            let _ = self.node(&ancestor);
            let target = self.broken_links.borrow().get(&ancestor).cloned();
            if let Some(target) = target {
                let place = path::join(&target, &path::relative(&ancestor, wanted));
                return self.is_nothing(&place).then_some(place);
            }
        }
        None
    }

    fn is_nothing(&self, place: &str) -> bool {
        match self.entries(place) {
            Ok(entries) => entries.is_empty(),
            Err(why) => why == Unread::Failed(HostError::NotFound),
        }
    }

    /// The folders above a place, from the top of its repository down. Without git, the top is the project's.
    fn folders_from_repository_to(&self, place: &str) -> Vec<String> {
        let mut folders = Vec::new();
        for folder in path::ancestors(place).skip(1) {
            let listing = self.entries(&folder);
            if matches!(listing, Err(Unread::Outside)) {
                break;
            }
            folders.push(folder);
            if listing.is_ok_and(|entries| entries.iter().any(|entry| entry.name == ".git")) {
                break;
            }
        }
        folders.reverse();
        folders
    }

    /// A submodule that is checked out is a repository, and so would be the top itself.
    fn is_in_empty_submodule(&self, top: &str, place: &str) -> bool {
        let Ok(bytes) = self.bytes(&path::join(top, ".gitmodules")) else { return false };
        for line in decode(&bytes).lines() {
            if let Some((key, folder)) = line.split_once('=')
                && key.trim() == "path"
                && path::is_within(place, &path::join(top, folder.trim().trim_matches('"')))
            {
                return true;
            }
        }
        false
    }

    /// Only `.gitignore` files count, since every other list of ignored paths belongs to one machine.
    fn is_ignored(&self, folders: &[String], place: &str, kind: Kind) -> bool {
        for depth in 1..=folders.len() {
            // Git does not look inside an ignored folder, so no pattern can take back what is in one.
            let is_ignored = match folders.get(depth) {
                Some(folder) => self.last_pattern_ignores(&folders[..depth], folder, true),
                None => self.last_pattern_ignores(folders, place, kind == Kind::Directory),
            };
            if is_ignored {
                return true;
            }
        }
        false
    }

    fn last_pattern_ignores(&self, folders: &[String], place: &str, is_folder: bool) -> bool {
        let mut is_ignored = false;
        for folder in folders {
            let Ok(bytes) = self.bytes(&path::join(folder, ".gitignore")) else { continue };
            let relative = path::relative(folder, place);
            let name_start = relative.rfind('/').map(|slash| slash + 1);
            for (pattern, ..) in gix_ignore::parse(&bytes, false) {
                let (text, mode) = (relative.as_str().into(), Mode::NO_MATCH_SLASH_LITERAL);
                if pattern.matches_repo_relative_path(text, name_start, Some(is_folder), Case::Sensitive, mode) {
                    is_ignored = !pattern.is_negative();
                }
            }
        }
        is_ignored
    }
}
