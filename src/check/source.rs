//! Checking a module from its source alone.

use super::Checked;
use crate::finding::Finding;
use crate::module::config::Item;
use crate::module::walk::Evaluation;
use crate::report::counted;

const OUTSIDE_PROJECT: &str = "lint/outside-project";

impl Checked {
    pub fn of_source(evaluation: &Evaluation) -> Checked {
        let mut checked = Checked::default();
        check(evaluation, &mut checked);
        checked
    }
}

pub fn check(evaluation: &Evaluation, checked: &mut Checked) {
    let config = evaluation.setup.config;
    let resources = || evaluation.blocks.iter().filter(|block| matches!(config.item(block.node), Item::Resource(_)));
    checked.report.findings.extend(findings(evaluation));
    let tally = &mut checked.report.checked;
    tally.variables += config.root().variables().count() - evaluation.unset.len();
    tally.resources += resources().count();
    tally.undecided += evaluation.quietly_undecided();
    let gaps = [
        (evaluation.unset.len(), "variable with no value", "variables with no value"),
        (config.missing_modules().len(), "module not on disk", "modules not on disk"),
        (
            resources().filter(|block| block.is_unexpanded).count(),
            "unknown count or for_each",
            "unknown counts or for_eachs",
        ),
    ];
    tally
        .gaps
        .extend(gaps.into_iter().filter(|(count, ..)| *count > 0).map(|(count, one, many)| counted(count, one, many)));
    evaluation.collect_secrets(&mut checked.secrets);
}

pub fn findings(evaluation: &Evaluation) -> Vec<Finding> {
    let refused = evaluation.setup.runtime.refused_reads.borrow();
    let notes = refused.iter().map(|span| {
        Finding::note(
            OUTSIDE_PROJECT,
            *span,
            "this is outside the project, so it was not read and its value is unknown",
        )
        .help("to have it read, pass --allow-read with its folder".to_string())
    });
    evaluation.findings().into_iter().chain(notes).collect()
}
