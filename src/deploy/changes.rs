//! What a plan does, in the terms in which it is shown and approved.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::plan::{self, Action, Mode, Plan, PlanError};
use crate::secrets::{Clean, Secrets};
use crate::value::Value;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(concrete(Text = Clean)))]
pub struct Change<Text = Clean> {
    /// Of a resource instance, or `output.NAME`.
    pub address: Text,
    /// As the plan spells them, after `move` and `import`.
    pub actions: Vec<&'static str>,
    /// The names of those that an update or a replacement sets anew.
    pub attributes: Vec<Text>,
}

pub struct Changes(Vec<Change<String>>);

/// The address, action and attribute of everything that has been approved.
#[derive(Default)]
pub struct Approval(BTreeSet<(String, &'static str, Option<String>)>);

impl Changes {
    pub fn of(plan: &Plan) -> Result<Changes, PlanError> {
        let mut changes = Vec::new();
        for resource in plan.resource_changes.iter().filter(|resource| resource.mode == Mode::Managed) {
            let is_moved = resource.previous_address.as_ref().is_some_and(|old| *old != resource.address);
            let extras = [is_moved.then_some("move"), resource.change.is_import().then_some("import")];
            changes.push(Change {
                address: resource.address.to_string(),
                actions: extras.into_iter().flatten().chain(actions(&resource.change)).collect(),
                attributes: changed_attributes(&resource.change)?,
            });
        }
        changes.extend(plan.output_changes.iter().map(|(name, change)| Change {
            address: format!("output.{name}"),
            actions: actions(change).collect(),
            attributes: Vec::new(),
        }));
        changes.retain(|change| !change.actions.is_empty());
        Ok(Changes(changes))
    }

    pub fn cleaned(&self, secrets: &Secrets) -> Vec<Change> {
        let clean = |change: &Change<String>| Change {
            address: secrets.clean(&change.address),
            actions: change.actions.clone(),
            attributes: change.attributes.iter().map(|name| secrets.clean(name)).collect(),
        };
        self.0.iter().map(clean).collect()
    }

    fn effects(&self) -> impl Iterator<Item = (String, &'static str, Option<String>)> {
        self.0.iter().flat_map(|change| {
            let updated = change.attributes.iter().filter(|_| change.actions.contains(&"update"));
            let actions = change.actions.iter().map(|action| (change.address.clone(), *action, None));
            actions.chain(updated.map(|name| (change.address.clone(), "update", Some(name.clone()))))
        })
    }
}

impl Approval {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn covers(&self, changes: &Changes) -> bool {
        changes.effects().all(|effect| self.0.contains(&effect))
    }

    /// An earlier approval does not carry over: an object that has been made since must not be destroyed on its word.
    pub fn of(changes: &Changes) -> Approval {
        Approval(changes.effects().collect())
    }
}

fn actions(change: &plan::Change) -> impl Iterator<Item = &'static str> {
    change.action.words().iter().copied().filter(|_| change.action != Action::NoOp)
}

/// A replacement leaves every computed attribute unknown, which says nothing.
fn changed_attributes(change: &plan::Change) -> Result<Vec<String>, PlanError> {
    if !matches!(change.action, Action::Update | Action::DeleteThenCreate | Action::CreateThenDelete) {
        return Ok(Vec::new());
    }
    let (before, after) = (change.before(None)?, change.after(None)?);
    let differs = |name: &str, value: &Value| {
        (value.is_known() || change.action == Action::Update) && before.get(name) != Some(value)
    };
    let entries = after.as_entries().unwrap_or_default().iter();
    Ok(entries.filter(|(name, value)| differs(name, value)).map(|(name, _)| name.to_string()).collect())
}
