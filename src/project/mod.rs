//! A repository as a whole: its `tfgate.hcl`, its environments, and the findings that it has accepted.
//!
//! - `settings` reads `tfgate.hcl` into a `Project`, with `environment_blocks` and `waiver_blocks` for its blocks.
//! - `discovery` finds the environments where none are declared, and `init` writes them down as a first `tfgate.hcl`.
//! - `waiver_tracker`, `baseline` and `levels` hide or lower findings, as far as `reach` allows.
//!
//! Nothing here widens what may be read. Every path goes through `Files`, which keeps it within the project.

mod baseline;
pub mod discovery;
mod environment;
mod environment_blocks;
mod folder_contents;
pub mod init;
mod levels;
mod path_pattern;
mod pattern;
mod policy_sources;
mod reach;
mod role;
mod settings;
mod settings_body;
mod waiver_blocks;
mod waiver_comments;
mod waiver_statements;
mod waiver_tracker;

use std::collections::BTreeMap;

pub use baseline::Baseline;
pub use environment::Environment;
pub use folder_contents::{FolderContents, has_source};
pub use pattern::Pattern;
pub use policy_sources::PolicySource;
pub use reach::Reach;
pub use role::{Role, is_loaded_automatically, is_variables_file};
pub use waiver_comments::waivable_regions;
pub use waiver_tracker::{WaiverTracker, misplaced_waivers};

use crate::files::path;
use crate::matcher::Matcher;
use crate::release::Release;
use crate::report::Strictness;
use crate::source::{Span, Str};
use crate::value::Value;
use levels::Level;
use settings_body::WrittenText;
use waiver_blocks::WaiverBlocks;

pub const FILE_NAME: &str = "tfgate.hcl";
/// What `tfgate deploy` leaves in a `deploy_path`.
pub const DEPLOY_RECORD: &str = ".tfgate/record.json";

/// Where `tfgate learn` writes its files, from the top of the project. They are found there with no setting.
pub const LEARNT_FOLDER: &str = ".tfgate/providers";

/// What `tfgate.hcl` says. Paths are absolute.
#[derive(Default)]
pub struct Project {
    /// The path of `tfgate.hcl`, if there is one.
    pub file: Option<String>,
    /// Where `tfgate.hcl` is, or else the top of the project.
    pub folder: String,
    pub environments: Vec<Environment>,
    /// What `terraform_version` or `tofu_version` names.
    pub release: Option<Release>,
    pub policies: Vec<String>,
    /// The entries of `policies` that are not paths.
    pub policy_sources: Vec<PolicySource>,
    pub policy_inputs: BTreeMap<Str, Value>,
    pub supplied_later: Vec<Str>,
    pub schemas: Vec<String>,
    /// The files that `tfgate learn` wrote, or folders of them.
    pub providers: Vec<String>,
    pub baseline: Option<String>,
    pub strictness: Strictness,
    /// Where `undecided_blocks = "never"` is written.
    undecided_never_blocks: Option<Span>,
    pub forbids_inline_waivers: bool,
    /// The entries of `rules`, the most specific first.
    levels: Vec<Level>,
    exclusions: Vec<Exclusion>,
    waivers: WaiverBlocks,
}

/// One entry of `exclude`.
struct Exclusion {
    /// It matches paths from the project's folder.
    matcher: Matcher,
    written: WrittenText,
}

impl Project {
    pub fn without_file(folder: String) -> Project {
        Project { folder, ..Project::default() }
    }

    /// Unlike waivers, these two accept findings with no reason given.
    pub fn drop_exclusions_and_baseline(&mut self) {
        self.exclusions.clear();
        self.baseline = None;
    }

    /// True if `exclude` matches a path, or a folder above it within the project.
    pub fn excludes(&self, file: &str) -> bool {
        if self.exclusions.is_empty() {
            return false;
        }
        for ancestor in path::ancestors(file) {
            if ancestor == self.folder || !path::is_within(&ancestor, &self.folder) {
                break;
            }
            let relative = path::relative(&self.folder, &ancestor);
            if self.exclusions.iter().any(|exclusion| exclusion.matcher.is_match(&relative)) {
                return true;
            }
        }
        false
    }
}
