//! Choosing the learnt releases that stand for the versions of a provider that a root admits.
//!
//! A version that lies between two learnt releases of one major is taken to refuse whatever both of them refuse.

use std::collections::BTreeSet;

use crate::version::{Constraint, Version};

#[derive(Default)]
pub struct Choice {
    /// Positions among the learnt releases. With none, nothing is known of the admitted versions.
    pub releases: BTreeSet<usize>,
    /// Every version that may run is one of `releases`, or lies between two of them that have one major.
    pub is_certain: bool,
}

impl Choice {
    /// `learnt` is in order, from the oldest. `is_last_of_major` is true of a release after which its major ended.
    pub fn new(learnt: &[Version], admitted: &Constraint, is_last_of_major: impl Fn(&Version) -> bool) -> Choice {
        let mut choice = Choice { releases: BTreeSet::new(), is_certain: true };
        // Terraform runs a prerelease only if it is asked for by name.
        let prerelease = admitted.named_prerelease();
        if let Some(position) = learnt.iter().position(|version| Some(version) == prerelease) {
            choice.releases.insert(position);
            return choice;
        }
        choice.is_certain = prerelease.is_none();

        let mut older: Option<usize> = None;
        for position in (0..learnt.len()).filter(|&position| !learnt[position].is_prerelease()) {
            if admitted.allows(&learnt[position]) {
                choice.releases.insert(position);
            }
            choice.add_gap(&Gap { learnt, older, newer: Some(position) }, admitted, &is_last_of_major);
            older = Some(position);
        }
        choice.add_gap(&Gap { learnt, older, newer: None }, admitted, &is_last_of_major);
        choice
    }

    /// Adds the releases on both sides of a gap, if a version in it may run.
    fn add_gap(&mut self, gap: &Gap, admitted: &Constraint, is_last_of_major: &impl Fn(&Version) -> bool) {
        let (older, newer) = (gap.older.map(|at| &gap.learnt[at]), gap.newer.map(|at| &gap.learnt[at]));
        let in_gap = admitted.between(older, newer);
        if let (Some(older), Some(newer)) = (older, newer)
            && older.major() == newer.major()
        {
            if in_gap.is_satisfiable() {
                self.releases.extend(gap.sides());
            }
            return;
        }

        let before_newer_major = newer.map_or(in_gap.clone(), |newer| in_gap.before_major(newer.major()));
        let admits_earlier_major = match older {
            Some(older) if is_last_of_major(older) => before_newer_major.after_major(older.major()).is_satisfiable(),
            _ => before_newer_major.is_satisfiable(),
        };
        if admits_earlier_major {
            self.is_certain = false;
            // Nothing is known of a major that is older than every learnt one.
            if older.is_some() {
                self.releases.extend(gap.sides());
            }
        }

        // With no lock file, `init` takes the newest version that it may. So the first releases of a major, which are
        // often not learnt, matter only if no later one of that major is admitted.
        if let Some(newer) = newer
            && in_gap.in_major(newer.major()).is_satisfiable()
        {
            self.releases.extend(gap.newer);
            if !admitted.in_major(newer.major()).at_least(newer).is_satisfiable() {
                self.is_certain = false;
                self.releases.extend(gap.older);
            }
        }
    }
}

/// The versions between two learnt releases, or before the first, or after the last.
struct Gap<'a> {
    learnt: &'a [Version],
    older: Option<usize>,
    newer: Option<usize>,
}

impl Gap<'_> {
    fn sides(&self) -> impl Iterator<Item = usize> {
        self.older.into_iter().chain(self.newer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_admitted_releases_and_their_neighbours_are_chosen() {
        let names = ["4.0.0", "4.67.0", "5.16.0", "5.100.0", "6.0.0", "6.10.0-beta1", "6.46.0"];
        let learnt = names.map(|name| Version::parse(name).unwrap());
        for (admitted, expected) in [
            ("6.46.0", "certain 6.46.0"),
            ("6.20.0", "certain 6.0.0 6.46.0"),
            ("~> 6.20.0", "certain 6.0.0 6.46.0"),
            ("~> 5.0", "certain 5.16.0 5.100.0"),
            (">= 5.50, < 6.1", "certain 5.16.0 5.100.0 6.0.0 6.46.0"),
            ("~> 5.0, != 5.100.0", "certain 5.16.0 5.100.0"),
            ("6.10.0-beta1", "certain 6.10.0-beta1"),
            ("~> 6.0", "doubtful 6.0.0 6.46.0"),
            ("6.47.0", "doubtful 6.46.0"),
            ("7.1.0", "doubtful 6.46.0"),
            ("5.10.0", "doubtful 4.67.0 5.16.0"),
            ("4.68.0", "doubtful 4.67.0 5.16.0"),
            ("6.20.0-rc1", "doubtful 6.0.0 6.46.0"),
            ("6.0.0-beta1", "doubtful 5.100.0 6.0.0"),
            (">= 3.0, < 4.1", "doubtful 4.0.0 4.67.0"),
            (">= 0", "doubtful 4.0.0 4.67.0 5.16.0 5.100.0 6.0.0 6.46.0"),
            ("~> 3.0", "doubtful"),
        ] {
            let choice = Choice::new(&learnt, &Constraint::parse(admitted).unwrap(), |last| *last == learnt[3]);
            let mut words = vec![if choice.is_certain { "certain" } else { "doubtful" }];
            words.extend(choice.releases.iter().map(|&position| names[position]));
            assert_eq!(words.join(" "), expected, "{admitted}");
        }
    }
}
