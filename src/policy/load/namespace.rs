//! What the policy files of one folder declare.

use rustc_hash::FxHashMap;

use super::declarations::Declarations;
use crate::eval::Reference;
use crate::finding::Finding;
use crate::policy::Policy;
use crate::source::{Fault, Str};
use crate::syntax::{Block, Expr};

/// The policies of one folder or one pack, and the inputs, locals and functions that they share.
#[derive(Clone, Default)]
pub struct Namespace {
    pub folder: String,
    pub inputs: Declarations<Block>,
    pub locals: Declarations<Expr>,
    pub functions: Declarations<UserFunction>,
    pub policies: Vec<Policy>,
    /// The `module_view` blocks.
    pub views: Vec<Policy>,
    /// The meaning of each reference to a local or an input, by the start of its span.
    pub(super) meanings: FxHashMap<u32, Meaning>,
    /// The faults in all the files. Only those in the selected files are reported, and so it is with the warnings.
    pub faults: Vec<Fault>,
    pub warnings: Vec<Finding>,
}

/// What a reference names.
#[derive(Clone, Copy)]
pub enum Meaning {
    /// An index into the namespace's `inputs`.
    Input(usize),
    /// An index into the namespace's `locals`.
    SharedLocal(usize),
    /// An index into the `locals` of the policy that has the reference.
    OwnLocal(usize),
}

/// A `function` block.
#[derive(Clone)]
pub struct UserFunction {
    pub parameters: Vec<Str>,
    pub result: Expr,
}

impl Namespace {
    pub(super) fn empty(folder: &str) -> Namespace {
        Namespace { folder: folder.into(), ..Namespace::default() }
    }

    /// `None` unless the reference is to a local or an input that is declared.
    pub fn meaning_of(&self, reference: Reference) -> Option<Meaning> {
        self.meanings.get(&reference.span.start).copied()
    }
}
