//! What the names in a policy's expressions mean while it runs.
//!
//! A `NamespaceScope` has what all the policies of a namespace share. A `PolicyOnEntity` adds `attrs`, `prior_attrs`,
//! `meta` and one policy's own locals.

mod lazy;
mod namespace;
mod policy_on_entity;

pub use lazy::LazyValue;
pub use namespace::NamespaceScope;
pub use policy_on_entity::{PolicyOnEntity, UnknownMet};
