//! Writing the table as Rust, with the types of `src/rules/table.rs`.

use std::collections::BTreeSet;
use std::fmt::Write;

use crate::pages::Page;
use crate::{Group, Result};

/// `TABLE`, `GROUPS`, and a module of constants for each group whose rules are written in Rust.
pub fn as_rust(groups: &[Group]) -> Result<String> {
    let mut ids = Vec::new();
    let mut names = BTreeSet::new();
    let mut rust = String::from("static TABLE: &[BuiltInRule] = &[\n");
    for group in groups {
        for page in &group.chapter.pages {
            let id = format!("{}/{}", group.name, page.name);
            for name in page.settings.aliases.iter().chain([&id]) {
                if !names.insert(name.clone()) {
                    return Err(format!("two rules are called {name}").into());
                }
            }
            writeln!(rust, "{},", table_row(&id, page, group)?)?;
            ids.push(id);
        }
    }
    rust += "];\npub static GROUPS: &[Group] = &[\n";
    for group in groups {
        writeln!(rust, "{},", group_row(group, &ids)?)?;
    }
    rust += "];\n";
    for group in groups.iter().filter(|group| !group.is_pack()) {
        writeln!(rust, "pub mod {} {{ use super::Rule;", group.name)?;
        for page in &group.chapter.pages {
            let constant = page.name.to_uppercase().replace('-', "_");
            writeln!(rust, "pub const {constant}: Rule = {};", rule(&format!("{}/{}", group.name, page.name), &ids)?)?;
        }
        rust += "}\n";
    }
    Ok(rust)
}

fn table_row(id: &str, page: &Page, group: &Group) -> Result<String> {
    let policies: Vec<_> = group.blocks.iter().filter(|block| block.rule.as_deref() == Some(id)).collect();
    if group.is_pack() && policies.is_empty() {
        return Err(format!("{id} has a section in rules.md, but no policy").into());
    }
    if !policies.is_empty() && !policies.iter().any(|policy| policy.level.is_none_or(|level| level == page.level)) {
        return Err(format!("the section of {id} says {}, but its enforcement_level does not", page.level).into());
    }
    // One policy for anything but a resource type makes the rule concern every change.
    let types: Option<BTreeSet<&String>> = policies.iter().map(|policy| policy.resource_type.as_ref()).collect();
    let types = Vec::from_iter(types.unwrap_or_default());
    let Page { level, settings, summary, why, examples, .. } = page;
    Ok(format!(
        "BuiltInRule {{ id: {id:?}, level: Severity::{level}, errors_can_be_waived: {}, aliases: &{:?}, tier: {:?}, \
         types: &{types:?}, summary: {summary:?}, why: {why:?}, examples: {examples:?} }}",
        !settings.forbids_waiving_errors, settings.aliases, settings.tier
    ))
}

fn group_row(group: &Group, ids: &[String]) -> Result<String> {
    let Group { name, chapter, .. } = group;
    let mut row = format!("Group {{ name: {name:?}, title: {:?}, preamble: {:?}", chapter.title, chapter.preamble);
    row += ", files: &[";
    for file in &group.files {
        let path = format!("/rules/{name}/{file}");
        write!(row, "({file:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {path:?}))), ")?;
    }
    row += "], blocks: &[";
    for block in &group.blocks {
        let rule = match &block.rule {
            Some(id) => format!("Some({})", rule(id, ids)?),
            None => "None".into(),
        };
        write!(row, "PolicyBlock {{ file: {:?}, bytes: {:?}, rule: {rule} }}, ", block.file, block.bytes)?;
    }
    Ok(row + "] }")
}

fn rule(id: &str, ids: &[String]) -> Result<String> {
    let row = ids.iter().position(|known| known == id).ok_or(format!("{id} has no section in its rules.md"))?;
    Ok(format!("Rule::at_row({row})"))
}
