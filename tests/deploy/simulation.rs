//! `deploy` and `destroy` on the simulated host: time, questions, and an accident at every host call.

#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use serde_json::{Value, json};
use tfgate::Options;
use tfgate::deploy::simulation::{Accident, Behaviour, Script, SimulatedHost};
use tfgate::deploy::{self, Event, Goal, Outcome, Request};
use tfgate::host::{DeployHost, MemoryHost};

const SECRET: &str = "hunter2-hunter2";
const MODULE: &str = r#"
variable "names" { type = set(string) }
variable "token" { sensitive = true }
resource "terraform_data" "a" {
  for_each = var.names
  input    = var.token
}
output "copy" {
  value     = "is ${var.token}"
  sensitive = true
}
"#;
/// The source cannot break this one, only a plan.
const POLICY: &str = r#"
resource_policy "terraform_data" "keep" {
  operations = ["delete"]
  filter     = prior_attrs.input == "precious"
  enforce { condition = false }
}
"#;

fn world() -> SimulatedHost {
    let files = [("module/main.tf", MODULE), ("keep.policy.hcl", POLICY), ("live/notes.txt", "mine")];
    let host = SimulatedHost::new(MemoryHost::new("/project", files), Script::default());
    configure(&host, "1", &["x", "y", "z"]);
    host
}

fn configure(host: &SimulatedHost, trigger: &str, names: &[&str]) {
    let settings = json!({
        "template_path": "module", "deploy_path": "live", "deploy_trigger": trigger, "timeout": "10m",
        "inputs": format!("names = {names:?}"), "environment_variables": { "TF_VAR_token": SECRET },
    });
    put(host, "settings.tfvars.json", &settings.to_string());
}

fn put(host: &SimulatedHost, name: &str, text: &str) {
    host.memory.files.borrow_mut().insert(format!("/project/{name}"), text.into());
}

fn get(host: &SimulatedHost, name: &str) -> Option<String> {
    host.memory.files.borrow().get(&format!("/project/{name}")).map(|bytes| String::from_utf8_lossy(bytes).into())
}

/// An object that the Terraform module deployed, with its state.
fn inherit(host: &SimulatedHost, key: &str, input: &str) {
    let address = format!("terraform_data.a[\"{key}\"]");
    let object = json!({ "type": "terraform_data", "name": "a", "values": { "input": input } });
    put(host, "live/tfstate", &json!({ "resources": { &address: object } }).to_string());
    put(host, "live/main.tf", "# as the module staged it");
    host.objects.borrow_mut().insert(address);
}

fn script(json: Value) -> Script {
    serde_json::from_value(json).unwrap()
}

/// The outcome, unless the run was killed. It asks for approval if the script has answers.
fn run(host: &SimulatedHost, goal: Goal, script: Script) -> Option<Outcome> {
    let request = Request {
        file: "settings.tfvars.json".into(),
        goal,
        auto_approve: script.answers.is_empty(),
        checks: Options { policies: vec!["keep.policy.hcl".into()], ..Options::default() },
        ..Request::default()
    };
    host.restart(script);
    let has_passed = RefCell::new(Vec::new());
    let listener = async |event: Event| {
        assert!(!format!("{} {}", json!(event), event.text().1).contains(SECRET));
        let event = json!(event);
        if let Some(inputs) = get(host, "between-tries.tfvars").filter(|_| event["event"] == "retry") {
            put(host, "live/inputs.tfvars", &inputs);
        }
        if event["step"] == "check_plan" && event["report"]["verdict"] == "pass" {
            has_passed.borrow_mut().push(host.history.borrow().len());
        }
    };
    let poll = pin!(deploy::run(host, &request, listener)).poll(&mut Context::from_waker(Waker::noop()));

    let history = words(host);
    for apply in (0..history.len()).filter(|at| history[*at] == "apply") {
        let show =
            history[..apply].iter().rposition(|word| ["plan", "show", "apply"].contains(&word.as_str())).unwrap();
        assert!(history[show] == "show" && has_passed.borrow().contains(&(show + 1)), "unchecked: {history:?}");
    }
    if let Poll::Ready(outcome) = poll { Some(outcome) } else { None }
}

/// The first word of each command, signal and question.
fn words(host: &SimulatedHost) -> Vec<String> {
    host.history.borrow().iter().map(|(_, entry)| entry.split(' ').next().unwrap().into()).collect()
}

fn seconds_between(host: &SimulatedHost, first: usize, second: usize) -> u64 {
    let history = host.history.borrow();
    (history[second].0 - history[first].0).as_secs()
}

fn objects(host: &SimulatedHost) -> Vec<String> {
    host.objects.borrow().iter().cloned().collect()
}

/// Whether tfgate knows that something may exist, or has applied nothing yet.
fn is_guarded(host: &SimulatedHost) -> bool {
    let state: Value = serde_json::from_str(&get(host, "live/terraform.tfstate").unwrap()).unwrap();
    state["serial"].is_null() || get(host, "live/.tfgate/may-exist").is_some()
}

fn assert_nothing_lost(host: &SimulatedHost) {
    let state = get(host, "live/tfstate").or(get(host, "live/terraform.tfstate")).unwrap_or("{}".into());
    let state: Value = serde_json::from_str(&state).unwrap();
    let known: Vec<_> = state["resources"].as_object().into_iter().flat_map(|all| all.keys().cloned()).collect();
    assert_eq!(known, objects(host));
    assert!(known.is_empty() || get(host, "live/tfstate").is_some() || is_guarded(host));
    assert_eq!(get(host, "live/notes.txt").as_deref(), Some("mine"));
    assert!(!get(host, "live/.tfgate/record.json").unwrap_or_default().contains(SECRET));
}

/// A calm run. An apply that was cut off may leave an empty state, and then only the user knows that this is right.
fn recover(host: &SimulatedHost, goal: Goal) -> Outcome {
    let outcome = run(host, goal, Script::default()).unwrap();
    if outcome == Outcome::Error && objects(host).is_empty() {
        assert!(host.memory.files.borrow_mut().remove("/project/live/.tfgate/may-exist").is_some());
        return run(host, goal, Script::default()).unwrap();
    }
    outcome
}

/// Runs a scene once for each accident at each host call, and then once more to recover.
fn at_every_call(
    scene: impl Fn() -> SimulatedHost,
    goal: Goal,
    troubles: &Script,
    verify: impl Fn(&SimulatedHost, Outcome),
) {
    let calm = scene();
    run(&calm, goal, troubles.clone());
    assert!(calm.calls() > 50);
    let mut recovered = BTreeSet::new();
    for call in 0..calm.calls() {
        for accident in [Accident::Failure, Accident::Kill, Accident::CtrlC] {
            let host = scene();
            let outcome = run(&host, goal, Script { accidents: [(call, accident)].into(), ..troubles.clone() });
            assert_eq!(outcome.is_none(), accident == Accident::Kill);
            assert_nothing_lost(&host);
            // Most accidents leave the same behind as an earlier one.
            if !recovered.insert((host.memory.files.borrow().clone(), objects(&host))) {
                continue;
            }
            let recovery = recover(&host, goal);
            assert_nothing_lost(&host);
            assert_eq!((get(&host, "live/.tfgate/plan"), get(&host, "live/~tfgate.auto.tfvars")), (None, None));
            verify(&host, recovery);
        }
    }
}

#[test]
fn an_accident_in_a_first_deployment_loses_nothing() {
    let scene = || {
        let host = world();
        inherit(&host, "x", "old");
        host
    };
    at_every_call(scene, Goal::Deploy, &script(json!({ "commands": { "apply": ["fails"] } })), |host, recovery| {
        assert!(matches!(recovery, Outcome::Deployed | Outcome::Unchanged), "{recovery:?}");
        assert_eq!(objects(host).len(), 3);
        assert!(get(host, "live/outputs.json").is_some());
    });
}

#[test]
fn an_accident_in_a_destroy_loses_nothing() {
    let scene = || {
        let host = world();
        assert_eq!(run(&host, Goal::Deploy, Script::default()), Some(Outcome::Deployed));
        host
    };
    at_every_call(scene, Goal::Destroy, &Script::default(), |host, recovery| {
        // The run that was cut short may have done it all.
        assert!(matches!(recovery, Outcome::Destroyed | Outcome::Unchanged), "{recovery:?}");
        assert_eq!(objects(host).len(), 0);
    });
}

#[test]
fn no_accident_lets_a_blocked_plan_through() {
    let scene = || {
        let host = world();
        inherit(&host, "old", "precious");
        host
    };
    at_every_call(scene, Goal::Deploy, &Script::default(), |host, recovery| {
        assert_eq!((recovery, objects(host)), (Outcome::Blocked, vec!["terraform_data.a[\"old\"]".into()]));
        assert_eq!(words(host), ["init", "plan", "show"]);
    });
}

#[test]
fn seeded_runs_of_bad_luck_end_with_what_was_asked_for() {
    for seed in 0..40 {
        let (host, mut random) = (world(), fastrand::Rng::with_seed(seed));
        for round in 0..6 {
            configure(&host, &round.to_string(), &["w", "x", "y", "z"][random.usize(..4)..]);
            let behaviours = [Behaviour::Succeeds, Behaviour::Fails, Behaviour::Hangs, Behaviour::IgnoresSignals];
            let mut luck = |name: &str| (name.into(), (0..2).filter_map(|_| random.choice(behaviours)).collect());
            let commands = [luck("plan"), luck("apply")].into();
            let accident = random.choice([Accident::Failure, Accident::Kill, Accident::CtrlC]).unwrap();
            let script = Script { commands, accidents: [(random.usize(..400), accident)].into(), ..Script::default() };
            run(&host, if random.u8(..4) == 0 { Goal::Destroy } else { Goal::Deploy }, script);
            assert_nothing_lost(&host);
        }
        configure(&host, "last", &["x"]);
        assert_eq!(recover(&host, Goal::Deploy), Outcome::Deployed, "seed {seed}");
        assert_eq!(objects(&host), ["terraform_data.a[\"x\"]"], "seed {seed}");
    }
}

#[test]
fn attempts_is_the_total_with_the_interval_between() {
    let host = world();
    let outcome = run(&host, Goal::Deploy, script(json!({ "commands": { "plan": ["fails", "fails", "fails"] } })));
    assert_eq!(outcome, Some(Outcome::Failed));
    assert_eq!(words(&host), ["init", "plan", "plan", "plan"]);
    assert_eq!((seconds_between(&host, 1, 2), host.clock().as_secs()), (32, 67));
}

#[test]
fn a_first_apply_that_made_nothing_is_retried() {
    let host = world();
    let outcome = run(&host, Goal::Deploy, script(json!({ "commands": { "apply": ["fails_at_once"] } })));
    assert_eq!((outcome, objects(&host).len()), (Some(Outcome::Deployed), 3));
}

#[test]
fn no_accident_prints_an_unsaved_state_or_applies_after_it() {
    let troubles = script(json!({ "commands": { "apply": ["cannot_save_state"] } }));
    let calm = world();
    assert_eq!(run(&calm, Goal::Deploy, troubles.clone()), Some(Outcome::Error));
    assert!(get(&calm, "live/errored.tfstate").unwrap().contains(SECRET));
    for accident in [Accident::Failure, Accident::Kill, Accident::CtrlC] {
        // Backwards, until the accident keeps the apply from starting.
        for call in (0..calm.calls()).rev() {
            let host = world();
            run(&host, Goal::Deploy, Script { accidents: [(call, accident)].into(), ..troubles.clone() });
            if objects(&host).is_empty() {
                break;
            }
            assert_eq!(run(&host, Goal::Deploy, Script::default()), Some(Outcome::Error));
            assert_eq!(objects(&host).len(), 1);
        }
    }
}

#[test]
fn a_failed_init_is_not_retried() {
    let host = world();
    assert_eq!(run(&host, Goal::Destroy, script(json!({ "commands": { "init": ["fails"] } }))), Some(Outcome::Failed));
    assert_eq!(words(&host), ["init"]);
}

#[test]
fn kill_comes_a_minute_after_term() {
    let host = world();
    let outcome = run(&host, Goal::Deploy, script(json!({ "commands": { "apply": ["ignores_signals"] } })));
    assert_eq!(outcome, Some(Outcome::Deployed));
    assert_eq!(words(&host)[3..6], ["apply", "Terminate", "Kill"]);
    assert_eq!((seconds_between(&host, 3, 4), seconds_between(&host, 4, 5)), (600, 60));
}

#[test]
fn a_retry_that_does_no_more_is_not_asked_about() {
    let host = world();
    let outcome = run(&host, Goal::Deploy, script(json!({ "commands": { "apply": ["fails"] }, "answers": ["yes"] })));
    assert_eq!(outcome, Some(Outcome::Deployed));
    assert_eq!(words(&host), ["init", "plan", "show", "Apply", "apply", "show", "plan", "show", "apply", "output"]);
}

#[test]
fn a_retry_that_does_more_is_asked_about_again() {
    let host = world();
    put(&host, "between-tries.tfvars", r#"names = ["y", "z"]"#);
    let script = script(json!({ "commands": { "apply": ["fails"] }, "answers": ["yes", "no"] }));
    assert_eq!(run(&host, Goal::Deploy, script), Some(Outcome::Declined));
    assert_eq!(objects(&host), ["terraform_data.a[\"x\"]"]);
}

#[test]
fn a_retry_that_sets_another_value_is_asked_about_again() {
    let host = world();
    put(&host, "between-tries.tfvars", "names = [\"x\", \"y\", \"z\"]\ntoken = \"another\"");
    let script = script(json!({ "commands": { "apply": ["fails"] }, "answers": ["yes", "no"] }));
    // The first try makes x, which must not change, so that the second plan has no new action.
    put(&host, "module/main.tf", &MODULE.replace("var.token\n", "each.key == \"x\" ? null : var.token\n"));
    assert_eq!(run(&host, Goal::Deploy, script), Some(Outcome::Declined));
}

#[test]
fn only_yes_approves() {
    let host = world();
    assert_eq!(run(&host, Goal::Deploy, script(json!({ "answers": ["y"] }))), Some(Outcome::Declined));
    assert!(objects(&host).is_empty());
}
