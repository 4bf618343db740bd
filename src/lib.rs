//! tfgate says what is wrong with a Terraform change before it costs anything.
//!
//! `docs/architecture.md` is the map of these modules.

pub mod api;
pub mod check;
pub mod cli;
pub mod deploy;
pub mod eval;
pub mod files;
pub mod finding;
pub mod host;
pub mod inventory;
pub mod limits;
pub mod lsp;
pub mod module;
pub mod packs;
pub mod plan;
pub mod policy;
pub mod project;
pub mod report;
pub mod schema;
pub mod secrets;
pub mod source;
pub mod suggest;
pub mod syntax;
pub mod value;
pub mod version;
#[cfg(target_arch = "wasm32")]
mod wasm;
