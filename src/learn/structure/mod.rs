//! Learns the structure that a schema leaves out: combinations, counts, sizes, and what may not be set.
//!
//! Many things are set at once, to draw out errors. What those claim is kept only if a refused and an accepted probe
//! confirm it.

mod claims;
mod combinations;
mod confirm;
mod flags;
mod rules;
mod sizes;

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use claims::{Claim, Claims};
pub use rules::{Rules, draft_for, partners_of};
use rustc_hash::FxHashMap;

use super::paths::{self, Path};
use super::samples::{Samples, is_refusal_by_type};
use super::{Draft, Given, Plugin, TypeId};
use crate::knowledge::{BlockFacts, Subject};
use crate::source::Str;

/// The framework's time for any question grows with the blocks in the type. So their count, times the count of those that
/// are surveyed, is held to this. It leaves out the deepest blocks of a few huge types.
const FRAMEWORK_EFFORT: usize = 6_000;

/// A nested block with more attributes is a table, such as that of a provider's endpoints. A question about it takes seconds.
const MOST_NESTED_ATTRIBUTES: usize = 200;

pub fn learn(plugin: &mut Plugin, id: &TypeId, root: &mut Arc<BlockFacts>) {
    let mut survey = Survey {
        blocks: blocks_to_survey(root),
        plugin,
        id,
        root,
        samples: Samples::default(),
        rules: Rules::default(),
        flag_claims: BTreeSet::new(),
        is_sdk: false,
        answers: FxHashMap::default(),
    };
    survey.learn_refusal_of_id();
    if !survey.is_sdk {
        survey.blocks.truncate(FRAMEWORK_EFFORT / paths::count_blocks(survey.root));
    }
    // The environment may supply what a provider's own block leaves out.
    if id.subject != Subject::Provider {
        survey.find_demands();
    }
    survey.find_conflicts();
    survey.learn_sizes();
    survey.confirm_rules();
    survey.confirm_flags();
}

/// The work on one type.
struct Survey<'a> {
    plugin: &'a mut Plugin,
    id: &'a TypeId,
    root: &'a mut Arc<BlockFacts>,
    blocks: Vec<Path>,
    samples: Samples,
    /// The rules that messages have claimed so far.
    rules: Rules,
    /// The deprecations and the refusals of any value that messages have claimed so far.
    flag_claims: BTreeSet<Claim>,
    /// True once the type is seen to be written with SDKv2. There an attribute gets one error at most, no combination
    /// depends on a value, and the schema has the counts of blocks. In both libraries, a block's error hides those in it.
    is_sdk: bool,
    answers: FxHashMap<String, Option<Rc<Answer>>>,
}

struct Answer {
    claims: Claims,
    has_refusal_by_type: bool,
    has_better_samples: bool,
}

impl Survey<'_> {
    fn ask(&mut self, draft: &Draft) -> Option<Rc<Answer>> {
        let key = format!("{draft:?}");
        if let Some(answer) = self.answers.get(&key) {
            return answer.clone();
        }
        let mut answer = None;
        if let Some(diagnostics) = self.plugin.validate(self.id, draft) {
            let claims = Claims::read(self.root, &diagnostics);
            self.is_sdk |= claims.are_from_sdk;
            let is_flag = |claim: &&Claim| matches!(claim, Claim::Deprecated(_) | Claim::RefusesValue(_));
            self.flag_claims.extend(claims.all.iter().filter(is_flag).cloned());
            let has_refusal_by_type = diagnostics.iter().any(is_refusal_by_type);
            let has_better_samples = self.samples.mend(&diagnostics);
            answer = Some(Rc::new(Answer { claims, has_refusal_by_type, has_better_samples }));
        }
        self.answers.insert(key, answer.clone());
        answer
    }

    /// Whether the answer to a draft has a claim. `None` if there is no answer.
    fn draws(&mut self, draft: &Draft, claim: &Claim) -> Option<bool> {
        let claims = &self.ask(draft)?.claims;
        Some(match claim {
            Claim::Rule(rule) => claims.rules().any(|claimed| claimed.covers(rule)),
            _ => claims.all.contains(claim),
        })
    }

    /// A draft with these paths and their partners.
    fn draft_with<'p>(&self, paths: impl IntoIterator<Item = &'p Path>) -> Draft {
        let mut draft = Draft::default();
        for path in paths {
            self.rules.add_with_partners(&mut draft, self.root, &self.samples, path);
        }
        draft
    }

    fn everything(&self) -> Draft {
        let mut draft = Draft::default();
        for path in self.blocks.iter().flat_map(|block| self.items(block)) {
            self.samples.add(&mut draft, self.root, &path, 0);
        }
        draft
    }

    fn without_rivals(&self, mut draft: Draft, path: &[Str]) -> Draft {
        for rival in self.rules.rivals(path) {
            draft.set(rival, Given::Null);
        }
        draft
    }

    /// The paths of the attributes that may be set in a block, and of its nested blocks.
    fn items(&self, path: &[Str]) -> Vec<Path> {
        let Some(block) = paths::block_at(self.root, path) else { return Vec::new() };
        let attributes = block.attributes.iter().filter(|(_, facts)| paths::can_be_set(facts)).map(|(name, _)| name);
        let items = attributes.chain(block.blocks.keys()).map(|name| paths::joined(path, name));
        items.filter(|item| !paths::is_timeouts(item)).collect()
    }
}

fn blocks_to_survey(root: &BlockFacts) -> Vec<Path> {
    let is_table =
        |path: &Path| paths::nested_at(root, path).is_some_and(|it| it.block.attributes.len() > MOST_NESTED_ATTRIBUTES);
    paths::blocks_to_probe(root).into_iter().filter(|path| !paths::is_timeouts(path) && !is_table(path)).collect()
}
