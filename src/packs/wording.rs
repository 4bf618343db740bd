//! Fitting the packs' judgements to users, who did not write those policies and cannot open them.

use rustc_hash::FxHashSet;

use crate::address::Address;
use crate::inventory::Change;
use crate::policy::{Judgement, Verdict};
use crate::source::Tier;

pub fn reword_for_users(judgements: &mut [Judgement], change: Change) {
    let mut noted_unknowns = FxHashSet::default();
    for Judgement { verdict, finding } in judgements {
        finding.related.retain(|related| !related.span.is_in(Tier::Policy));
        if matches!(verdict, Verdict::Undecided | Verdict::Error) {
            finding.message = format!("could not be checked: {}", finding.message.replace("attrs.", ""));
            finding.help = None;
        }
        if *verdict != Verdict::Undecided {
            continue;
        }
        let is_about_variable = finding.address.as_ref().is_some_and(Address::is_variable);
        if is_about_variable && change.source().is_none() {
            finding.help = Some("a plan holds only constant arguments; pass --module for the rest".into());
        }
        // One note is enough for an unknown that several rules meet. A variable's address names the unknown itself,
        // but a resource's covers many values, which only the message tells apart.
        let which_value = if is_about_variable { None } else { Some(finding.message.clone()) };
        if !noted_unknowns.insert((finding.address.clone(), which_value)) {
            *verdict = Verdict::Excused;
        }
    }
}
