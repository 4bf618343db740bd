//! Finding the module of a call in the cache that `tfgate fetch` fills.

use super::fetched::FetchedPackage;
use super::load::{Found, Loader};
use super::manifest::is_not_installed;
use super::{Child, Config, Item, Key, Node, Package, ROOT_SITE, Space};
use crate::address::Address;
use crate::eval::Runtime;
use crate::files::{Unread, path};
use crate::finding::Finding;
use crate::host::HostError;
use crate::rules::terraform;
use crate::source::{Fault, Span, Str};

impl Loader<'_> {
    /// It notes in `child` which version was fetched.
    pub(super) fn find_fetched(&mut self, node: Node, child: &mut Child, source_span: Span) -> Option<Found> {
        let fetched = self.open_fetched(child.package.as_ref()?)?;
        child.installed_version = fetched.record.version.as_deref().map(Str::from);
        let folder = fetched.folder(self.runtime.files, child.source.subfolder());
        match folder.and_then(|folder| self.library.module(self.runtime, &folder)) {
            Ok(module) => {
                let installed = install_folder(self.runtime, &self.config.address(node));
                self.runtime.stand_ins.borrow_mut().insert(installed, fetched.top);
                return Some(Found { module, is_installed: true });
            }
            Err(Unread::Pending) => {}
            Err(Unread::Past(limit)) => self.runtime.halt(limit.at(source_span)),
            Err(Unread::Failed(HostError::NotFound | HostError::NotADirectory)) => {
                let message = "the package that was fetched does not have the folder that is named after //";
                let mut finding = Finding::new(terraform::MODULE, source_span, message);
                if !fetched.record.is_pinned {
                    finding = finding.only_likely("the source is not pinned, so tfgate fetch may find a newer copy");
                }
                self.report(node, finding);
            }
            Err(why) => self.runtime.halt(Fault::new(source_span, format!("the fetched module cannot be read: {why}"))),
        }
        None
    }

    /// A root may download a package once, as `module "all"`, and call its folders by paths such as
    /// `./.terraform/modules/all/network`. If `terraform init` has not run, the fetched package stands in.
    pub(super) fn find_in_other_calls_package(&mut self, folder: &str) -> Option<Found> {
        let installed_modules = path::join(&self.runtime.folder, ".terraform/modules");
        let rest = folder.strip_prefix(&installed_modules)?.strip_prefix('/')?;
        if self.lookup.data_folder.is_some()
            && !self.runtime.files.entries(folder).is_err_and(|why| is_not_installed(&why))
        {
            return None;
        }
        let (call_name, subfolder) = rest.split_once('/').unwrap_or((rest, ""));
        let root = self.config.sites[ROOT_SITE].module.clone();
        let (_, Item::Call(call)) = root.find(&Key::new(Space::Call, &Str::from(call_name)))? else { return None };

        // What is wrong with that call is reported when its own turn comes.
        let finding_count = self.config.findings.len();
        let package = self.read_source_and_version(ROOT_SITE, call).package;
        self.config.findings.truncate(finding_count);

        let fetched = self.open_fetched(&package?)?;
        let module = self.library.module(self.runtime, &path::join(&fetched.top, subfolder)).ok()?;
        Some(Found { module, is_installed: true })
    }

    fn open_fetched(&self, package: &Package) -> Option<FetchedPackage> {
        if !(self.lookup.is_ready_in_cache)(package) {
            return None;
        }
        let fetched = self.library.fetched.open(self.runtime.files, package).ok()?;
        if self.lookup.needs_pinned && !fetched.record.is_pinned { None } else { Some(fetched) }
    }
}

impl Config {
    /// The folder of a site's module, as Terraform would see it. A fetched package is where `init` would install it.
    pub fn folder_for_terraform(&self, site: usize, runtime: &Runtime) -> String {
        let folder = &self.sites[site].module.folder;
        let mut outer_site = &self.sites[site];
        while outer_site.is_fetched
            && let Some(call) = outer_site.call
        {
            let installed = install_folder(runtime, &outer_site.address);
            if let Some(top) = runtime.stand_ins.borrow().get(&installed) {
                return path::join(&installed, &path::relative(top, folder));
            }
            outer_site = &self.sites[call.site];
        }
        folder.clone()
    }
}

fn install_folder(runtime: &Runtime, call: &Address) -> String {
    path::join(&runtime.folder, &format!(".terraform/modules/{}", call.calls().join(".")))
}
