//! From policy files to a `Namespace`. Nothing here evaluates an expression.
//!
//! `loader` reads the user's files, and `built_in` a pack's. Both hand each block to `declare`, and then `names`
//! resolves every reference.

mod built_in;
mod declarations;
mod declare;
mod literals;
mod loader;
mod names;
mod namespace;
mod policy_block;
mod search;
mod shorthands;

pub use built_in::BuiltInPolicies;
pub use declarations::Declaration;
pub use literals::literal_strings;
pub use loader::PolicyLoader;
pub use namespace::{Meaning, Namespace, UserFunction};
pub use search::{POLICY_ENDING, find_files};
