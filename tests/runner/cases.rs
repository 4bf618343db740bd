//! The recorded cases of `tests/cases`, which its README describes.

use std::collections::BTreeSet;
use std::{env, fs};

use libtest_mimic::{Failed, Trial};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::fixture::files_below;
use crate::program::{Environment, Files, Run};
use crate::result::{Difference, Evaluated, agrees};
use crate::{module_case, releases};

/// The cases where Terraform has an answer and ours is unknown: each one's id, and the reason.
const LEFT_UNKNOWN: &[(&str, &str)] = &[];

#[derive(Clone, Deserialize)]
pub struct Case {
    pub id: String,
    expr: Option<String>,
    #[serde(default)]
    pub files: Files,
    #[serde(default)]
    pub include: Files,
    #[serde(default)]
    pub args: Vec<String>,
    #[serde(default)]
    pub env: Environment,
    pub expect: Option<Box<RawValue>>,
}

/// `CASE_FOLDER` names a folder of cases to run in place of `tests/cases`.
pub fn trials() -> Vec<Trial> {
    let folder = env::var("CASE_FOLDER").unwrap_or_else(|_| "tests/cases".into());
    let cases = read_all(&folder);
    let mut trials = Vec::new();
    if folder == "tests/cases" {
        for (id, _) in LEFT_UNKNOWN {
            assert!(cases.iter().any(|case| case.id == *id), "LEFT_UNKNOWN lists {id}, which is not a case");
        }
        trials = releases::trials(&cases);
    }
    for case in cases {
        trials.push(Trial::test(format!("cases::{}", case.id), move || judge(&case)));
    }
    trials
}

fn read_all(folder: &str) -> Vec<Case> {
    let mut ids = BTreeSet::new();
    let mut cases = Vec::new();
    for name in files_below(folder) {
        if name == "README.md" || name.starts_with("releases/") {
            continue;
        }
        for (index, line) in fs::read_to_string(format!("{folder}/{name}")).unwrap().lines().enumerate() {
            let case: Case = serde_json::from_str(line)
                .unwrap_or_else(|error| panic!("{folder}/{name}:{} is not a case: {error}", index + 1));
            assert!(ids.insert(case.id.clone()), "two cases have the id {}", case.id);
            cases.push(case);
        }
    }
    assert!(!cases.is_empty(), "{folder} holds no case");
    cases
}

/// A test for each line of `wrong-records.jsonl`, whose answers are false on purpose: each must be noticed.
pub fn trials_of_wrong_records() -> Vec<Trial> {
    let mut trials = Vec::new();
    for line in include_str!("wrong-records.jsonl").lines() {
        let case: Case = serde_json::from_str(line).unwrap();
        trials.push(Trial::test(format!("wrong-records::{}", case.id), move || {
            if differences(&case)?.is_empty() { Err("this false record was accepted".into()) } else { Ok(()) }
        }));
    }
    trials
}

pub fn differences(case: &Case) -> Result<Vec<Difference>, Failed> {
    let expect = case.expect.as_ref().ok_or("it is not recorded; run make record")?.get();
    Ok(match &case.expr {
        Some(expression) => expression_differences(expression, &case.files, &serde_json::from_str(expect)?),
        None => module_case::differences(case, &serde_json::from_str(expect)?),
    })
}

fn judge(case: &Case) -> Result<(), Failed> {
    let mut differences = differences(case)?;
    if LEFT_UNKNOWN.iter().any(|(id, _)| *id == case.id) {
        if differences.is_empty() {
            return Err("it agrees now; take it out of LEFT_UNKNOWN".into());
        }
        differences.retain(|difference| !difference.is_unknown);
    }
    if differences.is_empty() {
        return Ok(());
    }
    let descriptions: Vec<String> = differences.into_iter().map(|difference| difference.description).collect();
    Err(descriptions.join("\n").into())
}

fn expression_differences(expression: &str, files: &Files, want: &Evaluated) -> Vec<Difference> {
    let args = ["eval", "--format", "json", "--", expression].map(String::from).to_vec();
    let output = Run { args, files, env: &Environment::new() }.output();
    let Ok(got) = serde_json::from_str::<Evaluated>(&output.stdout) else {
        return vec![Difference::new(expression, &want.0, output.stdout + &output.stderr)];
    };
    // An expression has no name that could make it a secret, so it is sensitive only if Terraform's is.
    let marks_agree = want.get("value").is_none() || want.is_sensitive() == got.is_sensitive();
    if marks_agree && agrees(want, &got, want.is_sensitive()) {
        return Vec::new();
    }
    vec![Difference::between(expression, want, &got)]
}
