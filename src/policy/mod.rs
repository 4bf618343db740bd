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
pub use engine::{Engine, EngineContext, SelectedPolicies, refuse_faulty};
pub use inputs::InputValues;
pub use judge::{Judgement, Verdict, level_named};
pub use library::{POLICY_ENDING, PolicyLoader, find_files};
pub use mandate::DeclaredInput;
pub use view::View;
