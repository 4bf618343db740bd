//! Evaluating `action` blocks, and the triggers that name them.
//!
//! An action may read the resource that triggers it, and so may a trigger's condition. So triggers are checked last,
//! once everything has a value.

use super::expansion::Repetition;
use super::visit::Visit;
use super::{BlockInstance, Caveat, Evaluation};
use crate::eval::Reference;
use crate::meter;
use crate::module::config::{ActionTrigger, Item, Node, Resource, Target};
use crate::rules::terraform;
use crate::schema::Subject;
use crate::source::Fault;
use crate::syntax::{Block, Body, Expr, Step};
use crate::value::{Kind, Marks, Type, Value};

/// Terraform evaluates a trigger's condition only when one of its events happens.
pub const NOT_TRIGGERED_YET: Caveat = Some("Terraform refuses this only once one of the trigger's events happens");

pub struct EvaluatedAction {
    /// It has an element for each instance, under that instance's key.
    pub keys: Value,
    pub instances: Vec<BlockInstance>,
}

/// An instance of a resource that has triggers.
pub struct TriggeringInstance {
    node: Node,
    /// The position of its module among the instances of the site.
    module: usize,
    repetition: Repetition,
    caveat: Caveat,
}

impl Evaluation<'_> {
    pub(super) fn check_action_triggers(&self) {
        for TriggeringInstance { node, module, repetition, caveat } in self.triggering_instances.take() {
            let Some(block) = self.config().item(node).block() else { continue };
            let visit = Visit { repetition, caveat, ..Visit::of_item(self, node, module) };
            for trigger in ActionTrigger::all_of(block) {
                if !self.runtime().affords(meter::EXPRESSION, block.header()) {
                    return;
                }
                for entry in trigger.actions() {
                    visit.check_action_exists(entry);
                }
                visit.check_trigger_condition(trigger);
            }
        }
    }
}

impl Visit<'_> {
    pub fn evaluate_action(&self, action: &Resource) -> EvaluatedAction {
        let provider = self.module().provider_source(&action.provider);
        let doubts = self.evaluation.schemas().doubts(Subject::Action, &provider, &action.key.kind);
        let action_visit = Visit { doubts, ..self.clone() };
        let schema = action_visit.schema_of(action, &provider);
        self.check_provider_of(action);
        let expansion = action_visit.expand(&action.block);
        let (header, no_config) = (action.block.header(), Body::default());
        let config = action.block.body.blocks_of("config").next();
        let (header, config) = config.map_or((header, &no_config), |config| (config.header(), &config.body));
        let mut instances = Vec::new();
        for visit in action_visit.instances(&expansion) {
            let attributes = visit.evaluate_nested(header, config, schema);
            instances.push(visit.checked_instance(attributes, header, config, schema, &expansion));
        }
        let keys = expansion.assemble(expansion.repetitions.iter().map(|_| Value::null(Type::Dynamic)));
        EvaluatedAction { keys, instances }
    }

    /// Keeps the visited instance of a resource for `check_action_triggers`, if it has any.
    pub fn note_action_triggers(&self, resource: &Block) {
        if self.is_planning() && ActionTrigger::all_of(resource).next().is_some() {
            self.evaluation.triggering_instances.borrow_mut().push(TriggeringInstance {
                node: self.node(),
                module: self.instance,
                repetition: self.repetition.clone(),
                caveat: self.caveat,
            });
        }
    }

    /// Terraform looks for the action's instance whether or not an event happens.
    fn check_action_exists(&self, entry: &Expr) {
        let Some(reference) = Reference::of(entry) else { return };
        let Ok((Target::Item(name), steps_used)) = Target::of(reference) else { return };
        let Some((item, Item::Resource(action))) = self.module().find(&name) else { return };
        let problem = match (reference.steps.get(steps_used), action.block.is_repeated()) {
            (Some(Step::Index(key)), true) => {
                let Some(keys) = self.module_instance().value(item) else { return };
                if !lacks_key(keys, &self.eval(key)) {
                    return;
                }
                format!("{name} has no instance with this key")
            }
            (Some(Step::Index(_)), false) => format!("{name} has no count or for_each, so it takes no index"),
            (_, true) => format!("{name} has count or for_each, so it needs the key of one instance"),
            (_, false) => return,
        };
        self.report_fault(terraform::REFERENCE, Fault::new(entry.span, problem));
    }

    fn check_trigger_condition(&self, trigger: ActionTrigger) {
        let Some(condition) = trigger.condition() else { return };
        // Every resource is created at some time, but it may never be updated.
        let visit = self.clone().with_caveat(if trigger.fires_on_create() { None } else { NOT_TRIGGERED_YET });
        let Some(value) = visit.try_eval(condition) else { return };
        let problem = match value.convert(&Type::Bool) {
            Err(mismatch) => mismatch.about("the condition"),
            Ok(result) if result.is_known() => return,
            // Terraform may know more than we do, and a state may tell it the rest.
            Ok(_) if value.marks.intersects(Marks::UNCERTAIN) || !self.evaluation.is_first_plan() => return,
            Ok(_) => "a trigger's condition must be known before apply".into(),
        };
        visit.report_fault_in_value(terraform::EXPRESSION, &value, Fault::new(condition.span, problem));
    }
}

/// True if the action is sure to have no instance with this key. Terraform does not convert the key.
fn lacks_key(keys: &Value, key: &Value) -> bool {
    if !keys.is_known() || !key.is_known() {
        return false;
    }
    match (&key.kind, keys.as_items()) {
        (Kind::Number(index), Some(instances)) => {
            let position = index.to_i64().and_then(|index| usize::try_from(index).ok());
            position.is_none_or(|position| position >= instances.len())
        }
        (Kind::String(text), None) => keys.get(text).is_none(),
        _ => true,
    }
}
