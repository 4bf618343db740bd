//! Telling the release from what a configuration shows, when nothing names one.

use super::{Config, FeatureUse, Module, RequiredVersion, Site};
use crate::eval::Runtime;
use crate::files::path;
use crate::release::{DEFAULT_TERRAFORM, Program, Release, Settled, feature, program_of_lock_file};
use crate::source::decode;
use crate::version::{Constraint, Version};

const LOCK_FILE: &str = ".terraform.lock.hcl";

/// The runtime's release, with as much of it settled as the signs allow.
pub fn settle(config: &Config, runtime: &Runtime) -> Release {
    let told = Release::clone(&runtime.release());
    if told.is_named() || told.is_opentofu() {
        return told;
    }
    let may_be_opentofu = told.settled == Settled::Nothing;
    if may_be_opentofu && let Some(files) = files_of_opentofu(config, runtime) {
        return Release::of_program(Program::OpenTofu, files);
    }
    let terraform = terraform_that_is_required(config).unwrap_or(Release { settled: Settled::Program, ..told });
    // The `.tofu` files of a downloaded module were read, but Terraform will not read them.
    let sites = config.sites.iter().filter(|site| !(site.is_installed && site.module.has_tofu_files));
    let uses: Vec<&FeatureUse> = sites.flat_map(Site::feature_uses).collect();
    let Some(sign) = uses.iter().find(|used| used.feature.is_sign && !terraform.has(used.feature)) else {
        return terraform;
    };
    let newest = Release {
        version: Program::Terraform.newest_known(),
        ..Release::of_program(Program::Terraform, sign.feature.what)
    };
    let refusal_count = |release: &Release| uses.iter().filter(|used| !release.has(used.feature)).count();
    let opentofu = Release::of_program(Program::OpenTofu, sign.feature.what);
    let is_newest_admitted = config.admitted_versions().at_least(&newest.version).is_satisfiable();
    let is_newest_enough = uses.iter().all(|used| !used.feature.is_sign || newest.has(used.feature));
    if may_be_opentofu && (!is_newest_enough || refusal_count(&opentofu) < refusal_count(&newest)) {
        opentofu
    } else if is_newest_admitted && newest.has(sign.feature) {
        newest
    } else {
        terraform
    }
}

/// Words for the files that only OpenTofu reads or writes, if there are any.
fn files_of_opentofu(config: &Config, runtime: &Runtime) -> Option<&'static str> {
    if config.has_own_tofu_files() {
        return Some(".tofu files");
    }
    let lock_file = runtime.files.bytes(&path::join(&runtime.folder, LOCK_FILE)).ok()?;
    (program_of_lock_file(&decode(&lock_file)) == Some(Program::OpenTofu)).then_some(LOCK_FILE)
}

/// If `required_version` excludes the default, the admitted release that is nearest to it.
fn terraform_that_is_required(config: &Config) -> Option<Release> {
    let admitted = config.admitted_versions().in_major(1);
    let default_minor = DEFAULT_TERRAFORM.numbers[1];
    let version = match (0..=default_minor).rev().find(|minor| admitted.in_minor(1, *minor).is_satisfiable()) {
        Some(minor) if minor == default_minor => return None,
        Some(minor) => Version::new(1, minor, 0),
        None => admitted.oldest()?,
    };
    Some(Release { version, ..Release::of_program(Program::Terraform, "required_version") })
}

impl Config {
    pub fn has_unread_tofu_files(&self, release: &Release) -> bool {
        !release.reads_tofu_files() && self.has_own_tofu_files()
    }

    pub fn has_replaced_files(&self) -> bool {
        self.sites.iter().any(|site| site.module.has_replaced_files)
    }

    /// A downloaded module with `.tofu` files is written for both programs, so it does not count.
    fn has_own_tofu_files(&self) -> bool {
        self.sites.iter().any(|site| site.module.has_tofu_files && !site.is_installed)
    }

    /// The versions that every `required_version` allows.
    pub fn admitted_versions(&self) -> Constraint {
        let mut constraints: Vec<&Constraint> = Vec::new();
        for required in self.sites.iter().flat_map(|site| &site.module.required_versions) {
            if !constraints.contains(&&required.constraint) {
                constraints.push(&required.constraint);
            }
        }
        constraints.into_iter().fold(Constraint::default(), |all, constraint| all.with(constraint))
    }
}

impl Site {
    pub fn feature_uses(&self) -> impl Iterator<Item = &FeatureUse> {
        self.module.feature_uses.iter().filter(|used| used.counts(self.call.is_none()))
    }
}

impl Module {
    /// The constraints that a release obeys and does not meet.
    pub fn unmet_versions(&self, release: &Release) -> impl Iterator<Item = &RequiredVersion> {
        let has_own_constraints = release.is_opentofu() && !release.has(feature::OBEYS_REQUIRED_VERSION);
        let constraints = if has_own_constraints { &self.opentofu_versions } else { &self.required_versions };
        constraints.iter().filter(move |required| !release.may_meet(&required.constraint))
    }

    /// True if it has files or syntax that no Terraform reads.
    pub fn is_for_opentofu(&self) -> bool {
        let is_sign = |used: &FeatureUse| used.feature.is_sign && used.feature.minors(Program::Terraform).is_none();
        self.has_tofu_files || self.feature_uses.iter().any(is_sign)
    }
}
