//! tfgate says what is wrong with a Terraform change before it costs anything.
//!
//! `docs/architecture.md` is the map of these modules. One is public only if a binary, a test or a fuzzer needs it,
//! since `pub` hides dead code from the compiler. None is a stable interface.

pub mod address;
pub mod api;
mod check;
pub mod cli;
pub mod deploy;
mod driver;
mod eval;
mod failure;
mod fetch;
mod files;
pub mod finding;
pub mod host;
mod inventory;
pub mod knowledge;
#[cfg(not(target_arch = "wasm32"))]
pub mod learn;
mod limits;
pub mod lsp;
mod matcher;
mod meter;
mod module;
mod packs;
pub mod plan;
mod policy;
mod preview;
mod project;
mod release;
pub mod report;
mod rules;
mod schema;
pub mod secrets;
pub mod source;
mod suggest;
pub mod syntax;
pub mod value;
mod version;
#[cfg(target_arch = "wasm32")]
mod wasm;

pub use driver::Options;
pub use meter::CountingAllocator;
