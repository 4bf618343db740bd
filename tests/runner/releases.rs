//! The recorded cases again, under each other release in `tests/cases/releases`.

use std::collections::BTreeMap;
use std::{env, fs};

use libtest_mimic::{Failed, Trial};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::cases::{Case, differences};

/// What some releases say of a case, where that is not what Terraform 1.15 says.
#[derive(Deserialize)]
struct Answer {
    id: String,
    releases: Vec<String>,
    /// There is none if they crash.
    expect: Option<Box<RawValue>>,
}

/// It takes the cases on which some release differs, or with `ALL_CASES` set, every case.
pub fn trials(cases: &[Case]) -> Vec<Trial> {
    let read = |name: &str| fs::read_to_string(format!("tests/cases/releases/{name}")).unwrap();
    let mut answers_by_id: BTreeMap<String, Vec<Answer>> = BTreeMap::new();
    for line in read("answers.jsonl").lines() {
        let answer: Answer = serde_json::from_str(line).unwrap();
        assert!(
            cases.iter().any(|case| case.id == answer.id),
            "there is an answer for {}, which is no case",
            answer.id
        );
        answers_by_id.entry(answer.id.clone()).or_default().push(answer);
    }
    let known_differences = read("known-differences.txt");
    let mut trials = Vec::new();
    for release in read("names.txt").lines() {
        for case in cases {
            let answers = answers_by_id.get(&case.id);
            if answers.is_none() && env::var("ALL_CASES").is_err() {
                continue;
            }
            let mut case = under(release, case);
            if let Some(answer) = answers.into_iter().flatten().find(|it| it.releases.iter().any(|it| it == release)) {
                case.expect = answer.expect.clone();
            }
            if case.expect.is_some() {
                let is_known = is_listed(&known_differences, release, &case.id);
                trials.push(Trial::test(format!("cases::{release}::{}", case.id), move || judge(&case, is_known)));
            }
        }
    }
    trials
}

/// The case with a `tfgate.hcl` that names a release such as `opentofu-1.9.1`.
fn under(release: &str, case: &Case) -> Case {
    let (program, version) = release.split_once('-').unwrap();
    let setting = if program == "opentofu" { "tofu_version" } else { "terraform_version" };
    let mut case = case.clone();
    case.files.insert("tfgate.hcl".into(), format!("version = 1\n{setting} = \"{version}\"\n"));
    case
}

/// Each line of the list has a case's id, and then its releases.
fn is_listed(list: &str, release: &str, id: &str) -> bool {
    list.lines().any(|line| {
        let mut words = line.split(' ');
        words.next() == Some(id) && words.any(|word| word == release)
    })
}

fn judge(case: &Case, is_known_to_differ: bool) -> Result<(), Failed> {
    let descriptions: Vec<String> = differences(case)?.into_iter().map(|difference| difference.description).collect();
    match (descriptions.is_empty(), is_known_to_differ) {
        (true, true) => Err("it agrees now; take it out of known-differences.txt".into()),
        (false, false) => Err(descriptions.join("\n").into()),
        _ => Ok(()),
    }
}
