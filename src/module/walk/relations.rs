//! Checking the arguments of a block that exclude, need or replace each other.

use super::visit::Visit;
use crate::finding::{Certainty, Finding, Severity};
use crate::rules::terraform;
use crate::schema::{Demand, Relation};
use crate::source::{Span, Str};
use crate::suggest::did_you_mean;
use crate::value::Value;

impl Visit<'_> {
    /// Checks an evaluated block. `place_of` tells where a name is written in it.
    pub fn check_relation(&self, relation: &Relation, block: &Value, place_of: impl Fn(&Str) -> Span) {
        // The provider sees a dynamic block only once it is made, and looks into no nested block with an unknown in it.
        let is_nested = block.origin != self.visited_item().header();
        let is_checked_later = is_nested && !block.is_wholly_known();
        if self.is_tentative || self.module().is_damaged || (is_checked_later && !self.is_planning()) {
            return;
        }
        let breach = match &relation.demand {
            Demand::AtMostOne => conflict(relation, block, place_of),
            Demand::AtLeastOne => absence(relation, block),
            Demand::ReplacedBy(successor) => self.replaced_argument(relation, successor, block, place_of),
        };
        let Some(mut finding) = breach else { return };
        // A note is about the source, so it is reported once for the block, not for each instance.
        let address =
            if finding.severity() == Severity::Note { self.config().address(self.node()) } else { self.address() };
        if finding.is_error()
            && let Some(reason) = reason_it_may_pass(relation, is_checked_later)
        {
            finding = finding.certainty(Certainty::Likely).help(reason);
        }
        self.report(finding.span, finding.address(address));
    }

    fn replaced_argument(
        &self,
        relation: &Relation,
        successor: &Str,
        block: &Value,
        place_of: impl Fn(&Str) -> Span,
    ) -> Option<Finding> {
        let has_successor = block.get(successor).is_some_and(|value| !value.is_null());
        if has_successor || relation.only_in.is_some() || !self.is_planning() || self.is_in_installed_module() {
            return None;
        }
        let names = surely_set_names(relation, block);
        let first = names.first()?;
        let message = format!("\"{successor}\" has replaced {}", quoted(names.iter().copied(), ", "));
        Some(Finding::new(terraform::DEPRECATED, place_of(first), message).level(Severity::Note))
    }
}

fn conflict(relation: &Relation, block: &Value, place_of: impl Fn(&Str) -> Span) -> Option<Finding> {
    let names = surely_set_names(relation, block);
    let [first, second, ..] = names[..] else { return None };
    // A provider passes over a value that has an unknown part, but still sees it when it checks another.
    if !names.iter().any(|name| block.get(name).is_some_and(Value::is_wholly_known)) {
        return None;
    }
    let message = format!("\"{second}\" cannot be given together with \"{first}\"");
    Some(Finding::new(terraform::SCHEMA, place_of(second), message).related(place_of(first), "given here"))
}

fn absence(relation: &Relation, block: &Value) -> Option<Finding> {
    if relation.names.iter().any(|name| block.get(name).is_some_and(may_be_set)) {
        return None;
    }
    let written_names = block.as_entries().unwrap_or_default().iter().map(|(name, _)| name);
    let other_names = written_names.filter(|name| !relation.names.contains(name)).map(Str::as_str);
    // A misspelt name has a finding of its own.
    if relation.names.iter().any(|name| did_you_mean(name, other_names.clone()).is_some()) {
        return None;
    }
    Some(Finding::new(terraform::SCHEMA, block.origin, format!("{} is required", quoted(&relation.names, " or "))))
}

fn reason_it_may_pass(relation: &Relation, is_checked_later: bool) -> Option<String> {
    match &relation.only_in {
        Some(versions) => Some(format!("the provider refuses this in versions {versions}, and its version is open")),
        None if is_checked_later => Some("the provider refuses this once every value in the block is known".into()),
        None => None,
    }
}

/// Null and an empty list of blocks count as not set. An unknown may be either.
fn may_be_set(value: &Value) -> bool {
    !value.is_null() && value.as_items().is_none_or(|items| !items.is_empty())
}

/// Those of a relation's names that the block is sure to set.
fn surely_set_names<'r>(relation: &'r Relation, block: &Value) -> Vec<&'r Str> {
    let is_surely_set = |value: &Value| may_be_set(value) && value.is_known() && !value.has_uncertain_type();
    relation.names.iter().filter(|name| block.get(name).is_some_and(is_surely_set)).collect()
}

fn quoted<'a>(names: impl IntoIterator<Item = &'a Str>, separator: &str) -> String {
    let names: Vec<String> = names.into_iter().map(|name| format!("\"{name}\"")).collect();
    names.join(separator)
}
