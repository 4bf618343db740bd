//! Learning what a provider demands of each string and number.
//!
//! Every attribute is first given a few values that almost any rule would refuse. Most are then known to have no rule.
//! The others are grouped by what the provider said, and one of each group is studied with many more values. Its rule
//! holds for another of the group only if that answers the deciding questions alike.

mod alphabet;
mod azure_id;
mod bounds;
mod clauses;
mod interview;
mod meaning;
mod site;
mod study;
mod vocabulary;

use std::collections::BTreeSet;
use std::fmt::Write;

use indexmap::IndexMap;

use super::{Plugin, Pool, TypeId, Types, update_attribute};
use crate::knowledge::{BlockFacts, Check};
use interview::{Complaint, Interview};
use site::{Position, Questioner, Site};
use study::study;

pub fn learn(pool: &mut Pool, types: &mut Types) {
    let mut sites = Vec::new();
    for ((subject, name), root) in types.iter() {
        sites.extend(Site::all_in(&TypeId { subject: *subject, name: name.clone() }, root, types.len()));
    }
    // The first of each group is the one that is studied.
    sites.sort_by_key(|site| site.is_slow);
    let root_of = |site: &Site| &*types[&(site.id.subject, site.id.name.clone())];

    pool.step = "values";
    let first_answers = pool.map(&sites, |plugin, site| first_answers(plugin, site, root_of(site)));
    let mut groups = IndexMap::<_, Vec<&Site>>::new();
    for (site, answers) in sites.iter().zip(first_answers) {
        if let Some(answers) = answers {
            groups.entry((site.kind, site.has_company(), answers)).or_default().push(site);
        }
    }
    let mut groups: Vec<Vec<&Site>> = groups.into_values().collect();
    // No process should be left alone with a long job at the end.
    groups.sort_by_key(|group| std::cmp::Reverse(group.len()));

    pool.step = "rules";
    let checks = pool.map(&groups, |plugin, group| {
        let mut precedents = Vec::new();
        Vec::from_iter(group.iter().map(|site| check_of(plugin, site, root_of(site), &mut precedents)))
    });
    for (site, check) in groups.into_iter().flatten().zip(checks.into_iter().flatten()) {
        if let Some(root) = types.get_mut(&(site.id.subject, site.id.name.clone()))
            && check.is_some()
        {
            update_attribute(root, &site.path, |attribute| match site.position {
                Position::MapKey => attribute.key_check = check,
                _ => attribute.check = check,
            });
        }
    }
}

/// What the provider says of the first values, without the attribute's name. `None` if it refuses none, or crashes.
fn first_answers(plugin: &mut Plugin, site: &Site, root: &BlockFacts) -> Option<String> {
    let mut questioner = Questioner::new(site, root);
    let mut ask = |text: &str| questioner.ask(plugin, text);
    let mut interview = Interview::new(&mut ask);
    let name = site.path.last()?.as_str();
    let mut answers = String::new();
    for (position, text) in site.kind.first_questions().iter().enumerate() {
        if interview.accepts(text).is_none() {
            // Some providers fail on a fraction. One that fails on the first value would only crash again and again.
            if position == 0 {
                return None;
            }
            answers += "no answer";
        }
        if site.is_slow && interview.refusals().next().is_none() {
            return None;
        }
        for complaint in interview.complaints(text).unwrap_or_default() {
            match complaint {
                Complaint::Understood(meaning) => _ = write!(answers, "{:?}", interview.meanings[*meaning].readings),
                Complaint::Prose(message) => {
                    answers.extend(message.split_whitespace().filter(|word| !word.contains(name)));
                }
            }
        }
        answers.push('\n');
    }
    interview.refusals().next().map(|_| answers)
}

/// What one study has found, for the rest of its group.
struct Precedent {
    check: Option<Check>,
    /// The gist of the answer to each value that the check rests on.
    answers: Vec<(String, Option<BTreeSet<String>>)>,
}

/// The check of one site. `precedents` are from the studies made so far in its group.
fn check_of(plugin: &mut Plugin, site: &Site, root: &BlockFacts, precedents: &mut Vec<Precedent>) -> Option<Check> {
    plugin.begin_job();
    let mut questioner = Questioner::new(site, root);
    let mut ask = |text: &str| questioner.ask(plugin, text);
    let mut interview = Interview::new(&mut ask);
    for precedent in precedents.iter() {
        if precedent.answers.iter().all(|(text, gist)| interview.gist(text) == *gist) {
            return precedent.check.clone();
        }
    }
    let conclusion = study(&mut interview, site.kind, site.has_company());
    let first_questions = site.kind.first_questions();
    let mut answers = Vec::new();
    for text in conclusion.witnesses.iter().filter(|text| !first_questions.contains(text)) {
        answers.push((text.clone(), interview.gist(text)));
    }
    // A value that got no answer might have been accepted. Many such leave too little to go on.
    if questioner.has_given_up() || plugin.has_given_up() {
        return None;
    }
    precedents.push(Precedent { check: conclusion.check(), answers });
    conclusion.check()
}
