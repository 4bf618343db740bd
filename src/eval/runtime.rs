//! What all the evaluation in one run shares.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::PolicyMode;
use super::recall::Recall;
use crate::files::{Absence, Files, path};
use crate::host::Kind;
use crate::limits::{self, Limit};
use crate::meter::{self, Budget};
use crate::release::{Feature, Release};
use crate::source::{Fault, Span, Str};
use crate::syntax::Expr;
use crate::value::{Type, Value};

/// A parsed template, and its syntax errors.
pub type Template = (Expr, Vec<Fault>);

pub struct Runtime<'a> {
    pub files: &'a Files,
    /// Terraform's working folder, from which `file()` starts.
    pub folder: String,
    /// What `~` stands for.
    pub home: Option<String>,
    /// The one release that holds for the whole configuration.
    release: RefCell<Rc<Release>>,
    /// The features without which some expression would have had a fault, whether or not the release has them.
    pub needed_features: RefCell<Vec<&'static Feature>>,
    /// The calls of functions that we do not know, and that a newer release may have.
    pub calls_that_may_be_new: RefCell<BTreeMap<Span, Str>>,
    /// The calls that asked for a file outside the project.
    pub refused_reads: RefCell<BTreeSet<Span>>,
    /// A pipeline may make, fetch or decrypt files before it runs Terraform.
    pub expects_pipeline: Cell<bool>,
    /// The calls that asked for what only the pipeline may have.
    pub absent_reads: RefCell<BTreeMap<Span, Absence>>,
    /// The root is a module that others call, so Terraform's real working folder is not known.
    pub has_unknown_caller: Cell<bool>,
    /// Some result rests on where this checkout is, or on which files it lacks.
    pub has_relied_on_checkout: Cell<bool>,
    /// Terraform ran in another checkout, which may have had more files, so each such result is unknown.
    pub is_other_checkout: Cell<bool>,
    /// By the folder where `terraform init` would install a package: that of the fetched copy, which is read instead.
    pub stand_ins: RefCell<FxHashMap<String, String>>,
    pub recall: Recall,
    pub policy_mode: PolicyMode,
    pub(super) templates: RefCell<FxHashMap<String, Rc<Template>>>,
    /// By function and path.
    pub(super) hashes: RefCell<FxHashMap<String, Value>>,
    depth: Cell<usize>,
    limit_reached: OnceCell<Fault>,
}

impl<'a> Runtime<'a> {
    /// Its steps are paid by the open [`Budget`], which the caller owns.
    pub fn new(files: &'a Files, folder: &str) -> Runtime<'a> {
        debug_assert!(Budget::is_open(), "nothing would limit this evaluation");
        Runtime {
            files,
            folder: folder.into(),
            home: None,
            release: RefCell::default(),
            needed_features: RefCell::default(),
            calls_that_may_be_new: RefCell::default(),
            refused_reads: RefCell::default(),
            expects_pipeline: Cell::new(false),
            absent_reads: RefCell::default(),
            has_unknown_caller: Cell::new(false),
            has_relied_on_checkout: Cell::new(false),
            is_other_checkout: Cell::new(false),
            stand_ins: RefCell::default(),
            recall: Recall::default(),
            policy_mode: PolicyMode::default(),
            templates: RefCell::default(),
            hashes: RefCell::default(),
            depth: Cell::new(0),
            limit_reached: OnceCell::new(),
        }
    }

    pub fn with_home(self, home: Option<String>) -> Runtime<'a> {
        Runtime { home, ..self }
    }

    /// For work that may reach a limit without halting this runtime. It needs a [`Budget`] of its own.
    pub fn afresh(&self) -> Runtime<'a> {
        Runtime {
            home: self.home.clone(),
            release: self.release.clone(),
            stand_ins: self.stand_ins.clone(),
            expects_pipeline: self.expects_pipeline.clone(),
            ..Runtime::new(self.files, &self.folder)
        }
    }

    pub fn release(&self) -> Rc<Release> {
        self.release.borrow().clone()
    }

    pub fn set_release(&self, release: impl Into<Rc<Release>>) {
        self.release.replace(release.into());
    }

    pub fn has(&self, feature: &Feature) -> bool {
        self.release.borrow().has(feature)
    }

    /// As `has`, where there is a fault without the feature. It notes that the verdict depends on the release.
    pub fn has_needed(&self, feature: &'static Feature) -> bool {
        let mut needed = self.needed_features.borrow_mut();
        if !needed.contains(&feature) {
            needed.push(feature);
        }
        self.has(feature)
    }

    /// Where to read what Terraform would find at this absolute path.
    pub(super) fn with_stand_in(&self, place: &str) -> String {
        for folder in path::ancestors(place) {
            if let Some(stand_in) = self.stand_ins.borrow().get(&folder) {
                return path::join(stand_in, &path::relative(&folder, place));
            }
        }
        place.into()
    }

    /// Asked before giving a result that another checkout of the same source might not give.
    pub(super) fn may_rely_on_checkout(&self) -> bool {
        self.has_relied_on_checkout.set(true);
        !self.is_other_checkout.get()
    }

    /// True if nothing is at this path, and the pipeline may supply it. It notes the call that asked.
    pub fn leaves_to_pipeline(&self, path: &str, kind: Kind, span: Span) -> bool {
        if !self.expects_pipeline.get() {
            return false;
        }
        let Some(absence) = self.files.absence(path, kind) else { return false };
        self.absent_reads.borrow_mut().insert(span, absence);
        true
    }

    /// The limit that ended evaluation. If there is one, no result of this run means anything.
    pub fn limit_reached(&self) -> Option<&Fault> {
        self.limit_reached.get()
    }

    pub fn halt(&self, fault: Fault) {
        self.limit_reached.get_or_init(|| fault);
    }

    /// Halts if a check has failed, and says whether to go on.
    pub fn passes(&self, check: Result<(), Limit>, span: Span) -> bool {
        if let Err(limit) = check {
            self.limit_reached.get_or_init(|| limit.at(span));
        }
        self.limit_reached().is_none()
    }

    /// Counts some work, and says whether to go on.
    pub fn affords(&self, steps: usize, span: Span) -> bool {
        self.passes(meter::afford(steps), span)
    }

    /// Does some work one level further in, unless a limit has been reached. All recursion in evaluation comes here.
    pub(super) fn deeper(&self, span: Span, work: impl FnOnce() -> Value) -> Value {
        let depth = self.depth.get();
        if self.passes(if depth < limits::DEPTH { Ok(()) } else { Err(Limit::Depth) }, span) {
            self.depth.set(depth + 1);
            let value = work();
            self.depth.set(depth);
            if self.passes(value.size().check().and(meter::afford(meter::EXPRESSION)), span) {
                return value;
            }
        }
        Value::unseen(Type::Dynamic)
    }
}
