//! The release of Terraform or OpenTofu whose verdict we give, and what it has.
//!
//! `driver/release.rs` looks for a release that is named. If there is none, `module/config/release_signs.rs` goes by
//! what the configuration shows.

pub mod feature;
mod naming;

use std::fmt;

pub use feature::Feature;
pub use naming::{VERSION_FILES, program_of_lock_file};

use crate::source::{Fault, Span, Str};
use crate::version::{Constraint, Version};

/// The release that runs unless something says otherwise.
pub const DEFAULT_TERRAFORM: Version = Version::new(1, 15, 5);
/// Older releases are judged as this one.
pub const OLDEST_KNOWN_TERRAFORM: Version = Version::new(1, 5, 0);
/// If we know only that OpenTofu runs, it has all that any row of the table gives it.
const DEFAULT_OPENTOFU: Version = Version::new(1, 13, 0);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Program {
    Terraform,
    OpenTofu,
}

impl Program {
    /// The newest release whose every feature is in the table.
    pub fn newest_known(self) -> Version {
        match self {
            Program::Terraform => Version::new(1, 16, 0),
            Program::OpenTofu => Version::new(1, 12, 0),
        }
    }

    fn other(self) -> Program {
        match self {
            Program::Terraform => Program::OpenTofu,
            Program::OpenTofu => Program::Terraform,
        }
    }

    /// The setting in `tfgate.hcl` that names a release of it.
    pub fn setting(self) -> &'static str {
        match self {
            Program::Terraform => "terraform_version",
            Program::OpenTofu => "tofu_version",
        }
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Program::Terraform => "Terraform",
            Program::OpenTofu => "OpenTofu",
        })
    }
}

/// How much of a release is settled. The rest is assumed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Settled {
    Nothing,
    Program,
    /// It is not the one that runs, but the oldest that `required_version` admits.
    Supposed,
    /// As in 1.9, which stands for any 1.9.x.
    Minor,
    Version,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Release {
    pub program: Program,
    pub version: Version,
    pub settled: Settled,
    /// What names or shows it, such as `.terraform-version`. It is empty for the default.
    pub source: Str,
}

impl Default for Release {
    fn default() -> Release {
        Release { settled: Settled::Nothing, ..Release::of_program(Program::Terraform, "") }
    }
}

impl Release {
    pub fn exactly(program: Program, version: Version, source: &str) -> Release {
        Release { program, version, settled: Settled::Version, source: source.into() }
    }

    /// For a program whose version is not told.
    pub fn of_program(program: Program, source: &str) -> Release {
        let version = if program == Program::Terraform { DEFAULT_TERRAFORM } else { DEFAULT_OPENTOFU };
        Release { program, version, settled: Settled::Program, source: source.into() }
    }

    /// True if something has told its version.
    pub fn is_named(&self) -> bool {
        self.settled >= Settled::Supposed
    }

    pub fn is_opentofu(&self) -> bool {
        self.program == Program::OpenTofu
    }

    pub fn has(&self, feature: &Feature) -> bool {
        feature.minors(self.program).is_some_and(|minors| minors.contains(&minor_of(&self.version)))
    }

    /// While the program is not settled they are read, since they may settle it.
    pub fn reads_tofu_files(&self) -> bool {
        self.settled == Settled::Nothing || self.has(feature::TOFU_FILES)
    }

    /// It may have what we have never heard of.
    pub fn is_newer_than_known(&self) -> bool {
        let is_guess = self.is_opentofu() && !self.is_named();
        !is_guess && minor_of(&self.version) > minor_of(&self.program.newest_known())
    }

    pub fn is_default(&self) -> bool {
        !self.is_opentofu() && minor_of(&self.version) == minor_of(&DEFAULT_TERRAFORM)
    }

    /// True if some version that it may stand for meets a constraint.
    pub fn may_meet(&self, constraint: &Constraint) -> bool {
        let [major, minor, patch] = self.version.numbers;
        match self.settled {
            // A prerelease is held to a constraint as the release that it leads to.
            Settled::Version => constraint.allows(&Version::new(major, minor, patch)),
            Settled::Minor | Settled::Supposed => constraint.in_minor(major, minor).is_satisfiable(),
            Settled::Program | Settled::Nothing => constraint.in_major(1).is_satisfiable(),
        }
    }

    /// The fault of using a feature that it lacks.
    pub fn refusal(&self, feature: &Feature, span: Span) -> Fault {
        let (what, other) = (feature.what, self.program.other());
        let (message, program) = match feature.first_release(self.program) {
            Some(first) if self.settled == Settled::Supposed => {
                return Fault::new(span, format!("{what} needs {first}")).help("raise required_version".to_string());
            }
            Some(first) => (format!("{what} needs {first}, and this is {self}"), self.program),
            None => (format!("only {other} has {what}, and this is {self}"), other),
        };
        let help = if self.is_named() {
            format!("the release is taken from {}", self.source)
        } else {
            format!("if that is what you run, set {} in tfgate.hcl", program.setting())
        };
        Fault::new(span, message).help(help)
    }

    /// Why a name that we do not know may be no mistake.
    pub fn reason_for_doubt(&self) -> String {
        format!("this may be new in {self}, which is newer than tfgate")
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [major, minor, _] = self.version.numbers;
        match self.settled {
            Settled::Version => write!(f, "{} {}", self.program, self.version),
            Settled::Program | Settled::Nothing if self.is_opentofu() => self.program.fmt(f),
            _ => write!(f, "{} {major}.{minor}", self.program),
        }
    }
}

/// Its place among the 1.x releases, which are all that the table has.
fn minor_of(version: &Version) -> u64 {
    match version.numbers {
        [0, ..] => 0,
        [1, minor, _] => minor,
        _ => u64::MAX,
    }
}
