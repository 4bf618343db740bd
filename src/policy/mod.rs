//! The policy language: a superset of HashiCorp's `.policy.hcl`. `docs/policy-reference.md` describes it.

mod built_in;
mod definition;
mod disguise;
mod doubt;
mod engine;
mod explain;
mod functions;
pub mod grammar;
mod inputs;
mod judge;
mod library;
mod lookup;
mod mandate;
mod names;
mod namespace;
mod review;
mod scope;
mod shorthands;
pub mod testing;
mod view;

pub use built_in::BuiltInPolicies;
pub use definition::{Policy, wildcard_match, words};
pub use engine::{Engine, Selection, Surroundings, refuse_faulty};
pub use inputs::Given;
pub use judge::{Judgement, Verdict, level_named};
pub use library::{Library, POLICY_ENDING, Unloaded, find_files};
pub use mandate::Input;
pub use view::View;
