//! What a plan does, in the terms in which it is shown and approved.

use std::collections::BTreeMap;

use crate::plan::{self, Action, Mode, Plan, PlanError};
use crate::secrets::{Clean, Secrets};
use crate::value::Value;
use serde::Serialize;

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

pub struct Changes {
    /// Each with the values that its resource is to have.
    list: Vec<(Change<String>, Option<Value>)>,
    /// Whether the state has any object that still exists.
    pub has_prior_objects: bool,
    /// Whether it has any once the plan is applied.
    pub leaves_objects: bool,
}

/// An address, an action, and an attribute that it sets.
type Effect = (String, &'static str, Option<String>);

/// Everything that has been approved, with the value that it sets.
#[derive(Default)]
pub struct Approval(BTreeMap<Effect, Option<Value>>);

impl Changes {
    pub fn of(plan: &Plan) -> Result<Changes, PlanError> {
        let (mut changes, mut leaves_objects) = (Vec::new(), false);
        for resource in plan.resource_changes.iter().filter(|resource| resource.mode == Mode::Managed) {
            leaves_objects |= !matches!(resource.change.action, Action::Delete | Action::Forget);
            let is_moved = resource.previous_address.as_ref().is_some_and(|old| *old != resource.address);
            let extras = [is_moved.then_some("move"), resource.change.is_import().then_some("import")];
            let change = Change {
                address: resource.address.to_string(),
                actions: extras.into_iter().flatten().chain(actions(&resource.change)).collect(),
                attributes: changed_attributes(&resource.change)?,
            };
            if !change.actions.is_empty() {
                changes.push((change, Some(resource.change.after(None)?)));
            }
        }
        let outputs = plan.output_changes.iter().map(|(name, change)| Change {
            address: format!("output.{name}"),
            actions: actions(change).collect(),
            attributes: Vec::new(),
        });
        changes.extend(outputs.filter(|change| !change.actions.is_empty()).map(|change| (change, None)));
        Ok(Changes { list: changes, has_prior_objects: plan.has_prior_objects()?, leaves_objects })
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub fn cleaned(&self, secrets: &Secrets) -> Vec<Change> {
        let clean = |(change, _): &(Change<String>, _)| Change {
            address: secrets.clean(&change.address),
            actions: change.actions.clone(),
            attributes: change.attributes.iter().map(|name| secrets.clean(name)).collect(),
        };
        self.list.iter().map(clean).collect()
    }

    fn effects(&self) -> impl Iterator<Item = (Effect, Option<Value>)> {
        self.list.iter().flat_map(|(change, after)| {
            let whole = move |action: &&'static str| {
                ((change.address.clone(), *action, None), after.clone().filter(|_| *action == "create"))
            };
            let update = move |name: &String| {
                let value = after.as_ref().and_then(|after| after.get(name)).cloned();
                ((change.address.clone(), "update", Some(name.clone())), value)
            };
            let updated = change.attributes.iter().filter(|_| change.actions.contains(&"update"));
            change.actions.iter().map(whole).chain(updated.map(update))
        })
    }
}

impl Approval {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn covers(&self, changes: &Changes) -> bool {
        changes.effects().all(|(effect, value)| {
            self.0.get(&effect).is_some_and(|approved| approved.iter().zip(&value).all(|(a, b)| may_become(a, b)))
        })
    }

    /// An earlier approval does not carry over: an object that has been made since must not be destroyed on its word.
    pub fn of(changes: &Changes) -> Approval {
        Approval(changes.effects().collect::<BTreeMap<_, _>>())
    }
}

/// What was unknown may have become anything.
fn may_become(approved: &Value, planned: &Value) -> bool {
    match approved.is_wholly_known() {
        true => approved.equals(planned) == Some(true),
        false if !approved.is_known() => true,
        false => {
            planned.is_known()
                && approved.parts().count() == planned.parts().count()
                && approved.pairs().zip(planned.pairs()).all(|(a, b)| a.0 == b.0 && may_become(a.1, b.1))
        }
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
