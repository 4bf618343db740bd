//! `waiver` blocks.

use rustc_hash::FxHashMap;
use time::Date;

use super::Environment;
use super::pattern::Pattern;
use super::table::{Table, Text};
use crate::finding::Finding;
use crate::rules::{POLICY_PREFIX, Rule};
use crate::source::{Fault, Span, Str};
use crate::suggest::suggestion;
use crate::syntax::Block;

pub const ATTRIBUTES: [&str; 4] = ["address", "environments", "reason", "expires"];

pub struct Waiver {
    pub header: Span,
    pub rule: Pattern,
    pub address: Option<Pattern>,
    /// With none, it holds everywhere.
    environments: Vec<Pattern>,
    pub reason: Str,
    /// The last day on which it holds, in UTC.
    pub expires: Option<Date>,
}

/// A project's waivers, which may be as many as its findings.
#[derive(Default)]
pub struct Waivers {
    /// As written.
    pub all: Vec<Waiver>,
    /// Their positions, by what the addresses that they cover start with.
    by_start: FxHashMap<Str, Vec<usize>>,
    /// The lengths of those starts.
    lengths: Vec<usize>,
}

impl Waivers {
    pub fn new(all: Vec<Waiver>) -> Waivers {
        let mut by_start = FxHashMap::<Str, Vec<usize>>::default();
        for (at, waiver) in all.iter().enumerate() {
            by_start.entry(waiver.address.as_ref().map_or("", Pattern::start).into()).or_default().push(at);
        }
        let mut lengths: Vec<usize> = by_start.keys().map(Str::len).collect();
        lengths.sort();
        lengths.dedup();
        Waivers { all, by_start, lengths }
    }

    /// In the order written.
    pub fn matching(&self, finding: &Finding) -> impl Iterator<Item = &Waiver> {
        let address = finding.address.as_deref().unwrap_or_default();
        let near = self.lengths.iter().filter_map(|&length| self.by_start.get(address.get(..length)?));
        let mut matching: Vec<usize> = near.flatten().copied().filter(|&at| self.all[at].matches(finding)).collect();
        matching.sort();
        matching.into_iter().map(|at| &self.all[at])
    }
}

impl Waiver {
    pub fn read(table: Table, block: &Block, declared: &[Environment]) -> Result<Waiver, Fault> {
        let header = block.header();
        let names = || declared.iter().filter_map(|environment| environment.name.as_deref());
        let environment = |Text { text, span }| match Pattern::new(&text) {
            pattern if names().any(|name| pattern.matches(name)) => Ok(pattern),
            _ => Err(Fault::new(span, "there is no such environment").help(suggestion(&text, names()))),
        };
        let environments = table.texts("environments")?.into_iter().map(environment).collect::<Result<Vec<_>, _>>()?;
        if let Some(list) = block.body.expr("environments").filter(|_| environments.is_empty()) {
            return Err(Fault::new(list.span, "name an environment, or leave this out to mean all of them"));
        }
        Ok(Waiver {
            header,
            rule: rule_pattern(block.labels.first().unwrap_or(&block.kind))?,
            address: table.text("address")?.map(|address| Pattern::new(&address.text)),
            environments,
            reason: table.text("reason")?.ok_or_else(|| Fault::new(header, "a waiver needs a reason"))?.text,
            expires: table.get("expires", "a date, such as \"2030-01-31\"", |value| date(value.as_str()?))?,
        })
    }

    pub fn holds_in(&self, environment: Option<&Str>) -> bool {
        self.environments.is_empty()
            || environment.is_some_and(|name| self.environments.iter().any(|pattern| pattern.matches(name)))
    }

    fn matches(&self, finding: &Finding) -> bool {
        let covers = |pattern: &Pattern| pattern.covers(&finding.address.clone().unwrap_or_default());
        self.rule.matches_rule(&finding.rule)
            && self.address.as_ref().is_none_or(covers)
            && self.holds_in(finding.environment.as_ref())
    }

    pub fn has_expired(&self, now: i64) -> bool {
        let end = self.expires.and_then(Date::next_day).map(|day| day.midnight().assume_utc().unix_timestamp());
        end.is_some_and(|end| now >= end)
    }
}

pub fn rule_pattern(written: &Text) -> Result<Pattern, Fault> {
    let Text { text, span } = written;
    let pattern = Pattern::new(text);
    if Rule::all_built_in().any(|rule| pattern.matches_rule(&rule)) {
        return Ok(pattern);
    }
    if !text.contains(['/', '*']) {
        return Err(Fault::new(*span, "a rule's name starts with its group, as in policy/tags"));
    }
    // Which policies there are can differ from run to run.
    if pattern.may_reach_into(POLICY_PREFIX) {
        return Ok(pattern);
    }
    let help = suggestion(text, Rule::all_built_in().filter_map(|rule| Some(rule.built_in()?.id)));
    Err(Fault::new(*span, "there is no such rule").help(help.unwrap_or("`tfgate rules` lists them".into())))
}

fn date(text: &str) -> Option<Date> {
    let [year, month, day] = text.split('-').collect::<Vec<_>>()[..] else { return None };
    let year = year.parse().ok().filter(|_| year.len() == 4)?;
    Date::from_calendar_date(year, month.parse::<u8>().ok()?.try_into().ok()?, day.parse().ok()?).ok()
}
