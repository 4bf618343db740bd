//! Expressions and functions.

pub mod functions;
