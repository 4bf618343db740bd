//! What depends on what. Building the graph checks every reference, finds cycles, and gives the order of evaluation.
//!
//! The node of a module call stands only for its `count` or `for_each`. Each of its other arguments belongs to the
//! child's variable, so two modules may feed each other.

mod conditions;
mod connect;
mod edges;
mod sort;
mod uses;

use std::cell::RefCell;
use std::rc::Rc;

use connect::Connector;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Config, Module, Node};
use crate::finding::Finding;
use crate::schema::{Schemas, SchemasIdentity};
use crate::source::Span;

pub struct Graph {
    /// Each node comes after those that it depends on, unless they form a cycle.
    pub order: Vec<Node>,
    pub findings: Vec<Finding>,
    /// The findings for faulty references in the content of dynamic blocks, by the span of the reference. Each is an
    /// error only once a block is made.
    pub dynamic_block_findings: FxHashMap<Span, Finding>,
    /// The references to what the learnt releases of a provider lack, and the release that runs may have.
    pub doubted_references: FxHashSet<Span>,
}

impl Graph {
    pub fn new(config: &Config, schemas: &Schemas) -> Graph {
        let mut connector = Connector::new(config, schemas);
        for node in config.nodes() {
            connector.connect(node);
        }
        let Connector { edges, mut findings, dynamic_block_findings, doubted_references, .. } = connector;
        let order = sort::in_dependency_order(config, edges, &mut findings);
        Graph { order, findings, dynamic_block_findings, doubted_references }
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
