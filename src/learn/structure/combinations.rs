//! Drawing out the errors that name combinations.

use std::collections::BTreeSet;

use super::Survey;
use super::rules::Rule;
use crate::knowledge::Flags;
use crate::learn::Draft;
use crate::learn::paths::{self, Path};
use crate::learn::subsets::separating_subsets;

impl Survey<'_> {
    /// Finds what each block needs, and what each thing in it needs.
    pub(super) fn find_demands(&mut self) {
        for block in self.blocks.clone() {
            // In SDKv2, a combination cannot reach into a block that repeats.
            let can_have_combinations = !self.is_sdk || paths::is_single(self.root, &block, 0);
            let hides_requirements = paths::is_in_attribute_that_takes_blocks(self.root, &block);
            if can_have_combinations || hides_requirements {
                self.gather(|survey| survey.draft_with([&block]));
            }
            if can_have_combinations {
                self.find_partners(&block);
            }
        }
    }

    /// Asks so that each item of a block is, at some time, set without each other one.
    fn find_partners(&mut self, block: &Path) {
        let is_required =
            |item: &Path| paths::attribute_at(self.root, item).is_some_and(|it| it.flags.contains(Flags::REQUIRED));
        let (required, optional): (Vec<Path>, Vec<Path>) = self.items(block).into_iter().partition(is_required);
        for subset in separating_subsets(optional.len()) {
            self.gather(|survey| {
                let mut draft = survey.draft_with([block]);
                for item in required.iter().chain(subset.iter().map(|&position| &optional[position])) {
                    survey.samples.add(&mut draft, survey.root, item, 0);
                }
                draft
            });
        }
    }

    /// Sets everything. A conflict hides others, so each that is found is then taken away in turn.
    pub(super) fn find_conflicts(&mut self) {
        self.gather(Survey::everything);
        let mut done = BTreeSet::new();
        while let Some(focus) = self.next_with_rivals(&done) {
            let may_hide_others = self.is_sdk || paths::nested_at(self.root, &focus).is_some();
            while may_hide_others && self.gather(|survey| survey.without_rivals(survey.everything(), &focus)) {}
            if self.is_sdk && self.rules.0.iter().any(|rule| rule.paths().len() > 1 && is_needed_by(rule, &focus)) {
                self.gather(|survey| survey.draft_with([&focus]));
            }
            done.insert(focus);
        }
    }

    fn next_with_rivals(&self, done: &BTreeSet<Path>) -> Option<Path> {
        let groups = self.rules.0.iter().filter(|rule| matches!(rule, Rule::AtMostOne(_)));
        groups.flat_map(Rule::paths).find(|member| !done.contains(*member)).cloned()
    }

    /// Notes the rules that the answer to a draft claims. True if one is new.
    fn gather(&mut self, make_draft: impl Fn(&Self) -> Draft) -> bool {
        let known = self.rules.0.len();
        let mut answer = self.ask(&make_draft(self));
        if answer.as_ref().is_some_and(|answer| answer.has_better_samples) {
            answer = self.ask(&make_draft(self));
        }
        if let Some(answer) = answer {
            self.rules.0.extend(answer.claims.rules().cloned());
        }
        self.rules.0.len() > known
    }
}

/// True for a member of "exactly one of", whose error hides that the member lacks its partners.
fn is_needed_by(rule: &Rule, path: &Path) -> bool {
    matches!(rule, Rule::AtLeastOne { paths, .. } if paths.contains(path))
}
