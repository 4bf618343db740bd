//! The head of an input is an expression to evaluate. Its files are a module, with inputs, policies and their tests.

#![no_main]

use libfuzzer_sys::fuzz_target;
use serde_json::value::RawValue;
use tfgate_fuzz::{Files, Run, has, report, run, unpack};

const SECRET: &str = "k7Qx2mVb9ZtR4w";
const VARIABLES: &str = r#"
variable "password" { sensitive = true }
resource "terraform_data" "later" {}
"#;

fuzz_target!(|input: &[u8]| {
    let (head, mut files) = unpack(input);
    let (is_module, inputs) = (!files.is_empty(), format!("password = \"{SECRET}\"\n"));
    files.extend([("own.tf".into(), VARIABLES.as_bytes()), ("own.auto.tfvars".into(), inputs.as_bytes())]);
    let option = ["--first-plan", "--no-color"][input.len() % 2];
    let format = ["--format=text", "--format=json"][input.len() / 2 % 2];

    let runs = [
        (!head.is_empty()).then(|| evaluate(&files, &String::from_utf8_lossy(head), format)),
        is_module.then(|| report(&files, &["check", ".", option])),
        is_module.then(|| run(&files, &["preview", ".", option, format])),
        has(&files, ".policytest.hcl").then(|| report(&files, &["test"])),
    ];
    // libFuzzer learns the strings that are compared, and one that it writes itself is no secret.
    if !String::from_utf8_lossy(input).contains(&SECRET[..8]) {
        for Run { shown, .. } in runs.into_iter().flatten() {
            assert!(!shown.contains(SECRET), "a secret is shown: {shown}");
        }
    }
});

fn evaluate(files: &Files, expression: &str, format: &str) -> Run {
    let is_in_module = ["var.", "local.", "terraform_data."].iter().any(|name| expression.contains(name));
    let module = if is_in_module { &["--module=."][..] } else { &[] };
    let ran = run(files, &[&["eval", format], module, &["--", expression, expression]].concat());
    if format.ends_with("json") && ran.status < 2 {
        let results: Vec<_> = ran.stdout.lines().collect();
        assert!(results.len() == 2 && results[0] == results[1], "one expression has not one result: {results:?}");
        serde_json::from_str::<&RawValue>(results[0]).expect("a result is JSON");
    }
    ran
}
