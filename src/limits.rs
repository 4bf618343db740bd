//! Every bound on input size and work. `docs/limits.md` lists them, and a test holds it to this file.

use std::fmt;

// Limits. Past one, the run ends with "could not check", and nothing can catch that.

/// The size of a plan.
pub const PLAN_BYTES: usize = 1536 << 20;

/// The size of one source, variables or data file.
pub const FILE_BYTES: usize = 64 << 20;

/// Levels of brackets, blocks and templates in one file, and of collections in one value.
pub const NESTING: usize = 200;

/// Levels of brackets in a plan, where each level of modules takes three.
pub const JSON_DEPTH: usize = 3 * MODULE_DEPTH + NESTING + 20;

/// Expressions under evaluation at once, through every template, policy function and local that leads to them.
/// It is what keeps evaluation within a JavaScript engine's stack.
pub const DEPTH: usize = 400;

/// Modules inside one another.
pub const MODULE_DEPTH: usize = 100;

/// Module calls in one configuration, counting those inside a module once for each call to it.
pub const MODULE_CALLS: usize = 20_000;

/// Instances of resources, modules and dynamic blocks in one configuration.
pub const INSTANCES: usize = 1_000_000;

/// The work of evaluating one environment, or of judging it. See `meter`.
pub const STEPS: usize = 500_000_000;

/// What a policy may spend on each thing that it judges, before that counts towards `STEPS`.
pub const POLICY_STEPS: usize = 1_000_000;

/// The memory in use, apart from what a plan takes.
pub const MEMORY_BYTES: usize = 1 << 30;

/// About how many bytes one value, one preview or the findings of one run may take when written out.
pub const VALUE_BYTES: usize = 128 << 20;

/// Elements in one value or one preview, at any depth.
pub const ELEMENTS: usize = 10_000_000;

/// Binary digits between a number's first digit and its point (about 1e±19728), and digits in its text.
pub const NUMBER_BITS: u32 = 1 << 16;

/// Folders inside one another, where policies or a template are searched for.
pub const FOLDER_DEPTH: usize = 32;

/// Times that a path may go round a circle of links.
pub const LINK_TURNS: usize = 2;

/// Files of which each is named by what was read from the last.
pub const FILE_CHAIN: usize = 500;

/// Files and folders in one fetched package, counting those that a link leads to once for each link.
pub const PACKAGE_FILES: usize = 200_000;

/// The size of all the files that are kept of one fetched package.
pub const PACKAGE_BYTES: usize = 2000 << 20;

// Caps. Past one, the run goes on, and shows or keeps less.

/// Bytes in one compiled regular expression. The result of a larger one is unknown.
pub const PATTERN_BYTES: usize = 4 << 20;

/// Compiled regular expressions kept for reuse.
pub const PATTERNS_KEPT: usize = 256;

/// Names that are compared for "did you mean", in one value, module or walk. Later slips get no suggestion.
pub const SPELLINGS: usize = 200_000;

/// Syntax faults in one file. Reading stops at the last.
pub const SYNTAX_FAULTS: usize = 100;

/// Lines under one fold of a snippet. Places further apart are shown separately.
pub const FOLDED_LINES: usize = 1000;

/// Diagnostics that an editor is sent for one file. The gravest are kept.
pub const DIAGNOSTICS: usize = 1000;

/// Resources whose attributes the playground's tree shows.
pub const OUTLINED_RESOURCES: usize = 1000;

/// Events in one simulated deployment.
pub const SIMULATED_EVENTS: usize = 5000;

/// A limit that has been reached. It shows as the end of a sentence: "past the limit of 200 levels of nesting".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Plan,
    File,
    Nesting,
    Depth,
    ModuleDepth,
    ModuleCalls,
    Instances,
    Steps,
    Memory,
    Size,
    Elements,
    Number,
    FolderDepth,
    LinkTurns,
    FileChain,
    PackageFiles,
    PackageBytes,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (count, unit) = match self {
            Limit::Plan => (PLAN_BYTES >> 20, "MiB for a plan"),
            Limit::File => (FILE_BYTES >> 20, "MiB for one file"),
            Limit::Nesting => (NESTING, "levels of nesting"),
            Limit::Depth => (DEPTH, "levels of evaluation"),
            Limit::ModuleDepth => (MODULE_DEPTH, "levels of modules"),
            Limit::ModuleCalls => (MODULE_CALLS, "module calls"),
            Limit::Instances => (INSTANCES, "instances"),
            Limit::Steps => (STEPS, "steps of evaluation"),
            Limit::Memory => (MEMORY_BYTES >> 20, "MiB of memory"),
            Limit::Size => (VALUE_BYTES >> 20, "MiB for one value"),
            Limit::Elements => (ELEMENTS, "elements in one value"),
            Limit::Number => (NUMBER_BITS as usize, "bits in a number"),
            Limit::FolderDepth => (FOLDER_DEPTH, "levels of folders"),
            Limit::LinkTurns => (LINK_TURNS, "turns round a circle of links"),
            Limit::FileChain => (FILE_CHAIN, "files in a chain"),
            Limit::PackageFiles => (PACKAGE_FILES, "files in one package"),
            Limit::PackageBytes => (PACKAGE_BYTES >> 20, "MiB for one package"),
        };
        write!(f, "past the limit of {count} {unit}")
    }
}
