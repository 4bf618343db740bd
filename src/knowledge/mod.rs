//! What has been learnt of providers, and the files that hold it. `docs/providers.md` describes their format.
//!
//! Nothing here knows which release a configuration runs. `schema` chooses among the releases, and merges them.

pub mod built_in;
mod check;
mod counts;
mod facts;
mod file;
mod format;
#[cfg(not(target_arch = "wasm32"))]
mod write;

pub use check::Check;
pub use facts::{AttributeFacts, BlockFacts, Combination, Flags, Json, NestedFacts, Nesting, Subject};
pub use file::{KnowledgeError, KnowledgeFile};
pub use format::Format;
#[cfg(not(target_arch = "wasm32"))]
pub use write::{Release, write};
