//! Where links lead, for the places in which Terraform's answer depends on that.

use super::{Files, Node, Unread, path};
use crate::host::{HostError, Kind};

impl Files {
    /// A folder with its links resolved. One that cannot be read stays as it is written.
    pub fn resolved_folder(&self, folder: &str) -> String {
        let _ = self.node(folder);
        match self.real_folder(folder) {
            Some(real_path) if real_path != folder => self.boundary.as_named(folder, real_path),
            _ => folder.into(),
        }
    }

    /// A path as a program that runs in this folder opens it. If the folder is a link, `..` starts from its target.
    pub fn locate_from(&self, working_folder: &str, written: &str) -> String {
        if path::leads_upwards(written) {
            path::join(&self.resolved_folder(working_folder), written)
        } else {
            path::join(working_folder, written)
        }
    }

    /// The relative path that `locate_from` turns into this place.
    pub fn way_from(&self, working_folder: &str, place: &str) -> String {
        if path::is_within(place, working_folder) {
            path::relative(working_folder, place)
        } else {
            path::relative(&self.resolved_folder(working_folder), place)
        }
    }

    /// The file to blame, if a folder could be listed and yet could not be read for this reason.
    pub fn unread_file_in(&self, folder: &str, why: &Unread, is_needed: fn(&str) -> bool) -> Option<String> {
        let Some(Ok(Node::Folder(entries))) = self.nodes.borrow().get(folder).cloned() else { return None };
        for entry in entries.iter() {
            let file = path::join(folder, &entry.name);
            if is_needed(&entry.name)
                && self.nodes.borrow().contains_key(&file)
                && self.bytes(&file).is_err_and(|own_reason| own_reason == *why)
                && self.absence(&file, Kind::File).is_none()
            {
                return Some(file);
            }
        }
        None
    }

    /// Why a path cannot be read. It tells a link to nothing from a link to the outside only within the project.
    pub fn explain_unread(&self, place: &str, why: &Unread) -> String {
        let target = self.broken_links.borrow().get(place).cloned();
        if let Some(target) = target
            && matches!(self.node(&target), Err(Unread::Failed(HostError::NotFound | HostError::NotADirectory)))
        {
            return format!("it is a link to {}, which does not exist", self.display(&target));
        }
        why.to_string()
    }
}
