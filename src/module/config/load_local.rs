//! Finding the module of a call whose source is a folder.

use super::Node;
use super::load::{Found, Loader};
use crate::files::Unread;
use crate::finding::Finding;
use crate::host::Kind;
use crate::rules::terraform;
use crate::source::Span;

impl Loader<'_> {
    pub(super) fn find_local(&mut self, node: Node, folder: &str, source_span: Span) -> Option<Found> {
        if self.runtime.leaves_to_pipeline(folder, Kind::Directory, source_span) {
            return None;
        }
        match self.library.module(self.runtime, folder) {
            Ok(module) => return Some(Found { module, is_installed: self.config.sites[node.site].is_installed }),
            Err(Unread::Pending) => {}
            Err(Unread::Outside) => {
                self.runtime.refused_reads.borrow_mut().insert(source_span);
            }
            Err(Unread::Past(limit)) => self.runtime.halt(limit.at(source_span)),
            Err(Unread::Failed(error)) => {
                let message = format!("this module cannot be read: {error}");
                self.report(node, Finding::new(terraform::MODULE, source_span, message));
            }
        }
        None
    }
}
