//! What depends on what: checks every reference, finds cycles, and gives the order of evaluation.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::target::{Place, Use};
use super::{Config, Item, Key, Module, Node, Resource, Space, Target, is_meta_argument};
use crate::eval::Reference;
use crate::finding::Finding;
use crate::rules::terraform;
use crate::schema::{self, Schemas};
use crate::source::{Fault, Span, Str};
use crate::suggest::{Respelling, Speller, suggestion};
use crate::syntax::Step;

pub struct Graph {
    /// Each node comes after those that it depends on, unless they form a cycle.
    pub order: Vec<Node>,
    pub findings: Vec<Finding>,
    /// The faulty references in the content of dynamic blocks, which count only once a block is made.
    pub latent: FxHashMap<Span, Finding>,
}

/// The graphs built so far, for one set of schemas. Environments of one module share theirs.
#[derive(Default)]
pub struct Graphs(RefCell<FxHashMap<TreeShape, Built>>);

type Built = (Rc<Graph>, Vec<Rc<Module>>);

/// Each site's module and caller, which inputs can change. The modules are kept, so that no address is used again.
type TreeShape = Vec<(*const Module, Option<Node>)>;

impl Graphs {
    pub fn of(&self, config: &Config, schemas: &Schemas) -> Rc<Graph> {
        let shape = config.sites.iter().map(|site| (Rc::as_ptr(&site.module), site.call)).collect();
        let build =
            || (Rc::new(Graph::new(config, schemas)), config.sites.iter().map(|site| site.module.clone()).collect());
        self.0.borrow_mut().entry(shape).or_insert_with(build).0.clone()
    }
}

impl Graph {
    pub fn new(config: &Config, schemas: &Schemas) -> Graph {
        let edges = config.sites.iter().map(|site| vec![Vec::new(); site.module.items.len() + 1]).collect();
        let (findings, latent, speller) = Default::default();
        let mut builder = Builder { config, schemas, edges, findings, latent, speller };
        let nodes = config
            .sites
            .iter()
            .enumerate()
            .flat_map(|(site, at)| (0..at.module.items.len()).map(move |item| Node { site, item }));
        nodes.clone().for_each(|node| builder.connect(node));
        let mut order = builder.sort(nodes);
        order.retain(|node| *node != config.end_of(node.site));
        Graph { order, findings: builder.findings, latent: builder.latent }
    }
}

impl Config {
    /// A node after the last item, which depends on the whole module.
    fn end_of(&self, site: usize) -> Node {
        Node { site, item: self.sites[site].module.items.len() }
    }
}

struct Builder<'a> {
    config: &'a Config,
    schemas: &'a Schemas,
    /// By site, then by item.
    edges: Vec<Vec<Vec<Node>>>,
    findings: Vec<Finding>,
    latent: FxHashMap<Span, Finding>,
    speller: Speller,
}

impl Builder<'_> {
    fn connect(&mut self, node: Node) {
        let config = self.config;
        self.edges[node.site][node.item].extend(config.sites[node.site].call);
        let child = config.child_site(node.site, node.item);
        let made = match config.item(node) {
            Item::Provider(_) | Item::Check(_) => None,
            _ => Some(child.map_or(node, |child| config.end_of(child))),
        };
        self.edges[node.site][config.end_of(node.site).item].extend(made);

        let uses = config.item(node).uses();
        for used in &uses {
            // An argument of a call belongs to the child's variable, so two modules may feed each other.
            let user = match (config.item(node), used.argument) {
                (Item::Call(_), Some(name)) if !is_meta_argument("module", name) => child.and_then(|site| {
                    let (item, _) = config.sites[site].module.find(&Key::new(Space::Variable, name))?;
                    Some(Node { site, item })
                }),
                _ => Some(node),
            };
            match (
                self.dependencies(node, used).map_err(|fault| Finding::from_fault(terraform::REFERENCE, fault)),
                user,
            ) {
                (Ok(nodes), Some(user)) => self.edges[user.site][user.item].extend(nodes),
                (Ok(_), None) => {}
                (Err(finding), _) if used.is_generated => drop(self.latent.insert(finding.span, finding)),
                (Err(finding), _) => self.findings.push(finding),
            }
        }
        self.check_conditions(node, &uses);
    }

    fn dependencies(&mut self, node: Node, &Use { reference, place, .. }: &Use) -> Result<Vec<Node>, Fault> {
        let (module, user) = (&self.config.sites[node.site].module, self.config.item(node));
        let refuse = |message: String| Err(Fault::new(reference.span, message));
        let repeats_by = |name| {
            !matches!(place, Place::Head | Place::DependsOn)
                && user.block().is_ok_and(|block| block.body.attribute(name).is_some())
        };
        let (key, used) = match Target::of(reference)? {
            (Target::Item(key), used) => (key, used),
            (Target::CountIndex, _) if !repeats_by("count") => {
                return refuse("count.index works only inside a block that has count".into());
            }
            (Target::EachKey | Target::EachValue, _) if !repeats_by("for_each") => {
                return refuse("each works only inside a block that has for_each".into());
            }
            (Target::Itself, _) if !matches!(place, Place::Postcondition | Place::Provisioner) => {
                return refuse("self works only in a postcondition, a provisioner or a connection".into());
            }
            _ => return Ok(Vec::new()),
        };
        let Some((item, target)) = module.find(&key) else {
            return if module.is_damaged {
                Ok(Vec::new())
            } else {
                Err(undeclared(module, &key, reference, &self.speller))
            };
        };
        let rest = Reference { steps: &reference.steps[used..], ..reference };
        let mut nodes = vec![Node { item, ..node }];
        match target {
            Item::Variable(_) | Item::Resource(_) | Item::Local(_) if item == node.item => match (target, place) {
                (Item::Variable(_), _) | (_, Place::Provisioner | Place::DependsOn) => nodes.clear(),
                (_, Place::Postcondition) if rest.steps.first().is_some_and(Step::is_literal_index) => nodes.clear(),
                (_, Place::Postcondition) => return refuse(format!("in its own postcondition, {key} is called self")),
                _ => return refuse(format!("{key} refers to itself")),
            },
            Item::Resource(resource) if resource.is_in_check && !matches!(user, Item::Check(_)) => {
                return refuse(format!("{key} can be used only inside its check block"));
            }
            Item::Resource(resource) => {
                // Terraform looks for a trigger's attribute only once the resource exists.
                let schema =
                    self.schemas.find(resource.subject, &module.provider_source(&resource.provider), &key.kind);
                check_steps(resource, rest, schema.filter(|_| place != Place::Trigger))?;
            }
            Item::Call(_) if let Some(child) = self.config.child_on_disk(node.site, item) => {
                let output = self.config.named_output(child, reference).map(|output| output.node);
                output.into_iter().for_each(|output| self.warn_if_deprecated(output, reference));
                nodes.push(output.unwrap_or(self.config.end_of(child)));
            }
            _ => {}
        }
        Ok(nodes)
    }

    fn warn_if_deprecated(&mut self, node: Node, reference: Reference) {
        if let Item::Output(output) = self.config.item(node)
            && let Some(advice) = &output.deprecation
        {
            let message = format!("the output \"{}\" is deprecated: {advice}", output.name);
            self.findings.push(Finding::new(terraform::DEPRECATED, reference.span, message));
        }
    }

    /// Terraform refuses a condition that cannot depend on anything, and a validation that ignores its variable.
    fn check_conditions(&mut self, node: Node, uses: &[Use]) {
        let (item, key) = (self.config.item(node), self.config.item(node).key());
        let Ok(block) = item.block() else { return };
        let inner = block.body.blocks_of("lifecycle").flat_map(|lifecycle| &lifecycle.body.blocks);
        for rule_block in
            block.body.blocks.iter().filter(|_| !matches!(item, Item::Resource(_) | Item::Provider(_))).chain(inner)
        {
            let Some(condition) =
                rule_block.body.expr("condition").filter(|_| rule_block.kind.text != "action_trigger")
            else {
                continue;
            };
            let within = |span: Span| {
                uses.iter().map(|used| used.reference).filter(move |reference| span.contains(reference.span))
            };
            let names_itself =
                |reference| matches!(Target::of(reference), Ok((Target::Item(named), _)) if named == key);
            let message = match item {
                _ if self.config.sites[node.site].module.is_damaged => continue,
                Item::Variable(_) if !within(condition.span).any(names_itself) => {
                    format!("this condition must refer to {key}")
                }
                _ if within(condition.span).next().is_none() => {
                    "this condition refers to nothing, so it checks nothing".into()
                }
                _ => continue,
            };
            self.findings
                .push(Finding::new(terraform::DECLARATION, condition.span, message).address(self.config.address(node)));
        }
    }

    /// Depth first, on a stack of its own, since a chain of locals can be as long as the file.
    fn sort(&mut self, nodes: impl Iterator<Item = Node>) -> Vec<Node> {
        let (mut order, mut seen, mut open, mut in_cycle) =
            (Vec::new(), FxHashSet::default(), FxHashSet::default(), FxHashSet::default());
        for start in nodes {
            let mut trail = Vec::new();
            let mut next = Some(start);
            loop {
                match next {
                    Some(node) if seen.insert(node) => {
                        open.insert(node);
                        trail.push(node);
                    }
                    Some(node) if open.contains(&node) && !in_cycle.contains(&node) => {
                        let members = &trail[trail.iter().rposition(|member| *member == node).unwrap_or(0)..];
                        if members.iter().filter(|member| !in_cycle.insert(**member)).count() == 0 {
                            self.findings.push(cycle(self.config, members));
                        }
                    }
                    Some(_) => {}
                    None => order.extend(trail.pop().and_then(|done| open.take(&done))),
                }
                let Some(current) = trail.last() else { break };
                next = self.edges[current.site][current.item].pop();
            }
        }
        order
    }
}

/// The steps after a resource's name: a key if and only if it has several instances, then an attribute.
fn check_steps(resource: &Resource, rest: Reference, schema: Option<&schema::Block>) -> Result<(), Fault> {
    let key = &resource.key;
    let refuse = |message: String, help: Option<String>| Err(Fault::new(rest.span, message).help(help));
    let attribute = match (rest.steps.first(), resource.block.is_repeated()) {
        (Some(Step::Attribute(_)), true) => {
            let help = format!("pick one, as in {key}[0] or {key}[\"a\"]");
            return refuse(format!("{key} has several instances"), Some(help));
        }
        (Some(step), false) if step.is_literal_index() => {
            return refuse(format!("{key} has no count or for_each, so it takes no index"), None);
        }
        (Some(step), true) if step.is_literal_index() => rest.attribute(1),
        (Some(Step::Attribute(name)), false) => Some(&name.text),
        _ => None,
    };
    match attribute.zip(schema).filter(|(name, schema)| schema.lacks(name)) {
        Some((name, schema)) => {
            refuse(format!("{} has no attribute \"{name}\"", key.kind), suggestion(name, schema.names()))
        }
        None => Ok(()),
    }
}

fn cycle(config: &Config, members: &[Node]) -> Finding {
    const MOST_SHOWN: usize = 10;
    let members: Vec<Node> = members.iter().copied().filter(|node| *node != config.end_of(node.site)).collect();
    let shown = &members[..members.len().min(MOST_SHOWN)];
    let mut names: Vec<String> = shown.iter().map(|node| config.address(*node).to_string()).collect();
    names.extend((members.len() > MOST_SHOWN).then(|| "...".into()));
    let message = format!("these depend on each other in a circle: {} -> {}", names.join(" -> "), names[0]);
    let finding = Finding::new(terraform::CYCLE, config.item(members[0]).header(), message);
    shown.iter().fold(finding, |finding, node| finding.related(config.item(*node).header(), "part of the circle"))
}

pub fn undeclared(module: &Module, key: &Key, reference: Reference, speller: &Speller) -> Fault {
    let respelt = match reference.name.as_str() {
        "locals" => Some(Space::Local),
        "vars" | "variable" => Some(Space::Variable),
        "modules" => Some(Space::Call),
        _ => None,
    };
    let peers = module.index.keys().filter(|peer| peer.space == key.space && peer.kind == key.kind);
    let near = speller
        .did_you_mean(&key.name, peers.map(|peer| peer.name.as_str()))
        .map(|name| Key { name: Str::from(name), ..key.clone() });
    let elsewhere =
        [Space::Variable, Space::Local, Space::Data, Space::Resource].map(|space| Key { space, ..key.clone() });
    let meant = respelt
        .map(|space| Key::new(space, &key.name))
        .or(near)
        .or(elsewhere.into_iter().find(|other| module.find(other).is_some()));
    let written = key.to_string();
    Fault::new(reference.span, format!("{key} is not declared in this module"))
        .help(meant.as_ref().map(|meant| format!("did you mean {meant}?")))
        .suggest_at(
            reference.span.first_bytes(written.len()),
            meant.map(|meant| Respelling::new(written, meant.to_string())),
        )
}
