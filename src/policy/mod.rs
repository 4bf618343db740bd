//! The policy language: a superset of HashiCorp's `.policy.hcl`. `docs/policy-reference.md` describes it.
//!
//! How a policy gets from its file to a finding:
//!
//! 1. `load` parses the policy files of one folder into a `Namespace`, with a `Policy` for each policy block, and
//!    resolves every name in it. `SelectedPolicies` says which of those policies are to run.
//! 2. The `Engine` gives the inputs their values, and goes through the inventory. `dispatch` pairs each entity with
//!    the policies that match it. Each pair is a `PolicyOnEntity`.
//! 3. `scope` gives the names in the policy's expressions their values. `functions` has the functions that only
//!    policies have, and `lookup` finds other entities for them.
//! 4. `judge` evaluates the filter and the conditions. Whatever does not pass becomes a `Judgement`: a verdict, and a
//!    finding that explains it.
//!
//! `testing` takes the same steps on an inventory of mocks.

mod definition;
mod dispatch;
mod engine;
mod functions;
pub mod grammar;
mod inputs;
mod judge;
mod level;
mod load;
mod lookup;
mod prepared;
mod scope;
mod selected;
pub mod testing;
mod view;
mod wildcard;

pub use definition::Policy;
pub use engine::{Engine, EngineContext};
pub use inputs::{DeclaredInput, InputValues};
pub use judge::{Judgement, Verdict};
pub use load::{BuiltInPolicies, POLICY_ENDING, PolicyLoader, find_files, literal_strings};
pub use selected::{SelectedPolicies, refuse_faulty};
pub use view::View;
pub use wildcard::wildcard_match;
