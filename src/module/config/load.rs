//! Building the tree of module calls: finding each call's module, on disk, in the cache or among the built-in interfaces.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::early_scope::EarlyScope;
use super::feature_uses::is_computed;
use super::manifest::{Manifest, is_not_installed};
use super::{
    Call, Child, Config, Item, Library, Module, ModuleSource, Node, Package, ROOT_SITE, Site, SourceKind, call_checks,
    call_providers, release_signs,
};
use crate::address::Address;
use crate::eval::Runtime;
use crate::files::{Unread, path};
use crate::finding::Finding;
use crate::host::HostError;
use crate::limits::{self, Limit};
use crate::meter;
use crate::module::inputs::Inputs;
use crate::release::feature;
use crate::rules::terraform;
use crate::source::{Fault, Str};
use crate::value::{Type, Value};

/// Where the module of a remote call is looked for, in this order.
#[derive(Clone, Copy)]
pub struct Lookup<'a> {
    /// Where `terraform init` installs modules, which is usually `.terraform`.
    pub data_folder: Option<&'a str>,
    /// Which packages to look for in the cache. `tfgate fetch` leaves out those that it may yet replace.
    pub is_ready_in_cache: &'a dyn Fn(&Package) -> bool,
    /// A package in the cache counts only if it is pinned.
    pub needs_pinned: bool,
}

impl Config {
    /// Reads the modules below the root, which is in the runtime's folder. It also settles the runtime's release.
    pub fn load(root: Rc<Module>, runtime: &Runtime, library: &Library, inputs: &Inputs, lookup: Lookup) -> Config {
        let config = Config::load_tree(root.clone(), runtime, library, inputs, lookup);
        let (presumed, settled) = (runtime.release(), release_signs::settle(&config, runtime));
        let has_tofu_files = config.sites.iter().any(|site| site.module.has_tofu_files);
        let may_differ = settled.program != presumed.program || has_tofu_files && !presumed.is_named();
        runtime.set_release(settled);
        if may_differ { Config::load_tree(root, runtime, library, inputs, lookup) } else { config }
    }

    fn load_tree(root: Rc<Module>, runtime: &Runtime, library: &Library, inputs: &Inputs, lookup: Lookup) -> Config {
        let manifest = match lookup.data_folder {
            Some(data_folder) => Manifest::read(runtime, data_folder),
            None => Manifest::default(),
        };
        let mut loader = Loader { runtime, library, inputs, lookup, manifest, config: Config::of(root) };
        loader.check_backend_settings();
        loader.load_children(ROOT_SITE, 0);
        loader.config
    }
}

pub(super) struct Loader<'a> {
    pub runtime: &'a Runtime<'a>,
    pub library: &'a Library,
    inputs: &'a Inputs,
    pub lookup: Lookup<'a>,
    manifest: Manifest,
    pub config: Config,
}

/// The module that a call leads to.
pub(super) struct Found {
    pub module: Rc<Module>,
    pub is_installed: bool,
}

impl Loader<'_> {
    fn check_backend_settings(&mut self) {
        if !self.runtime.has(feature::COMPUTED_BACKEND) {
            return;
        }
        let root = self.config.sites[ROOT_SITE].module.clone();
        for setting in &root.computed_backend_settings {
            if let Err(fault) = self.early_scope(ROOT_SITE).evaluate_public(setting) {
                self.config.findings.push(Finding::from_fault(terraform::EXPRESSION, fault));
            }
        }
    }

    fn load_children(&mut self, site: usize, depth: usize) {
        let module = self.config.sites[site].module.clone();
        for (item, declaration) in module.items.iter().enumerate() {
            let Item::Call(call) = declaration else { continue };
            if !self.runtime.passes(self.check_limits(depth), call.block.header()) {
                return;
            }
            let node = Node { site, item };
            let mut child = self.read_source_and_version(site, call);
            if let Some(found) = self.find_on_disk(node, call, &mut child).or_else(|| self.find_interface(&child)) {
                let child_site = self.add_site(node, call, found);
                child.site = Some(child_site);
                self.load_children(child_site, depth + 1);
            }
            self.config.sites[site].children.insert(item, child);
        }
    }

    pub(super) fn read_source_and_version(&mut self, site: usize, call: &Call) -> Child {
        let mut child = Child::default();
        let source = self.early_value(site, call, "source");
        if let Some(written) = source.as_str() {
            child.source = ModuleSource::parse(written);
        } else if source.is_null()
            && let Some(argument) = call.argument("source")
        {
            self.config.findings.push(Finding::new(terraform::MODULE, argument.span, "a source cannot be null"));
        }
        let version = self.early_value(site, call, "version");
        if version.is_null()
            && !self.runtime.has(feature::NULL_VERSION)
            && let Some(argument) = call.argument("version").filter(|argument| is_computed(argument))
        {
            let refusal = self.runtime.release().refusal(feature::NULL_VERSION, argument.span);
            self.config.findings.push(Finding::from_fault(terraform::MODULE, refusal));
        }
        child.version_constraint = version.as_str().cloned();
        // A version that is not known could be any, so no package stands for it.
        if version.is_known() {
            child.package = child.source.package(child.version_constraint.as_deref());
        }
        child
    }

    fn check_limits(&self, depth: usize) -> Result<(), Limit> {
        if depth >= limits::MODULE_DEPTH {
            return Err(Limit::ModuleDepth);
        }
        if self.config.sites.len() >= limits::MODULE_CALLS {
            return Err(Limit::ModuleCalls);
        }
        meter::check()
    }

    /// Checks a call against its module, and gives the position of the new site.
    fn add_site(&mut self, node: Node, call: &Call, Found { module, is_installed }: Found) -> usize {
        // Each site gets a graph of its own, and a first walk.
        meter::spend(module.weight.saturating_mul(4 * meter::EXPRESSION));
        for variable in module.variables().filter(|variable| variable.is_const) {
            // This reports an argument that is not known in time.
            self.early_value(node.site, call, &variable.name);
        }
        let address = self.config.address(node);
        let caller_is_damaged = self.config.sites[node.site].module.is_damaged;
        self.config.findings.extend(call_checks::own_provider(&self.config, node, &module));
        let sources = &self.runtime.files.sources;
        self.config.findings.extend(call_checks::arguments(call, &module, &address, caller_is_damaged, sources));
        self.config.findings.extend(call_providers::check(
            call,
            &self.config.sites[node.site].module,
            &module,
            &address,
        ));
        let is_fetched = self.library.fetched.path_within(&module.folder).is_some();
        self.config.sites.push(Site {
            module,
            call: Some(node),
            address,
            children: FxHashMap::default(),
            is_installed,
            is_fetched,
        });
        self.config.sites.len() - 1
    }

    /// Reports what is wrong with the call's source, and notes in `child` which version is installed.
    fn find_on_disk(&mut self, node: Node, call: &Call, child: &mut Child) -> Option<Found> {
        let caller = self.config.sites[node.site].module.clone();
        let Some(source) = call.argument("source") else {
            if !caller.is_damaged {
                let message = "this module block needs the argument \"source\"";
                self.report(node, Finding::new(terraform::MODULE, call.block.header(), message));
            }
            return None;
        };
        if !child.source.is_known() {
            return None;
        }
        if child.version_constraint.is_some()
            && !child.source.is_in_registry()
            && let Some(version) = call.argument("version")
        {
            self.report(
                node,
                Finding::new(terraform::MODULE, version.span, "only a module in a registry has a version"),
            );
        }
        if let Some(written) = child.source.local_path() {
            let folder = self.runtime.files.locate_from(&caller.folder, written);
            if let Some(found) = self.find_in_other_calls_package(&folder) {
                return Some(found);
            }
            return self.find_local(node, &folder, source.span);
        }
        if child.source.kind == SourceKind::Invalid {
            let finding = Finding::new(terraform::MODULE, source.span, "this is not the address of a module");
            self.report(node, finding.help("a folder's path starts with ./ or ../".to_string()));
        }
        match self.find_installed(&self.config.address(node), child) {
            Ok(found) => return Some(found),
            Err(Unread::Pending) => {}
            Err(Unread::Past(limit)) => self.runtime.halt(limit.at(source.span)),
            Err(why) if is_not_installed(&why) => return self.find_fetched(node, child, source.span),
            Err(why) => {
                self.runtime.halt(Fault::new(source.span, format!("the installed module cannot be read: {why}")))
            }
        }
        None
    }

    fn find_installed(&self, call_address: &Address, child: &mut Child) -> Result<Found, Unread> {
        if self.manifest.is_pending {
            return Err(Unread::Pending);
        }
        let Some(installed) = self.manifest.find(call_address, &child.source, child.version_constraint.as_deref())
        else {
            return Err(Unread::Failed(HostError::NotFound));
        };
        child.installed_version = installed.version.as_deref().map(Str::from);
        let module = self.library.module(self.runtime, &path::join(&self.runtime.folder, &installed.dir))?;
        Ok(Found { module, is_installed: true })
    }

    fn find_interface(&self, child: &Child) -> Option<Found> {
        let (interface, releases) = self.library.interface_at(&child.source, child.version_constraint.as_deref())?;
        Some(Found { module: Rc::new(interface.module(releases, self.runtime)), is_installed: true })
    }

    /// An argument that is needed before the walks, as a string. It reports one that uses what is not known by then.
    fn early_value(&mut self, site: usize, call: &Call, name: &str) -> Value {
        let Some(argument) = call.argument(name) else { return Value::null(Type::String) };
        // Such a release refuses the argument as a whole, which is reported with the other features that it lacks.
        if !self.runtime.has(feature::COMPUTED_SOURCE) && is_computed(argument) {
            return Value::excused(Type::String);
        }
        match self.early_scope(site).evaluate_public(argument) {
            Ok(value) => value.convert(&Type::String).unwrap_or(Value::unseen(Type::String)),
            Err(fault) => {
                let finding = Finding::from_fault(terraform::MODULE, fault);
                let is_elsewhere = !argument.span.contains(finding.span);
                self.config.findings.push(if is_elsewhere {
                    finding.related(argument.span, "needed here")
                } else {
                    finding
                });
                Value::excused(Type::String)
            }
        }
    }

    fn early_scope(&self, site: usize) -> EarlyScope<'_> {
        EarlyScope { config: &self.config, inputs: self.inputs, runtime: self.runtime, site }
    }

    pub(super) fn report(&mut self, call: Node, finding: Finding) {
        let address = self.config.address(call);
        self.config.findings.push(finding.address(address));
    }
}
