//! A module's or a plan's resources as a tree, each with its action.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use serde::Serialize;

use super::survey::{self, FileRole};
use crate::address::Address;
use crate::driver::{self, Workspace};
use crate::failure::Failure;
use crate::files::path;
use crate::limits;
use crate::module::config::Space;
use crate::plan::{Action, Plan, PlanError, ResourceChange};
use crate::preview::Preview;
use crate::report::result_text;
use crate::secrets::{Clean, Secrets};
use crate::source;
use crate::value::{Marks, Value};

/// One module instance.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Outline {
    resources: Vec<OutlinedResource>,
    /// By the last call in their address.
    modules: IndexMap<Clean, Outline>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct OutlinedResource {
    /// Without its module's address.
    name: Clean,
    action: OutlinedAction,
    remarks: Vec<&'static str>,
    /// Those that change. Null once the outline has grown large.
    attributes: Option<Vec<OutlinedAttribute>>,
}

#[derive(Clone, Copy, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
enum OutlinedAction {
    Create,
    Update,
    Replace,
    Destroy,
    Forget,
    Read,
    Keep,
}

/// Values are in HCL, and null where there is none.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct OutlinedAttribute {
    name: Clean,
    before: Option<String>,
    after: Option<String>,
}

pub async fn of(workspace: &Workspace<'_>, written: &str) -> Result<Outline, Failure> {
    if survey::roles(workspace, &[written.into()]).await != [FileRole::Plan] {
        return Ok(driver::preview(workspace, Some(written), of_source).await?.0);
    }
    let file = workspace.locate(written);
    let bytes = workspace.host.read_file(&file).await.map_err(|why| Failure::unreadable(written, why))?;
    let beside = driver::preview(workspace, Some(&path::join(&file, "..")), |_| ()).await;
    let secrets = beside.map(|(_, checked)| checked.secrets).unwrap_or_default();
    of_plan(&source::decode(&bytes), secrets).map_err(|error| Failure::of_plan(written, error))
}

/// As if the state were empty.
fn of_source(Preview { evaluation, secrets }: &Preview) -> Outline {
    let mut outline = Outline::default();
    for (count, block) in evaluation.blocks.iter().enumerate() {
        let action = match evaluation.config().item(block.node).key().space {
            Space::Resource => OutlinedAction::Create,
            Space::Data => OutlinedAction::Read,
            _ => continue,
        };
        let module = &evaluation.module_of(block).address;
        outline.at(module, secrets).resources.push(OutlinedResource {
            name: within(module, &block.address, secrets),
            action,
            remarks: block.is_unexpanded.then_some("how many is not known yet").into_iter().collect(),
            attributes: (count < limits::OUTLINED_RESOURCES).then(|| differences(None, &block.attributes, secrets)),
        });
    }
    outline
}

fn of_plan(text: &str, mut secrets: Secrets) -> Result<Outline, PlanError> {
    let plan = Plan::read(text)?;
    plan.collect_secrets(&mut secrets)?;
    let (mut outline, mut detailed) = (Outline::default(), 0);
    for resource @ ResourceChange { address, change, .. } in &plan.resource_changes {
        detailed += usize::from(change.action != Action::NoOp);
        let attributes = match change.action {
            Action::NoOp => Some(Vec::new()),
            _ if detailed > limits::OUTLINED_RESOURCES => None,
            _ => Some(differences(Some(&change.before(None)?), &change.after(None)?, &secrets)),
        };
        let module = resource.module_address.as_deref().unwrap_or_default();
        outline.at(module, &secrets).resources.push(OutlinedResource {
            name: within(module, address, &secrets),
            action: action(change.action),
            remarks: remarks(resource),
            attributes,
        });
    }
    Ok(outline)
}

impl Outline {
    fn at(&mut self, module: &str, secrets: &Secrets) -> &mut Outline {
        let module_address = Address::from(module);
        let callers = module_address.callers();
        let callees = callers.iter().skip(1).chain([&module]);
        callers
            .iter()
            .zip(callees)
            .take(limits::MODULE_DEPTH)
            .fold(self, |outline, (caller, callee)| outline.modules.entry(within(caller, callee, secrets)).or_default())
    }
}

fn within(module: &str, address: &str, secrets: &Secrets) -> Clean {
    secrets.clean(address.strip_prefix(module).and_then(|rest| rest.strip_prefix('.')).unwrap_or(address))
}

fn action(action: Action) -> OutlinedAction {
    match action {
        Action::Create => OutlinedAction::Create,
        Action::Update => OutlinedAction::Update,
        Action::Delete => OutlinedAction::Destroy,
        Action::Forget => OutlinedAction::Forget,
        Action::DeleteThenCreate | Action::CreateThenDelete | Action::CreateThenForget | Action::ForgetThenCreate => {
            OutlinedAction::Replace
        }
        Action::Read | Action::Open => OutlinedAction::Read,
        Action::NoOp | Action::Unrecognised => OutlinedAction::Keep,
    }
}

fn remarks(resource: &ResourceChange) -> Vec<&'static str> {
    let all = [
        (resource.previous_address.as_ref().is_some_and(|old| *old != resource.address), "moved"),
        (resource.change.is_import(), "imported"),
        (resource.deposed.is_some(), "deposed"),
    ];
    all.into_iter().filter_map(|(holds, remark)| holds.then_some(remark)).collect()
}

fn differences(before: Option<&Value>, after: &Value, secrets: &Secrets) -> Vec<OutlinedAttribute> {
    let entries = before.into_iter().chain([after]).flat_map(|object| object.as_entries().unwrap_or_default());
    let names = entries.map(|(name, _)| name).collect::<BTreeSet<_>>();
    let changed = names.into_iter().filter_map(|name| {
        let sides = [before, Some(after)].map(|object| object?.get(name).filter(|value| !value.is_null()));
        (sides[0] != sides[1]).then(|| {
            // What either side marks is hidden on both, since one secret tells of the next.
            let marks = sides.iter().flatten().map(|value| value.deep_marks() & Marks::SECRET);
            let marks = if sides.iter().all(Option::is_some) { marks.collect() } else { Marks::empty() };
            let [before, after] = sides.map(|value| Some(result_text(name, &value?.clone().marked(marks), secrets)));
            OutlinedAttribute { name: secrets.clean(name), before, after }
        })
    });
    changed.collect()
}
