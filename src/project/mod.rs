//! A repository as a whole: its `tfgate.hcl`, its environments, and the findings that it has accepted.
//!
//! Nothing here widens what may be read. Every path goes through `Files`, which keeps it within the project.

mod baseline;
mod discover;
mod environment;
mod init;
mod inline;
mod levels;
mod pattern;
mod reach;
mod review;
mod role;
mod settings;
mod survey;
mod table;
mod waiver;

use std::collections::BTreeMap;

pub use baseline::Baseline;
pub use discover::{Layout, discover, local_modules};
pub use environment::Environment;
pub use init::starter_file;
pub use inline::waivable_regions;
pub use pattern::Pattern;
pub use reach::Reach;
pub use review::Review;
pub use role::{Role, is_automatic, is_variables_file};
pub use survey::{Survey, has_source};

use crate::files::path;
use crate::matcher::Matcher;
use crate::report::Strictness;
use crate::source::{Span, Str};
use crate::value::Value;
use crate::version::Version;
use levels::Level;
use survey::is_module;
use table::Text;
use waiver::Waivers;

pub const FILE_NAME: &str = "tfgate.hcl";
/// What `tfgate deploy` leaves in a `deploy_path`.
pub const DEPLOY_RECORD: &str = ".tfgate/record.json";

/// What `tfgate.hcl` says. Paths are absolute.
#[derive(Default)]
pub struct Project {
    /// The path of `tfgate.hcl`, if there is one.
    pub file: Option<String>,
    /// Where `tfgate.hcl` is, or else the top of the project.
    pub folder: String,
    pub environments: Vec<Environment>,
    pub terraform_version: Option<Version>,
    pub policies: Vec<String>,
    pub policy_inputs: BTreeMap<Str, Value>,
    pub supplied_later: Vec<Str>,
    pub schemas: Vec<String>,
    pub baseline: Option<String>,
    pub strictness: Strictness,
    /// Where `undecided_blocks = "never"` is written.
    undecided_never_blocks: Option<Span>,
    pub forbids_inline_waivers: bool,
    /// The most specific first.
    levels: Vec<Level>,
    /// Each with its pattern as it is written.
    exclusions: Vec<(Matcher, Text)>,
    waivers: Waivers,
}

impl Project {
    pub fn without_file(folder: String) -> Project {
        Project { folder, ..Project::default() }
    }

    /// Drops the exclusions and the baseline, which accept findings by where they are and with no reason given.
    pub fn forget_blanket_exceptions(&mut self) {
        (self.exclusions, self.baseline) = Default::default();
    }

    /// Whether `exclude` matches a path or a folder above it.
    pub fn excludes(&self, file: &str) -> bool {
        let within = |above: &String| *above != self.folder && path::is_within(above, &self.folder);
        self.exclusions.iter().any(|(glob, _)| {
            path::ancestors(file).take_while(within).any(|above| glob.is_match(&path::relative(&self.folder, &above)))
        })
    }
}
