//! Putting the nodes in order, and reporting cycles.

use rustc_hash::FxHashSet;

use super::edges::Edges;
use super::imports::with_imports_into;
use crate::finding::Finding;
use crate::module::config::{Config, Node};
use crate::rules::terraform;

/// Every item's node, each after those that it depends on. It adds a finding for each cycle.
pub fn in_dependency_order(config: &Config, edges: Edges, findings: &mut Vec<Finding>) -> Vec<Node> {
    let mut search = Search {
        edges,
        trail: Vec::new(),
        on_trail: FxHashSet::default(),
        seen: FxHashSet::default(),
        in_some_cycle: FxHashSet::default(),
        order: Vec::new(),
        cycles: Vec::new(),
    };
    for node in config.nodes() {
        search.run_from(node);
    }
    for cycle in &search.cycles {
        findings.push(cycle_finding(config, cycle));
    }
    search.order
}

/// A depth-first search. It has a stack of its own, since a chain of locals can be as long as the file.
struct Search {
    edges: Edges,
    /// The nodes from the start to the current one.
    trail: Vec<Node>,
    on_trail: FxHashSet<Node>,
    seen: FxHashSet<Node>,
    in_some_cycle: FxHashSet<Node>,
    order: Vec<Node>,
    /// No two of them share a node.
    cycles: Vec<Vec<Node>>,
}

impl Search {
    fn run_from(&mut self, start: Node) {
        self.arrive_at(start);
        while let Some(&current) = self.trail.last() {
            match self.edges.take_one(current) {
                Some(dependency) => self.arrive_at(dependency),
                None => self.leave(current),
            }
        }
    }

    fn arrive_at(&mut self, node: Node) {
        if self.seen.insert(node) {
            self.trail.push(node);
            self.on_trail.insert(node);
        } else if self.on_trail.contains(&node) && !self.in_some_cycle.contains(&node) {
            self.note_cycle_back_to(node);
        }
    }

    fn leave(&mut self, node: Node) {
        self.trail.pop();
        self.on_trail.remove(&node);
        if !self.edges.is_end(node) {
            self.order.push(node);
        }
    }

    fn note_cycle_back_to(&mut self, first: Node) {
        let start = self.trail.iter().rposition(|node| *node == first).unwrap_or(0);
        let members = &self.trail[start..];
        let overlaps_another = members.iter().any(|member| self.in_some_cycle.contains(member));
        self.in_some_cycle.extend(members);
        if !overlaps_another {
            self.cycles.push(members.iter().copied().filter(|member| !self.edges.is_end(*member)).collect());
        }
    }
}

fn cycle_finding(config: &Config, members: &[Node]) -> Finding {
    const MOST_SHOWN: usize = 10;
    let shown = &members[..members.len().min(MOST_SHOWN)];
    let mut names: Vec<String> = shown.iter().map(|node| config.address(*node).to_string()).collect();
    if members.len() > MOST_SHOWN {
        names.push("...".into());
    }
    let message = format!("these depend on each other in a circle: {} -> {}", names.join(" -> "), names[0]);
    let mut finding = Finding::new(terraform::CYCLE, config.item(members[0]).header(), message);
    for node in shown {
        finding = finding.related(config.item(*node).header(), "part of the circle");
    }
    with_imports_into(config, shown, finding)
}
