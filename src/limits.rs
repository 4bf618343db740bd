//! Every bound on input size and work. Past one, the answer is "could not check", never a pass.

/// Levels of brackets, blocks and templates in one file, and of collections in one value.
pub const NESTING: usize = 200;
