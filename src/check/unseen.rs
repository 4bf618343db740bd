//! Notes on the parts of a configuration that could not be seen, each with the step that would mend it.

use std::collections::BTreeSet;

use crate::finding::Finding;
use crate::module::config::{Item, Node, SourceKind};
use crate::module::walk::Evaluation;
use crate::rules::lint;

pub fn notes(source: &Evaluation) -> Vec<Finding> {
    let mut notes = absent_reads(source);
    notes.extend(modules_not_fetched(source));
    notes.extend(unknown_workspace(source));
    notes
}

fn absent_reads(source: &Evaluation) -> Vec<Finding> {
    let mut notes = Vec::new();
    for (span, absence) in source.runtime().absent_reads.borrow().iter() {
        let message = format!("this is missing and {absence}, so what it holds is unknown");
        notes.push(Finding::new(lint::NOT_IN_CHECKOUT, *span, message).help(absence.cure().to_string()));
    }
    notes
}

/// One for each call that is written, however often its module is called. A built-in interface is check enough.
fn modules_not_fetched(source: &Evaluation) -> Vec<Finding> {
    let config = source.config();
    let mut seen_spans = BTreeSet::new();
    let mut notes = Vec::new();
    for node @ Node { site, item } in config.nodes() {
        let (Item::Call(call), Some(child)) = (config.item(node), config.sites[site].children.get(&item)) else {
            continue;
        };
        let is_remote = matches!(child.source.kind, SourceKind::Registry(_) | SourceKind::Remote(_));
        if is_remote && child.site.is_none() && seen_spans.insert(call.block.header()) {
            let message = "this module is not on disk, so it was not checked and its outputs are unknown";
            let note = Finding::new(lint::UNCHECKED_MODULE, call.block.header(), message);
            let help = match child.package {
                Some(_) => "run tfgate fetch",
                None => "give its version a value with --var, both here and to tfgate fetch",
            };
            notes.push(note.address(config.address(node)).help(help.to_string()));
        }
    }
    notes
}

/// A reusable module runs in its callers' workspaces, so there is none to name.
fn unknown_workspace(source: &Evaluation) -> Option<Finding> {
    let span = source.unknown_workspace_use.get()?;
    if source.is_for_callers() {
        return None;
    }
    let message = "no workspace is named, so what depends on it is unknown";
    let help = "list the workspaces in tfgate.hcl, as tfgate init does, or set TF_WORKSPACE";
    Some(Finding::new(lint::UNKNOWN_WORKSPACE, *span, message).help(help.to_string()))
}
