//! `tfgate learn`: asks real providers what they accept, and writes the answers to files of knowledge.
//!
//! This is native only, and the one part of the core that uses files and processes without the host.

mod command;
mod draft;
mod installed;
mod interrupt;
mod paths;
mod plans;
mod plugin;
mod pool;
mod progress;
mod samples;
mod shelf;
mod structure;
mod subsets;
mod values;
mod written_path;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use command::{Request, run};
pub use draft::{Draft, Given};
pub use paths::{attribute_at, block_at, blocks_to_probe, can_be_set, type_of, update_attribute, update_block};
pub use plugin::{Diagnostic, Plugin, Tally};
pub use pool::Pool;
pub use structure::{draft_for, partners_of};

use crate::knowledge::{BlockFacts, Subject};
use crate::source::Str;

pub type Types = BTreeMap<(Subject, Str), Arc<BlockFacts>>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TypeId {
    pub subject: Subject,
    pub name: Str,
}

/// Learns one release, step by step. An error says what is wrong with the provider.
fn learn_release(binary: &std::path::Path, name: &str, request: &Request) -> Result<(Types, Tally), String> {
    let plugin = Plugin::start(binary, name)?;
    let mut types = plugin.schemas().clone();
    let provider_schema = types.get(&(Subject::Provider, name.into())).cloned().unwrap_or_default();
    if let Some(prefix) = &request.type_prefix {
        types.retain(|(_, name), _| name.starts_with(prefix.as_str()));
    }
    let mut pool = Pool::new(plugin, request.workers(), request.shows_progress);

    if request.has_step("structure") {
        pool.step = "structure";
        pool.update_types(&mut types, structure::learn);
    }
    if request.has_step("values") {
        values::learn(&mut pool, &mut types);
    }
    if request.has_step("plans") {
        pool.step = "defaults";
        plans::learn(&mut pool, &mut types, name, &provider_schema);
    }

    let tally = pool.finish();
    if let Some(why) = tally.start_failure {
        return Err(why);
    }
    if tally.questions > 0 && tally.answers == 0 {
        return Err("it answered no question".into());
    }
    Ok((types, tally))
}

/// The lines of a data file, without comments and empty lines.
fn data_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}
