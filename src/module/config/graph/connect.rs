//! Checking each reference, and adding the edges that it makes.

use rustc_hash::{FxHashMap, FxHashSet};

use super::edges::Edges;
use super::uses::{Place, Use, uses_of};
use super::{DeferredFinding, conditions};
use crate::eval::Reference;
use crate::finding::Finding;
use crate::module::config::{
    AttributePath, Config, Item, Key, Node, PathFault, Provider, ProviderTable, Resource, Space, Target,
    is_meta_argument, undeclared,
};
use crate::rules::terraform;
use crate::schema::{self, Schemas, Subject};
use crate::source::{Fault, Span};
use crate::suggest::Speller;
use crate::syntax::Step;

pub struct Connector<'a> {
    pub config: &'a Config,
    schemas: &'a Schemas,
    speller: Speller,
    pub edges: Edges,
    pub findings: Vec<Finding>,
    pub deferred_findings: FxHashMap<Span, DeferredFinding>,
    pub doubted_references: FxHashSet<Span>,
    pub used_providers: FxHashSet<Node>,
    pub json_comments: FxHashSet<Span>,
}

impl<'a> Connector<'a> {
    pub fn new(config: &'a Config, schemas: &'a Schemas) -> Connector<'a> {
        Connector {
            config,
            schemas,
            speller: Speller::default(),
            edges: Edges::new(config),
            findings: Vec::new(),
            deferred_findings: FxHashMap::default(),
            doubted_references: FxHashSet::default(),
            used_providers: FxHashSet::default(),
            json_comments: FxHashSet::default(),
        }
    }

    /// This must come first, since it tells which providers are used.
    pub fn connect_to_providers(&mut self, providers: &ProviderTable) {
        for node in self.config.nodes() {
            if let Item::Resource(resource) = self.config.item(node)
                && let Some(provider) = providers.block_for(self.config, node.site, resource)
            {
                self.edges.add(node, provider);
                self.used_providers.insert(provider);
            }
        }
    }

    pub fn connect(&mut self, node: Node) {
        self.connect_to_its_module(node);
        let mut uses = uses_of(self.config.item(node));
        for comment in self.find_json_comments(node) {
            uses.retain(|used| !comment.contains(used.reference.span));
            self.json_comments.insert(comment);
        }
        for used in &uses {
            match self.dependencies(node, used) {
                Ok(dependencies) => self.add_edges(node, used, dependencies),
                Err(_) if used.place == Place::UnusedConnection => {}
                Err(fault) if self.may_be_unused_provider(node) => {
                    self.doubted_references.insert(used.reference.span);
                    self.findings.push(Finding::from_fault(terraform::REFERENCE, fault).only_likely(Provider::UNUSED));
                }
                Err(fault) if let Some(deferral) = used.deferral => {
                    let finding = Finding::from_fault(terraform::REFERENCE, fault);
                    self.deferred_findings.insert(used.reference.span, DeferredFinding { finding, deferral });
                }
                Err(fault) if matches!(used.reference.name.as_str(), "terraform" | "tofu" | "path") => {
                    self.findings.push(Finding::from_fault(terraform::REFERENCE, fault).about_unknown_word());
                }
                Err(fault) => self.findings.push(Finding::from_fault(terraform::REFERENCE, fault)),
            }
        }
        self.findings.extend(conditions::check(self.config, node, &uses));
    }

    fn may_be_unused_provider(&self, node: Node) -> bool {
        matches!(self.config.item(node), Item::Provider(_)) && !self.used_providers.contains(&node)
    }

    /// The values of the `"//"` properties that may be comments. It reports any other that only a comment could have.
    fn find_json_comments(&mut self, node: Node) -> Vec<Span> {
        let (block, possible_comments) = match self.config.item(node) {
            Item::Resource(resource) => (&resource.block, &resource.possible_comments),
            Item::Provider(provider) => (&provider.block, &provider.possible_comments),
            _ => return Vec::new(),
        };
        let mut comments = Vec::new();
        for comment in possible_comments {
            if !comment.is_in_argument(block, self.schema_of(node)) {
                comments.push(comment.span);
            } else if comment.is_malformed && !self.may_be_unused_provider(node) {
                let message = "in an argument, \"//\" is no comment: it can be set once, and its text is a template";
                self.findings.push(Finding::new(terraform::SYNTAX, comment.span, message));
            }
        }
        comments
    }

    fn schema_of(&self, node: Node) -> Option<&'a schema::Block> {
        let module = &self.config.sites[node.site].module;
        match self.config.item(node) {
            Item::Resource(resource) if !resource.is_action() => {
                self.schemas.find(resource.subject, &module.provider_source(&resource.provider), &resource.key.kind)
            }
            Item::Provider(provider) => {
                let source = module.provider_source(&provider.name);
                self.schemas.find(Subject::Provider, &source, source.rsplit('/').next()?)
            }
            _ => None,
        }
    }

    /// An item comes after the call to its module, and before that module's end.
    fn connect_to_its_module(&mut self, node: Node) {
        if let Some(call) = self.config.sites[node.site].call {
            self.edges.add(node, call);
        }
        if matches!(self.config.item(node), Item::Provider(_) | Item::Check(_)) {
            return;
        }
        let last_node = match self.config.child_site(node.site, node.item) {
            Some(child) => self.edges.end_of(child),
            None => node,
        };
        self.edges.add(self.edges.end_of(node.site), last_node);
    }

    fn add_edges(&mut self, node: Node, used: &Use, dependencies: Vec<Node>) {
        // A resource does not wait for a trigger that fires only after its change.
        if matches!(used.place, Place::ActionList | Place::ActionCondition) && !used.is_before_change {
            return;
        }
        let Some(user) = self.user_of(node, used) else { return };
        for dependency in dependencies {
            self.edges.add(user, dependency);
        }
    }

    /// The node that needs a reference's value. For a call's argument that is the child's variable, if there is one.
    fn user_of(&self, node: Node, used: &Use) -> Option<Node> {
        match (self.config.item(node), used.argument) {
            (Item::Call(_), Some(name)) if !is_meta_argument("module", name) => {
                let child = self.config.child_site(node.site, node.item)?;
                self.config.find(child, &Key::new(Space::Variable, name))
            }
            _ => Some(node),
        }
    }

    /// The nodes that a reference in this node leads to, or what is wrong with the reference.
    fn dependencies(&mut self, node: Node, used: &Use) -> Result<Vec<Node>, Fault> {
        let config = self.config;
        let reference = used.reference;
        let (target, steps_used) = Target::of(reference)?;
        let Target::Item(key) = target else {
            check_built_in(&target, config.item(node), used)?;
            return Ok(Vec::new());
        };
        if key.space == Space::Action && used.place != Place::ActionList {
            return Err(Fault::new(
                reference.span,
                "an action has no value; only an action_trigger's actions can name it",
            ));
        }
        let Some(dependency) = config.find(node.site, &key) else {
            let module = &config.sites[node.site].module;
            if module.is_damaged {
                return Ok(Vec::new());
            }
            return Err(undeclared(module, &key, reference, &self.speller));
        };
        let after_name = Reference { steps: &reference.steps[steps_used..], ..reference };
        let mut dependencies = vec![dependency];
        match config.item(dependency) {
            // A validation refers to its own variable.
            Item::Variable(_) if dependency == node => dependencies.clear(),
            // The walk checks the key.
            Item::Resource(resource) if resource.is_action() => {}
            // A trigger's condition may read its own resource, unless that makes a cycle.
            Item::Resource(_) | Item::Local(_) if used.place != Place::ActionCondition && dependency == node => {
                check_reference_to_itself(&key, after_name, used.place)?;
                dependencies.clear();
            }
            Item::Resource(resource) => self.check_resource_reference(node, resource, after_name, used.place)?,
            Item::Call(_) => dependencies.extend(self.dependency_within_call(dependency, reference)),
            _ => {}
        }
        Ok(dependencies)
    }

    fn check_resource_reference(
        &mut self,
        user: Node,
        resource: &Resource,
        after_name: Reference,
        place: Place,
    ) -> Result<(), Fault> {
        let key = &resource.key;
        if resource.is_in_check && !matches!(self.config.item(user), Item::Check(_)) {
            return Err(Fault::new(after_name.span, format!("{key} can be used only inside its check block")));
        }
        let Some([Step::Attribute(first), steps @ ..]) = steps_within_instance(resource, after_name)? else {
            return Ok(());
        };
        // Terraform looks for a trigger's attribute only once the resource exists, and for an unused connection's never.
        if matches!(place, Place::Trigger | Place::UnusedConnection) {
            return Ok(());
        }
        let provider = self.config.sites[user.site].module.provider_source(&resource.provider);
        let Some(schema) = self.schemas.find(resource.subject, &provider, &key.kind) else { return Ok(()) };
        let doubt = self.schemas.doubts(resource.subject, &provider, &key.kind).of_schema;
        let path = AttributePath {
            resource_type: &key.kind,
            first,
            steps,
            span: after_name.span,
            doubt,
            speller: &self.speller,
        };
        match (path.check(schema), doubt) {
            (Ok(()), _) => return Ok(()),
            (Err(PathFault::Refused(fault)), None) => return Err(fault),
            (Err(PathFault::Refused(fault)), Some(doubt)) => {
                self.findings.push(Finding::from_fault(terraform::REFERENCE, fault).doubted(&doubt.help));
            }
            (Err(PathFault::MayBeNew), _) => {}
        }
        self.doubted_references.insert(after_name.span);
        Ok(())
    }

    /// The output that a reference to a call names, or else the end of the whole module. It warns of a deprecated one.
    pub fn dependency_within_call(&mut self, call: Node, reference: Reference) -> Option<Node> {
        let child = self.config.child_on_disk(call.site, call.item)?;
        let Some(named) = self.config.named_output(child, reference) else { return Some(self.edges.end_of(child)) };
        if let Item::Output(output) = self.config.item(named.node)
            && let Some(advice) = &output.deprecation
        {
            let message = format!("the output \"{}\" is deprecated: {advice}", output.name);
            self.findings.push(Finding::new(terraform::DEPRECATED, reference.span, message));
        }
        Some(named.node)
    }
}

/// `count.index`, `each` and `self` work only in some places.
fn check_built_in(target: &Target, user: &Item, used: &Use) -> Result<(), Fault> {
    let problem = match target {
        Target::CountIndex | Target::EachKey | Target::EachValue
            if used.place == Place::ActionCondition && used.is_before_change =>
        {
            "the condition of a trigger with a before_ event cannot use count or each"
        }
        Target::CountIndex if !is_in_instance_of("count", user, used.place) => {
            "count.index works only inside a block that has count"
        }
        Target::EachKey | Target::EachValue if !is_in_instance_of("for_each", user, used.place) => {
            "each works only inside a block that has for_each"
        }
        Target::Itself if !matches!(used.place, Place::Postcondition | Place::Provisioner) => {
            "self works only in a postcondition, a provisioner or a connection"
        }
        Target::Caller if used.place != Place::Body || user.key().space != Space::Action => {
            "caller works only in the config of an action"
        }
        _ => return Ok(()),
    };
    Err(Fault::new(used.reference.span, problem))
}

/// True if the item has this argument, and the place is evaluated once for each instance.
fn is_in_instance_of(argument: &str, item: &Item, place: Place) -> bool {
    !matches!(place, Place::Repetition | Place::DependsOn)
        && item.block().is_some_and(|block| block.body.attribute(argument).is_some())
}

fn check_reference_to_itself(key: &Key, after_name: Reference, place: Place) -> Result<(), Fault> {
    let problem = match place {
        Place::Provisioner | Place::DependsOn => return Ok(()),
        Place::Postcondition if after_name.steps.first().is_some_and(Step::is_literal_index) => return Ok(()),
        Place::Postcondition => format!("in its own postcondition, {key} is called self"),
        _ => format!("{key} refers to itself"),
    };
    Err(Fault::new(after_name.span, problem))
}

/// The steps after a resource's name that lead into one instance, if that can be told. They must start with a key if the
/// resource has several instances, and must not otherwise.
fn steps_within_instance<'r>(resource: &Resource, after_name: Reference<'r>) -> Result<Option<&'r [Step]>, Fault> {
    let key = &resource.key;
    let is_repeated = resource.block.is_repeated();
    match after_name.steps.first() {
        Some(Step::Attribute(_)) if is_repeated => {
            let help = format!("pick one, as in {key}[0] or {key}[\"a\"]");
            Err(Fault::new(after_name.span, format!("{key} has several instances")).help(help))
        }
        Some(Step::Attribute(_)) => Ok(Some(after_name.steps)),
        Some(step) if step.is_literal_index() && is_repeated => Ok(Some(&after_name.steps[1..])),
        Some(step) if step.is_literal_index() => {
            Err(Fault::new(after_name.span, format!("{key} has no count or for_each, so it takes no index")))
        }
        _ => Ok(None),
    }
}
