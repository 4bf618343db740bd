//! From a file's bytes to a plan, or to what the file is instead.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use super::{Action, Lazy, Plan, PlanError};
use crate::source::Str;
use crate::value::json::{JsonError, Reader};

impl<'a> Plan<'a> {
    pub fn read(text: &'a str) -> Result<Plan<'a>, PlanError> {
        let text = without_wrapper_heading(text);
        if !text.trim_start().starts_with('{') {
            return Err(instead_of_json(text));
        }
        let mut reader = Reader::new(text);
        let plan = match reader.read::<Plan>() {
            Some(plan) if plan.is_whole() && is_supported(&plan.format_version) => plan,
            Some(_) => return Err(instead_of_plan(text).unwrap_or(PlanError::NotAPlan)),
            None => return Err(instead_of_plan(text).unwrap_or(PlanError::Malformed)),
        };
        let (text, rest) = text.split_at(reader.offset);
        if let Some(line) = rest.lines().map(str::trim).find(|line| !line.is_empty() && !is_wrapper_echo(line)) {
            let is_plan = line.starts_with('{') || rest.contains("\"format_version\"");
            return Err(if is_plan { PlanError::Several } else { PlanError::MixedWithLogs });
        }
        let changes = plan.resource_changes.iter().map(|resource| &resource.change);
        if changes.chain(plan.output_changes.values()).any(|change| change.action == Action::Unrecognised) {
            return Err(PlanError::UnknownAction);
        }
        Ok(Plan { text, configuration: plan.raw_configuration.parse()?, ..plan })
    }

    fn is_whole(&self) -> bool {
        self.planned_values.is_object() && self.raw_configuration.is_object()
    }
}

fn is_supported(format_version: &str) -> bool {
    matches!(format_version.split('.').next(), Some("0" | "1"))
}

/// The wrapper of the setup-terraform action, before its version 3, prints the command first. The line break stays,
/// so that lines keep their numbers.
fn without_wrapper_heading(text: &str) -> &str {
    text.strip_prefix("[command]").map_or(text, |command| &command[command.find('\n').unwrap_or(command.len())..])
}

/// The same wrapper repeats the output afterwards.
fn is_wrapper_echo(line: &str) -> bool {
    line.starts_with("::debug::") || line.starts_with("::set-output ")
}

/// Any other JSON that Terraform printed through that wrapper.
pub fn without_wrapper(text: &str) -> &str {
    let text = without_wrapper_heading(text);
    &text[..text.find("\n::").unwrap_or(text.len())]
}

fn instead_of_json(text: &str) -> PlanError {
    let human_headings = ["Terraform will perform", "OpenTofu will perform", "No changes.", "Changes to Outputs:"];
    if text.trim().is_empty() {
        PlanError::Empty
    } else if text.starts_with("PK\u{3}\u{4}") {
        PlanError::Binary
    } else if text.contains("\"format_version\"") {
        PlanError::MixedWithLogs
    } else if human_headings.iter().any(|heading| text.contains(heading)) {
        PlanError::ForPeople
    } else {
        PlanError::NotAPlan
    }
}

/// What the first document is, unless it is a plan with a fault in it.
fn instead_of_plan(text: &str) -> Option<PlanError> {
    let document = match serde_json::Deserializer::from_str(text).into_iter::<&RawValue>().next()? {
        Ok(document) => document,
        Err(error) => return Some(PlanError::Json(error.into())),
    };
    let Some(members) = Reader::new(document.get()).read::<BTreeMap<Str, Lazy>>() else {
        return Some(PlanError::Json(JsonError::TooDeep));
    };
    let get = |key: &str| members.get(key).map(|value| value.text());
    let has = |key: &str| get(key).is_some();
    Some(if has("@level") {
        PlanError::Stream
    } else if has("lineage") || has("serial") {
        PlanError::State
    } else if has("valid") && has("format_version") {
        PlanError::Validation
    } else if get("format_version").is_some_and(|version| !is_supported(version.trim_matches('"'))) {
        PlanError::Version
    } else if has("planned_values") && has("configuration") {
        return None;
    } else if has("resource_changes") || has("planned_values") || has("format_version") && has("configuration") {
        PlanError::Trimmed
    } else if has("format_version") && (has("values") || members.len() == 1) {
        PlanError::State
    } else {
        PlanError::NotAPlan
    })
}
