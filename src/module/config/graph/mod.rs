//! What depends on what. Building the graph checks every reference, finds cycles, and gives the order of evaluation.
//!
//! The node of a module call stands only for its `count` or `for_each`. Each of its other arguments belongs to the
//! child's variable, so two modules may feed each other.
//!
//! A resource also depends on the `provider` block that serves it, and on whatever its `import` blocks refer to.

mod conditions;
mod connect;
mod edges;
mod imports;
mod sort;
mod uses;

use std::cell::RefCell;
use std::rc::Rc;

use connect::Connector;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Config, Module, Node, ProviderTable};
use crate::finding::Finding;
use crate::schema::{Schemas, SchemasIdentity};
use crate::source::Span;

pub struct Graph {
    /// Each node comes after those that it depends on, unless they form a cycle.
    pub order: Vec<Node>,
    pub findings: Vec<Finding>,
    /// The findings for the references in imports that only some releases refuse.
    pub import_findings: Vec<Finding>,
    /// The findings for faulty references that Terraform may never evaluate, by the span of the reference.
    pub deferred_findings: FxHashMap<Span, DeferredFinding>,
    /// The references to what the learnt releases of a provider lack, and the release that runs may have.
    pub doubted_references: FxHashSet<Span>,
    pub providers: ProviderTable,
    /// The `provider` blocks that some resource is sure to use.
    pub used_providers: FxHashSet<Node>,
    /// The values of the `"//"` properties that are, or may be, comments in a nested block.
    pub json_comments: FxHashSet<Span>,
}

/// It is an error only once Terraform evaluates the reference.
pub struct DeferredFinding {
    pub finding: Finding,
    pub deferral: Deferral,
}

/// What must happen before Terraform looks at a reference.
#[derive(Clone, Copy)]
pub enum Deferral {
    /// A dynamic block makes a block.
    UntilMade,
    /// One of a trigger's events happens.
    UntilTriggered,
}

impl Graph {
    pub fn new(config: &Config, schemas: &Schemas) -> Graph {
        let providers = ProviderTable::new(config);
        let mut connector = Connector::new(config, schemas);
        connector.connect_to_providers(&providers);
        for node in config.nodes() {
            connector.connect(node);
        }
        let import_findings = connector.connect_imports();
        let Connector {
            edges, mut findings, deferred_findings, doubted_references, used_providers, json_comments, ..
        } = connector;
        let order = sort::in_dependency_order(config, edges, &mut findings);
        Graph {
            order,
            findings,
            import_findings,
            deferred_findings,
            doubted_references,
            providers,
            used_providers,
            json_comments,
        }
    }
}

/// The graphs built so far. The environments of one module usually share one.
#[derive(Default)]
pub struct Graphs(RefCell<FxHashMap<GraphIdentity, CachedGraph>>);

#[derive(PartialEq, Eq, Hash)]
struct GraphIdentity {
    sites: Vec<SiteIdentity>,
    /// A reference is checked against the schema of the resource that it names.
    schemas: SchemasIdentity,
}

/// What a graph depends on at one site. Inputs can change it, since they can change a call's source.
#[derive(PartialEq, Eq, Hash)]
struct SiteIdentity {
    module: *const Module,
    call: Option<Node>,
}

struct CachedGraph {
    graph: Rc<Graph>,
    /// These are kept alive so that no other module gets one of the pointers in the key.
    _modules: Vec<Rc<Module>>,
}

impl Graphs {
    pub fn of(&self, config: &Config, schemas: &Schemas) -> Rc<Graph> {
        let sites = config.sites.iter().map(|site| SiteIdentity { module: Rc::as_ptr(&site.module), call: site.call });
        let key = GraphIdentity { sites: sites.collect(), schemas: schemas.identity().clone() };
        let mut graphs = self.0.borrow_mut();
        let cached = graphs.entry(key).or_insert_with(|| CachedGraph {
            graph: Rc::new(Graph::new(config, schemas)),
            _modules: config.sites.iter().map(|site| site.module.clone()).collect(),
        });
        cached.graph.clone()
    }
}
