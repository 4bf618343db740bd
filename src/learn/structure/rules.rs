//! Combinations with paths from the top of a type, and the drafts that keep to them.

use std::collections::BTreeSet;

use crate::knowledge::{BlockFacts, Combination};
use crate::learn::draft::{Draft, Given};
use crate::learn::paths::{self, Path};
use crate::learn::samples::Samples;
use crate::source::Str;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rule {
    AtMostOne(BTreeSet<Path>),
    /// `when` is an attribute or a block. If it is empty, the rule always holds.
    AtLeastOne {
        paths: BTreeSet<Path>,
        when: Path,
    },
}

impl Rule {
    pub fn paths(&self) -> &BTreeSet<Path> {
        let (Rule::AtMostOne(paths) | Rule::AtLeastOne { paths, .. }) = self;
        paths
    }

    /// True if whatever breaks `other` breaks this rule too.
    pub fn covers(&self, other: &Rule) -> bool {
        match (self, other) {
            (Rule::AtMostOne(group), Rule::AtMostOne(other_group)) => group.is_superset(other_group),
            (Rule::AtLeastOne { paths, when }, Rule::AtLeastOne { paths: other_paths, when: other_when }) => {
                paths == other_paths && other_when.starts_with(when)
            }
            _ => false,
        }
    }

    /// The closest block that holds all that the rule is about.
    pub fn home(&self) -> Path {
        let parents = self.paths().iter().map(|path| paths::parent(path));
        let home = parents.reduce(paths::common_start).unwrap_or_default();
        match self {
            Rule::AtMostOne(_) => home.into(),
            Rule::AtLeastOne { when, .. } => paths::common_start(home, when).into(),
        }
    }

    /// The rule as its home keeps it.
    pub fn to_combination(&self) -> Combination {
        let depth = self.home().len();
        let relative = |path: &Path| Str::from(path[depth..].join("."));
        let paths = self.paths().iter().map(relative).collect();
        match self {
            Rule::AtMostOne(_) => Combination::AtMostOne(paths),
            Rule::AtLeastOne { when, .. } => {
                Combination::AtLeastOne { paths, when: if when.len() > depth { Some(relative(when)) } else { None } }
            }
        }
    }

    fn from_combination(combination: &Combination, home: &[Str]) -> Rule {
        let absolute = |path: &Str| home.iter().cloned().chain(path.split('.').map(Str::from)).collect::<Path>();
        match combination {
            Combination::AtMostOne(paths) => Rule::AtMostOne(paths.iter().map(absolute).collect()),
            Combination::AtLeastOne { paths, when } => Rule::AtLeastOne {
                paths: paths.iter().map(absolute).collect(),
                when: when.as_ref().map_or_else(|| home.into(), absolute),
            },
        }
    }
}

#[derive(Default)]
pub struct Rules(pub BTreeSet<Rule>);

impl Rules {
    /// Those that have been learnt of the blocks on the way to a path.
    pub fn along(root: &BlockFacts, path: &[Str]) -> Rules {
        let mut rules = Rules::default();
        for depth in 0..=path.len() {
            if let Some(block) = paths::block_at(root, &path[..depth]) {
                rules.0.extend(block.combinations.iter().map(|it| Rule::from_combination(it, &path[..depth])));
            }
        }
        rules
    }

    /// What may not be set together with a path, or with a block around it.
    pub fn rivals(&self, path: &[Str]) -> Vec<&Path> {
        let mut rivals = Vec::new();
        for rule in &self.0 {
            if let Rule::AtMostOne(group) = rule
                && group.iter().any(|member| path.starts_with(member))
            {
                rivals.extend(group.iter().filter(|member| !path.starts_with(member)));
            }
        }
        rivals
    }

    /// What must be set together with a path, or with a block around it.
    pub fn partners(&self, path: &[Str]) -> Vec<&Path> {
        let mut partners = Vec::new();
        for rule in &self.0 {
            if let Rule::AtLeastOne { paths, when } = rule
                && paths.len() == 1
                && path.starts_with(when)
            {
                // What a block needs inside itself hides nothing if it is left out.
                partners.extend(paths.iter().filter(|partner| !partner.starts_with(when)));
            }
        }
        partners
    }

    /// Sets a path and its partners, without which the older library would not look at it.
    pub fn add_with_partners(&self, draft: &mut Draft, root: &BlockFacts, samples: &Samples, path: &[Str]) {
        samples.add(draft, root, path, 0);
        for partner in self.partners(path) {
            samples.add(draft, root, partner, 0);
        }
    }

    /// Divides paths into groups that can each be set at once, with their partners.
    pub fn compatible_groups(&self, paths: Vec<Path>) -> Vec<Vec<Path>> {
        #[derive(Default)]
        struct Group<'a> {
            members: Vec<Path>,
            set: Vec<Path>,
            forbidden: Vec<&'a Path>,
        }
        let mut groups: Vec<Group> = Vec::new();
        for path in paths {
            let rivals = self.rivals(&path);
            let mut needed: Vec<Path> = self.partners(&path).into_iter().cloned().collect();
            needed.push(path.clone());
            let fits = |group: &Group| !any_within(&needed, &group.forbidden) && !any_within(&group.set, &rivals);
            let position = groups.iter().position(fits).unwrap_or(groups.len());
            if position == groups.len() {
                groups.push(Group::default());
            }
            groups[position].members.push(path);
            groups[position].set.extend(needed);
            groups[position].forbidden.extend(rivals);
        }
        groups.into_iter().map(|group| group.members).collect()
    }
}

fn any_within(paths: &[Path], outer_paths: &[&Path]) -> bool {
    outer_paths.iter().any(|outer| paths.iter().any(|path| path.starts_with(outer)))
}

/// The other attributes and blocks that `draft_for` sets.
pub fn partners_of(root: &BlockFacts, path: &[Str]) -> Vec<Path> {
    let rules = Rules::along(root, path);
    rules.partners(path).into_iter().filter(|partner| !path.starts_with(partner)).cloned().collect()
}

/// The draft in which the provider looks at the attribute at a path, once that is set. It has the blocks around the
/// attribute, and the partners that they and it need. These have made-up values, which the provider may refuse.
pub fn draft_for(root: &BlockFacts, path: &[Str]) -> Draft {
    let mut draft = Draft::default();
    Rules::along(root, path).add_with_partners(&mut draft, root, &Samples::default(), path);
    draft.set(path, Given::Null);
    draft
}
