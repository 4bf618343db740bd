//! The diagnostics that the server holds for each file, with what their quick fixes need.

use std::collections::BTreeMap;
use std::rc::Rc;

use gen_lsp_types::{Diagnostic, Range};
use rustc_hash::FxHashMap;

use crate::limits;
use crate::report::CleanFix;
use crate::rules::Rule;
use crate::source::Source;

#[derive(Clone)]
pub struct Problem {
    pub diagnostic: Diagnostic,
    /// All the text that it is about. The diagnostic marks only the first line of that.
    pub whole_range: Range,
    pub fixes: Vec<FixInFile>,
    /// Its rule, if a `tfgate:ignore` comment may waive it.
    pub waivable_rule: Option<Rule>,
}

/// A fix, and the file that it edits.
#[derive(Clone)]
pub struct FixInFile {
    pub fix: Rc<CleanFix>,
    pub path: String,
    /// The text that the fix's spans are in.
    pub source: Rc<Source>,
}

#[derive(Clone, Default)]
pub struct Problems {
    by_path: BTreeMap<String, ProblemsInFile>,
}

#[derive(Clone, Default)]
struct ProblemsInFile {
    all: Vec<Problem>,
    /// Where each is in `all`, by its whole range and its diagnostic.
    positions: FxHashMap<(Range, Diagnostic), usize>,
}

impl Problems {
    pub fn paths(&self) -> impl Iterator<Item = &String> {
        self.by_path.keys()
    }

    pub fn in_file(&self, path: &str) -> &[Problem] {
        self.by_path.get(path).map_or(&[], |in_file| &in_file.all)
    }

    pub fn diagnostics(&self, path: &str) -> Vec<&Diagnostic> {
        self.in_file(path).iter().map(|problem| &problem.diagnostic).collect()
    }

    pub fn is_full(&self, path: &str) -> bool {
        self.in_file(path).len() >= limits::DIAGNOSTICS
    }

    /// Adds a problem, unless the file is full. The checks of two open files may find the same one: it is kept once.
    pub fn add(&mut self, path: &str, problem: Problem) {
        if self.is_full(path) {
            return;
        }
        let ProblemsInFile { all, positions } = self.by_path.entry(path.into()).or_default();
        let position = *positions.entry((problem.whole_range, problem.diagnostic.clone())).or_insert(all.len());
        let Some(same) = all.get_mut(position) else { return all.push(problem) };
        for fix in problem.fixes {
            if same.fixes.iter().all(|known| known.path != fix.path) {
                same.fixes.push(fix);
            }
        }
    }

    pub fn add_all(&mut self, other: &Problems) {
        for (path, in_file) in &other.by_path {
            for problem in &in_file.all {
                self.add(path, problem.clone());
            }
        }
    }

    /// Drops the problems in a file whose text has changed, and the fixes that would edit it.
    pub fn forget_file(&mut self, path: &str) {
        self.by_path.remove(path);
        for problem in self.by_path.values_mut().flat_map(|in_file| &mut in_file.all) {
            problem.fixes.retain(|fix| fix.path != path);
        }
    }
}
