//! Which of a root's variables files are used together, as one environment.
//!
//! Each part starts a set. The set takes the shared files that its path calls for, then the wider parts that it builds
//! on, as `prod-eu` on `prod`, and last each part that has what it still lacks, as each region's for a stage.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::names;
use super::parts::{Part, parts_of};
use super::root::Root;
use super::variables_file::VariablesFile;
use super::words::Words;
use crate::files::path;
use crate::source::Str;

/// How many sets one part may give by being combined with others.
const MOST_COMBINATIONS: usize = 64;

/// The files that a module is run with in one environment.
pub struct FileSet<'a> {
    /// What tells it from the module's other sets. It may be empty if there are no others.
    pub name: String,
    /// In the order that Terraform is given them.
    pub files: Vec<&'a VariablesFile>,
}

/// A set in the making.
#[derive(Clone)]
struct Draft<'p, 'a> {
    shared: Vec<&'p Part<'a>>,
    /// The wider parts that it builds on.
    bases: Vec<&'p Part<'a>>,
    /// The part that it started from, and then those that it is combined with.
    own: Vec<&'p Part<'a>>,
}

struct Planner<'p, 'a> {
    root: &'p Root<'a>,
    parts: &'p [Part<'a>],
    /// The root's files with names such as `common`.
    shared_parts: &'p [Part<'a>],
    /// The files that belong to no one module, and that set some variable of this one.
    loose_parts: &'p [Part<'a>],
    parts_by_label: BTreeMap<&'p Words, Vec<&'p Part<'a>>>,
    /// The parts that set each required variable.
    suppliers: BTreeMap<&'p Str, Vec<&'p Part<'a>>>,
}

/// There is no set if there are no files.
pub fn file_sets<'a>(root: &Root<'a>, files: &[&'a VariablesFile], loose: &[&'a VariablesFile]) -> Vec<FileSet<'a>> {
    let module = root.found.folder;
    let (parts, shared_parts) = own_and_shared_parts(module, files);
    if parts.is_empty() {
        let files: Vec<_> = shared_parts.iter().flat_map(|part| part.files.clone()).collect();
        return if files.is_empty() { Vec::new() } else { vec![FileSet { name: String::new(), files }] };
    }
    let own_paths: BTreeSet<&String> = files.iter().map(|file| &file.path).collect();
    let mut loose_parts = Vec::new();
    for file in loose.iter().filter(|file| !own_paths.contains(&file.path)) {
        loose_parts.push(Part::of_file(module, file));
    }
    named_sets(Planner::new(root, &parts, &shared_parts, &loose_parts).drafts())
}

/// A file with a shared name is a part after all if it is meant for no other, as `dev/common` and `prod/common` are.
fn own_and_shared_parts<'a>(module: &str, files: &[&'a VariablesFile]) -> (Vec<Part<'a>>, Vec<Part<'a>>) {
    let (shared_files, mut own_files): (Vec<_>, Vec<_>) =
        files.iter().copied().partition(|file| file.has_shared_name());
    let parts = parts_of(module, &own_files);
    let are_in_one_folder = shared_files.iter().all(|file| file.folder == shared_files[0].folder);
    let all_shared: Vec<Part> = shared_files.iter().map(|file| Part::of_file(module, file)).collect();
    let are_one_set =
        parts.is_empty() && are_in_one_folder && all_shared.iter().all(|part| part.label == all_shared[0].label);

    let mut shared_parts = Vec::new();
    for shared in all_shared {
        if are_one_set || shared.label.is_empty() || parts.iter().any(|part| shared.adds_to(part)) {
            shared_parts.push(shared);
        } else {
            own_files.extend(shared.files);
        }
    }
    if shared_parts.len() == shared_files.len() {
        (parts, shared_parts)
    } else {
        (parts_of(module, &own_files), shared_parts)
    }
}

impl<'p, 'a> Planner<'p, 'a> {
    fn new(
        root: &'p Root<'a>,
        parts: &'p [Part<'a>],
        shared_parts: &'p [Part<'a>],
        loose_parts: &'p [Part<'a>],
    ) -> Self {
        let mut parts_by_label = BTreeMap::<_, Vec<_>>::new();
        let mut suppliers = BTreeMap::<_, Vec<_>>::new();
        for part in parts {
            parts_by_label.entry(&part.label).or_default().push(part);
            for &name in part.names.iter().filter(|name| root.needs.contains(**name)) {
                suppliers.entry(name).or_default().push(part);
            }
        }
        Planner { root, parts, shared_parts, loose_parts, parts_by_label, suppliers }
    }

    fn drafts(&self) -> Vec<Draft<'p, 'a>> {
        // An environment is named after its stage, and then after its narrowest part.
        let mut starts: Vec<&Part> = self.parts.iter().collect();
        starts.sort_by_key(|part| (part.stages.is_empty(), Reverse(part.label.len()), Reverse(part.names.len())));

        let mut drafts = Vec::new();
        let mut used_parts = BTreeSet::new();
        let mut sets_seen = BTreeSet::new();
        for start in starts {
            let draft = self.with_shared_and_bases(start);
            let is_only_a_piece = start.label.is_empty() || !self.suppliers_for(&draft).is_empty();
            if is_only_a_piece && used_parts.contains(start.path) {
                continue;
            }
            for draft in self.combinations(draft) {
                let paths: BTreeSet<&str> = draft.files().iter().map(|file| file.path.as_str()).collect();
                if sets_seen.insert(paths) {
                    used_parts.extend(draft.bases.iter().chain(&draft.own).map(|part| part.path));
                    drafts.push(draft);
                }
            }
        }
        drafts.sort_by_key(|draft| draft.own.iter().map(|part| part.path).collect::<Vec<_>>());
        drafts
    }

    fn with_shared_and_bases(&self, start: &'p Part<'a>) -> Draft<'p, 'a> {
        let mut draft = Draft { shared: Vec::new(), bases: Vec::new(), own: vec![start] };
        draft.shared.extend(self.shared_parts.iter().filter(|shared| shared.covers(start)));
        for &twin in &self.parts_by_label[&start.label] {
            if twin.path != start.path && twin.covers(start) && draft.sets_nothing_of(twin) {
                draft.bases.push(twin);
            }
        }
        for loose in self.loose_parts.iter().filter(|loose| loose.covers(start)) {
            self.add_if_of_use(&mut draft, loose);
        }
        for base in self.suppliers_for(&draft) {
            let is_wider = base.label.len() < start.label.len() || start.files[0].has_shared_name();
            let is_wider = is_wider && base.covers(start);
            if is_wider && !base.is_replaced_by(start) && self.is_needed_by(&draft, base) {
                draft.bases.push(base);
            }
        }
        draft
    }

    fn add_if_of_use(&self, draft: &mut Draft<'p, 'a>, loose: &'p Part<'a>) {
        let (start, file) = (draft.own[0], loose.files[0]);
        let fits = !file.names.is_empty() && file.fits(&self.root.found.module);
        if file.has_shared_name() {
            if fits || path::is_within(&start.files[0].folder, &file.folder) || self.is_needed_by(draft, loose) {
                draft.shared.push(loose);
            }
            return;
        }
        let is_base = !loose.is_replaced_by(start) && self.is_needed_by(draft, loose);
        let is_twin = fits && loose.label == start.label && draft.sets_nothing_of(loose);
        if is_base || is_twin {
            draft.bases.push(loose);
        }
    }

    fn is_needed_by(&self, draft: &Draft, part: &Part) -> bool {
        part.names.iter().any(|name| self.root.needs.contains(*name) && !draft.sets(name))
    }

    /// The parts that set a required variable which the draft lacks, the narrowest first.
    fn suppliers_for(&self, draft: &Draft) -> Vec<&'p Part<'a>> {
        let mut found = Vec::new();
        for (name, suppliers) in &self.suppliers {
            if !draft.sets(name) {
                found.extend(suppliers.iter().copied().filter(|part| !part.is_for_other_stage_than(draft.own[0])));
            }
        }
        found.sort_by_key(|part| (Reverse(part.label.len()), part.path));
        found.dedup_by_key(|part| part.path);
        found
    }

    /// The draft with each choice of parts that completes it, or else the draft as it is.
    fn combinations(&self, draft: Draft<'p, 'a>) -> Vec<Draft<'p, 'a>> {
        let mut finished = Vec::new();
        let mut unfinished = vec![draft];
        while let Some(draft) = unfinished.pop() {
            let mut choices = self.alternatives_to_complete(&draft);
            choices.truncate(MOST_COMBINATIONS.saturating_sub(finished.len() + unfinished.len()).max(1));
            for &choice in &choices {
                let mut longer = draft.clone();
                longer.own.push(choice);
                for shared in self.shared_parts.iter().filter(|shared| shared.covers(choice)) {
                    if longer.shared.iter().all(|other| other.path != shared.path) {
                        longer.shared.push(shared);
                    }
                }
                unfinished.push(longer);
            }
            if choices.is_empty() {
                finished.push(draft);
            }
        }
        finished
    }

    /// Parts of one kind, such as the regions, of which each would give the draft something that it lacks.
    fn alternatives_to_complete(&self, draft: &Draft) -> Vec<&'p Part<'a>> {
        let start = draft.own[0];
        // An empty file is an environment that lacks its values, and no piece of one.
        if start.names.is_empty() {
            return Vec::new();
        }
        // If a file of its own kind sets the variable, then this one has simply left it out.
        for (name, suppliers) in &self.suppliers {
            if !draft.sets(name) && suppliers.iter().any(|part| !part.names.is_disjoint(&start.names)) {
                return Vec::new();
            }
        }
        let mut choices = self.suppliers_for(draft);
        // In one folder, only the name of a stage shows that the files are of two kinds.
        let is_other_kind = |part: &Part| part.files[0].folder != start.files[0].folder || !start.stages.is_empty();
        choices.retain(|part| draft.sets_nothing_of(part) && is_other_kind(part));
        let words_in_common = |part: &Part| part.label.intersection(&start.label).count();
        let most_in_common = choices.iter().map(|part| words_in_common(part)).max();
        choices.retain(|part| Some(words_in_common(part)) == most_in_common);
        if let Some(&first) = choices.first() {
            choices.retain(|part| !part.names.is_disjoint(&first.names));
        }
        choices
    }
}

impl<'a> Draft<'_, 'a> {
    fn sets(&self, name: &Str) -> bool {
        self.shared.iter().chain(&self.bases).chain(&self.own).any(|part| part.names.contains(name))
    }

    /// Shared files do not count, since they are there to be overridden.
    fn sets_nothing_of(&self, other: &Part) -> bool {
        self.bases.iter().chain(&self.own).all(|part| part.names.is_disjoint(&other.names))
    }

    /// From the widest to the narrowest, since a later file overrides an earlier one.
    fn files(&self) -> Vec<&'a VariablesFile> {
        let mut wider = [&self.shared[..], &self.bases].concat();
        wider.sort_by_key(|part| (part.label.len(), !part.files[0].has_shared_name(), part.path.matches('/').count()));
        wider.iter().chain(self.own.iter().rev()).flat_map(|part| part.files.clone()).collect()
    }
}

fn named_sets<'a>(drafts: Vec<Draft<'_, 'a>>) -> Vec<FileSet<'a>> {
    let paths: Vec<&str> = drafts.iter().map(|draft| draft.own[0].path).collect();
    let mut sets = Vec::new();
    for (draft, mut name) in drafts.iter().zip(names::without_common_start_and_end(&paths)) {
        for part in &draft.own[1..] {
            name = format!("{name}/{}", path::file_name(part.path));
        }
        sets.push(FileSet { name, files: draft.files() });
    }
    sets
}
