//! The sizes of lists, sets and maps, and the counts of blocks that the framework keeps in validators.

use std::collections::{BTreeMap, BTreeSet};

use super::Survey;
use super::claims::Claim;
use crate::knowledge::Nesting;
use crate::learn::Draft;
use crate::learn::paths::{self, Path};

/// A limit is found only if a probe goes beyond it, and a probe's cost grows with its size.
const MANY_ELEMENTS: usize = 51;
const MANY_BLOCKS: usize = 11;

/// How many elements or blocks to put at each of several paths.
type Counts = BTreeMap<Path, usize>;

/// What makes the elements of a probe differ.
#[derive(Clone, Copy)]
enum Filling {
    Samples,
    /// For the framework's types, which have few valid values and refuse the others before they are counted.
    Unknowns,
}

impl Survey<'_> {
    pub(super) fn learn_sizes(&mut self) {
        for block in self.blocks.clone() {
            let collections = self.items(&block).into_iter().filter(|item| self.may_hide_size(item)).collect();
            let groups = if self.is_sdk { self.rules.compatible_groups(collections) } else { vec![collections] };
            for group in groups.into_iter().filter(|group| !group.is_empty()) {
                self.learn_sizes_of(&group);
            }
        }
    }

    fn may_hide_size(&self, path: &Path) -> bool {
        let nesting = paths::nested_at(self.root, path).map(|nested| (nested.nesting, nested.most));
        let Some(attribute) = paths::attribute_at(self.root, path) else {
            return !self.is_sdk && matches!(nesting, Some((Nesting::List | Nesting::Set, None)));
        };
        let ty = paths::type_of(attribute);
        let has_objects = nesting.is_some_and(|(nesting, _)| nesting != Nesting::Single);
        has_objects || ty[0] == "list" || ty[0] == "set" || (ty[0] == "map" && !self.is_sdk)
    }

    fn learn_sizes_of(&mut self, group: &[Path]) {
        let (mut few, mut many) = (Counts::new(), Counts::new());
        for path in group {
            let has_blocks = paths::nested_at(self.root, path).is_some();
            many.insert(path.clone(), if has_blocks { MANY_BLOCKS } else { MANY_ELEMENTS });
            // To the framework, no blocks are a null, which has no size.
            if paths::attribute_at(self.root, path).is_some() {
                few.insert(path.clone(), 0);
            }
        }
        let mut filling = Filling::Samples;
        if !self.is_sdk && self.ask(&self.draft_of(&many, filling)).is_none_or(|answer| answer.has_refusal_by_type) {
            filling = Filling::Unknowns;
        }

        let claims = self.size_claims(&few, filling).unwrap_or_default();
        let least =
            claims.iter().filter_map(|it| if let Claim::Least(at, size) = it { Some((at, *size)) } else { None });
        for (path, least) in self.confirmed(least, filling, |least| least.checked_sub(1)) {
            paths::update_attribute(self.root, &path, |attribute| attribute.least = least);
        }

        let claims = self.size_claims(&many, filling).unwrap_or_default();
        let most = claims.iter().filter_map(|it| if let Claim::Most(at, size) = it { Some((at, *size)) } else { None });
        for (path, most) in self.confirmed(most, filling, |most| (most < MANY_ELEMENTS).then_some(most + 1)) {
            paths::update_block(self.root, paths::parent(&path), |block| {
                let name = &path[path.len() - 1];
                if let Some(attribute) = block.attributes.get_mut(name) {
                    attribute.most = Some(most);
                } else if let Some(nested) = block.blocks.get_mut(name) {
                    nested.most = Some(most);
                }
            });
        }
    }

    /// The bounds that are accepted, while one step beyond them is refused.
    fn confirmed<'c>(
        &mut self,
        bounds: impl Iterator<Item = (&'c Path, usize)>,
        filling: Filling,
        beyond: fn(usize) -> Option<usize>,
    ) -> Counts {
        let (mut at_bounds, mut beyond_bounds) = (Counts::new(), Counts::new());
        let mut ambiguous = BTreeSet::new();
        for (path, bound) in bounds {
            let Some(beyond) = beyond(bound) else { continue };
            beyond_bounds.insert(path.clone(), beyond);
            // Two bounds on one side are alternatives.
            if at_bounds.insert(path.clone(), bound).is_some() {
                ambiguous.insert(path);
            }
        }
        let (Some(at), Some(beyond)) =
            (self.size_claims(&at_bounds, filling), self.size_claims(&beyond_bounds, filling))
        else {
            return Counts::new();
        };
        let is_refused = |claims: &[Claim], path: &Path| claims.iter().any(|claim| sized_path(claim) == Some(path));
        at_bounds.retain(|path, _| !ambiguous.contains(path) && !is_refused(&at, path) && is_refused(&beyond, path));
        at_bounds
    }

    /// What the provider claims of the sizes at these paths.
    fn size_claims(&mut self, counts: &Counts, filling: Filling) -> Option<Vec<Claim>> {
        if counts.is_empty() {
            return Some(Vec::new());
        }
        let answer = self.ask(&self.draft_of(counts, filling))?;
        let is_asked = |claim: &&Claim| sized_path(claim).is_some_and(|path| counts.contains_key(path));
        Some(answer.claims.all.iter().filter(is_asked).cloned().collect())
    }

    fn draft_of(&self, counts: &Counts, filling: Filling) -> Draft {
        let variant = match filling {
            Filling::Samples => Some(0),
            Filling::Unknowns => None,
        };
        let mut draft = self.draft_with(counts.keys());
        for (path, &count) in counts {
            if let Some((name, parents)) = path.split_last()
                && let Some(block) = paths::block_at(self.root, parents)
            {
                draft.block_mut(parents).parts.insert(name.clone(), self.samples.part(block, path, count, variant));
            }
        }
        draft
    }
}

fn sized_path(claim: &Claim) -> Option<&Path> {
    match claim {
        Claim::Least(path, _) | Claim::Most(path, _) => Some(path),
        _ => None,
    }
}
