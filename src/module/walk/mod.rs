//! Evaluating a configuration.
//!
//! As in Terraform there are two walks. The first knows no variable's value and visits each block once, so it finds
//! what is wrong whatever the inputs, even under `count = 0`. The second uses the inputs and makes the instances.

mod body;
mod conditions;
mod expansion;
mod log;
mod outputs;
mod read_back;
mod relations;
mod resources;
mod results;
mod secrets;
mod statements;
mod variables;
mod visit;

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use expansion::Expansion;
pub use expansion::Repetition;
use log::Log;
pub use results::ItemValue;
use rustc_hash::{FxHashMap, FxHashSet};
use visit::Visit;

use super::config::{Config, Graph, Item, Module, Node};
use super::inputs::Inputs;
use crate::address::Address;
use crate::eval::{Runtime, Scope};
use crate::finding::{Finding, Fix};
use crate::meter;
use crate::rules::terraform;
use crate::schema::Schemas;
use crate::source::{Sources, Span, Str};
use crate::suggest::Speller;
use crate::value::Value;
use crate::version::{Constraint, Version};

/// The release whose verdicts we give.
pub const TERRAFORM: Version = Version::new(1, 15, 5);

/// Everything that evaluation depends on.
#[derive(Clone, Copy)]
pub struct Setup<'a> {
    pub config: &'a Config,
    pub graph: &'a Graph,
    pub inputs: &'a Inputs,
    /// The release that the project says it runs.
    pub terraform_version: Option<&'a Version>,
    pub schemas: &'a Schemas,
    pub runtime: &'a Runtime<'a>,
    pub workspace: &'a Value,
    /// There is nothing more to see: these inputs alone, an empty state, and our release of Terraform.
    pub first_plan: bool,
    pub planned: Planned<'a>,
}

/// What a plan says of the resource at an address, given what the source says. With no plan, nothing.
pub type Planned<'a> = &'a dyn Fn(&Address, &Value) -> Option<Value>;

/// Why something may not exist or may not have these values. Errors in it only warn, and give this reason.
pub type Caveat = Option<&'static str>;

pub struct ModuleInstance {
    /// Such as `module.a["x"]`, and empty for the root.
    pub address: Address,
    pub site: usize,
    /// Its place among the instances of the calling site.
    parent: usize,
    pub repetition: Repetition,
    pub caveat: Caveat,
    /// It stands for an unknown number of instances.
    pub is_unexpanded: bool,
    is_gap: bool,
    /// By item.
    pub values: Vec<Option<Value>>,
    /// The variables that failed a validation. Other expressions do not see their values.
    refused: FxHashSet<usize>,
    calls: FxHashMap<usize, CallInstances>,
}

struct CallInstances {
    expansion: Expansion,
    /// Where they start among the instances of the child site.
    first: usize,
    /// All outputs of all instances, put together when first asked for.
    whole: OnceCell<Value>,
}

/// An instance of a resource, a data source or a provider configuration.
pub struct BlockInstance {
    pub address: Address,
    pub node: Node,
    /// Its module's place among the instances of the site.
    pub module: usize,
    /// An object of what the source sets. Nested blocks are tuples of objects.
    pub attributes: Value,
    pub caveat: Caveat,
    pub is_unexpanded: bool,
    /// It is unexpanded, and not just because of a fault that is reported.
    pub is_gap: bool,
}

pub struct Evaluation<'a> {
    setup: Setup<'a>,
    /// By site.
    pub modules: Vec<Vec<ModuleInstance>>,
    /// In the order of the module tree, and then as written.
    pub blocks: Vec<BlockInstance>,
    /// The instances of calls whose module is not on disk, with their arguments.
    pub missing_calls: Vec<BlockInstance>,
    /// The root variables that have no value and are left unknown.
    pub unset: Vec<Str>,
    /// It is taken for a module that others call, since it wants values and has been given none.
    pub is_reusable: bool,
    phase: Phase,
    log: RefCell<Log>,
    speller: Speller,
    /// The findings for missing root variables share this fix.
    missing_variables_fix: OnceCell<Option<Rc<Fix>>>,
    latent: FxHashMap<Span, Finding>,
    instance_count: Cell<usize>,
    /// No count or for_each has been unknown while planning.
    is_whole: Cell<bool>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Validate,
    Plan,
}

impl<'a> Evaluation<'a> {
    pub fn run(setup: Setup<'a>) -> Evaluation<'a> {
        let Setup { config, graph, inputs, .. } = setup;
        let mut log = Log::after(static_findings(setup).chain(graph.findings.iter().cloned()));
        let mut latent: Vec<_> = graph.latent.values().cloned().collect();
        latent.sort_by_key(|finding| finding.span);
        latent.into_iter().for_each(|finding| log.add(finding.span, finding, body::NOT_MADE_YET));
        let mut evaluation = Evaluation {
            setup,
            modules: Vec::new(),
            blocks: Vec::new(),
            missing_calls: Vec::new(),
            unset: Vec::new(),
            is_reusable: wants_values(config.root()) && !setup.first_plan && !inputs.has_any_for(config.root()),
            phase: Phase::Validate,
            log: RefCell::new(log),
            speller: Speller::default(),
            missing_variables_fix: OnceCell::new(),
            latent: graph.latent.clone(),
            is_whole: Cell::new(true),
            instance_count: Cell::new(0),
        };
        let was_waiting = setup.runtime.files.is_waiting();
        for phase in [Phase::Validate, Phase::Plan] {
            evaluation.start(phase);
            graph.order.iter().for_each(|node| evaluation.visit(*node));
            evaluation.missing_calls = graph.order.iter().flat_map(|node| evaluation.missing_call(*node)).collect();
            // It will all be run again once the file is there.
            if setup.runtime.files.is_waiting() && !was_waiting {
                return evaluation;
            }
        }
        if setup.runtime.affords(0, Span::NONE) {
            evaluation.check_statements();
        }
        let mut blocks = std::mem::take(&mut evaluation.blocks);
        blocks.sort_by_cached_key(|block| (evaluation.lineage(block.node.site, block.module), block.node.item));
        evaluation.blocks = blocks;
        evaluation
    }

    /// Evaluates the same configuration again, with these inputs.
    pub fn run_again_with<'b>(&self, inputs: &'b Inputs) -> Evaluation<'b>
    where
        'a: 'b,
    {
        Evaluation::run(Setup { inputs, ..self.setup })
    }

    pub fn config(&self) -> &'a Config {
        self.setup.config
    }

    pub fn inputs(&self) -> &'a Inputs {
        self.setup.inputs
    }

    pub fn schemas(&self) -> &'a Schemas {
        self.setup.schemas
    }

    pub fn runtime(&self) -> &'a Runtime<'a> {
        self.setup.runtime
    }

    pub fn sources(&self) -> &'a Sources {
        &self.setup.runtime.files.sources
    }

    pub fn is_first_plan(&self) -> bool {
        self.setup.first_plan
    }

    /// The one instance of the root module.
    pub fn root_instance(&self) -> &ModuleInstance {
        &self.modules[0][0]
    }

    /// Whether errors only warn, since a caller may replace the root module's defaults.
    pub fn rests_on_defaults(&self) -> bool {
        self.is_reusable && self.config().root().variables().any(|variable| variable.default.is_some())
    }

    pub fn findings(&self) -> Vec<Finding> {
        self.log.borrow().findings()
    }

    /// How many conditions are undecided and have no finding, because their cause has one.
    pub fn quietly_undecided(&self) -> usize {
        self.log.borrow().quietly_undecided
    }

    /// The site and instance of each module from below the root down to this one.
    pub fn lineage(&self, site: usize, instance: usize) -> Vec<(usize, usize)> {
        let up = |&(site, instance): &(usize, usize)| {
            Some((self.config().sites[site].call?.site, self.modules[site][instance].parent))
        };
        let mut lineage: Vec<_> =
            std::iter::successors(Some((site, instance)), up).filter(|(site, _)| *site > 0).collect();
        lineage.reverse();
        lineage
    }

    /// How many instances a repeated resource or call has in all instances of its module, if that is known.
    pub fn repetitions(&self, node: Node) -> Option<usize> {
        let in_module = |module: &ModuleInstance| match module.calls.get(&node.item) {
            _ if module.is_unexpanded => None,
            Some(CallInstances { expansion, .. }) => (!expansion.is_open()).then_some(expansion.repetitions.len()),
            None => module.values[node.item].as_ref().filter(|all| all.is_known()).map(|all| all.parts().count()),
        };
        self.modules[node.site].iter().map(in_module).sum()
    }

    /// The root module's names, for expressions from outside it.
    pub fn root_scope(&self) -> impl Scope {
        Visit::new(self, 0, 0, None)
    }

    fn start(&mut self, phase: Phase) {
        let sites = &self.config().sites;
        let caveat = (self.rests_on_defaults() && phase == Phase::Plan)
            .then_some("this is with the defaults; a caller may set other values");
        self.phase = phase;
        self.blocks.clear();
        self.instance_count.set(0);
        self.modules = sites.iter().map(|_| Vec::new()).collect();
        self.modules[0].push(ModuleInstance::new(Address::default(), 0, sites[0].module.items.len(), caveat));
    }

    fn visit(&mut self, node: Node) {
        self.runtime().recall.forget();
        for instance in 0..self.modules[node.site].len() {
            if !self.runtime().affords(meter::EXPRESSION, self.config().item(node).header()) {
                return;
            }
            let visit = Visit::new(self, node.site, instance, Some(node.item));
            let value = match self.config().item(node) {
                Item::Variable(variable) => {
                    let assignment = visit.variable(variable);
                    self.unset.extend(assignment.is_unset.then(|| variable.name.clone()));
                    self.modules[node.site][instance].refused.extend(assignment.is_refused.then_some(node.item));
                    assignment.value
                }
                Item::Local(local) => visit.eval(&local.value),
                Item::Output(output) => visit.output(output),
                Item::Resource(resource) => {
                    let (value, instances) = visit.resource(resource);
                    self.blocks.extend(instances);
                    value
                }
                Item::Provider(provider) => {
                    let instances = visit.provider(provider);
                    self.blocks.extend(instances);
                    continue;
                }
                Item::Check(block) => {
                    visit.check(block);
                    continue;
                }
                Item::Call(call) => {
                    let (expansion, children) = visit.instantiate(call);
                    self.adopt(node, instance, expansion, children);
                    continue;
                }
            };
            self.modules[node.site][instance].values[node.item] = Some(value);
        }
    }

    /// With no module to take them, a call's arguments are evaluated by themselves, once all else is known.
    fn missing_call(&self, node: Node) -> Vec<BlockInstance> {
        let (config, mut made) = (self.config(), Vec::new());
        let (Item::Call(call), None) = (config.item(node), config.child_site(node.site, node.item)) else {
            return made;
        };
        for (instance, module) in self.modules[node.site].iter().enumerate() {
            let Some(CallInstances { expansion, .. }) = module.calls.get(&node.item) else { continue };
            let visit = Visit::new(self, node.site, instance, Some(node.item));
            made.extend(visit.instances(expansion).map(|visit| visit.block_instance(&call.block, None, expansion)));
        }
        made
    }

    fn adopt(&mut self, call: Node, instance: usize, expansion: Expansion, children: Vec<ModuleInstance>) {
        let mut first = 0;
        if let Some(site) = self.config().child_site(call.site, call.item) {
            first = self.modules[site].len();
            self.modules[site].extend(children);
        }
        self.modules[call.site][instance]
            .calls
            .insert(call.item, CallInstances { expansion, first, whole: OnceCell::new() });
    }
}

impl ModuleInstance {
    fn new(address: Address, site: usize, items: usize, caveat: Caveat) -> ModuleInstance {
        let (repetition, refused, calls) = Default::default();
        ModuleInstance {
            address,
            site,
            parent: 0,
            repetition,
            caveat,
            is_unexpanded: false,
            is_gap: false,
            values: vec![None; items],
            refused,
            calls,
        }
    }
}

/// Whether it has a required variable, or else a placeholder for a default and nothing that only a root module has.
fn wants_values(module: &Module) -> bool {
    let may_be_child = !module.has_backend && module.providers().next().is_none();
    module.variables().any(|variable| match variable.default {
        None => !variable.is_secret(),
        Some(_) => may_be_child && variable.has_placeholder(),
    })
}

/// What reading the files has found.
fn static_findings(
    Setup { config, inputs, first_plan, terraform_version, .. }: Setup,
) -> impl Iterator<Item = Finding> {
    let release = if first_plan { Some(TERRAFORM) } else { terraform_version.cloned() };
    let mut folders = FxHashSet::default();
    let sites = config.sites.iter().filter(move |site| folders.insert(&site.module.folder));
    let in_modules = sites.flat_map(move |site| {
        let own = site.module.findings.iter().filter(|finding| !site.is_installed || !finding.rule.is_lint());
        let versions = site.module.required_versions.iter().filter(|_| !site.module.is_tofu);
        let release = release.clone();
        own.cloned()
            .chain(versions.filter_map(move |(constraint, span)| version_finding(constraint, *span, release.as_ref())))
    });
    inputs.findings.iter().chain(&config.findings).cloned().chain(inputs.undeclared(config.root())).chain(in_modules)
}

/// Unless we are told which release a pipeline runs, any 1.x will do.
fn version_finding(constraint: &Constraint, span: Span, release: Option<&Version>) -> Option<Finding> {
    let (is_met, release) = match release {
        Some(release) => (constraint.allows(release), format!("Terraform {release}")),
        None => (constraint.overlaps(&Constraint::parse("~> 1.0")?), "every Terraform 1.x".into()),
    };
    (!is_met).then(|| Finding::new(terraform::VERSION, span, format!("required_version excludes {release}")))
}
