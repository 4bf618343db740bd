//! Collecting all the secrets of a change. This does not depend on which rules are on.

use super::{Inventory, sensitive_attributes};
use crate::secrets::Secrets;

impl Inventory<'_> {
    /// Whatever a `secrets/*` rule can report is among these, since the rules choose from the same lists.
    pub fn collect_secrets(&self) -> Secrets {
        let mut secrets = Secrets::default();
        if let Some(source) = self.source() {
            source.collect_secrets(&mut secrets);
        }
        if let Some(file) = self.plan() {
            file.or_record_error(file.plan.collect_secrets(&mut secrets));
        }
        if let Some(change) = self.change
            && let Some(file) = change.plan()
        {
            sensitive_attributes::collect(file, change.schemas(), &mut secrets);
        }
        self.collect_literals(&mut secrets);
        // A plan has no lines to hide.
        if self.source().is_some() {
            self.hide_user_data_arguments(&mut secrets);
        }
        secrets
    }

    /// The evaluated and the planned values lack what is written but not evaluated, such as a block whose `count` is 0.
    fn collect_literals(&self, secrets: &mut Secrets) {
        for literal in self.possible_secrets() {
            secrets.hide_span(literal.span);
            secrets.add_embedded(&literal.text);
            // Most lines of a script or a document are harmless.
            if !literal.text.contains('\n') {
                secrets.add_text(&literal.text);
            }
        }
    }

    /// The argument may spell out the secret in pieces that no search of its text would find.
    fn hide_user_data_arguments(&self, secrets: &mut Secrets) {
        for secret in self.user_data_secrets() {
            for &span in &secret.value_spans {
                secrets.hide_span(span);
            }
        }
    }
}
