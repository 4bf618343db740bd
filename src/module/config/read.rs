//! From a folder to a module: which files count, and how each is parsed.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::doubt::Doubts;
use super::file::parse_file;
use super::grammar::{self, Checker};
use super::{Interface, Module, ModuleSource, Releases, meta, unsupported};
use crate::eval::Runtime;
use crate::files::{Unread, path};
use crate::finding::Finding;
use crate::host::{Entry, Kind};
use crate::meter;
use crate::module::lints;
use crate::rules::terraform;
use crate::source::{Span, Tier};
use crate::syntax::Block;

/// The modules read so far. Each folder is parsed once, however many calls lead to it.
#[derive(Default)]
pub struct Library {
    /// Terraform does not read OpenTofu's `.tofu` files, which otherwise replace `.tf` files of the same name.
    pub prefers_terraform: bool,
    /// OpenTofu is known to run these modules, even those that show no sign of it.
    pub assumes_tofu: bool,
    pub interfaces: Vec<Interface>,
    modules: RefCell<FxHashMap<String, Rc<Module>>>,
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

    pub fn module(&self, runtime: &Runtime, folder: &str) -> Result<Rc<Module>, Unread> {
        if let Some(module) = self.modules.borrow().get(folder) {
            return Ok(module.clone());
        }
        let module = Rc::new(self.read(runtime, folder)?);
        if runtime.passes(meter::check(), Span::NONE) {
            self.modules.borrow_mut().insert(folder.into(), module.clone());
        }
        Ok(module)
    }

    /// Parses a folder afresh.
    pub fn read(&self, runtime: &Runtime, folder: &str) -> Result<Module, Unread> {
        let entries = runtime.files.entries(folder)?;
        let names = self.source_files(&entries);
        // Ask for every file before giving up, so that one round of fetching brings them all.
        let reads: Vec<_> = names.iter().map(|name| runtime.files.bytes(&path::join(folder, name))).collect();
        reads.into_iter().try_for_each(|read| read.map(drop))?;

        let (mut blocks, mut overriding, mut findings, mut is_damaged) = (Vec::new(), Vec::new(), Vec::new(), false);
        let mut doubts = Doubts::default();
        for name in &names {
            let path = path::join(folder, name);
            let (mut body, faults) = parse_file(runtime, &path, Tier::Module, &grammar::MODULE)?;
            let is_override = stem(name).is_some_and(|(stem, _)| stem == "override" || stem.ends_with("_override"));
            let (count, has_stray_attribute) = (body.blocks.len(), !body.attributes.is_empty());
            body.blocks.iter_mut().for_each(meta::normalize);
            if faults.is_empty() {
                findings.extend(lints::duplicate_keys(&body));
                findings.extend(lints::line_ends(&*runtime.files.source(&path, Tier::Module)?));
            }
            Checker { findings: &mut findings, is_partial: is_override || !faults.is_empty() }.file(&mut body);
            let has_lost_something = !faults.is_empty() || body.blocks.len() < count;
            is_damaged |= has_lost_something;
            let file = runtime.files.source(&path, Tier::Module)?;
            doubts.note_blocks(&body.blocks, &file);
            if has_lost_something || has_stray_attribute {
                doubts.note_damaged_file(file);
            }
            findings.extend(faults);
            if is_override { &mut overriding } else { &mut blocks }.extend(body.blocks);
        }
        let mut is_tofu = self.assumes_tofu
            || names.iter().any(|name| stem(name).is_some_and(|(_, ending)| ending.starts_with(".tofu")));
        for span in blocks.iter().chain(&overriding).flat_map(meta::opentofu_syntax) {
            match self.prefers_terraform && !is_tofu {
                true => {
                    findings.push(Finding::new(terraform::DECLARATION, span, "only OpenTofu has this, not Terraform"))
                }
                false => is_tofu = true,
            }
        }
        if !is_tofu {
            findings.extend(blocks.iter().flat_map(|block| unsupported::findings(block, self.prefers_terraform)));
        }
        let module = Module {
            folder: folder.into(),
            weight: blocks.iter().chain(&overriding).map(|block: &Block| 10 + block.body.expressions().count()).sum(),
            has_files: !names.is_empty(),
            is_damaged,
            is_tofu,
            findings,
            ..Module::default()
        };
        let mut module = module.declaring(blocks, overriding, runtime);
        doubts.apply_to(&mut module);
        Ok(module)
    }

    fn source_files<'a>(&self, entries: &'a [Entry]) -> Vec<&'a str> {
        let visible = entries.iter().filter(|entry| entry.kind != Kind::Directory && !entry.name.starts_with('.'));
        let mut files: Vec<_> = visible.filter_map(|entry| Some((entry.name.as_str(), stem(&entry.name)?))).collect();
        let (tofu, terraform): (Vec<_>, Vec<_>) =
            files.iter().copied().partition(|(_, (_, ending))| ending.starts_with(".tofu"));
        if self.prefers_terraform && !terraform.is_empty() {
            files = terraform;
        } else {
            files.retain(|(name, _)| {
                !tofu.iter().any(|(_, (stem, ending))| *name == format!("{stem}.tf{}", &ending[5..]))
            });
        }
        files.into_iter().map(|(name, _)| name).collect()
    }
}

pub fn is_source_file(name: &str) -> bool {
    stem(name).is_some()
}

fn stem(name: &str) -> Option<(&str, &'static str)> {
    [".tf", ".tf.json", ".tofu", ".tofu.json"].into_iter().find_map(|ending| Some((name.strip_suffix(ending)?, ending)))
}
