//! Weighing what is learnt of a type against a printed schema and a pack's.

use std::rc::Rc;

use super::learnt::LearntProvider;
use super::merge::Merger;
use super::rules::{refined_by_pack, with_rules};
use super::{Block, PrintedSchemas, Subject, TypeSchema, UnreadableFile, UsedType, fit};

/// All that may know of one type, for one root.
pub(super) struct Witnesses<'a> {
    pub used: &'a UsedType,
    pub learnt: Option<&'a LearntProvider>,
    pub printed: &'a PrintedSchemas,
    /// What a pack says of it, which holds in every admitted version.
    pub described: Option<Rc<Block>>,
}

impl Witnesses<'_> {
    pub fn combine(&self) -> Result<TypeSchema, UnreadableFile> {
        let is_printed = self.printed.covers(self.used.subject, &self.used.provider);
        // A pack is sure of versions that the learnt releases are not sure of.
        let learnt = self.learnt.filter(|learnt| learnt.doubt.is_none() || self.described.is_none());
        let mut schema = match learnt {
            Some(learnt) if is_printed => self.printed_and_learnt(learnt)?,
            Some(learnt) => self.learnt_alone(learnt)?,
            None if is_printed => self.printed_alone(),
            None => return Ok(TypeSchema { block: self.described.clone(), ..TypeSchema::default() }),
        };
        if let (Some(block), Some(described)) = (&schema.block, &self.described) {
            let block = with_rules(block, described, false);
            schema.block = Some(if is_printed { block } else { refined_by_pack(&block, described) });
        }
        Ok(schema)
    }

    fn printed_alone(&self) -> TypeSchema {
        let UsedType { subject, provider, name } = self.used;
        if !self.printed.has(*subject, provider, name) {
            return TypeSchema { other_types: Some(self.printed.names(*subject, provider)), ..TypeSchema::default() };
        }
        TypeSchema { block: self.printed.block(*subject, provider, name), ..TypeSchema::default() }
    }

    fn learnt_alone(&self, learnt: &LearntProvider) -> Result<TypeSchema, UnreadableFile> {
        let UsedType { subject, name, .. } = self.used;
        let block = learnt.merged_block(*subject, name)?;
        let is_lacking = block.is_none() && *subject != Subject::Provider;
        let other_types = if is_lacking { Some(learnt.names(*subject)?) } else { None };
        let doubt = learnt.doubt.clone();
        Ok(TypeSchema {
            block,
            other_types,
            doubt_of_schema: doubt.clone(),
            doubt_of_rules: doubt,
            doubt_of_passing_parts: learnt.doubt_of_passing_parts.clone().filter(|_| self.described.is_none()),
            is_only_learnt: self.described.is_none(),
        })
    }

    /// The printed schema wins, unless it cannot be that of a version that the root admits.
    fn printed_and_learnt(&self, learnt: &LearntProvider) -> Result<TypeSchema, UnreadableFile> {
        let UsedType { subject, name, .. } = self.used;
        let mut schema = self.printed_alone();
        let printed = schema.block.clone();
        let merged = learnt.merged_block(*subject, name)?;
        let is_certain = learnt.doubt.is_none();
        let fits = fit::allows_what_all_allow(printed.as_deref(), &learnt.own_blocks(*subject, name)?)
            && (!is_certain || fit::has_no_other_names(printed.as_deref(), merged.as_deref()));
        if !fits && ((is_certain && printed.is_none()) || self.is_of_other_release(printed.as_deref(), learnt)?) {
            return self.learnt_alone(learnt);
        }
        if let (Some(printed), Some(merged)) = (&printed, &merged) {
            let mut block = with_rules(printed, merged, is_certain);
            // It is like no release that we know, so it may be a fork's. Only what both refuse is refused.
            if !fits && is_certain {
                block = Merger::default().either(&block, merged);
            }
            schema.block = Some(block);
            schema.doubt_of_rules = learnt.doubt.clone();
        }
        Ok(schema)
    }

    /// For a printed type that does not fit the root: true if it looks like that of a release which is not admitted.
    fn is_of_other_release(&self, printed: Option<&Block>, learnt: &LearntProvider) -> Result<bool, UnreadableFile> {
        let all_blocks = learnt.all_blocks(self.used.subject, &self.used.name)?;
        if !fit::allows_what_all_allow(printed, &all_blocks) {
            return Ok(false);
        }
        // A name that no learnt release has may have come and gone between two of them.
        Ok(!learnt.is_between_releases() || fit::has_no_other_names(printed, Merger::any(all_blocks).as_deref()))
    }
}
