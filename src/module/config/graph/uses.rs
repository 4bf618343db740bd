//! Finding the references that an item makes.

use super::Deferral;
use crate::eval::{Reference, references};
use crate::module::config::{
    ActionTrigger, Item, is_meta_argument, is_meta_block, iterator_name, provider_instance_keys,
};
use crate::source::Str;
use crate::syntax::{Attribute, Block, Body, Expr};

/// One reference in an item.
pub struct Use<'a> {
    pub reference: Reference<'a>,
    pub place: Place,
    /// The argument that it is in, if that is at the top of the item's block.
    pub argument: Option<&'a Str>,
    /// `None` if Terraform always looks at it.
    pub deferral: Option<Deferral>,
    /// It is in an `action_trigger` that has an event which comes before the resource's change.
    pub is_before_change: bool,
}

/// Where in its block a reference stands, which decides what it may name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// In `count`, `for_each` or `enabled`, which are evaluated before there are instances.
    Repetition,
    DependsOn,
    /// In `replace_triggered_by`.
    Trigger,
    /// In the `actions` of an `action_trigger`.
    ActionList,
    /// In the `condition` of an `action_trigger`.
    ActionCondition,
    Postcondition,
    /// In a `provisioner` or `connection` block.
    Provisioner,
    /// In a `connection` block that no provisioner uses. Terraform orders by it, but never evaluates it.
    UnusedConnection,
    /// Anywhere else.
    Body,
}

pub fn uses_of(item: &Item) -> Vec<Use<'_>> {
    let mut collector = Collector::default();
    if let Item::Local(local) = item {
        collector.add_expr(&local.value, Place::Body);
    }
    if let Some(block) = item.block() {
        collector.add_top_block(block);
    }
    collector.uses
}

/// The place of an argument at the top of a block of this kind. `None` if Terraform does not evaluate the argument.
fn place_of_argument(kind: &str, name: &str) -> Option<Place> {
    match (kind, name) {
        ("variable", _) => None,
        (_, "count" | "for_each") => Some(Place::Repetition),
        (_, "depends_on") => Some(Place::DependsOn),
        ("output", "value") => Some(Place::Body),
        ("output", _) => None,
        _ if is_meta_argument(kind, name) => None,
        _ => Some(Place::Body),
    }
}

#[derive(Default)]
struct Collector<'a> {
    uses: Vec<Use<'a>>,
    /// The iterators of the dynamic blocks around the current expression. A reference to one is not a use.
    iterators: Vec<&'a Str>,
    /// The current argument at the top of the item's block.
    argument: Option<&'a Str>,
    is_before_change: bool,
}

impl<'a> Collector<'a> {
    fn add_top_block(&mut self, block: &'a Block) {
        for Attribute { name, value } in &block.body.attributes {
            if let Some(place) = place_of_argument(&block.kind.text, &name.text) {
                self.argument = Some(&name.text);
                self.add_expr(value, place);
            }
        }
        self.argument = None;
        for key in provider_instance_keys(block) {
            self.add_expr(key, Place::Body);
        }
        for inner in &block.body.blocks {
            match inner.kind.text.as_str() {
                "lifecycle" => self.add_lifecycle(&inner.body),
                "connection" if block.body.blocks_of("provisioner").next().is_none() => {
                    self.add_nested_block(inner, Place::UnusedConnection);
                }
                kind if is_meta_block(kind) => self.add_nested_block(inner, Place::Provisioner),
                _ => self.add_nested_block(inner, Place::Body),
            }
        }
    }

    fn add_lifecycle(&mut self, lifecycle: &'a Body) {
        if let Some(enabled) = lifecycle.expr("enabled") {
            self.add_expr(enabled, Place::Repetition);
        }
        if let Some(triggers) = lifecycle.expr("replace_triggered_by") {
            self.add_expr(triggers, Place::Trigger);
        }
        for block in lifecycle.blocks_of("precondition") {
            self.add_nested_block(block, Place::Body);
        }
        for block in lifecycle.blocks_of("postcondition") {
            self.add_nested_block(block, Place::Postcondition);
        }
        for trigger in lifecycle.blocks_of("action_trigger").map(ActionTrigger) {
            self.add_action_trigger(trigger);
        }
    }

    fn add_action_trigger(&mut self, trigger: ActionTrigger<'a>) {
        self.is_before_change = trigger.fires_before();
        for entry in trigger.actions() {
            self.add_expr(entry, Place::ActionList);
        }
        if let Some(condition) = trigger.condition() {
            self.add_references(condition, Place::ActionCondition, Some(Deferral::UntilTriggered));
        }
        self.is_before_change = false;
    }

    fn add_nested_block(&mut self, block: &'a Block, place: Place) {
        match block.kind.text.as_str() {
            "dynamic" => {
                // Terraform checks the `for_each` of a dynamic block even inside another that makes no block.
                if let Some(for_each) = block.body.expr("for_each") {
                    self.add_references(for_each, place, None);
                }
                self.iterators.push(iterator_name(block));
                self.add_body(&block.body, place, &["for_each", "iterator"]);
                self.iterators.pop();
            }
            "provisioner" => self.add_body(&block.body, place, &["when", "on_failure"]),
            _ => self.add_body(&block.body, place, &[]),
        }
    }

    fn add_body(&mut self, body: &'a Body, place: Place, skipped_arguments: &[&str]) {
        for Attribute { name, value } in &body.attributes {
            if !skipped_arguments.contains(&name.text.as_str()) {
                self.add_expr(value, place);
            }
        }
        for inner in &body.blocks {
            self.add_nested_block(inner, place);
        }
    }

    fn add_expr(&mut self, expr: &'a Expr, place: Place) {
        let deferral = if self.iterators.is_empty() { None } else { Some(Deferral::UntilMade) };
        self.add_references(expr, place, deferral);
    }

    fn add_references(&mut self, expr: &'a Expr, place: Place, deferral: Option<Deferral>) {
        for reference in references(expr) {
            if !self.iterators.contains(&reference.name) {
                let (argument, is_before_change) = (self.argument, self.is_before_change);
                self.uses.push(Use { reference, place, argument, deferral, is_before_change });
            }
        }
    }
}
