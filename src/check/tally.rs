//! Counting what a change consists of, and what in it could not be checked.

use crate::inventory::{Change, PlanFile};
use crate::module::config::Item;
use crate::module::walk::Evaluation;
use crate::plan::Mode;
use crate::report::Tally;
use crate::schema::without_public_host;

pub fn of(change: Change) -> Tally {
    let mut tally = Tally::default();
    if let Some(source) = change.source() {
        tally.add_gap(source.config().missing_modules().len(), "module not on disk", "modules not on disk");
        tally.variables = source.config().root().variables().count();
        note_release(source, &mut tally);
    }
    match change {
        Change::Source(source) => count_source(source, &mut tally),
        Change::Plan(plan) => {
            count_variables_without_source(plan, &mut tally);
            count_plan(plan, &mut tally);
        }
        Change::PlanWithSource { plan, .. } | Change::PlanWithStaleSource { plan, .. } => count_plan(plan, &mut tally),
    }
    tally
}

fn note_release(source: &Evaluation, tally: &mut Tally) {
    let release = source.runtime().release();
    let has_unread_files = source.config().has_unread_tofu_files(&release);
    if has_unread_files || !release.is_default() {
        tally.add_release(&release);
    }
    tally.add_gap(
        usize::from(has_unread_files),
        "environment checked without its .tofu files",
        "environments checked without their .tofu files",
    );
}

fn count_source(source: &Evaluation, tally: &mut Tally) {
    tally.variables -= source.unset.len();
    tally.add_gap(source.unset.len(), "variable with no value", "variables with no value");
    for block in &source.blocks {
        if let Item::Resource(resource) = source.config().item(block.node) {
            tally.resources += 1;
            let provider = source.config().sites[block.node.site].module.provider_source(&resource.provider);
            if source.schemas().needs_learning(resource.subject, &provider, &resource.key.kind) {
                tally.add_named_gap(
                    without_public_host(&provider),
                    "resource whose provider needs `tfgate learn`",
                    "resources whose provider needs `tfgate learn`",
                );
            }
            tally.add_gap(
                usize::from(block.is_gap),
                "block with an unknown number of instances",
                "blocks with an unknown number of instances",
            );
        }
    }
    tally.undecided = source.quietly_undecided();
}

fn count_plan(file: &PlanFile, tally: &mut Tally) {
    tally.resources = file.plan.resource_changes.iter().filter(|change| change.mode != Mode::Ephemeral).count();
    tally.undecided = file.plan.undecided();
    tally.changes = Some(file.plan.counts());
}

/// With no source, only a built-in interface can validate the variables.
fn count_variables_without_source(file: &PlanFile, tally: &mut Tally) {
    if file.typed_inputs.get("").is_some_and(|root| root.findings.is_some()) {
        tally.variables = file.variables.len();
    } else {
        tally.add_gap(
            file.variables.len(),
            "variable not validated without --module",
            "variables not validated without --module",
        );
    }
}
