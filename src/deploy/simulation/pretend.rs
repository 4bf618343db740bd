//! A pretend Terraform. It plans by evaluating the module as `preview` does, and comparing that with its state.
//!
//! It has no providers: an object is what the source sets, and a change to that is an update.

use std::collections::{BTreeMap, BTreeSet};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::{Behaviour, SimulatedHost};
use crate::deploy::folder::STATE;
use crate::deploy::gate::WithEnvironment;
use crate::driver::{self, Options, Workspace};
use crate::files::path;
use crate::host::Command;
use crate::module::config::{Item, Space};
use crate::module::inputs::Argument;
use crate::module::walk::{Evaluation, ItemValue};
use crate::value::{Kind, Marks, Value};

const SCRIPTED: &str = "the script says that this fails";

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct State {
    serial: u64,
    resources: BTreeMap<String, Object>,
    outputs: BTreeMap<String, Json>,
    /// As a plan declares them. Without them, the check would say that the source has changed.
    variables: BTreeMap<String, Json>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Object {
    #[serde(rename = "type")]
    ty: String,
    name: String,
    module: Option<String>,
    values: Json,
    unknown: Json,
    sensitive: Json,
}

#[derive(Serialize, Deserialize)]
struct SavedPlan {
    before: State,
    after: State,
}

/// The error is what Terraform would print as one.
pub async fn run(
    host: &SimulatedHost,
    command: &Command,
    behaviour: Behaviour,
    stdout: &mut String,
) -> Result<(), String> {
    let disk = Disk { host, folder: &command.cwd };
    let option = |name: &str| command.args.iter().find_map(|arg| arg.strip_prefix(name));
    let saved = || disk.read::<SavedPlan>(command.args.last()?);
    let state: State = disk.read(STATE).unwrap_or_default();
    match command.args.first().map(String::as_str) {
        Some("apply") => return apply(&disk, saved().ok_or("there is no such plan")?, state, behaviour, stdout),
        _ if behaviour != Behaviour::Succeeds => return Err(SCRIPTED.into()),
        Some("init") => {}
        Some("plan") => {
            let wanted = wanted(host, command, option("-var-file=")).await;
            let after = match option("-destroy") {
                Some(_) => State { variables: wanted.unwrap_or_default().variables, ..State::default() },
                None => wanted?,
            };
            disk.write(option("-out=").ok_or("there is no -out")?, &SavedPlan { before: state, after });
        }
        Some("show") if shows_state(command) => *stdout = state.shown().to_string(),
        Some("show") => *stdout = saved().ok_or("there is no such plan")?.shown().to_string(),
        Some("output") => *stdout = json!(state.outputs).to_string(),
        _ => return Err("there is no such command".into()),
    }
    Ok(())
}

pub fn shows_state(command: &Command) -> bool {
    command.args == ["show", "-json"]
}

fn apply(
    disk: &Disk,
    plan: SavedPlan,
    mut state: State,
    behaviour: Behaviour,
    stdout: &mut String,
) -> Result<(), String> {
    if plan.before.serial != state.serial {
        return Err("the plan is older than the state".into());
    }
    let succeeds = behaviour == Behaviour::Succeeds;
    let count = match behaviour {
        Behaviour::Succeeds => usize::MAX,
        Behaviour::FailsAtOnce => 0,
        _ => 1,
    };
    for (address, before, after) in plan.changes().filter(|(_, before, after)| before != after).take(count) {
        let mut objects = disk.host.objects.borrow_mut();
        match after {
            Some(object) => (objects.insert(address.clone()), state.resources.insert(address.clone(), object.clone())),
            None => (objects.remove(address), state.resources.remove(address)),
        };
        let deed = match (before, after) {
            (None, _) => "Creation",
            (_, None) => "Destruction",
            _ => "Modifications",
        };
        *stdout += &format!("{address}: {deed} complete\n");
    }
    if behaviour == Behaviour::CannotSaveState {
        let printed = format!(r#"{{"version":4,"lineage":"simulated","resources":{}}}"#, json!(state.resources));
        return Err(format!("Failed to save state\n\n{printed}"));
    }
    state.serial += 1;
    if succeeds {
        state.outputs = plan.after.outputs;
    }
    disk.write(STATE, &state);
    if succeeds { Ok(()) } else { Err(SCRIPTED.into()) }
}

impl State {
    fn shown(&self) -> Json {
        let resources = self.resources.iter().map(|(address, object)| {
            json!({
                "address": address, "mode": "managed", "type": object.ty, "name": object.name,
                "values": object.values, "sensitive_values": object.sensitive,
            })
        });
        json!({ "values": { "root_module": { "resources": resources.collect::<Json>() } } })
    }
}

impl SavedPlan {
    fn changes(&self) -> impl Iterator<Item = (&String, Option<&Object>, Option<&Object>)> {
        let (before, after) = (&self.before.resources, &self.after.resources);
        let addresses = before.keys().chain(after.keys()).collect::<BTreeSet<_>>();
        addresses.into_iter().map(|address| (address, before.get(address), after.get(address)))
    }

    fn shown(&self) -> Json {
        let changes = self.changes().filter_map(|(address, before, after)| {
            let object = after.or(before)?;
            let [old, new] = [before, after].map(|object| object.cloned().unwrap_or_default());
            let change = json!({
                "actions": [action(before, after)], "before": old.values, "before_sensitive": old.sensitive,
                "after": new.values, "after_sensitive": new.sensitive, "after_unknown": new.unknown,
            });
            Some(json!({
                "address": address, "module_address": object.module, "mode": "managed", "type": object.ty,
                "name": object.name, "change": change,
            }))
        });
        let changes: Vec<_> = changes.collect();
        let configuration = json!({ "root_module": { "variables": self.after.variables } });
        json!({
            "format_version": "1.2", "planned_values": {}, "configuration": configuration, "resource_changes": changes,
            "prior_state": self.before.shown(),
        })
    }
}

fn action(before: Option<&Object>, after: Option<&Object>) -> &'static str {
    match (before, after) {
        (None, _) => "create",
        (_, None) => "delete",
        _ if before == after => "no-op",
        _ => "update",
    }
}

async fn wanted(host: &SimulatedHost, command: &Command, inputs: Option<&str>) -> Result<State, String> {
    let files = WithEnvironment::new(&host.memory, command.env.clone());
    let evaluated = async {
        let workspace = Workspace::open(&files, Options::default()).await?;
        let inputs = inputs.map(|name| Argument::File(path::join(&command.cwd, name)));
        let environment = driver::environment_in(&workspace, command.cwd.clone(), inputs).await;
        driver::evaluate(&workspace, &environment, None, |evaluation| Ok(described(evaluation))).await
    };
    evaluated.await.map_err(|failure| failure.message)
}

fn described(evaluation: &Evaluation) -> State {
    let config = evaluation.config();
    let is_sensitive = |value: &Value| value.marks.intersects(Marks::SECRET);
    let resources = evaluation.blocks.iter().filter(|block| !block.is_unexpanded).filter_map(|block| {
        let (key, module) = (config.item(block.node).key(), &evaluation.module_of(block).address);
        let object = Object {
            ty: key.kind.into(),
            name: key.name.into(),
            module: (!module.is_empty()).then(|| module.to_string()),
            values: plain(&block.attributes),
            unknown: mask(&block.attributes, &|value| !value.is_known()),
            sensitive: mask(&block.attributes, &is_sensitive),
        };
        (key.space == Space::Resource).then(|| (block.address.to_string(), object))
    });
    let outputs = evaluation.root_values().filter_map(|ItemValue { item, value, .. }| {
        let Item::Output(output) = item else { return None };
        let sensitive = value.deep_marks().intersects(Marks::SECRET);
        Some((output.name.to_string(), json!({ "sensitive": sensitive, "value": plain(value) })))
    });
    let variables = config.root().variables().map(|variable| (variable.name.to_string(), json!({})));
    State {
        serial: 0,
        resources: resources.collect::<BTreeMap<_, _>>(),
        outputs: outputs.collect::<BTreeMap<_, _>>(),
        variables: variables.collect::<BTreeMap<_, _>>(),
    }
}

/// What is unknown becomes null.
fn plain(value: &Value) -> Json {
    match &value.kind {
        Kind::Bool(truth) => json!(truth),
        Kind::Number(number) => number.to_string().parse().unwrap_or_default(),
        Kind::String(text) => json!(text),
        _ => collection(value, plain).unwrap_or_default(),
    }
}

fn mask(value: &Value, is_masked: &dyn Fn(&Value) -> bool) -> Json {
    if is_masked(value) { json!(true) } else { collection(value, |part| mask(part, is_masked)).unwrap_or(json!(false)) }
}

fn collection(value: &Value, convert: impl Fn(&Value) -> Json) -> Option<Json> {
    let array = value.as_items().map(|items| items.iter().map(&convert).collect());
    array.or_else(|| Some(value.as_entries()?.iter().map(|(key, part)| (key.as_str(), convert(part))).collect()))
}

/// Terraform's own access to files, which no accident touches.
struct Disk<'a> {
    host: &'a SimulatedHost,
    folder: &'a str,
}

impl Disk<'_> {
    fn read<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        serde_json::from_slice(self.host.memory.files.borrow().get(&path::join(self.folder, name))?).ok()
    }

    fn write(&self, name: &str, content: &impl Serialize) {
        self.host.memory.files.borrow_mut().insert(path::join(self.folder, name), json!(content).to_string().into());
    }
}
