//! The instances of modules and blocks that a walk makes.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Caveat;
use super::expansion::{Expansion, Repetition};
use crate::address::Address;
use crate::module::config::{Config, Node};
use crate::value::Value;

pub struct ModuleInstance {
    /// Such as `module.a["x"]`, and empty for the root.
    pub address: Address,
    pub site: usize,
    /// The position of the calling module among the instances of its own site.
    pub(super) caller: usize,
    pub(super) repetition: Repetition,
    pub caveat: Caveat,
    /// It stands for an unknown number of instances.
    pub is_unexpanded: bool,
    /// As in `BlockInstance`.
    pub(super) is_gap: bool,
    /// By item. Calls, providers and checks have none.
    pub(super) values: Vec<Option<Value>>,
    /// The variables that failed a validation, by item. Other expressions do not see their values.
    pub(super) refused_variables: FxHashSet<usize>,
    /// By item.
    pub(super) calls: FxHashMap<usize, CallInstances>,
}

impl ModuleInstance {
    /// The only instance of a site, in which nothing has been evaluated yet.
    pub(super) fn new(config: &Config, site: usize, address: Address, caveat: Caveat) -> ModuleInstance {
        ModuleInstance {
            address,
            site,
            caller: 0,
            repetition: Repetition::default(),
            caveat,
            is_unexpanded: false,
            is_gap: false,
            values: vec![None; config.sites[site].module.items.len()],
            refused_variables: FxHashSet::default(),
            calls: FxHashMap::default(),
        }
    }

    /// The value of the item at this position in the module.
    pub fn value(&self, item: usize) -> Option<&Value> {
        self.values[item].as_ref()
    }
}

/// The instances that one call makes in one instance of its module.
pub struct CallInstances {
    pub expansion: Expansion,
    /// The position of the first of them among the instances of the child site.
    pub first: usize,
    /// The outputs of them all as one value, which is made when it is first needed.
    pub whole_value: OnceCell<Value>,
}

/// An instance of a resource, a data source, a provider configuration, or a call whose module is not on disk.
pub struct BlockInstance {
    pub address: Address,
    pub node: Node,
    /// The position of its module among the instances of the site.
    pub module: usize,
    /// An object of what the source sets. Nested blocks are tuples of objects.
    pub attributes: Value,
    pub caveat: Caveat,
    /// It stands for an unknown number of instances.
    pub is_unexpanded: bool,
    /// It is unexpanded, and no reported fault explains that. So the report must list it as a gap in what was checked.
    pub is_gap: bool,
}
