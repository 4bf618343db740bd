//! The `waiver` blocks of `tfgate.hcl`.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use time::{Date, Month};

use super::Environment;
use super::pattern::{Pattern, rule_pattern};
use super::settings_body::SettingsBody;
use crate::finding::Finding;
use crate::source::{Fault, Span, Str};
use crate::suggest::suggestion;
use crate::syntax::Block;
use crate::value::Value;

pub const ATTRIBUTES: [&str; 4] = ["address", "environments", "reason", "expires"];

pub struct WaiverBlock {
    pub header: Span,
    pub rule: Pattern,
    pub address: Option<Pattern>,
    /// If this is empty, the waiver holds in every environment.
    environments: Vec<Pattern>,
    pub reason: Str,
    /// The last day on which it holds, in UTC.
    pub expires: Option<Date>,
}

/// A project's waiver blocks. They may be as many as its findings, so they are indexed by address.
#[derive(Default)]
pub struct WaiverBlocks {
    /// In the order written.
    pub all: Vec<WaiverBlock>,
    /// Indexes into `all`, by the text before the first `*` of the waiver's address.
    indexes_by_prefix: FxHashMap<Str, Vec<usize>>,
    prefix_lengths: BTreeSet<usize>,
}

impl WaiverBlocks {
    pub fn new(all: Vec<WaiverBlock>) -> WaiverBlocks {
        let mut indexes_by_prefix = FxHashMap::<Str, Vec<usize>>::default();
        let mut prefix_lengths = BTreeSet::new();
        for (index, waiver) in all.iter().enumerate() {
            let prefix = waiver.address.as_ref().map_or("", Pattern::fixed_prefix);
            indexes_by_prefix.entry(prefix.into()).or_default().push(index);
            prefix_lengths.insert(prefix.len());
        }
        WaiverBlocks { all, indexes_by_prefix, prefix_lengths }
    }

    /// The waivers that match a finding, expired or not, in the order written.
    pub fn matching(&self, finding: &Finding) -> Vec<&WaiverBlock> {
        let address = finding.address.as_deref().unwrap_or_default();
        let mut matching = Vec::new();
        for &length in &self.prefix_lengths {
            if let Some(prefix) = address.get(..length)
                && let Some(indexes) = self.indexes_by_prefix.get(prefix)
            {
                matching.extend(indexes.iter().map(|&index| &self.all[index]).filter(|waiver| waiver.matches(finding)));
            }
        }
        matching.sort_by_key(|waiver| waiver.header);
        matching
    }
}

impl WaiverBlock {
    pub fn read(settings: SettingsBody, block: &Block, declared: &[Environment]) -> Result<WaiverBlock, Fault> {
        let header = block.header();
        let environments = environment_patterns(settings, declared)?;
        let label = block.labels.first().unwrap_or(&block.kind);
        let rule = rule_pattern(&label.text, label.span)?;
        let address = settings.text("address")?.map(|address| Pattern::new(&address.text));
        let Some(reason) = settings.text("reason")? else {
            return Err(Fault::new(header, "a waiver needs a reason"));
        };
        let expires = settings.get("expires", "a date, such as \"2030-01-31\"", as_date)?;
        Ok(WaiverBlock { header, rule, address, environments, reason: reason.text, expires })
    }

    pub fn holds_in(&self, environment: Option<&Str>) -> bool {
        if self.environments.is_empty() {
            return true;
        }
        let Some(name) = environment else { return false };
        self.environments.iter().any(|pattern| pattern.matches(name))
    }

    fn matches(&self, finding: &Finding) -> bool {
        if !self.rule.matches_rule(&finding.rule) || !self.holds_in(finding.environment.as_ref()) {
            return false;
        }
        match &self.address {
            Some(pattern) => pattern.covers(&finding.address.clone().unwrap_or_default()),
            None => true,
        }
    }

    /// `now` is in seconds since 1970.
    pub fn has_expired(&self, now: i64) -> bool {
        match self.expires.and_then(Date::next_day) {
            Some(day_after) => now >= day_after.midnight().assume_utc().unix_timestamp(),
            None => false,
        }
    }
}

/// Reads `environments`. Each pattern in it must match a declared environment.
fn environment_patterns(settings: SettingsBody, declared: &[Environment]) -> Result<Vec<Pattern>, Fault> {
    let Some(list) = settings.body.expr("environments") else { return Ok(Vec::new()) };
    let names: Vec<&str> = declared.iter().filter_map(|environment| environment.name.as_deref()).collect();
    let mut patterns = Vec::new();
    for written in settings.texts("environments")? {
        let pattern = Pattern::new(&written.text);
        if !names.iter().any(|name| pattern.matches(name)) {
            return Err(Fault::new(written.span, "there is no such environment").help(suggestion(&written.text, names)));
        }
        patterns.push(pattern);
    }
    if patterns.is_empty() {
        return Err(Fault::new(list.span, "name an environment, or leave this out to mean all of them"));
    }
    Ok(patterns)
}

fn as_date(value: &Value) -> Option<Date> {
    let parts: Vec<&str> = value.as_str()?.split('-').collect();
    let [year, month, day] = parts[..] else { return None };
    if year.len() != 4 {
        return None;
    }
    let month = Month::try_from(month.parse::<u8>().ok()?).ok()?;
    Date::from_calendar_date(year.parse().ok()?, month, day.parse().ok()?).ok()
}
