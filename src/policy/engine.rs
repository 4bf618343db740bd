//! Running policies over an inventory.

use rustc_hash::FxHashMap;

use super::dispatch::MatchingPolicies;
use super::lookup::Lookup;
use super::prepared::PreparedPolicies;
use super::scope::NamespaceScope;
use super::{InputValues, Judgement, Policy, SelectedPolicies, View};
use crate::files::Files;
use crate::inventory::{Entity, Inventory};
use crate::meter::Budget;
use crate::secrets::Secrets;
use crate::source::Fault;

/// What policies can see apart from the inventory.
#[derive(Clone, Copy)]
pub struct EngineContext<'a> {
    pub files: &'a Files,
    /// The strongest source comes first.
    pub input_values: &'a [InputValues],
    /// The time that `timestamp()` gives.
    pub now: i64,
}

/// Policies with values for their inputs, ready to run.
pub struct Engine<'a> {
    /// One for each namespace.
    prepared: Vec<PreparedPolicies<'a>>,
    files: &'a Files,
    now: i64,
}

impl<'a> Engine<'a> {
    /// Fails with every fault in the selected files and in the values of their inputs.
    pub fn new(selections: &[SelectedPolicies], context: EngineContext<'a>) -> Result<Engine<'a>, Vec<Fault>> {
        let mut engine = Engine { prepared: Vec::new(), files: context.files, now: context.now };
        engine.add(selections, context.input_values)?;
        Ok(engine)
    }

    /// Adds more policies, whose inputs take these values.
    pub fn add(&mut self, selections: &[SelectedPolicies], input_values: &[InputValues]) -> Result<(), Vec<Fault>> {
        let mut faults = Vec::new();
        for selected in selections {
            let prepared = PreparedPolicies::new(selected, input_values, self.files);
            faults.extend(prepared.faults());
            self.prepared.push(prepared);
        }
        if faults.is_empty() { Ok(()) } else { Err(faults) }
    }

    /// The selected policies, including any that are skipped.
    pub fn policies(&self) -> impl Iterator<Item = &Policy> {
        self.prepared.iter().flat_map(|prepared| prepared.selected.policies())
    }

    /// Keeps some policies from being run.
    pub fn skip(&mut self, is_skipped: impl Fn(&SelectedPolicies, &Policy) -> bool) {
        for prepared in &mut self.prepared {
            prepared.skip(&is_skipped);
        }
    }

    /// Adds the secrets in the values of the inputs.
    pub fn collect_secrets(&self, secrets: &mut Secrets) {
        for prepared in &self.prepared {
            prepared.collect_secrets(secrets);
        }
    }

    /// Computes each `module_view` for each module that it matches.
    pub fn views(&self, inventory: &Inventory, holds_secret: &dyn Fn(&str) -> bool) -> Vec<View> {
        let _budget = Budget::open();
        let lookup = Lookup::new(inventory, holds_secret);
        let mut views = Vec::new();
        for prepared in &self.prepared {
            let scope = prepared.scope(&lookup, self.now);
            for view_block in &scope.namespace.views {
                for module in inventory.entities.iter().filter(|entity| view_block.matches(entity)) {
                    views.extend(View::compute(&scope, view_block, module));
                }
            }
        }
        views
    }

    /// Judges every entity of an inventory. Fails if a policy reaches a limit or does something that is forbidden.
    pub fn judge(&self, inventory: &Inventory, holds_secret: &dyn Fn(&str) -> bool) -> Result<Vec<Judgement>, Fault> {
        self.judge_entities(&inventory.entities, &Lookup::new(inventory, holds_secret))
    }

    /// As `judge`, for some entities only. The lookup keeps its indexes from one call to the next.
    pub(super) fn judge_entities<'l>(
        &'l self,
        entities: &[Entity],
        lookup: &'l Lookup<'l>,
    ) -> Result<Vec<Judgement>, Fault> {
        let _budget = Budget::open();
        let scopes: Vec<NamespaceScope> =
            self.prepared.iter().map(|prepared| prepared.scope(lookup, self.now)).collect();

        // Entities of one kind, label and packs are matched by the same policies.
        let mut policies_by_label = FxHashMap::default();
        let mut judgements = Vec::new();
        for entity in entities {
            let key = (entity.kind, &*entity.label, &entity.packs);
            let policies = policies_by_label.entry(key).or_insert_with(|| self.policies_matching(entity, &scopes));
            for operation in entity.operations {
                policies.judge(lookup.inventory, entity, operation, &mut judgements);
            }
        }

        match self.prepared.iter().find_map(PreparedPolicies::fatal_fault) {
            Some(fault) => Err(fault),
            None => Ok(judgements),
        }
    }

    fn policies_matching<'s>(&'s self, entity: &Entity, scopes: &'s [NamespaceScope<'s>]) -> MatchingPolicies<'s> {
        let mut matching = MatchingPolicies::none();
        for (prepared, scope) in self.prepared.iter().zip(scopes) {
            for policy in prepared.policies_to_run() {
                if policy.matches(entity) || policy.may_match_unknown_source(entity) {
                    matching.add(policy, scope);
                }
            }
        }
        matching
    }
}
