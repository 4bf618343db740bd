//! Checking the arguments of a block that exclude or need each other.
//!
//! Null is absent, and so is a kind of block of which there is none. `""`, `false` and `[]` are set.

use super::provider_checks::{Refusal, Timing};
use super::visit::Visit;
use super::written_object::{Place, WrittenObject, is_misspelt, unknown_names};
use crate::schema::{Demand, Relation};
use crate::source::{Str, Tier};
use crate::value::{Marks, Value};

/// What a block has at one of a relation's paths.
enum Presence {
    Absent,
    /// Its parts may be unknown.
    Known(Value),
    /// An argument that Terraform does not know either.
    Unknown(Value),
    /// Terraform may find it set, or absent.
    Uncertain,
}

/// A path that a block sets.
struct Setting<'r> {
    path: &'r str,
    value: Value,
    place: Place,
}

impl Visit<'_> {
    /// The timing is `None` at the top of a block.
    pub fn check_relation(&self, relation: &Relation, block: &WrittenObject, outer_timing: Option<Timing>) {
        let cause = match &relation.when {
            None => None,
            Some(path) => match self.setting_that_needs_others(block, path, outer_timing) {
                None => return,
                setting => setting,
            },
        };
        let breach = match &relation.demand {
            Demand::AtMostOne => self.conflict(relation, block),
            Demand::AtLeastOne => self.absence(relation, block, cause),
            Demand::ReplacedBy(_) => None,
        };
        let Some((mut refusal, timing)) = breach else { return };
        if let Some(versions) = &relation.only_in {
            let reason = format!("the provider refuses this in versions {versions}, and its version is open");
            refusal.finding = refusal.finding.only_likely(&reason);
            refusal.doubt = None;
        }
        self.report_refusal(refusal, outer_timing.unwrap_or(timing));
    }

    /// The legacy SDK wants the partners of an unknown argument, even if that turns out to be null.
    fn setting_that_needs_others<'r>(
        &self,
        block: &WrittenObject,
        path: &'r str,
        outer_timing: Option<Timing>,
    ) -> Option<Setting<'r>> {
        let is_at_top = outer_timing.is_none() && !path.contains('.');
        match presence(block, path) {
            Presence::Known(value) => Some(setting(block, path, value)),
            Presence::Unknown(value) if self.uses_legacy_sdk && is_at_top => Some(setting(block, path, value)),
            _ => None,
        }
    }

    fn conflict(&self, relation: &Relation, block: &WrittenObject) -> Option<(Refusal<'_>, Timing)> {
        let mut settings = Vec::new();
        for path in &relation.names {
            if let Presence::Known(value) = presence(block, path) {
                settings.push(setting(block, path, value));
            }
        }
        // The one to blame is one that an input sets, or else the one that is written last.
        settings.sort_by_key(|setting| (setting.value.origin.is_in(Tier::Input), setting.place.name));
        let [first, .., last] = &settings[..] else { return None };
        let message = format!("\"{}\" cannot be given together with \"{}\"", last.path, first.path);
        let mut refusal = Refusal::of_setting(message, last.place, &last.value, self.doubts.of_rules);
        refusal.finding = refusal.finding.related(first.place.name, "given here");
        // It may conflict with several others, but leaving it out mends all that.
        refusal.wording = "conflict".into();

        // A provider passes over a value that has an unknown part, but still sees it when it checks another.
        // It does not where it demands exactly one of them.
        let (one, other) = (timing_at(block, first.path), timing_at(block, last.path));
        let is_exactly_one = block.schema.relations.iter().any(|it| demands_one_of(it, first.path, last.path));
        Some((refusal, if is_exactly_one { one.max(other) } else { one.min(other) }))
    }

    fn absence(
        &self,
        relation: &Relation,
        block: &WrittenObject,
        cause: Option<Setting>,
    ) -> Option<(Refusal<'_>, Timing)> {
        if self.may_read_environment() && cause.is_none() || self.awaits_caller() {
            return None;
        }
        if !relation.names.iter().all(|path| matches!(presence(block, path), Presence::Absent)) {
            return None;
        }
        if relation.names.iter().any(|path| self.may_be_set_under_another_name(block, path)) {
            return None;
        }
        let nested_paths = relation.names.iter().chain(&relation.when).filter(|path| path.contains('.'));
        let timing = nested_paths.map(|path| timing_at(block, path)).max().unwrap_or(Timing::AtOnce);
        let choices = quoted_choices(&relation.names);
        let refusal = match cause {
            Some(Setting { path, value, place }) => {
                let message = format!("{choices} is required when \"{path}\" is given");
                Refusal::of_setting(message, place, &value, self.doubts.of_rules)
            }
            None => {
                let place = Place { name: block.place(), code: block.place() };
                Refusal::of_setting(format!("{choices} is required"), place, &block.value, self.doubts.of_rules)
            }
        };
        Some((refusal, timing))
    }

    /// A misspelt name has a finding of its own, and a newer release may offer one more choice.
    fn may_be_set_under_another_name(&self, block: &WrittenObject, path: &str) -> bool {
        let (holder, rest) = block.follow(path);
        if self.doubts.of_schema.is_some_and(|doubt| doubt.may_have_other_names) {
            return unknown_names(&holder.value, holder.schema).next().is_some();
        }
        is_misspelt(first_name(rest), &holder.value, holder.schema)
    }
}

fn presence(block: &WrittenObject, path: &str) -> Presence {
    let (holder, rest) = block.follow(path);
    let name = first_name(rest);
    let value = holder.get(name);
    if value.as_ref().unwrap_or(&holder.value).marks.contains(Marks::INEXACT) {
        return Presence::Uncertain;
    }
    let Some(value) = value.filter(|value| !holder.is_absent(name, value)) else { return Presence::Absent };
    if name != rest {
        // The path goes on, and there is no block that is certain to be there.
        return if value.as_items().is_some_and(<[Value]>::is_empty) { Presence::Absent } else { Presence::Uncertain };
    }
    if value.is_known() {
        return Presence::Known(value);
    }
    let is_argument = holder.schema.attributes.get(name).is_some_and(|attribute| !attribute.takes_blocks);
    if is_argument && !value.marks.intersects(Marks::UNCERTAIN) {
        Presence::Unknown(value)
    } else {
        Presence::Uncertain
    }
}

fn setting<'r>(block: &WrittenObject, path: &'r str, value: Value) -> Setting<'r> {
    let (holder, name) = block.follow(path);
    Setting { path, value, place: holder.place_of(name) }
}

/// When the provider looks at what lies at a path from the top of a block.
fn timing_at(block: &WrittenObject, path: &str) -> Timing {
    block.value.get(first_name(path)).map_or(Timing::AtOnce, Timing::of)
}

fn demands_one_of(relation: &Relation, one: &str, other: &str) -> bool {
    let has = |path: &str| relation.names.iter().any(|name| name == path);
    relation.demand == Demand::AtLeastOne && has(one) && has(other)
}

fn first_name(path: &str) -> &str {
    path.split('.').next().unwrap_or(path)
}

fn quoted_choices(paths: &[Str]) -> String {
    let quoted: Vec<String> = paths.iter().map(|path| format!("\"{path}\"")).collect();
    match quoted.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} or {last}", others.join(", ")),
        _ => quoted.concat(),
    }
}
