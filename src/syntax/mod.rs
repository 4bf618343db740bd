//! Text to tree, for HCL's native and JSON syntax.

mod tree;

pub use tree::*;
