//! What some releases have and others lack. `build/` makes the constants here from `differences.md`.

use std::ops::RangeInclusive;

use super::Program;

include!(concat!(env!("OUT_DIR"), "/features.rs"));

#[derive(Debug, PartialEq, Eq)]
pub struct Feature {
    /// Such as "a `removed` block".
    pub what: &'static str,
    terraform: Option<RangeInclusive<u64>>,
    opentofu: Option<RangeInclusive<u64>>,
    /// Nobody writes it by mistake, so it tells which release runs.
    pub is_sign: bool,
}

impl Feature {
    /// The second numbers of the releases that have it: 7 stands for 1.7.
    pub fn minors(&self, program: Program) -> Option<&RangeInclusive<u64>> {
        match program {
            Program::Terraform => self.terraform.as_ref(),
            Program::OpenTofu => self.opentofu.as_ref(),
        }
    }

    /// Such as "Terraform 1.7".
    pub fn first_release(&self, program: Program) -> Option<String> {
        Some(format!("{program} 1.{}", self.minors(program)?.start()))
    }
}
