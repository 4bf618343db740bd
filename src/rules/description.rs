//! What `tfgate rules` and a SARIF report say about a rule.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{GROUPS, Group, Rule, Severity};

const FENCE: &str = "```";

/// The descriptions of one group's rules.
pub struct Chapter {
    pub title: &'static str,
    /// Markdown. Its code blocks belong to every example.
    pub preamble: &'static str,
    pub rules: Vec<Description>,
}

#[derive(Default, Serialize)]
pub struct Description {
    pub id: String,
    /// `None` if it depends on what is checked.
    pub level: Option<Severity>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tier: Option<&'static str>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub aliases: &'static [&'static str],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub types: &'static [&'static str],
    pub summary: String,
    pub why: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bad: Option<Example>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub good: Option<Example>,
    /// The two examples as Markdown.
    #[serde(skip)]
    pub examples: &'static str,
}

/// A command and its files, which the tests run.
#[derive(Clone, Serialize)]
pub struct Example {
    command: &'static str,
    files: BTreeMap<&'static str, &'static str>,
}

/// The rules for any change, and then the packs'.
pub fn chapters() -> Vec<Chapter> {
    let mut chapters = Vec::new();
    for group in GROUPS {
        let rules = group.rules().filter_map(|rule| Description::of_built_in(&rule, group)).collect();
        chapters.push(Chapter { title: group.title, preamble: group.preamble, rules });
    }
    chapters
}

impl Description {
    fn of_built_in(rule: &Rule, group: &Group) -> Option<Description> {
        let row = rule.built_in()?;
        let (for_both, apart) = row.examples.split_once("Bad:\n")?;
        let (bad, good) = apart.split_once("\nGood:")?;
        let shared = Example { command: "tfgate check", files: BTreeMap::new() }.with(group.preamble).with(for_both);
        Some(Description {
            id: row.id.into(),
            level: Some(row.level),
            tier: Some(row.tier),
            aliases: row.aliases,
            types: row.types,
            summary: row.summary.into(),
            why: row.why.into(),
            bad: Some(shared.clone().with(bad)),
            good: Some(shared.with(good)),
            examples: row.examples,
        })
    }
}

impl Example {
    /// Adds the files and the command in the code blocks of some Markdown.
    fn with(mut self, markdown: &'static str) -> Example {
        for block in markdown.split(FENCE).skip(1).step_by(2) {
            let Some((heading, code)) = block.split_once('\n') else { continue };
            match language_and_file(heading) {
                ("sh", None) => self.command = code.trim(),
                (_, file) => _ = self.files.insert(file.unwrap_or("main.tf"), code),
            }
        }
        self
    }
}

/// What follows the opening fence of a code block, as in `hcl prod.tfvars`.
fn language_and_file(heading: &str) -> (&str, Option<&str>) {
    match heading.split_once(' ') {
        Some((language, file)) => (language, Some(file)),
        None => (heading, None),
    }
}

/// Replaces each code block in some Markdown with what `show` makes of its language, its file's name and its text.
pub fn replace_code_blocks(markdown: &str, show: impl Fn(&str, Option<&str>, &str) -> String) -> String {
    let mut replaced = String::new();
    for (position, text) in markdown.split(FENCE).enumerate() {
        match text.split_once('\n') {
            Some((heading, code)) if position % 2 == 1 => {
                let (language, file) = language_and_file(heading);
                replaced += &show(language, file, code);
            }
            _ => replaced += text,
        }
    }
    replaced
}
