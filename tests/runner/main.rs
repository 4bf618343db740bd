//! Makes a test of each recorded case, caret fixture and snapshot. `docs/testing.md` describes them.
#![cfg(test)]

mod carets;
mod cases;
mod exact_json;
mod fixture;
mod module_case;
mod program;
mod releases;
mod report;
mod result;
mod snapshots;

use std::process::ExitCode;

use libtest_mimic::Arguments;

fn main() -> ExitCode {
    let arguments = Arguments::from_args();
    program::assert_it_starts();
    let mut trials = cases::trials();
    trials.extend(cases::trials_of_wrong_records());
    trials.extend(fixture::trials("carets", carets::render));
    trials.extend(fixture::trials("snapshots", snapshots::render));
    libtest_mimic::run(&arguments, trials).exit_code()
}
