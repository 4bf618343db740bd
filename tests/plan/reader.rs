//! The plan reader, on the real plans in `tests/plans/`.
#![cfg(test)]

use std::fs;

use serde_json::json;
use tfgate::finding::{Finding, Rule, Severity};
use tfgate::plan::{Plan, PlanError};
use tfgate::report::{Format, Report, result_json};
use tfgate::secrets::{HIDDEN, Secrets};
use tfgate::source::{Sources, Span};
use tfgate::value::json::JsonError;
use tfgate::value::{Marks, Value};

fn fixture(name: &str) -> String {
    fs::read_to_string(format!("tests/plans/{name}/plan.json")).unwrap()
}

fn fixture_names() -> Vec<String> {
    let folders = fs::read_dir("tests/plans").unwrap().map(Result::unwrap).filter(|entry| entry.path().is_dir());
    folders.map(|entry| entry.file_name().into_string().unwrap()).collect()
}

/// The least that is a plan, with these keys besides.
fn plan_with(mut keys: serde_json::Value) -> String {
    for (key, value) in [("format_version", json!("1.2")), ("planned_values", json!({})), ("configuration", json!({}))]
    {
        keys.as_object_mut().unwrap().entry(key).or_insert(value);
    }
    keys.to_string()
}

fn resource(change: serde_json::Value) -> serde_json::Value {
    json!({"address": "a.b", "mode": "managed", "type": "a", "name": "b", "change": change})
}

fn secrets_of(text: &str) -> Secrets {
    let mut secrets = Secrets::default();
    Plan::read(text).unwrap().collect_secrets(&mut secrets).unwrap();
    secrets
}

fn shown(value: &Value) -> serde_json::Value {
    serde_json::from_str::<serde_json::Value>(&result_json("", value, &Secrets::default())).unwrap()["value"].take()
}

#[test]
fn printing_every_value_shows_no_secret() {
    for name in fixture_names() {
        let text = fixture(&name);
        let (plan, secrets) = (Plan::read(&text).unwrap(), secrets_of(&text));
        let changes = plan.resource_changes.iter().map(|resource| &resource.change).chain(plan.output_changes.values());
        let values = changes
            .flat_map(|change| [change.before(None).unwrap(), change.after(None).unwrap()])
            .chain(plan.variables().unwrap().into_values())
            .chain(plan.data_sources().unwrap().iter().map(|source| source.values(None).unwrap()))
            .map(|value| result_json("", &value.without(Marks::SECRET), &Secrets::default()))
            .collect::<Vec<_>>();
        let mut findings = plan.findings("plan.json");
        findings.extend(values.into_iter().map(|value| Finding::new(Rule::of_policy("values"), Span::NONE, value)));
        let report = Report { findings, ..Report::default() };
        for format in [Format::Text, Format::Json] {
            let output = report.render(format, &Sources::default(), &secrets, false);
            assert!(!output.contains("CANARY"), "{name}: {output}");
        }
    }
}

#[test]
fn finds_secrets_in_every_hiding_place() {
    let secret = "CANARY \"<hidden>\\";
    let change = json!({"actions": ["delete"], "before": {"a": [1, secret]}, "before_sensitive": {"a": [false, true]}});
    let state = json!({"root_module": {"child_modules": [{"resources": [
        {"address": "a.b", "mode": "data", "type": "a", "name": "b", "values": {"a": secret}, "sensitive_values": {"a": true}},
    ]}]}});
    let constant = json!({"constant_value": secret});
    let root = |module| json!({"configuration": {"root_module": module}});
    let call = |call| root(json!({"module_calls": {"m": call}}));
    let created = |after| json!({"resource_changes": [resource(json!({"actions": ["create"], "after": after}))]});
    let environment = json!([{"name": "DB_PASSWORD", "value": secret}]);
    for keys in [
        json!({"variables": {"db_password": {"value": secret}}}),
        json!({"variables": {"a": {"value": [secret]}}, "configuration": {"root_module": {"variables": {"a": {"sensitive": true}}}}}),
        json!({"resource_changes": [resource(change.clone())]}),
        json!({"resource_drift": [resource(change.clone())]}),
        json!({"deferred_changes": [{"resource_change": resource(change.clone())}]}),
        json!({"output_changes": {"a": change}}),
        json!({"output_changes": {"token": {"actions": ["update"], "before": secret, "after": "new"}}}),
        json!({"action_invocations": [{"config_values": {"a": secret}, "config_sensitive": {"a": true}}]}),
        json!({"prior_state": {"values": state}}),
        json!({"prior_state": {"values": {"outputs": {"a": {"value": secret, "sensitive": true}}}}}),
        json!({"configuration": {"provider_config": {"a": {"expressions": {"secret_key": constant}}}}}),
        root(json!({"outputs": {"a": {"sensitive": true, "expression": constant}}})),
        call(json!({"expressions": {"a": constant}, "module": {"variables": {"a": {"sensitive": true}}}})),
        call(json!({"module": {"variables": {"a": {"sensitive": true, "default": secret}}}})),
        created(json!({"a": {"apiKey": [secret]}})),
        created(json!({"a": json!({"password": secret}).to_string()})),
        created(json!({"a": environment})),
        created(json!({"a": environment.to_string()})),
    ] {
        assert_eq!(&*secrets_of(&plan_with(keys.clone())).clean(secret), HIDDEN, "{keys}");
    }
}

#[test]
fn applies_masks() {
    let text = plan_with(json!({"resource_changes": [resource(json!({
        "actions": ["create"],
        "after": {"list": [null, null, "s"], "map": {"true": 1}, "none": null},
        "after_unknown": {"id": true, "list": [true, false, false], "map": {"b": true}},
        "after_sensitive": {"list": [false, false, true], "map": {}},
    }))]}));
    let plan = Plan::read(&text).unwrap();
    let change = &plan.resource_changes[0].change;
    let later = "(known after apply)";
    assert_eq!(
        shown(&change.after(None).unwrap()),
        json!({"id": later, "list": [later, null, HIDDEN], "map": {"b": later, "true": 1}, "none": null})
    );
    assert_eq!(shown(&change.after(Some(&["id", "none", "absent"])).unwrap()), json!({"id": later, "none": null}));
    assert!(change.before(None).unwrap().is_null());
}

#[test]
fn reads_the_configuration() {
    let text = fixture("harvester-literal-password");
    let plan = Plan::read(&text).unwrap();
    let resources = &plan.configuration.root_module.resources;
    let password = |name: &str| {
        let body =
            resources.iter().find(|resource| resource.address.rsplit('.').next() == Some(name)).unwrap().expressions;
        body.blocks().unwrap()["harvester_config"][0].attributes().unwrap().remove("ssh_password").unwrap()
    };
    assert!(password("literal").constant.decode().unwrap().as_str().unwrap().contains("CANARY"));
    assert!(!password("from_variable").constant.is_present());
    assert!(password("from_variable").references[0].starts_with("var."));
}

#[test]
fn reports_what_terraform_found() {
    let found = |text: &str| {
        let findings = Plan::read(text).unwrap().findings("plan.json").into_iter();
        findings.map(|f| (f.severity(), format!("{} {}", f.rule, f.address.unwrap_or_default()))).collect::<Vec<_>>()
    };
    let of = |severity, said: &[&str]| said.iter().map(|text| (severity, text.to_string())).collect::<Vec<_>>();
    assert_eq!(
        found(&fixture("errored")),
        of(Severity::Error, &["terraform/errored-plan ", "terraform/condition terraform_data.refused"])
    );
    assert_eq!(
        found(&fixture("check-failed")),
        of(Severity::Warning, &["terraform/check check.key_length", "terraform/check check.quorum"])
    );
    assert_eq!(
        found(&fixture("rke2-root-invalid")).iter().filter(|f| f.1.starts_with("terraform/validation")).count(),
        3
    );
    assert_eq!(
        found(&plan_with(json!({"complete": false, "deferred_changes": [{}], "action_invocations": [{}]}))),
        of(
            Severity::Note,
            &["terraform/incomplete-plan ", "terraform/deferred-changes ", "terraform/action-invocations "]
        )
    );
    assert_eq!(Plan::read(&fixture("check-failed")).unwrap().undecided(), 1);
}

#[test]
fn a_plan_cut_anywhere_is_refused() {
    let text = fixture("check-failed");
    for end in 1..text.trim_end().len() {
        assert_eq!(Plan::read(&text[..end]).err(), Some(PlanError::Json(JsonError::EndsEarly)), "at {end}");
    }
}

#[test]
fn deep_values_are_refused() {
    let nested = |levels| {
        let deep = "{\"token\":".repeat(levels) + "1" + &"}".repeat(levels);
        let change = json!({"actions": ["create"], "after": "DEEP"});
        plan_with(json!({"resource_changes": [resource(change)]})).replace("\"DEEP\"", &deep)
    };
    assert_eq!(Plan::read(&nested(5000)).err(), Some(PlanError::Json(JsonError::TooDeep)));
    let text = nested(300);
    let (plan, too_deep) = (Plan::read(&text).unwrap(), Some(PlanError::Json(JsonError::TooDeep)));
    assert_eq!(plan.resource_changes[0].change.after(None).err(), too_deep);
    assert_eq!(plan.collect_secrets(&mut Secrets::default()).err(), too_deep);
}
