//! Finding the module of a call whose source is a folder.

use super::load::{Found, Loader};
use super::{Node, is_source_file};
use crate::files::{Unread, path};
use crate::finding::Finding;
use crate::host::Kind;
use crate::rules::terraform;
use crate::source::{Fault, Span};

impl Loader<'_> {
    pub(super) fn find_local(&mut self, node: Node, folder: &str, source_span: Span) -> Option<Found> {
        if self.runtime.leaves_to_pipeline(folder, Kind::Directory, source_span) {
            return None;
        }
        // Terraform resolves the links in a local module's path, so `path.module` and `..` start from their target.
        let files = self.runtime.files;
        let folder = &files.resolved_folder(folder);
        match self.library.module(self.runtime, folder) {
            Ok(module) => return Some(Found { module, is_installed: self.config.sites[node.site].is_installed }),
            Err(Unread::Pending) => {}
            Err(why @ Unread::Outside) if let Some(file) = files.unread_file_in(folder, &why, is_source_file) => {
                let message = format!("cannot read {}: {}", files.display(&file), files.explain_unread(&file, &why));
                if !files.is_waiting() {
                    self.runtime.halt(Fault::new(source_span, message));
                }
            }
            Err(Unread::Outside) => {
                self.runtime.refused_reads.borrow_mut().insert(source_span);
            }
            Err(Unread::Past(limit)) => self.runtime.halt(limit.at(source_span)),
            Err(Unread::Failed(error)) => {
                let message = match files.unread_file_in(folder, &Unread::Failed(error.clone()), is_source_file) {
                    Some(file) => format!("this module's file {} cannot be read: {error}", path::file_name(&file)),
                    None => format!("this module cannot be read: {error}"),
                };
                self.report(node, Finding::new(terraform::MODULE, source_span, message));
            }
        }
        None
    }
}
