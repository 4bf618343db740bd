//! What may not be set though the schema allows it, and what only a warning shows to be deprecated.

use std::mem;
use std::sync::Arc;

use super::Survey;
use super::claims::Claim;
use crate::knowledge::Flags;
use crate::learn::paths::{self, Path};
use crate::learn::{Draft, Given};

impl Survey<'_> {
    /// SDKv2 adds an optional `id` to each schema, and then refuses it. This comes first, since it shows the library.
    pub(super) fn learn_refusal_of_id(&mut self) {
        let path = vec!["id".into()];
        if paths::attribute_at(self.root, &path).is_some_and(|id| id.flags.contains(Flags::OPTIONAL | Flags::COMPUTED))
        {
            self.confirm_flag(&Claim::RefusesValue(path.clone()), &path, Flags::REFUSES_VALUE);
        }
    }

    pub(super) fn confirm_flags(&mut self) {
        for claim in mem::take(&mut self.flag_claims) {
            match &claim {
                Claim::Deprecated(path) if path.is_empty() => self.confirm_deprecation_of_type(&claim),
                Claim::Deprecated(path) => self.confirm_flag(&claim, path, Flags::DEPRECATED),
                Claim::RefusesValue(path) => self.confirm_flag(&claim, path, Flags::REFUSES_VALUE),
                _ => {}
            }
        }
    }

    fn confirm_deprecation_of_type(&mut self, claim: &Claim) {
        let is_always_drawn =
            [Draft::default(), self.everything()].iter().all(|it| self.draws(it, claim) == Some(true));
        if is_always_drawn {
            Arc::make_mut(self.root).flags |= Flags::DEPRECATED;
        }
    }

    /// Sets an attribute's flag if two values draw the claim, and null does not.
    fn confirm_flag(&mut self, claim: &Claim, path: &Path, flag: Flags) {
        let Some(attribute) = paths::attribute_at(self.root, path) else { return };
        // A message about a member of a set has the set's path.
        if attribute.flags.contains(flag) || attribute.members.is_some() {
            return;
        }
        let mut without = self.draft_with([path]);
        without.set(path, Given::Null);
        for variant in 0..2 {
            let mut with = without.clone();
            self.samples.add(&mut with, self.root, path, variant);
            if self.draws(&with, claim) != Some(true) {
                return;
            }
        }
        if self.draws(&without, claim) == Some(false) {
            paths::update_attribute(self.root, path, |attribute| attribute.flags |= flag);
        }
    }
}
