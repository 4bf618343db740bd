//! The modules that a run knows: those that it has read, and the built-in interfaces.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{FetchedPackages, Interface, Module, ModuleSource, Releases};
use crate::eval::Runtime;
use crate::files::Unread;
use crate::meter;
use crate::source::Span;

#[derive(Default)]
pub struct Library {
    /// Terraform is known to run these modules. It does not read `.tofu` files, and refuses OpenTofu's syntax.
    pub prefers_terraform: bool,
    /// OpenTofu is known to run these modules, even those that show no sign of it.
    pub assumes_tofu: bool,
    pub interfaces: Vec<Interface>,
    pub fetched: FetchedPackages,
    modules_by_folder: RefCell<FxHashMap<String, Rc<Module>>>,
}

impl Library {
    pub fn new(prefers_terraform: bool, interfaces: Vec<Interface>) -> Library {
        Library { prefers_terraform, interfaces, ..Library::default() }
    }

    pub fn interface(&self, name: &str) -> Option<&Interface> {
        self.interfaces.iter().find(|interface| interface.name == name)
    }

    /// The interface of the module that a call names, with the releases that the call admits.
    pub fn interface_at(&self, source: &ModuleSource, version: Option<&str>) -> Option<(&Interface, Releases)> {
        let interface = self.interfaces.iter().find(|interface| interface.signs.is_source(source))?;
        Some((interface, interface.admitted(source, version)?))
    }

    /// The module in a folder. Each folder is parsed once, however many calls lead to it.
    pub fn module(&self, runtime: &Runtime, folder: &str) -> Result<Rc<Module>, Unread> {
        if let Some(module) = self.modules_by_folder.borrow().get(folder) {
            return Ok(module.clone());
        }
        let module = Rc::new(self.read(runtime, folder)?);
        // A module that was cut short by a limit is not kept.
        if runtime.passes(meter::check(), Span::NONE) {
            self.modules_by_folder.borrow_mut().insert(folder.into(), module.clone());
        }
        Ok(module)
    }
}
