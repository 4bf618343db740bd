//! Every bound on input size and work. Past one, the answer is "could not check", never a pass.

/// Levels of brackets, blocks and templates in one file, and of collections in one value.
pub const NESTING: usize = 200;

/// Binary digits between a number's first digit and its point (about 1e±19728), and digits in its text.
pub const NUMBER_BITS: u32 = 1 << 16;

/// About how many bytes one computed value may take when written out.
pub const VALUE_BYTES: usize = 256 << 20;

/// Elements in one collection that a function builds.
pub const ELEMENTS: usize = 5_000_000;

/// The width or precision of a number in `format`.
pub const FORMAT_DIGITS: usize = 1_000_000;

/// Bytes in one compiled regular expression. The result of a larger one is unknown.
pub const PATTERN_BYTES: usize = 4 << 20;

/// Compiled regular expressions kept for reuse.
pub const PATTERNS_KEPT: usize = 256;

/// Lines under one fold of a snippet. Places further apart are shown separately.
pub const FOLDED_LINES: usize = 1000;

/// Syntax faults in one file. Reading stops at the last.
pub const SYNTAX_FAULTS: usize = 100;

/// The size of one source, variables or data file.
pub const FILE_BYTES: usize = 64 << 20;

/// Expressions evaluated in one run.
pub const STEPS: u64 = 500_000_000;

/// Templates and named functions inside one another.
pub const CALL_DEPTH: usize = 64;

/// Modules inside one another.
pub const MODULE_DEPTH: usize = 100;

/// Module calls in one configuration, counting those inside a module once for each call to it.
pub const MODULE_CALLS: usize = 20_000;

/// Instances of resources, modules and dynamic blocks in one configuration.
pub const INSTANCES: usize = 1_000_000;

/// The size of a plan.
pub const PLAN_BYTES: u64 = 1536 << 20;

/// Folders inside one another, where files are searched for. It also ends a circle of links.
pub const FOLDER_DEPTH: usize = 32;

/// Diagnostics that an editor is sent for one file. The gravest are kept.
pub const DIAGNOSTICS: usize = 1000;

/// Resources whose attributes the playground's tree shows.
pub const OUTLINED_RESOURCES: usize = 1000;

/// Events in one simulated deployment.
pub const SIMULATED_EVENTS: usize = 5000;
/// Levels of brackets in a plan, where each level of modules takes three.
pub const JSON_DEPTH: usize = 3 * MODULE_DEPTH + NESTING + 20;
