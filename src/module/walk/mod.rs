//! Evaluating a configuration.
//!
//! As in Terraform there are two walks. The first knows no variable's value and visits each block once, so it finds
//! what is wrong whatever the inputs, even under `count = 0`. The second uses the inputs and makes the instances.
//!
//! `run.rs` drives both. For each item in each module instance it makes a `Visit`, whose methods are in the file for
//! that kind of item. `results.rs` has what other code may ask afterwards.

mod actions;
mod assumptions;
mod body;
mod calls;
mod conditions;
mod deprecations;
mod ephemeral;
mod expansion;
mod ingredients;
mod instances;
mod log;
mod missing_values;
mod outputs;
mod provider_checks;
mod providers;
mod read_back;
mod refused_values;
mod relations;
mod release_findings;
mod repetition;
mod resources;
mod results;
mod run;
mod schema_checks;
mod scope;
mod secrets;
mod statements;
mod static_findings;
mod variables;
mod visit;
mod written_object;

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use actions::TriggeringInstance;
use assumptions::Assumptions;
use indexmap::IndexSet;
use ingredients::Ingredient;
pub use instances::{BlockInstance, ModuleInstance};
use log::Log;
pub use log::Stage;
pub use results::ItemValue;
use rustc_hash::{FxHashMap, FxHashSet};

use super::config::{Config, Graph};
use super::inputs::Inputs;
use crate::address::Address;
use crate::eval::Runtime;
use crate::finding::Fix;
use crate::schema::{self, Schemas};
use crate::source::{Sources, Span, Str};
use crate::suggest::Speller;
use crate::value::{Type, Value};

/// Everything that evaluation depends on.
#[derive(Clone, Copy)]
pub struct Setup<'a> {
    pub config: &'a Config,
    pub graph: &'a Graph,
    pub inputs: &'a Inputs,
    pub schemas: &'a Schemas,
    pub runtime: &'a Runtime<'a>,
    /// The value of `terraform.workspace`.
    pub workspace: &'a Value,
    /// There is nothing more to see: these inputs alone, and an empty state.
    pub first_plan: bool,
    pub planned: Planned<'a>,
}

/// Takes a resource's address and the attributes that the source sets, and gives its value in the plan if there is one.
pub type Planned<'a> = &'a dyn Fn(&Address, &Value) -> Option<Value>;

/// Why something may not exist or may not have these values. Errors in it only warn, and give this reason.
pub type Caveat = Option<&'static str>;

pub struct Evaluation<'a> {
    setup: Setup<'a>,
    /// The instances of the module at each site.
    modules: Vec<Vec<ModuleInstance>>,
    /// In the order of the module tree, and then as written.
    pub blocks: Vec<BlockInstance>,
    /// The instances of calls whose module is not on disk, with their arguments.
    pub missing_calls: Vec<BlockInstance>,
    /// The instances of actions. No rule reads them, but their arguments may hold secrets.
    actions: Vec<BlockInstance>,
    triggering_instances: RefCell<Vec<TriggeringInstance>>,
    /// The root variables that have no value and are left unknown.
    pub unset: Vec<Str>,
    /// The root is taken for a module that others call, since it needs values and has been given none.
    pub is_reusable: bool,
    phase: Phase,
    log: RefCell<Log>,
    speller: Speller,
    assumptions: Assumptions,
    /// The type that expressions see of each resource type, once it has been asked for.
    instance_types: RefCell<FxHashMap<*const schema::Block, Type>>,
    /// As in `WrittenObject`.
    inexact_blocks: RefCell<FxHashSet<Span>>,
    /// The arguments that a provider may call sensitive, with their names. It has those that no instance keeps too.
    sensitive_arguments: RefCell<Vec<(Str, Value)>>,
    /// What those arguments refer to.
    ingredients: RefCell<IndexSet<Ingredient>>,
    /// The origins of the values that are sensitive only because learnt knowledge calls their argument so.
    marked_by_learning: RefCell<FxHashSet<Span>>,
    /// The findings for missing root variables share this fix.
    missing_variables_fix: OnceCell<Option<Rc<Fix>>>,
    /// How many instances and dynamic blocks this walk has made. There is a limit.
    instance_count: Cell<usize>,
    /// Some `count` or `for_each` was unknown in the second walk.
    has_unknown_expansion: Cell<bool>,
    /// The first place that read `terraform.workspace`, if that is unknown.
    pub unknown_workspace_use: OnceCell<Span>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    /// The first walk.
    Validate,
    /// The second walk.
    Plan,
}

impl<'a> Evaluation<'a> {
    pub fn config(&self) -> &'a Config {
        self.setup.config
    }

    pub fn inputs(&self) -> &'a Inputs {
        self.setup.inputs
    }

    pub fn schemas(&self) -> &'a Schemas {
        self.setup.schemas
    }

    pub fn runtime(&self) -> &'a Runtime<'a> {
        self.setup.runtime
    }

    pub fn sources(&self) -> &'a Sources {
        &self.setup.runtime.files.sources
    }

    pub fn is_first_plan(&self) -> bool {
        self.setup.first_plan
    }
}
