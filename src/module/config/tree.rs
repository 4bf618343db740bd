//! The tree of module calls: finding each call's module on disk.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::manifest::{Manifest, is_not_installed};
use super::{Call, Item, Library, Module, Space, Target, is_meta_argument};
use crate::eval::{Evaluator, Reference, Runtime, Scope};
use crate::files::{Unread, path};
use crate::finding::Finding;
use crate::limits::{self, Limit};
use crate::meter;
use crate::module::inputs::Inputs;
use crate::rules::terraform;
use crate::source::{Fault, Str};
use crate::suggest::Speller;
use crate::syntax::{Body, Expr};
use crate::value::{Type, Value};

/// A root module and everything that it calls.
pub struct Config {
    /// The root comes first, and each site before its children.
    pub sites: Vec<Site>,
    pub findings: Vec<Finding>,
}

/// A module at one place in the tree. Two calls to one folder make two sites.
pub struct Site {
    pub module: Rc<Module>,
    /// The calling site, and the call's item in it.
    pub parent: Option<(usize, usize)>,
    /// Such as `module.a.module.b.`, and empty for the root.
    pub prefix: String,
    /// By the item of the call.
    pub children: FxHashMap<usize, Child>,
    /// Someone else's code, which `init` downloaded.
    pub is_installed: bool,
}

#[derive(Default)]
pub struct Child {
    /// `None` if the module is not on disk, and has no built-in interface.
    pub site: Option<usize>,
    pub source: Option<Str>,
    pub version_constraint: Option<Str>,
    pub installed_version: Option<Str>,
}

impl Config {
    /// A module by itself, without those that it calls.
    pub fn of(module: Rc<Module>) -> Config {
        let root =
            Site { module, parent: None, prefix: String::new(), children: FxHashMap::default(), is_installed: false };
        Config { sites: vec![root], findings: Vec::new() }
    }

    /// Reads the modules below the root, which is in the runtime's folder. `data_folder` is usually `.terraform`.
    pub fn load(root: Rc<Module>, runtime: &Runtime, library: &Library, inputs: &Inputs, data_folder: &str) -> Config {
        let manifest = Manifest::read(runtime, data_folder);
        let mut loader = Loader { runtime, library, inputs, manifest, config: Config::of(root) };
        loader.children_of(0, 0);
        runtime.is_tofu.set(loader.config.sites.iter().any(|site| site.module.is_tofu));
        loader.config
    }

    pub fn root(&self) -> &Module {
        &self.sites[0].module
    }

    /// The call that made a site.
    pub fn call_of(&self, site: usize) -> Option<&Call> {
        let (parent, item) = self.sites[site].parent?;
        if let Item::Call(call) = &self.sites[parent].module.items[item] { Some(call) } else { None }
    }

    pub fn child_site(&self, site: usize, item: usize) -> Option<usize> {
        self.sites[site].children.get(&item)?.site
    }

    /// As `child_site`, unless only an interface stands there.
    pub fn child_on_disk(&self, site: usize, item: usize) -> Option<usize> {
        self.child_site(site, item).filter(|child| !self.sites[*child].module.is_interface)
    }

    /// The addresses of the calls whose module is not on disk.
    pub fn missing_modules(&self) -> Vec<String> {
        let calls =
            self.sites.iter().flat_map(|site| site.children.iter().map(move |(item, child)| (site, *item, child)));
        let missing = calls.filter(|(.., child)| child.site.is_none_or(|site| self.sites[site].module.is_interface));
        let mut addresses: Vec<_> =
            missing.map(|(site, item, _)| format!("{}{}", site.prefix, site.module.items[item].key())).collect();
        addresses.sort();
        addresses
    }
}

struct Loader<'a> {
    runtime: &'a Runtime<'a>,
    library: &'a Library,
    inputs: &'a Inputs,
    manifest: Manifest,
    config: Config,
}

impl Loader<'_> {
    fn children_of(&mut self, site: usize, depth: usize) {
        let module = self.config.sites[site].module.clone();
        for (item, call) in module.items.iter().enumerate() {
            let Item::Call(call) = call else { continue };
            let room = match self.config.sites.len() {
                _ if depth >= limits::MODULE_DEPTH => Err(Limit::ModuleDepth),
                limits::MODULE_CALLS.. => Err(Limit::ModuleCalls),
                _ => meter::check(),
            };
            if !self.runtime.passes(room, call.block.header()) {
                return;
            }
            let (source, version_constraint) =
                (self.early_text(site, call, "source"), self.early_text(site, call, "version"));
            let mut child = Child { source, version_constraint, ..Child::default() };
            let prefix = format!("{}module.{}.", self.config.sites[site].prefix, call.name);
            if let Some((module, is_installed)) =
                self.find(site, call, &prefix, &mut child).or_else(|| self.interface(&child))
            {
                // Each site gets a graph of its own, and a first walk.
                meter::spend(module.weight.saturating_mul(4 * meter::EXPRESSION));
                self.check_constants(site, call, &module);
                self.check_providers(site, call, &module);
                check_arguments(
                    call,
                    &module,
                    &prefix,
                    self.config.sites[site].module.is_damaged,
                    &mut self.config.findings,
                );
                child.site = Some(self.config.sites.len());
                self.config.sites.push(Site {
                    module,
                    parent: Some((site, item)),
                    prefix,
                    children: FxHashMap::default(),
                    is_installed,
                });
                self.children_of(self.config.sites.len() - 1, depth + 1);
            }
            self.config.sites[site].children.insert(item, child);
        }
    }

    /// The call's module, and whether it was installed.
    fn find(&mut self, site: usize, call: &Call, prefix: &str, child: &mut Child) -> Option<(Rc<Module>, bool)> {
        let (caller, findings) = (&self.config.sites[site], &mut self.config.findings);
        let mut report = |finding: Finding| findings.push(finding.address(prefix.trim_end_matches('.')));
        let Some(written) = call.block.body.expr("source") else {
            if !caller.module.is_damaged {
                report(Finding::new(
                    terraform::MODULE,
                    call.block.header(),
                    "this module block needs the argument \"source\"",
                ));
            }
            return None;
        };
        let source = child.source.as_ref()?.replace('\\', "/");
        if !source.starts_with("./") && !source.starts_with("../") && !matches!(source.as_str(), "." | "..") {
            if !may_be_remote(&source) {
                let finding = Finding::new(terraform::MODULE, written.span, "this is not the address of a module");
                report(finding.help("a folder's path starts with ./ or ../".to_string()));
            }
            let key = prefix.split('.').skip(1).step_by(2).collect::<Vec<_>>().join(".");
            let installed = self.manifest.find(&key, &source, child.version_constraint.as_deref())?;
            child.installed_version = installed.version.as_deref().map(Str::from);
            let module = self.library.module(self.runtime, &path::join(&self.runtime.folder, &installed.dir));
            match module {
                Ok(module) => return Some((module, true)),
                Err(Unread::Past(limit)) => self.runtime.halt(limit.at(written.span)),
                Err(why) if is_not_installed(&why) => {}
                Err(why) => {
                    self.runtime.halt(Fault::new(written.span, format!("the installed module cannot be read: {why}")));
                }
            }
            return None;
        }
        if let Some(version) = call.block.body.expr("version").filter(|_| child.version_constraint.is_some()) {
            report(Finding::new(terraform::MODULE, version.span, "a local module has no version"));
        }
        match self.library.module(self.runtime, &path::join(&caller.module.folder, &source)) {
            Ok(module) => return Some((module, caller.is_installed)),
            Err(Unread::Pending) => {}
            Err(Unread::Outside) => self.runtime.refused_reads.borrow_mut().extend([written.span]),
            Err(Unread::Past(limit)) => self.runtime.halt(limit.at(written.span)),
            Err(Unread::Failed(error)) => {
                report(Finding::new(terraform::MODULE, written.span, format!("this module cannot be read: {error}")))
            }
        }
        None
    }

    fn check_constants(&mut self, site: usize, call: &Call, module: &Module) {
        for variable in module.variables().filter(|variable| variable.is_const) {
            self.early_text(site, call, &variable.name);
        }
    }

    /// A module that configures a provider must outlive its resources, so no call above it may come and go.
    fn check_providers(&mut self, site: usize, call: &Call, module: &Module) {
        let is_configured =
            |body: &Body| !body.blocks.is_empty() || body.attributes.iter().any(|it| it.name.text != "alias");
        let Some(provider) = module.providers().find(|provider| is_configured(&provider.block.body)) else { return };
        let above = std::iter::successors(Some(site), |site| Some(self.config.sites[*site].parent?.0));
        let calls = std::iter::once(call).chain(above.filter_map(|site| self.config.call_of(site)));
        let mut arguments = calls.flat_map(|call| &call.block.body.attributes).map(|argument| &argument.name);
        let found = arguments.find(|name| matches!(name.text.as_str(), "count" | "for_each" | "depends_on")).cloned();
        drop(arguments);
        self.config.findings.extend(found.map(|name| {
            let message = format!("a module that configures its own provider cannot have {}", name.text);
            Finding::new(terraform::MODULE, name.span, message).related(provider.block.header(), "configured here")
        }));
    }

    fn interface(&self, child: &Child) -> Option<(Rc<Module>, bool)> {
        let (interface, releases) =
            self.library.interface_at(child.source.as_ref()?, child.version_constraint.as_deref())?;
        Some((Rc::new(interface.module(releases, self.runtime)), true))
    }

    fn early_text(&mut self, site: usize, call: &Call, name: &str) -> Option<Str> {
        match (EarlyScope { loader: self, site }).value(call.block.body.expr(name)?) {
            Ok(value) => value.convert(&Type::String).ok()?.as_str().cloned(),
            Err(fault) => {
                self.config.findings.push(Finding::from_fault(terraform::MODULE, fault));
                None
            }
        }
    }
}

/// Whether it has a scheme, a host or a root, or else the three parts of an address in the registry.
fn may_be_remote(source: &str) -> bool {
    let parts: Vec<&str> = source.split("//").next().unwrap_or_default().split('/').collect();
    source.contains(':') || source.starts_with('/') || parts.len() == 3 || parts[0].contains('.')
}

fn check_arguments(call: &Call, module: &Module, prefix: &str, may_be_incomplete: bool, findings: &mut Vec<Finding>) {
    let unset = || module.variables().filter(|variable| call.argument(&variable.name).is_none());
    let (speller, mut misspelt) = (Speller::default(), FxHashSet::default());
    for name in call.block.body.attributes.iter().map(|attribute| &attribute.name) {
        if !is_meta_argument("module", &name.text) && module.variable(&name.text).is_none() && !module.is_damaged {
            let meant = speller.respelling(&name.text, unset().map(|variable| variable.name.as_str()));
            misspelt.extend(meant.as_ref().map(|slip| slip.meant.clone()));
            let finding =
                Finding::new(terraform::MODULE, name.span, format!("this module has no variable \"{}\"", name.text));
            findings.push(finding.suggest(meant).address(prefix.trim_end_matches('.')));
        }
    }
    for variable in unset().filter(|v| v.default.is_none() && !misspelt.contains(&v.name) && !may_be_incomplete) {
        let finding = Finding::new(
            terraform::REQUIRED_VARIABLE,
            call.block.header(),
            format!("this call must set \"{}\"", variable.name),
        );
        findings.push(
            finding
                .related(variable.block.header(), "it has no default")
                .address(format!("{prefix}var.{}", variable.name)),
        );
    }
}

/// What a module's source may use, since it is needed before anything else is known: const variables and locals.
struct EarlyScope<'a> {
    loader: &'a Loader<'a>,
    site: usize,
}

impl EarlyScope<'_> {
    fn value(&self, expr: &Expr) -> Result<Value, Fault> {
        Evaluator::new(self, self.loader.runtime).first_result(expr)
    }
}

impl Scope for EarlyScope<'_> {
    fn resolve(&self, reference: Reference) -> Result<(Value, usize), Fault> {
        let Loader { config, inputs, runtime, .. } = self.loader;
        let site = &config.sites[self.site];
        let (target, used) = Target::of(reference)?;
        let value = match &target {
            Target::Item(key) => match site.module.find(key).map(|(_, item)| item) {
                Some(Item::Local(local)) => self.value(&local.value)?,
                Some(Item::Variable(variable)) if variable.is_const || site.module.is_tofu => {
                    let given = match site.parent.zip(config.call_of(self.site)) {
                        None => inputs.value(variable, runtime).map(|given| given.value),
                        Some(((site, _), call)) => call
                            .block
                            .body
                            .expr(&variable.name)
                            .map(|expr| EarlyScope { site, ..*self }.value(expr))
                            .transpose()?,
                    };
                    let value = given.or(variable.default.clone()).and_then(|value| value.convert(&variable.ty).ok());
                    value.unwrap_or(Value::unseen(Type::Dynamic))
                }
                None if key.space != Space::Resource && site.module.is_damaged => Value::excused(Type::Dynamic),
                _ => {
                    let message = format!("this must be known before planning, so it cannot use {key}");
                    let help =
                        (key.space == Space::Variable).then(|| "set const = true in the variable's block".into());
                    return Err(Fault::new(reference.span, message).help(help));
                }
            },
            Target::CountIndex | Target::EachKey | Target::EachValue => {
                return Err(Fault::new(reference.span, "this must be known before there are instances"));
            }
            Target::PathModule | Target::PathRoot if self.site == 0 => Value::string("."),
            _ => Value::unseen(Type::Dynamic),
        };
        Ok((value, used))
    }
}
