//! The edges of the graph.

use crate::module::config::{Config, Node};

/// What each node depends on.
///
/// Besides the nodes of its items, each site has an end node, which depends on the whole module there.
pub struct Edges {
    /// By site, and then by item. The end node comes after the last item.
    dependencies: Vec<Vec<Vec<Node>>>,
}

impl Edges {
    pub fn new(config: &Config) -> Edges {
        Edges { dependencies: config.sites.iter().map(|site| vec![Vec::new(); site.module.items.len() + 1]).collect() }
    }

    pub fn end_of(&self, site: usize) -> Node {
        Node { site, item: self.dependencies[site].len() - 1 }
    }

    pub fn is_end(&self, node: Node) -> bool {
        node == self.end_of(node.site)
    }

    pub fn add(&mut self, user: Node, dependency: Node) {
        self.dependencies[user.site][user.item].push(dependency);
    }

    /// Removes the last of a node's edges, and gives the node that it led to.
    pub fn take_one(&mut self, user: Node) -> Option<Node> {
        self.dependencies[user.site][user.item].pop()
    }
}
