//! `rules.md`: what each built-in rule is for, with examples that the tests run.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{FOLDERS, Folder};
use crate::finding::Severity;

const FENCE: &str = "```";

/// The rules of one folder.
pub struct Chapter {
    pub title: &'static str,
    /// Markdown. Its code blocks belong to every example.
    pub preamble: &'static str,
    pub rules: Vec<Rule>,
}

#[derive(Serialize)]
pub struct Rule {
    pub id: String,
    /// `None` if it depends on what is checked.
    pub level: Option<Severity>,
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

#[derive(Clone, Serialize)]
pub struct Example {
    command: &'static str,
    files: BTreeMap<&'static str, &'static str>,
}

/// The rules for any change, and then the packs'.
pub fn chapters() -> Vec<Chapter> {
    let (packs, general): (Vec<_>, Vec<_>) = FOLDERS.iter().partition(|folder| folder.file("pack.hcl").is_some());
    general.into_iter().chain(packs).filter_map(Chapter::read).collect()
}

impl Chapter {
    fn read(folder: &Folder) -> Option<Chapter> {
        let mut sections = folder.file("rules.md")?.split("\n## ");
        let (title, preamble) = sections.next()?.strip_prefix("# ")?.split_once('\n')?;
        let shared = Example { command: "tfgate check", files: BTreeMap::new() }.with(preamble);
        let rules = sections.filter_map(|section| Rule::read(folder.name, section, &shared)).collect();
        Some(Chapter { title, preamble: preamble.trim(), rules })
    }
}

impl Rule {
    fn read(folder: &str, section: &'static str, shared: &Example) -> Option<Rule> {
        let (name, rest) = section.split_once("\n\n")?;
        let (prose, examples) = rest.split_at([FENCE, "\nBad:"].iter().filter_map(|start| rest.find(start)).min()?);
        let (first, why) = prose.split_once("\n\n").unwrap_or((prose, ""));
        let (level, summary) = first.split_once(": ")?;
        let levels = [("Error", Severity::Error), ("Warning", Severity::Warning), ("Note", Severity::Note)];
        let (both, examples_apart) = examples.split_once("\nBad:")?;
        let (bad, good) = examples_apart.split_once("\nGood:")?;
        let example = |own| Some(shared.clone().with(both).with(own));
        Some(Rule {
            id: format!("{folder}/{name}"),
            level: levels.into_iter().find(|(word, _)| *word == level).map(|(_, level)| level),
            summary: summary.trim().trim_end_matches('.').replace('\n', " "),
            why: why.trim().into(),
            bad: example(bad),
            good: example(good),
            examples: examples.trim(),
        })
    }
}

impl Example {
    fn with(mut self, markdown: &'static str) -> Example {
        for (info, code) in markdown.split(FENCE).skip(1).step_by(2).filter_map(|block| block.split_once('\n')) {
            match file_name(info) {
                None if info == "sh" => self.command = code.trim(),
                name => drop(self.files.insert(name.unwrap_or("main.tf"), code)),
            }
        }
        self
    }
}

/// What follows the language of a code block.
fn file_name(info: &str) -> Option<&str> {
    info.split_once(' ').map(|(_, name)| name)
}

/// Markdown with each code block as `show` gives it from its language, its file's name and its text.
pub fn with_code(markdown: &str, show: impl Fn(&str, Option<&str>, &str) -> String) -> String {
    let part = |(at, text): (usize, &str)| match text.split_once('\n') {
        Some((info, code)) if at % 2 == 1 => show(info.split(' ').next().unwrap_or(info), file_name(info), code),
        _ => text.into(),
    };
    markdown.split(FENCE).enumerate().map(part).collect()
}
