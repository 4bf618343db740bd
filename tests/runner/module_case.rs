//! Compares what tfgate says of a module case with what Terraform said.

use std::collections::BTreeMap;
use std::fs;

use serde::Deserialize;

use crate::cases::Case;
use crate::exact_json::Json;
use crate::program::{Files, Output, Run};
use crate::report::{Finding, Report};
use crate::result::{Difference, Evaluated, HIDDEN, agrees, is_secret_name};

/// Terraform's answer.
#[derive(Deserialize)]
pub struct Recorded {
    errors: Vec<RecordedError>,
    #[serde(default)]
    outputs: BTreeMap<String, Evaluated>,
    /// Each is `{"input"}` or `{"unknown": true}`.
    #[serde(default)]
    instances: BTreeMap<String, Evaluated>,
}

#[derive(Debug, Deserialize)]
struct RecordedError {
    #[expect(dead_code, reason = "it is shown when a case fails")]
    summary: String,
    file: Option<String>,
    line: Option<usize>,
    variable: Option<String>,
    /// The message that the module's author wrote.
    message: Option<String>,
}

#[derive(Deserialize)]
struct Preview {
    outputs: BTreeMap<String, Evaluated>,
    resources: BTreeMap<String, BTreeMap<String, Json>>,
}

pub fn differences(case: &Case, recorded: &Recorded) -> Vec<Difference> {
    let files = files_of(case);
    let may_hide = files.values().any(|text| declares_secret(text));
    let wanted = &recorded.errors;

    let checked = run("check", case, &files);
    if checked.status == 2 {
        // "Could not check" is right only for a fault with no place in any file, such as a missing file.
        if !wanted.is_empty() && wanted.iter().all(|error| error.file.is_none()) {
            return Vec::new();
        }
        return vec![Difference::new("no report", format!("{wanted:?}"), checked.stderr)];
    }

    let mut errors = Report::parse(&checked.stdout).findings;
    errors.retain(|finding| finding.severity == "error" && finding.rule.starts_with("terraform/"));
    if !errors.is_empty() && checked.status != 1 {
        return vec![Difference::new("exit status", 1, checked.status)];
    }
    if wanted.is_empty() && errors.is_empty() {
        let preview = serde_json::from_str(&run("preview", case, &files).stdout).expect("a preview in JSON");
        return value_differences(recorded, &preview, may_hide);
    }
    match fault_in_errors(wanted, &errors, &files, may_hide) {
        Some(fault) => vec![Difference::new(fault, format!("{wanted:?}"), format!("{errors:?}"))],
        None => Vec::new(),
    }
}

fn files_of(case: &Case) -> Files {
    let mut files = Files::new();
    for (name, path) in &case.include {
        files.insert(name.clone(), fs::read_to_string(path).unwrap());
    }
    files.extend(case.files.clone());
    files
}

fn run(command: &str, case: &Case, files: &Files) -> Output {
    let mut args = [command, "--first-plan", "--format", "json"].map(String::from).to_vec();
    args.extend(case.args.iter().cloned());
    Run { args, files, env: &case.env }.output()
}

/// True if the text marks something as a secret, or declares a variable with a secret's name.
fn declares_secret(text: &str) -> bool {
    let mut words = text.split(|character| !is_in_word(character));
    let mut variable_names = text.split("variable \"").skip(1).filter_map(|rest| rest.split('"').next());
    words.any(|word| word == "sensitive" || word == "ephemeral") || variable_names.any(is_secret_name)
}

fn is_in_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

fn fault_in_errors(
    wanted: &[RecordedError],
    errors: &[Finding],
    files: &Files,
    may_hide: bool,
) -> Option<&'static str> {
    if wanted.is_empty() {
        return Some("a false error");
    }
    if !errors.iter().any(|ours| wanted.iter().any(|theirs| is_about(ours, theirs, files))) {
        return Some("a missed or misplaced error");
    }

    let hides_a_message = may_hide && errors.iter().any(|error| error.message.contains(HIDDEN));
    for message in wanted.iter().filter_map(|error| error.message.as_deref()) {
        if !hides_a_message && !errors.iter().any(|error| error.message.contains(message.trim())) {
            return Some("the author's message is missing");
        }
    }

    // If one of Terraform's errors names no variable, any variable may be at fault.
    if wanted.iter().all(|error| error.variable.is_some()) {
        for blamed in errors.iter().filter_map(variable_of) {
            if !wanted.iter().any(|error| error.variable.as_deref() == Some(blamed)) {
                return Some("a surplus error");
            }
        }
    }
    None
}

/// The `NAME` of an address such as `module.a.var.NAME[0]`.
fn variable_of(finding: &Finding) -> Option<&str> {
    let address = finding.address.as_deref()?;
    let rest = match address.strip_prefix("var.") {
        Some(rest) => rest,
        None => address.split_once(".var.")?.1,
    };
    rest.split(['.', '[']).next()
}

/// Ours may point deeper than Terraform's error does, but into the same statement.
fn is_about(ours: &Finding, theirs: &RecordedError, files: &Files) -> bool {
    let names_the_variable = theirs.variable.is_some() && variable_of(ours) == theirs.variable.as_deref();
    let Some((file, text)) = theirs.file.as_ref().and_then(|file| files.get_key_value(file)) else {
        return names_the_variable || theirs.variable.is_none();
    };
    let statement = start_of_statement(text, theirs.line.unwrap_or(1));
    for place in [&ours.place].into_iter().chain(ours.related.iter().map(|related| &related.place)) {
        if place.file.as_ref() == Some(file)
            && let Some(line) = place.line
            && start_of_statement(text, line) == statement
        {
            return true;
        }
    }
    names_the_variable && !file.contains(".tfvars")
}

/// The index of the last line, up to the one of this number, that starts a top-level statement.
fn start_of_statement(text: &str, line_number: usize) -> Option<usize> {
    let lines: Vec<&str> = text.split('\n').take(line_number).collect();
    lines.iter().rposition(|line| line.trim_start_matches('\u{feff}').starts_with(is_in_word))
}

fn value_differences(recorded: &Recorded, preview: &Preview, may_hide: bool) -> Vec<Difference> {
    let (planned, previewed) = (recorded.instances.keys(), preview.resources.keys());
    if !planned.clone().eq(previewed.clone()) {
        return vec![Difference::new("instances", format!("{planned:?}"), format!("{previewed:?}"))];
    }

    let mut differences = Vec::new();
    let mut compare = |name: &str, want: &Evaluated, got: &Evaluated| {
        if !agrees(want, got, may_hide || is_secret_name(name)) {
            differences.push(Difference::between(name, want, got));
        }
    };
    for (name, want) in &recorded.outputs {
        compare(name, want, preview.outputs.get(name).unwrap_or(&Evaluated(Json::null())));
    }
    for (address, instance) in &recorded.instances {
        let want = match instance.get("input") {
            Some(input) => Evaluated::of_value(input.clone()),
            None => instance.clone(),
        };
        let got = match preview.resources[address].get("input") {
            Some(input) => Evaluated(input.clone()),
            None => Evaluated::of_value(Json::null()),
        };
        compare(address, &want, &got);
    }
    differences
}
