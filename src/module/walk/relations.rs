//! Checking the arguments of a block that exclude or need each other.

use super::visit::Visit;
use crate::finding::{Certainty, Finding, Severity};
use crate::rules::terraform;
use crate::schema::{Demand, Relation};
use crate::source::{Span, Str};
use crate::suggest::did_you_mean;
use crate::value::Value;

impl Visit<'_> {
    /// `place` tells where a name is written in the block.
    pub fn check_relation(&self, relation: &Relation, block: &Value, place: impl Fn(&Str) -> Span) {
        // The provider sees a dynamic block only once it is made, and looks into no nested block with an unknown in it.
        let is_nested = block.origin != self.walk.config().item(self.node()).header();
        let is_put_off = is_nested && !block.is_wholly_known();
        if self.is_tentative || self.module().is_damaged || is_put_off && !self.is_planning() {
            return;
        }
        let Some(finding) = self.breach(relation, block, place) else { return };
        let doubt = match &relation.only_in {
            _ if !finding.is_error() => None,
            Some(versions) => {
                Some(format!("the provider refuses this in versions {versions}, and its version is open"))
            }
            None => is_put_off.then(|| "the provider refuses this once every value in the block is known".into()),
        };
        let certainty = if doubt.is_some() { Certainty::Likely } else { Certainty::Certain };
        // A note is about the source, so one does for all instances.
        let config = self.walk.config();
        let address = if finding.severity() == Severity::Note { config.address(self.node()) } else { self.address() };
        self.report(finding.span, finding.certainty(certainty).help(doubt).address(address));
    }

    fn breach(&self, relation: &Relation, block: &Value, place: impl Fn(&Str) -> Span) -> Option<Finding> {
        let is_set = |value: &&Value| !value.is_null() && value.as_items().is_none_or(|blocks| !blocks.is_empty());
        let given: Vec<_> =
            relation.names.iter().filter_map(|name| Some((name, block.get(name).filter(is_set)?))).collect();
        let known: Vec<_> = given.iter().filter(|(_, value)| value.is_known() && !value.has_uncertain_type()).collect();
        match (&relation.demand, &known[..]) {
            // A provider passes over whatever has an unknown part, but still sees it from the other side.
            (Demand::AtMostOne, [(first, _), (second, _), ..]) if known.iter().any(|it| it.1.is_wholly_known()) => {
                let message = format!("\"{second}\" cannot be given together with \"{first}\"");
                Some(Finding::new(terraform::SCHEMA, place(second), message).related(place(first), "given here"))
            }
            (Demand::AtLeastOne, _) if given.is_empty() => {
                let written = || block.as_entries().unwrap_or_default().iter().map(|(name, _)| name.as_str());
                let others = || written().filter(|name| relation.names.iter().all(|own| own != name));
                let is_misspelt = relation.names.iter().any(|name| did_you_mean(name, others()).is_some());
                let message = format!("{} is required", listed(&relation.names, " or "));
                (!is_misspelt).then(|| Finding::new(terraform::SCHEMA, block.origin, message))
            }
            (Demand::ReplacedBy(successor), [(first, _), ..])
                if relation.only_in.is_none()
                    && self.is_planning()
                    && block.get(successor).is_none_or(Value::is_null)
                    && !self.walk.config().sites[self.site].is_installed =>
            {
                let names = listed(known.iter().map(|(name, _)| *name), ", ");
                let message = format!("\"{successor}\" has replaced {names}");
                Some(Finding::new(terraform::DEPRECATED, place(first), message).level(Severity::Note))
            }
            _ => None,
        }
    }
}

fn listed<'a>(names: impl IntoIterator<Item = &'a Str>, separator: &str) -> String {
    names.into_iter().map(|name| format!("\"{name}\"")).collect::<Vec<_>>().join(separator)
}
