//! What every finding of a policy needs: its place, and quotations from the policy.

use super::part_origins::path_to_part;
use super::{Judgement, Verdict};
use crate::finding::{Certainty, Finding};
use crate::policy::scope::PolicyOnEntity;
use crate::source::{Fault, Span};
use crate::value::{Marks, Path, Value};

impl PolicyOnEntity<'_> {
    /// The path to the part of `attrs` that a value with this origin comes from.
    pub(super) fn path_in_attrs(&self, origin: Span) -> Option<Path> {
        path_to_part(&self.attrs, origin)
    }

    /// The part of `attrs` at a path, or the last one on the way that exists.
    pub(super) fn part_of_attrs<'p>(&'p self, path: &'p Path) -> Option<&'p Value> {
        self.attrs.along(path).last()
    }

    /// A finding that points at a part of `attrs`. The path is cut short at a hidden value, since the keys of a
    /// sensitive map are part of the secret.
    pub(super) fn finding_at(&self, path: &Path, message: String) -> Finding {
        let mut shown_path = Path::default();
        for (step, container) in path.0.iter().zip(self.attrs.along(path)) {
            if container.marks.intersects(Marks::HIDDEN) {
                break;
            }
            shown_path.0.push(step.clone());
        }
        let finding = Finding::new(self.policy.rule.clone(), Span::NONE, message);
        self.inventory().place(finding, self.entity, &shown_path)
    }

    /// A finding that points at the entity as a whole.
    pub(super) fn finding_at_entity(&self, message: String) -> Finding {
        self.finding_at(&Path::default(), message)
    }

    /// The text of a part of the policy, on one line.
    pub(super) fn policy_text(&self, span: Span) -> String {
        let Some(source) = self.shared.runtime.files.sources.find(span) else { return String::new() };
        let words: Vec<&str> = source.slice(span).split_whitespace().collect();
        words.join(" ")
    }

    pub(super) fn evaluation_error(&self, fault: Fault) -> Judgement {
        let path = self.path_in_attrs(fault.origin).unwrap_or_default();
        let help = if self.part_of_attrs(&path).is_some_and(Value::is_null) {
            format!(
                "attrs{path} is null, as unset attributes are in a plan, and try() does not replace a null; \
                 test for it in the policy"
            )
        } else if let Some(help) = fault.help {
            help
        } else {
            "in the policy, put try() around what may be absent, or add a filter that leaves this out".into()
        };
        let finding = self.finding_at(&path, format!("the policy cannot be evaluated: {}", fault.message));
        let finding = finding.certainty(Certainty::Broken).related(fault.span, "fails here").help(help);
        Judgement { verdict: Verdict::Error, finding }
    }
}
