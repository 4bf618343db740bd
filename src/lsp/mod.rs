//! The language server: messages in, messages out. `cli/lsp.rs` and `wasm.rs` carry them.
//!
//! Every answer comes from a fresh run of the code behind `tfgate check`.
//!
//! - `server` takes the messages, and `editor` holds what they have said.
//! - `checking` checks the open documents, `diagnostics` words the findings, and `problems` holds the result.
//! - `requests` has a file for each request. Most are answered from an `analysis` of one document.

mod allowed_values;
mod analysis;
mod checking;
mod cursor;
mod diagnostics;
mod documentation;
mod editor;
mod environments;
mod markdown;
mod overlay;
mod position;
mod problems;
mod requests;
mod rpc;
mod server;
mod typing;
mod uri;
mod variable_part;

pub use server::{Server, Stage};
