//! The diagnostics that the server holds for each file, with what their quick fixes need.

use std::collections::BTreeMap;
use std::rc::Rc;

use gen_lsp_types::{Diagnostic, Range};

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
    by_path: BTreeMap<String, Vec<Problem>>,
}

impl Problems {
    pub fn paths(&self) -> impl Iterator<Item = &String> {
        self.by_path.keys()
    }

    pub fn in_file(&self, path: &str) -> &[Problem] {
        self.by_path.get(path).map_or(&[], Vec::as_slice)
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
        let problems = self.by_path.entry(path.into()).or_default();
        let same = problems
            .iter_mut()
            .find(|known| known.whole_range == problem.whole_range && known.diagnostic == problem.diagnostic);
        let Some(same) = same else { return problems.push(problem) };
        for fix in problem.fixes {
            if same.fixes.iter().all(|known| known.path != fix.path) {
                same.fixes.push(fix);
            }
        }
    }

    pub fn add_all(&mut self, other: &Problems) {
        for (path, problems) in &other.by_path {
            for problem in problems {
                self.add(path, problem.clone());
            }
        }
    }

    /// Drops the problems in a file whose text has changed, and the fixes that would edit it.
    pub fn forget_file(&mut self, path: &str) {
        self.by_path.remove(path);
        for problem in self.by_path.values_mut().flatten() {
            problem.fixes.retain(|fix| fix.path != path);
        }
    }
}
