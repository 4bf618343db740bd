//! Learns what only a plan shows of a resource: its defaults, and which changes replace it.

mod defaults;
mod replacement;
mod settings;

use std::sync::Arc;

use settings::Settings;

use super::paths::{self, Path};
use super::plugin::{Plan, PlanError};
use super::samples::Samples;
use super::{Draft, Plugin, Pool, TypeId, Types};
use crate::knowledge::{BlockFacts, Subject};

/// A plan of a type with more blocks than this takes seconds, so only its outer blocks are looked at.
const MOST_BLOCKS_TO_PLAN: usize = 500;
const DEPTH_IN_HUGE_TYPES: usize = 1;

/// This must be the last step, since it leaves the provider configured.
pub fn learn(pool: &mut Pool, types: &mut Types, provider_name: &str, provider_schema: &BlockFacts) {
    let settings = Settings::new(provider_name, provider_schema);
    pool.update_types(types, |plugin, id, root| {
        if id.subject != Subject::Resource {
            return;
        }
        if let Some(draft) = &settings.draft {
            plugin.configure(draft);
        }
        let mut blocks = paths::blocks_to_probe(root);
        if paths::count_blocks(root) > MOST_BLOCKS_TO_PLAN {
            blocks.retain(|path| path.len() <= DEPTH_IN_HUGE_TYPES);
        }
        let mut planner =
            Planner { plugin, id, root, settings: &settings, blocks, samples: Samples::default(), has_crashed: false };
        if !planner.learn_defaults() {
            planner.plugin.tally.unplanned += 1;
        }
        planner.learn_replacement();
    });
}

/// The work on one type.
struct Planner<'a> {
    plugin: &'a mut Plugin,
    id: &'a TypeId,
    root: &'a mut Arc<BlockFacts>,
    settings: &'a Settings,
    /// From the shallowest.
    blocks: Vec<Path>,
    samples: Samples,
    /// A plan crashes when it needs what only a configured provider has, and then the next would too.
    has_crashed: bool,
}

impl Planner<'_> {
    /// `make_drafts` gives the prior configuration, if any, and the new one. It is called again if samples were refused.
    fn plan(&mut self, make_drafts: impl Fn(&Self) -> (Option<Draft>, Draft)) -> Option<(Draft, Plan)> {
        while !self.has_crashed {
            let (prior, draft) = make_drafts(self);
            match self.plugin.plan(self.id, prior.as_ref(), &draft) {
                Ok(plan) => return Some((draft, plan)),
                Err(PlanError::Refused(diagnostics)) if self.samples.mend(&diagnostics) => {}
                Err(PlanError::Refused(_)) => break,
                Err(PlanError::NoAnswer) => self.has_crashed = true,
            }
        }
        None
    }
}
