//! One file a request.

pub mod code_actions;
pub mod code_lens;
pub mod commands;
pub mod completion;
pub mod definition;
pub mod hover;
pub mod initialize;
pub mod inlay_hints;
