//! The modules that a run knows: those that it has read, and the built-in interfaces.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::file_names::has_tofu_files;
use super::{FetchedPackages, Interface, Module, ModuleSource, Releases};
use crate::eval::Runtime;
use crate::files::Unread;
use crate::meter;
use crate::source::Span;

#[derive(Default)]
pub struct Library {
    /// There is nothing more to see, so no pipeline makes or decrypts a file of a module.
    pub is_first_plan: bool,
    pub interfaces: Vec<Interface>,
    pub fetched: FetchedPackages,
    modules_by_folder: RefCell<FxHashMap<String, Rc<Module>>>,
    /// For the folders that have `.tofu` files, the modules that Terraform sees there.
    modules_without_tofu_files: RefCell<FxHashMap<String, Rc<Module>>>,
}

impl Library {
    pub fn new(is_first_plan: bool, interfaces: Vec<Interface>) -> Library {
        Library { is_first_plan, interfaces, ..Library::default() }
    }

    pub fn interface(&self, name: &str) -> Option<&Interface> {
        self.interfaces.iter().find(|interface| interface.name == name)
    }

    /// The interface of the module that a call names, with the releases that the call admits.
    pub fn interface_at(&self, source: &ModuleSource, version: Option<&str>) -> Option<(&Interface, Releases)> {
        let interface = self.interfaces.iter().find(|interface| interface.signs.is_source(source))?;
        Some((interface, interface.admitted(source, version)?))
    }

    /// The module in a folder, as the runtime's release sees it. It is parsed once, however many calls lead to it.
    pub fn module(&self, runtime: &Runtime, folder: &str) -> Result<Rc<Module>, Unread> {
        let ignores_some_file =
            !runtime.release().reads_tofu_files() && has_tofu_files(&runtime.files.entries(folder)?);
        let modules = if ignores_some_file { &self.modules_without_tofu_files } else { &self.modules_by_folder };
        if let Some(module) = modules.borrow().get(folder) {
            return Ok(module.clone());
        }
        let module = Rc::new(self.read(runtime, folder)?);
        // A module that was cut short by a limit is not kept.
        if runtime.passes(meter::check(), Span::NONE) {
            modules.borrow_mut().insert(folder.into(), module.clone());
        }
        Ok(module)
    }
}
