//! What all the evaluation in one run shares.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::files::Files;
use crate::limits;
use crate::source::{Fault, Span};
use crate::syntax::Expr;

/// A parsed template, and its syntax errors.
pub type Template = (Expr, Vec<Fault>);

pub struct Runtime<'a> {
    pub files: &'a Files,
    /// Terraform's working folder, from which `file()` starts.
    pub folder: String,
    /// What `~` stands for.
    pub home: Option<String>,
    /// The configuration is for OpenTofu, which lets one template render another.
    pub is_tofu: Cell<bool>,
    /// The calls that asked for a file outside the project.
    pub refused_reads: RefCell<BTreeSet<Span>>,
    pub(super) templates: RefCell<FxHashMap<String, Rc<Template>>>,
    steps_left: Cell<u64>,
    depth: Cell<usize>,
    limit_reached: OnceCell<Fault>,
}

impl<'a> Runtime<'a> {
    pub fn new(files: &'a Files, folder: &str) -> Runtime<'a> {
        Runtime {
            files,
            folder: folder.into(),
            home: None,
            is_tofu: Cell::new(false),
            refused_reads: RefCell::default(),
            templates: RefCell::default(),
            steps_left: Cell::new(limits::STEPS),
            depth: Cell::new(0),
            limit_reached: OnceCell::new(),
        }
    }

    pub fn with_home(self, home: Option<String>) -> Runtime<'a> {
        Runtime { home, ..self }
    }

    /// For work whose limits are its own.
    pub fn afresh(&self) -> Runtime<'a> {
        Runtime { home: self.home.clone(), is_tofu: self.is_tofu.clone(), ..Runtime::new(self.files, &self.folder) }
    }

    /// The limit that ended evaluation. If there is one, no result of this run means anything.
    pub fn limit_reached(&self) -> Option<&Fault> {
        self.limit_reached.get()
    }

    pub fn halt(&self, fault: Fault) {
        self.limit_reached.get_or_init(|| fault);
        self.steps_left.set(0);
    }

    /// Counts one step, and says whether to go on.
    pub(super) fn step(&self, span: Span) -> bool {
        let Some(left) = self.steps_left.get().checked_sub(1) else {
            self.limit_reached
                .get_or_init(|| Fault::limit(span, format!("evaluation is past the limit of {} steps", limits::STEPS)));
            return false;
        };
        self.steps_left.set(left);
        true
    }

    /// Runs a template or a named function, which could call itself without end.
    pub fn deeper<T>(&self, span: Span, work: impl FnOnce() -> T) -> T {
        if self.depth.replace(self.depth.get() + 1) >= limits::CALL_DEPTH {
            self.halt(Fault::limit(span, format!("these calls are past the limit of {} levels", limits::CALL_DEPTH)));
        }
        let result = work();
        self.depth.set(self.depth.get() - 1);
        result
    }
}
