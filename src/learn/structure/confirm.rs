//! Confirming the rules that messages claim, and keeping those that hold.

use super::Survey;
use super::claims::Claim;
use super::rules::Rule;
use crate::knowledge::{BlockFacts, Combination, Flags, Subject};
use crate::learn::draft::{Draft, Given, Part};
use crate::learn::paths::{self, Path};

impl Survey<'_> {
    pub(super) fn confirm_rules(&mut self) {
        let mut candidates: Vec<Rule> = self.rules.0.iter().filter_map(|rule| self.as_expressible(rule)).collect();
        // A rule comes before those that it covers, which then need no probes.
        candidates.sort_by_key(|rule| match rule {
            Rule::AtMostOne(group) => usize::MAX - group.len(),
            Rule::AtLeastOne { when, .. } => when.len(),
        });
        let mut confirmed: Vec<Rule> = Vec::new();
        for rule in candidates {
            if !confirmed.iter().any(|known| known.covers(&rule)) && self.holds(&rule) == Some(true) {
                confirmed.push(rule);
            }
        }
        confirmed.sort();
        for rule in confirmed {
            let home = rule.home();
            let is_in_attribute = paths::is_in_attribute_that_takes_blocks(self.root, &home);
            paths::update_block(self.root, &home, |block| keep(block, rule.to_combination(), is_in_attribute));
        }
    }

    /// The rule, or a weaker one, if the facts can say it: their paths lead only through blocks that do not repeat.
    fn as_expressible(&self, rule: &Rule) -> Option<Rule> {
        let is_reachable =
            |rule: &Rule, path: &Path| paths::is_single(self.root, paths::parent(path), rule.home().len());
        let has_reachable_paths = |rule: &Rule| rule.paths().iter().all(|path| is_reachable(rule, path));
        match rule {
            Rule::AtMostOne(_) => has_reachable_paths(rule).then(|| rule.clone()),
            // The environment may supply what a provider's own block leaves out.
            Rule::AtLeastOne { .. } if self.id.subject == Subject::Provider => None,
            Rule::AtLeastOne { when, .. } if has_reachable_paths(rule) && is_reachable(rule, when) => {
                Some(rule.clone())
            }
            Rule::AtLeastOne { paths, when } => {
                let inner_block = Rule::AtMostOne(paths.clone()).home();
                let is_inside = inner_block.starts_with(when);
                let weaker = Rule::AtLeastOne { paths: paths.clone(), when: inner_block };
                (is_inside && has_reachable_paths(&weaker)).then_some(weaker)
            }
        }
    }

    fn holds(&mut self, rule: &Rule) -> Option<bool> {
        let claim = Claim::Rule(rule.clone());
        let (accepted, refused) = self.drafts_on_each_side(rule)?;
        if self.draws(&accepted, &claim)? || !self.draws(&self.after(&accepted, &refused, &rule.home()), &claim)? {
            return Some(false);
        }
        if self.is_sdk { Some(true) } else { self.draws(&self.among_other_values(rule), &claim) }
    }

    /// A draft that keeps to a rule, and one that breaks it.
    fn drafts_on_each_side(&self, rule: &Rule) -> Option<(Draft, Draft)> {
        let first = rule.paths().first()?;
        match rule {
            Rule::AtMostOne(group) => Some((self.draft_with([first]), self.draft_with([first, group.last()?]))),
            Rule::AtLeastOne { paths, when } => {
                let mut refused = self.draft_with([when]);
                for path in paths {
                    refused.set(path, Given::Null);
                }
                Some((self.draft_with([when, first]), refused))
            }
        }
    }

    /// The refused draft, with the accepted one's block before its own wherever blocks may repeat. A rule that is only
    /// about the first of several blocks, or about all of them together, is not broken by that.
    fn after(&self, accepted: &Draft, refused: &Draft, home: &Path) -> Draft {
        let (mut accepted, mut draft) = (accepted.clone(), refused.clone());
        for depth in (0..home.len()).rev() {
            let path = &home[..=depth];
            if !paths::is_single(self.root, path, depth)
                && let Some(Part::Blocks(blocks)) = draft.block_mut(&home[..depth]).parts.get_mut(&home[depth])
            {
                blocks.insert(0, accepted.block_mut(path).clone());
            }
        }
        draft
    }

    /// A draft that breaks a rule with other values, and with all else set. It shows a rule that has exceptions.
    fn among_other_values(&self, rule: &Rule) -> Draft {
        let mut draft = self.draft_with([&rule.home()]);
        let mut set = self.items(&rule.home());
        match rule {
            Rule::AtMostOne(group) => set.extend(group.iter().cloned()),
            Rule::AtLeastOne { when, .. } => set.push(when.clone()),
        }
        for path in set {
            self.samples.add(&mut draft, self.root, &path, 1);
        }
        if let Rule::AtLeastOne { paths, .. } = rule {
            for path in paths {
                draft.set(path, Given::Null);
            }
        }
        for path in rule.paths() {
            draft = self.without_rivals(draft, paths::parent(path));
        }
        draft
    }
}

/// One block or member that is always needed is kept as a schema would have said it.
fn keep(block: &mut BlockFacts, combination: Combination, is_in_attribute: bool) {
    if let Combination::AtLeastOne { paths, when: None } = &combination
        && let [name] = &paths[..]
    {
        if let Some(nested) = block.blocks.get_mut(name) {
            nested.least = nested.least.max(1);
            return;
        }
        if is_in_attribute && let Some(member) = block.attributes.get_mut(name) {
            member.flags = (member.flags - Flags::OPTIONAL) | Flags::REQUIRED;
            return;
        }
    }
    block.combinations.push(combination);
}
