//! `tfgate rules`: listing the rules, and explaining one.

use super::arguments::RulesFormat;
use crate::driver::{self, Options, Workspace};
use crate::failure::Failure;
use crate::finding::Severity;
use crate::host::{Host, Stream};
use crate::report::{printable, printable_json};
use crate::rules::description::{self, Chapter, Description, replace_code_blocks};
use crate::suggest::suggestion;

pub async fn run(
    host: &dyn Host,
    wanted: Option<&str>,
    policies: Vec<String>,
    format: RulesFormat,
) -> Result<bool, Failure> {
    let workspace = Workspace::open(host, Options { policies, ..Options::default() }).await?;
    let mut chapters = description::chapters();
    chapters.push(Chapter {
        title: "Your policies",
        preamble: "",
        rules: driver::describe_policies(&workspace).await?,
    });
    if let Some(wanted) = wanted {
        narrow(&mut chapters, wanted)?;
    }
    chapters.retain(|chapter| !chapter.rules.is_empty());

    let rules: Vec<&Description> = chapters.iter().flat_map(|chapter| &chapter.rules).collect();
    let text = match format {
        RulesFormat::Json => printable_json(&serde_json::json!({ "version": 1, "rules": rules })) + "\n",
        RulesFormat::Markdown => page(&chapters),
        RulesFormat::Text if wanted.is_some_and(|wanted| rules.iter().all(|rule| is_named(rule, wanted))) => {
            rules.into_iter().map(explanation).collect::<Vec<_>>().join("\n")
        }
        RulesFormat::Text => list(&chapters),
    };
    host.write(Stream::Out, printable(&text).as_bytes()).await;
    Ok(false)
}

fn is_named(rule: &Description, name: &str) -> bool {
    rule.id == name || rule.aliases.contains(&name)
}

/// Keeps one rule, or those of one group or tier.
fn narrow(chapters: &mut [Chapter], wanted: &str) -> Result<(), Failure> {
    let is_wanted = |rule: &Description| {
        is_named(rule, wanted) || rule.tier == Some(wanted) || parts(&rule.id).0 == wanted.trim_end_matches('/')
    };
    let rules = || chapters.iter().flat_map(|chapter| &chapter.rules);
    if !rules().any(is_wanted) {
        let ids = || rules().map(|rule| rule.id.as_str());
        let help = suggestion(wanted, ids().flat_map(|id| [id, parts(id).0]))
            .or_else(|| ids().find(|id| parts(id).1 == parts(wanted).1).and_then(|id| suggestion(id, [id])))
            .unwrap_or("tfgate rules lists them all, and with --policy your own too".into());
        return Err(Failure::new(format!("there is no rule \"{wanted}\"")).help(help));
    }
    chapters.iter_mut().for_each(|chapter| chapter.rules.retain(is_wanted));
    Ok(())
}

/// A rule's prefix and its name.
fn parts(id: &str) -> (&str, &str) {
    id.split_once('/').unwrap_or(("", id))
}

fn level(rule: &Description) -> &'static str {
    match rule.level {
        Some(Severity::Error) => "error",
        Some(Severity::Warning) => "warning",
        Some(Severity::Note) => "note",
        None => "varies",
    }
}

fn tier_and_aliases(rule: &Description) -> String {
    let Some(tier) = rule.tier else { return String::new() };
    if rule.aliases.is_empty() {
        return format!("Tier: {tier}.");
    }
    format!("Tier: {tier}. It also answers to {}.", rule.aliases.join(", "))
}

fn list(chapters: &[Chapter]) -> String {
    let width = chapters.iter().flat_map(|chapter| &chapter.rules).map(|rule| rule.id.len()).max().unwrap_or(0);
    let line = |rule: &Description| format!("  {:width$}  {:7}  {}\n", rule.id, level(rule), rule.summary);
    let chapter = |it: &Chapter| format!("{}\n{}\n", it.title, it.rules.iter().map(line).collect::<String>());
    chapters.iter().map(chapter).collect::<String>() + "tfgate rules RULE explains one.\n"
}

fn explanation(rule: &Description) -> String {
    let indented = |_: &str, file: Option<&str>, code: &str| {
        let name = file.map(|file| format!("  {file}:"));
        let lines = code.lines().map(|line| format!("    {line}").trim_end().to_string());
        name.into_iter().chain(lines).collect::<Vec<_>>().join("\n")
    };
    let heading = format!("{}[{}]: {}", level(rule), rule.id, rule.summary);
    paragraphs([&heading, &rule.why, &tier_and_aliases(rule), &replace_code_blocks(rule.examples, indented)])
}

fn page(chapters: &[Chapter]) -> String {
    let captioned = |language: &str, file: Option<&str>, code: &str| {
        format!("{}```{language}\n{code}```", file.map(|file| format!("`{file}`\n\n")).unwrap_or_default())
    };
    let section = |rule: &Description| {
        let heading = format!("\n### {}\n\n**{}**: {}.", rule.id, level(rule), rule.summary);
        paragraphs([&heading, &rule.why, &tier_and_aliases(rule), &replace_code_blocks(rule.examples, captioned)])
    };
    let chapter = |it: &Chapter| {
        paragraphs([&format!("\n## {}", it.title), &replace_code_blocks(it.preamble, captioned)])
            + &it.rules.iter().map(section).collect::<String>()
    };
    format!("# Rules\n\n{MADE_BY}\n{}", chapters.iter().map(chapter).collect::<String>())
}

const MADE_BY: &str = "`tfgate rules --format markdown` writes this page from `rules/*/rules.md`. An example is the file \
    `main.tf`, checked\nwith `tfgate check`, unless it says otherwise.";

fn paragraphs<const N: usize>(texts: [&str; N]) -> String {
    texts.into_iter().filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n") + "\n"
}
