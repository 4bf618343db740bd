//! Which attributes replace a resource when they change. Many are changed in one plan, which names those to blame.

use super::Planner;
use crate::knowledge::Flags;
use crate::learn::Draft;
use crate::learn::paths::{self, Path};

/// How many times to halve a group of attributes that the provider will not plan together.
const MOST_HALVINGS: usize = 3;

impl Planner<'_> {
    pub(super) fn learn_replacement(&mut self) {
        let mut attributes = Vec::new();
        for path in self.blocks.iter().filter(|path| !paths::is_timeouts(path)) {
            for (name, facts) in paths::block_at(self.root, path).iter().flat_map(|block| &block.attributes) {
                if paths::can_be_set(facts) && !facts.flags.contains(Flags::WRITE_ONLY) {
                    attributes.push(paths::joined(path, name));
                }
            }
        }
        attributes.sort();
        for path in self.blamed_among(&attributes, MOST_HALVINGS) {
            paths::update_attribute(self.root, &path, |attribute| attribute.flags |= Flags::FORCES_REPLACEMENT);
        }
    }

    fn blamed_among(&mut self, attributes: &[Path], halvings_left: usize) -> Vec<Path> {
        let Some(mut blamed) = self.blamed_for_change(attributes, 1) else {
            if halvings_left == 0 || attributes.len() < 2 {
                return Vec::new();
            }
            let (first, second) = attributes.split_at(attributes.len() / 2);
            return [self.blamed_among(first, halvings_left - 1), self.blamed_among(second, halvings_left - 1)]
                .concat();
        };
        blamed.retain(|path| attributes.contains(path));
        if !blamed.is_empty() {
            // A made-up state can get an attribute blamed that has not changed.
            let Some(always_blamed) = self.blamed_for_change(attributes, 0) else { return Vec::new() };
            blamed.retain(|path| !always_blamed.contains(path));
        }
        blamed
    }

    /// Changes the attributes from their first samples to this variant.
    fn blamed_for_change(&mut self, attributes: &[Path], variant: usize) -> Option<Vec<Path>> {
        let drafts = |it: &Self| (Some(it.draft_setting(attributes, 0)), it.draft_setting(attributes, variant));
        Some(self.plan(drafts)?.1.replaced_by)
    }

    fn draft_setting(&self, attributes: &[Path], variant: usize) -> Draft {
        let mut draft = Draft::default();
        for path in attributes {
            self.samples.add(&mut draft, self.root, path, variant);
        }
        self.add_required(&mut draft);
        draft
    }
}
