//! Running the two walks.

use std::cell::{Cell, OnceCell, RefCell};

use super::assumptions::Assumptions;
use super::calls::ExpandedCall;
use super::instances::CallInstances;
use super::log::Log;
use super::visit::Visit;
use super::{Evaluation, ModuleInstance, Phase, Setup, actions, body, static_findings};
use crate::address::Address;
use crate::meter;
use crate::module::config::{Deferral, DeferredFinding, Item, Node, ROOT_SITE};
use crate::module::inputs::{Inputs, Purpose};
use crate::source::Span;
use crate::suggest::Speller;

impl<'a> Evaluation<'a> {
    pub fn run(setup: Setup<'a>) -> Evaluation<'a> {
        let evaluation = Evaluation::run_with_sound_assumptions(setup);
        evaluation.drop_faults_in_ignored_actions();
        if !setup.runtime.files.is_waiting() && setup.runtime.limit_reached().is_none() {
            evaluation.warn_of_oldest_admitted_release();
        }
        evaluation
    }

    pub(super) fn run_walks(setup: Setup<'a>, assumptions: Assumptions) -> Evaluation<'a> {
        let mut evaluation = Evaluation::new(setup, assumptions);
        let was_waiting = setup.runtime.files.is_waiting();
        for phase in [Phase::Validate, Phase::Plan] {
            evaluation.walk(phase);
            // A function has asked for a file, and everything will be run again once that is there.
            if setup.runtime.files.is_waiting() && !was_waiting {
                return evaluation;
            }
        }
        if setup.runtime.affords(0, Span::NONE) {
            evaluation.check_statements();
            evaluation.check_action_triggers();
        }
        evaluation.sort_blocks();
        evaluation
    }

    /// Evaluates the same configuration again, with these inputs.
    pub fn run_again_with<'b>(&self, inputs: &'b Inputs) -> Evaluation<'b>
    where
        'a: 'b,
    {
        Evaluation::run(Setup { inputs, ..self.setup })
    }

    fn new(setup: Setup<'a>, assumptions: Assumptions) -> Evaluation<'a> {
        let root = setup.config.root();
        let is_for_callers = setup.inputs.purpose == Purpose::Reusable || root.needs_values();
        Evaluation {
            setup,
            modules: Vec::new(),
            blocks: Vec::new(),
            missing_calls: Vec::new(),
            actions: Vec::new(),
            triggering_instances: RefCell::default(),
            unset: Vec::new(),
            is_reusable: !setup.first_plan && is_for_callers && !setup.inputs.has_any_for(root),
            phase: Phase::Validate,
            log: RefCell::new(first_log(&setup)),
            speller: Speller::default(),
            assumptions,
            instance_types: RefCell::default(),
            inexact_blocks: RefCell::default(),
            sensitive_arguments: RefCell::default(),
            ingredients: RefCell::default(),
            marked_by_learning: RefCell::default(),
            missing_variables_fix: OnceCell::new(),
            instance_count: Cell::new(0),
            has_unknown_expansion: Cell::new(false),
            unknown_workspace_use: OnceCell::new(),
        }
    }

    fn walk(&mut self, phase: Phase) {
        self.start(phase);
        let order = &self.setup.graph.order;
        for &node in order {
            self.visit_in_every_instance(node);
        }
        self.missing_calls = order.iter().flat_map(|&node| self.missing_call_instances(node)).collect();
    }

    /// Drops the instances of the walk before, and makes the root module's.
    fn start(&mut self, phase: Phase) {
        self.phase = phase;
        self.blocks.clear();
        self.actions.clear();
        self.instance_count.set(0);
        self.modules = self.config().sites.iter().map(|_| Vec::new()).collect();
        let mut root = ModuleInstance::new(self.config(), ROOT_SITE, Address::default(), None);
        if phase == Phase::Plan && self.rests_on_defaults() {
            root.caveat = Some("this is with the defaults; a caller may set other values");
        } else if phase == Phase::Plan && self.inputs().purpose == Purpose::Sample {
            root.caveat = Some("this is with the values of a sample file, which may be placeholders");
        }
        self.modules[ROOT_SITE].push(root);
    }

    fn visit_in_every_instance(&mut self, node: Node) {
        self.runtime().recall.forget();
        let header = self.config().item(node).header();
        for instance in 0..self.modules[node.site].len() {
            if !self.runtime().affords(meter::EXPRESSION, header) {
                return;
            }
            self.visit(node, instance);
        }
    }

    /// Evaluates one item in one module instance, and keeps what comes of it.
    fn visit(&mut self, node: Node, instance: usize) {
        let visit = Visit::of_item(self, node, instance);
        let value = match self.config().item(node) {
            Item::Variable(variable) => {
                let assignment = visit.assign_variable(variable);
                if assignment.is_unset {
                    self.unset.push(variable.name.clone());
                }
                if assignment.is_refused {
                    self.modules[node.site][instance].refused_variables.insert(node.item);
                }
                Some(assignment.value)
            }
            Item::Local(local) => Some(visit.eval(&local.value)),
            Item::Output(output) => Some(visit.evaluate_output(output)),
            Item::Resource(action) if action.is_action() => {
                let evaluated = visit.evaluate_action(action);
                self.actions.extend(evaluated.instances);
                Some(evaluated.keys)
            }
            Item::Resource(resource) => {
                let evaluated = visit.evaluate_resource(resource);
                self.blocks.extend(evaluated.instances);
                Some(evaluated.value)
            }
            Item::Provider(provider) => {
                let instances = visit.evaluate_provider(provider);
                self.blocks.extend(instances);
                None
            }
            Item::Check(block) => {
                visit.enforce_assertions(block);
                None
            }
            Item::Call(call) => {
                let expanded = visit.expand_call(call);
                self.keep_call(node, instance, expanded);
                None
            }
        };
        self.modules[node.site][instance].values[node.item] = value;
    }

    fn keep_call(&mut self, call: Node, instance: usize, ExpandedCall { expansion, children }: ExpandedCall) {
        let mut first = 0;
        if let Some(child_site) = self.config().child_site(call.site, call.item) {
            first = self.modules[child_site].len();
            self.modules[child_site].extend(children);
        }
        let instances = CallInstances { expansion, first, whole_value: OnceCell::new() };
        self.modules[call.site][instance].calls.insert(call.item, instances);
    }

    /// The walk makes them in the order of their dependencies. This puts them in that of the tree, and then as written.
    fn sort_blocks(&mut self) {
        let mut blocks = std::mem::take(&mut self.blocks);
        blocks.sort_by_cached_key(|block| (self.positions_around(block), block.node.item));
        self.blocks = blocks;
    }
}

/// A log of what was found before the walks.
fn first_log(setup: &Setup) -> Log {
    let mut log = Log::starting_with(static_findings::all(setup));
    let mut deferred_findings: Vec<&DeferredFinding> = setup.graph.deferred_findings.values().collect();
    deferred_findings.sort_by_key(|deferred| deferred.finding.span);
    for DeferredFinding { finding, deferral } in deferred_findings {
        let caveat = match deferral {
            Deferral::UntilMade => body::NOT_MADE_YET,
            Deferral::UntilTriggered => actions::NOT_TRIGGERED_YET,
        };
        log.add(finding.span, finding.clone(), caveat);
    }
    log
}
