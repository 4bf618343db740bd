//! Finding the module of a call in the cache that `tfgate fetch` fills.

use super::load::{Found, Loader};
use super::{Child, Node};
use crate::files::Unread;
use crate::finding::Finding;
use crate::host::HostError;
use crate::rules::terraform;
use crate::source::{Fault, Span, Str};

impl Loader<'_> {
    /// It notes in `child` which version was fetched.
    pub(super) fn find_fetched(&mut self, node: Node, child: &mut Child, source_span: Span) -> Option<Found> {
        let package = child.package.as_ref()?;
        if !(self.lookup.may_use_fetched)(package) {
            return None;
        }
        let files = self.runtime.files;
        let fetched = self.library.fetched.open(files, package).ok()?;
        child.installed_version = fetched.record.version.as_deref().map(Str::from);
        let folder = fetched.folder(files, child.source.subfolder());
        match folder.and_then(|folder| self.library.module(self.runtime, &folder)) {
            Ok(module) => return Some(Found { module, is_installed: true }),
            Err(Unread::Pending) => {}
            Err(Unread::Past(limit)) => self.runtime.halt(limit.at(source_span)),
            Err(Unread::Failed(HostError::NotFound | HostError::NotADirectory)) => {
                let message = "the package that was fetched does not have the folder that is named after //";
                let mut finding = Finding::new(terraform::MODULE, source_span, message);
                if !fetched.record.is_pinned {
                    finding = finding.only_likely("the source is not pinned, so run tfgate fetch --refresh");
                }
                self.report(node, finding);
            }
            Err(why) => self.runtime.halt(Fault::new(source_span, format!("the fetched module cannot be read: {why}"))),
        }
        None
    }
}
