//! The `action_trigger` blocks in a resource's `lifecycle`: their events, and what can be wrong with their text.

use super::blocks::bare_word;
use super::checker::DeclarationChecker;
use super::{Space, Target};
use crate::eval::Reference;
use crate::syntax::{Block, Expr, ExprKind, Step};

/// Each is a time and a change, with `_` between them.
const EVENTS: [&str; 6] =
    ["before_create", "after_create", "before_update", "after_update", "before_destroy", "after_destroy"];

/// An `action_trigger` block.
#[derive(Clone, Copy)]
pub struct ActionTrigger<'a>(pub &'a Block);

impl<'a> ActionTrigger<'a> {
    pub fn all_of(resource: &'a Block) -> impl Iterator<Item = ActionTrigger<'a>> {
        resource.lifecycle_blocks("action_trigger").map(ActionTrigger)
    }

    pub fn condition(self) -> Option<&'a Expr> {
        self.0.body.expr("condition")
    }

    /// The entries of `actions` that are well formed.
    pub fn actions(self) -> impl Iterator<Item = &'a Expr> {
        self.list("actions").iter().filter(|entry| problem_with_action(entry).is_none())
    }

    /// True if it has an event that comes before the resource's change.
    pub fn fires_before(self) -> bool {
        self.events().any(|event| event.starts_with("before_"))
    }

    pub fn fires_on_create(self) -> bool {
        self.events().any(|event| event.ends_with("_create"))
    }

    pub fn destroy_events(self) -> impl Iterator<Item = &'a Expr> {
        self.list("events").iter().filter(|entry| matches!(bare_word(entry), Some("before_destroy" | "after_destroy")))
    }

    fn events(self) -> impl Iterator<Item = &'a str> {
        self.list("events").iter().filter_map(bare_word)
    }

    fn list(self, name: &str) -> &'a [Expr] {
        match self.0.body.expr(name) {
            Some(Expr { kind: ExprKind::Tuple(entries), .. }) => entries,
            _ => &[],
        }
    }
}

pub fn check(resource: &Block, checker: &mut DeclarationChecker) {
    for trigger in ActionTrigger::all_of(resource) {
        if resource.kind.text != "resource" {
            checker.refuse(trigger.0.header(), "an action_trigger is only for a resource block");
            continue;
        }
        check_is_filled_list(trigger, "events", checker);
        check_is_filled_list(trigger, "actions", checker);
        check_events(trigger, checker);
        if let Some(mode) = trigger.0.body.expr("on_failure")
            && mode.kind != ExprKind::Invalid
            && !matches!(bare_word(mode), Some("halt" | "taint" | "continue"))
        {
            checker.refuse_unknown_word(mode.span, "on_failure is halt, taint or continue");
        }
        for entry in trigger.list("actions") {
            if let Some(problem) = problem_with_action(entry)
                && entry.kind != ExprKind::Invalid
            {
                checker.refuse(entry.span, problem);
            }
        }
    }
}

fn check_is_filled_list(trigger: ActionTrigger, name: &str, checker: &mut DeclarationChecker) {
    if let Some(list) = trigger.0.body.expr(name)
        && list.kind != ExprKind::Invalid
        && trigger.list(name).is_empty()
    {
        checker.refuse(list.span, format!("{name} must be a list that is written out in [ ], and not empty"));
    }
}

fn check_events(trigger: ActionTrigger, checker: &mut DeclarationChecker) {
    let mut earlier_events = Vec::new();
    for entry in trigger.list("events") {
        match bare_word(entry) {
            Some(event) if earlier_events.contains(&event) => {
                checker.refuse(entry.span, format!("{event} is in this list already"));
            }
            Some(event) if EVENTS.contains(&event) => earlier_events.push(event),
            _ if entry.kind == ExprKind::Invalid => {}
            _ => checker
                .refuse_unknown_word(entry.span, format!("an event is one of these words: {}", EVENTS.join(", "))),
        }
    }
}

fn problem_with_action(entry: &Expr) -> Option<&'static str> {
    const NO_ACTION: &str = "this must name an action of this module, as in action.TYPE.NAME";
    let Some(reference) = Reference::of(entry) else { return Some(NO_ACTION) };
    let steps_after_name = match Target::of(reference) {
        Ok((Target::Item(key), steps_used)) if key.space == Space::Action => &reference.steps[steps_used..],
        _ => return Some(NO_ACTION),
    };
    for step in steps_after_name {
        match step {
            Step::Attribute(_) => {}
            Step::Index(key) if step.is_literal_index() || is_instance_key(key) => {}
            _ => return Some("an action's key must be a literal, count.index or each.key"),
        }
    }
    None
}

fn is_instance_key(key: &Expr) -> bool {
    let Some(reference) = Reference::of(key) else { return false };
    matches!(Target::of(reference), Ok((Target::CountIndex | Target::EachKey, _)))
}
