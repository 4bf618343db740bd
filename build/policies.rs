//! Finding the blocks in a pack's policy files, so that a run can parse only those that it needs.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Range;
use std::path::Path;

use hcl_edit::Span;
use hcl_edit::structure::Body;

use crate::Result;

/// One top-level block of a `*.policy.hcl` file.
pub struct PolicyBlock {
    pub file: String,
    pub bytes: Range<usize>,
    /// The id of the rule that a policy reports. Locals, functions and views have none.
    pub rule: Option<String>,
    /// The first label of a policy for resources or data sources.
    pub resource_type: Option<String>,
    /// What a policy's `enforcement_level` is called in `rules.md`. `None` if it is computed.
    pub level: Option<&'static str>,
}

pub fn read(group: &str, folder: &Path, files: &[String]) -> Result<Vec<PolicyBlock>> {
    let mut blocks = Vec::new();
    let policy_files: Vec<&String> = files.iter().filter(|file| file.ends_with(".policy.hcl")).collect();
    if policy_files.is_empty() {
        return Ok(blocks);
    }
    let borrowed_rules = borrowed_rules(&parse(folder, "pack.hcl")?);
    for file in policy_files {
        let body = parse(folder, file)?;
        if let Some(attribute) = body.attributes().next() {
            return Err(format!("{file}: \"{}\" is not in a block", attribute.key.as_str()).into());
        }
        for block in body.blocks() {
            let kind = block.ident.as_str();
            let mut rule = None;
            if kind.ends_with("_policy") {
                let name = block.labels.last().ok_or(format!("{file}: a policy has no name"))?.as_str();
                rule = Some(borrowed_rules.get(name).cloned().unwrap_or(format!("{group}/{name}")));
            }
            let resource_type = match kind {
                "resource_policy" | "data_policy" => block.labels.first().map(|label| label.as_str().to_string()),
                _ => None,
            };
            let bytes = block.span().ok_or(format!("{file}: a block has no place"))?;
            blocks.push(PolicyBlock { file: file.clone(), bytes, rule, resource_type, level: level_of(&block.body) });
        }
    }
    Ok(blocks)
}

fn level_of(policy: &Body) -> Option<&'static str> {
    let Some(level) = policy.get_attribute("enforcement_level") else { return Some("Error") };
    match level.value.as_str()? {
        "advisory" => Some("Warning"),
        "informational" => Some("Note"),
        _ => Some("Error"),
    }
}

/// By a policy's name, the rule that a `report_as` block gives it.
fn borrowed_rules(manifest: &Body) -> BTreeMap<String, String> {
    let mut rules = BTreeMap::new();
    for block in manifest.get_blocks("report_as") {
        let policies = block.body.get_attribute("policies").and_then(|policies| policies.value.as_array());
        let (Some(rule), Some(policies)) = (block.labels.first(), policies) else { continue };
        for policy in policies.iter().filter_map(|policy| policy.as_str()) {
            rules.insert(policy.to_string(), rule.as_str().to_string());
        }
    }
    rules
}

fn parse(folder: &Path, file: &str) -> Result<Body> {
    let text = fs::read_to_string(folder.join(file)).map_err(|error| format!("{file}: {error}"))?;
    Ok(hcl_edit::parser::parse_body(&text).map_err(|error| format!("{file}: {error}"))?)
}
