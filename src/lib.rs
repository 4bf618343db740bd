//! tfgate says what is wrong with a Terraform change before it costs anything.
//!
//! `docs/architecture.md` is the map of these modules.

pub mod cli;
pub mod eval;
pub mod finding;
pub mod host;
pub mod limits;
pub mod source;
pub mod suggest;
pub mod syntax;
pub mod value;
#[cfg(target_arch = "wasm32")]
mod wasm;
pub mod plan;
pub mod report;
pub mod secrets;
