//! What has been learnt of one provider, as it bears on the versions that one root admits.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::cache::{self, BlockKey};
use super::choice::Choice;
use super::learnt_block::FactsReader;
use super::merge::Merger;
use super::{Block, Doubt, Subject, lineage};
use crate::files::path;
use crate::knowledge::{KnowledgeError, KnowledgeFile};
use crate::source::Str;
use crate::version::{Constraint, Version};

/// An open file of knowledge: a built-in one, or one that `tfgate learn` wrote.
pub struct LearntFile {
    /// No other file that this process opens has the same.
    pub(super) id: usize,
    /// As reports show it.
    pub(super) name: Str,
    pub(super) knowledge: KnowledgeFile,
}

pub struct UnreadableFile {
    pub name: Str,
    pub why: KnowledgeError,
}

impl LearntFile {
    fn unreadable(&self, why: KnowledgeError) -> UnreadableFile {
        UnreadableFile { name: self.name.clone(), why }
    }
}

#[derive(Clone)]
struct Release {
    file: Rc<LearntFile>,
    /// Among the releases of the file.
    position: usize,
}

impl Release {
    fn version(&self) -> &Version {
        &self.file.knowledge.releases[self.position]
    }
}

pub(super) struct LearntProvider {
    /// Each list goes from the oldest to the newest.
    all: Vec<Release>,
    /// Those that stand for the admitted versions. There is at least one.
    chosen: Vec<Release>,
    /// The chosen ones, without a neighbour from a later major than any that is admitted.
    chosen_up_to_admitted_major: Vec<Release>,
    pub doubt: Option<Rc<Doubt>>,
    /// If the release that runs lies between two chosen ones, this is about what only one of them has. Nothing shows
    /// what that was like in between, and a new part often changes.
    pub doubt_of_passing_parts: Option<Rc<Doubt>>,
}

impl LearntProvider {
    /// Where two files have one version, the later file wins. `None` if no release stands for an admitted version.
    pub fn new(
        provider: &str,
        files: &[Rc<LearntFile>],
        is_borrowed: bool,
        admitted: &Constraint,
    ) -> Option<LearntProvider> {
        let mut by_version = BTreeMap::new();
        for file in files {
            for (position, version) in file.knowledge.releases.iter().enumerate() {
                by_version.insert(version.clone(), Release { file: file.clone(), position });
            }
        }
        let (versions, all): (Vec<Version>, Vec<Release>) = by_version.into_iter().unzip();
        let learnt_provider = &files.first()?.knowledge.provider;
        let choice = Choice::new(&versions, admitted, |version| lineage::is_last_of_major(learnt_provider, version));
        let chosen: Vec<Release> = choice.releases.iter().map(|&position| all[position].clone()).collect();
        let (oldest, newest) = (chosen.first()?.version(), chosen.last()?.version());

        let mut chosen_up_to_admitted_major = chosen.clone();
        if chosen.len() > 1 && !admitted.in_major(newest.major()).is_satisfiable() {
            chosen_up_to_admitted_major.pop();
        }
        let refusal = match chosen.len() {
            1 => format!("{learnt_provider} {newest} refuses this"),
            2 => format!("{learnt_provider} {oldest} and {newest} refuse this"),
            _ => format!("every learnt release of {learnt_provider} from {oldest} to {newest} refuses this"),
        };
        let doubt = if is_borrowed {
            Some(Doubt::new(&refusal, &format!("{provider} has not been learnt")))
        } else if !choice.is_certain {
            Some(Doubt::new(&refusal, "a release that has not been learnt may run"))
        } else {
            None
        };
        // With no lock file, `init` takes the newest release that it may.
        let is_between = doubt.is_none() && !admitted.allows(newest);
        let reason = "the release that runs lies between those, and only one of them has all that this block uses";
        let doubt_of_passing_parts = is_between.then(|| Rc::new(Doubt::new(&refusal, reason)));
        let doubt = doubt.map(Rc::new);
        Some(LearntProvider { all, chosen, chosen_up_to_admitted_major, doubt, doubt_of_passing_parts })
    }

    /// True if there is no doubt only because the admitted versions lie between learnt releases.
    pub fn is_between_releases(&self) -> bool {
        self.doubt.is_none() && self.chosen.len() > 1
    }

    /// The type in all the chosen releases together. `None` if none of them has it.
    pub fn merged_block(&self, subject: Subject, name: &Str) -> Result<Option<Rc<Block>>, UnreadableFile> {
        let releases = self.chosen.iter().map(|release| (release.file.id, release.position)).collect();
        let key = BlockKey { releases, subject, name: name.clone() };
        cache::block(key, || Ok(Merger::any(self.blocks_in(&self.chosen, subject, name)?)))
    }

    /// The type in each of the releases that the admitted versions are sure to resemble.
    pub fn own_blocks(&self, subject: Subject, name: &str) -> Result<Vec<Option<Rc<Block>>>, UnreadableFile> {
        self.blocks_in(&self.chosen_up_to_admitted_major, subject, name)
    }

    /// The type in every learnt release, admitted or not.
    pub fn all_blocks(&self, subject: Subject, name: &str) -> Result<Vec<Option<Rc<Block>>>, UnreadableFile> {
        self.blocks_in(&self.all, subject, name)
    }

    /// The types that any of the chosen releases has.
    pub fn names(&self, subject: Subject) -> Result<Rc<[Str]>, UnreadableFile> {
        let mut names = BTreeSet::new();
        for (file, positions) in by_file(&self.chosen) {
            names.extend(file.knowledge.names(subject, &positions).map_err(|why| file.unreadable(why))?);
        }
        Ok(names.into_iter().map(Str::from).collect())
    }

    fn blocks_in(
        &self,
        releases: &[Release],
        subject: Subject,
        name: &str,
    ) -> Result<Vec<Option<Rc<Block>>>, UnreadableFile> {
        let mut blocks = Vec::new();
        for (file, positions) in by_file(releases) {
            // A provider's block has the name of the provider that was learnt, which may not be the one in use.
            let name = if subject == Subject::Provider { path::file_name(&file.knowledge.provider) } else { name };
            let all_facts = file.knowledge.facts(subject, name, &positions).map_err(|why| file.unreadable(why))?;
            let mut reader = FactsReader::default();
            for facts in &all_facts {
                let block = facts.as_ref().map(|facts| reader.block(facts)).transpose();
                blocks.push(block.map_err(|why| file.unreadable(why))?);
            }
        }
        Ok(blocks)
    }
}

/// Each run of releases that are in one file, with their positions there.
fn by_file(releases: &[Release]) -> impl Iterator<Item = (&LearntFile, Vec<usize>)> {
    let runs = releases.chunk_by(|a, b| a.file.id == b.file.id);
    runs.map(|run| (&*run[0].file, run.iter().map(|release| release.position).collect()))
}
