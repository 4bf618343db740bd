//! What a provider refuses once Terraform has evaluated a block. `schema_checks.rs` has what Terraform itself refuses.
//!
//! SDKv2 passes over an argument, or over all the blocks of one kind, if there is an unknown anywhere in it.
//! It looks again when it is known, which may be only at apply. So a fault in such a value only warns.

use super::body::NOT_MADE_YET;
use super::log::Stage;
use super::read_back::may_use_legacy_sdk;
use super::visit::Visit;
use super::written_object::{Place, WrittenAs, WrittenObject, fewest_in_set, is_misspelt};
use crate::finding::Finding;
use crate::module::config::Item;
use crate::module::place::{self, Usage};
use crate::rules::terraform;
use crate::schema::{self, Doubt, Nesting};
use crate::source::Span;
use crate::syntax::Body;
use crate::value::{Kind, Marks, Value};

/// When the provider gets to see a value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Timing {
    AtOnce,
    /// There is an unknown beside it, which Terraform may know when it plans.
    WhenKnown,
    /// There is an unknown beside it, which Terraform does not know either.
    AtApply,
    /// It is in the content of a dynamic block whose `for_each` is unknown.
    WhenMade,
}

impl Timing {
    /// For a value at the top of a block, and for all that is in it.
    pub fn of(value: &Value) -> Timing {
        if value.is_wholly_known() {
            Timing::AtOnce
        } else if value.deep_marks().contains(Marks::UNSEEN) {
            Timing::WhenKnown
        } else {
            Timing::AtApply
        }
    }
}

/// Something that a provider refuses.
pub struct Refusal<'a> {
    /// It points at the code.
    pub finding: Finding,
    /// Where the offending value was written, if that may be the better line to edit.
    pub origin: Span,
    /// What tells this fault from others in the same code. It is never shown.
    pub wording: String,
    pub doubt: Option<&'a Doubt>,
}

impl<'a> Refusal<'a> {
    /// It is about setting something at all, so the value's origin matters only if it lies in other code.
    pub fn of_setting(message: String, place: Place, value: &Value, doubt: Option<&'a Doubt>) -> Refusal<'a> {
        let origin = if place.code.contains(value.origin) { Span::NONE } else { value.origin };
        Refusal {
            wording: message.clone(),
            finding: Finding::new(terraform::SCHEMA, place.name, message),
            origin,
            doubt,
        }
    }
}

impl Visit<'_> {
    /// Checks an evaluated resource or provider block, or the content of a dynamic block that may never be made.
    pub fn check_as_provider(&self, value: &Value, body: &Body, schema: &schema::Block) {
        let inexact_blocks = &self.evaluation.inexact_blocks.borrow();
        let block = WrittenObject { value: value.clone(), schema, written_as: WrittenAs::Block(body), inexact_blocks };
        if self.is_tentative {
            self.check_object(&block, Some(Timing::WhenMade));
        } else {
            self.check_object(&block, None);
            self.warn_of_deprecations(&block);
        }
    }

    /// The timing is `None` at the top of a block, where each value has its own.
    fn check_object(&self, object: &WrittenObject, outer_timing: Option<Timing>) {
        for (name, _) in object.value.as_entries().unwrap_or_default() {
            let Some(value) = object.get(name) else { continue };
            // A name that is an attribute in one release and a block in another has no one set of rules.
            let declared = object.schema.attributes.get(name).filter(|_| !object.schema.blocks.contains_key(name));
            let timing = match outer_timing {
                Some(timing) => timing,
                None if self.is_in_framework_type(object.schema) => Timing::AtOnce,
                None => Timing::of(&value),
            };
            if let Some(declared) = declared
                && !self.check_setting(object, name, &value, declared, outer_timing.unwrap_or(Timing::AtOnce))
            {
                continue;
            }
            if value.marks.contains(Marks::INEXACT) || object.is_absent(name, &value) {
                continue;
            }
            if let Some(declared) = declared {
                self.check_size(object, name, &value, declared, timing);
                self.check_values(name, &value, declared, || object.place_of(name).code, timing);
            }
            for inner in object.objects_in(name) {
                if !inner.value.marks.contains(Marks::INEXACT) {
                    if declared.is_some_and(|declared| declared.takes_blocks) {
                        self.check_required_members(&inner, timing);
                    }
                    self.check_object(&inner, Some(timing));
                }
            }
        }
        if outer_timing != Some(Timing::WhenMade) && !self.module().is_damaged {
            for relation in &object.schema.relations {
                self.check_relation(relation, object, outer_timing);
            }
        }
    }

    /// The plugin framework looks at each part of a value, whatever lies beside it. `schema` is the outermost block's.
    fn is_in_framework_type(&self, schema: &schema::Block) -> bool {
        matches!(self.visited_item(), Item::Resource(_)) && !schema.is_partial && !may_use_legacy_sdk(schema)
    }

    /// Reports an attribute that is set and must not be, or is null and must not be. True if there is no such fault.
    fn check_setting(
        &self,
        object: &WrittenObject,
        name: &str,
        value: &Value,
        declared: &schema::Attribute,
        timing: Timing,
    ) -> bool {
        let is_read_only = !declared.required && !declared.optional;
        let refusal = if value.marks.contains(Marks::INEXACT) {
            return true;
        } else if (is_read_only || declared.refuses_value) && self.counts_as_set(object, name, value, timing) {
            let message = format!("\"{name}\" is set by the provider, and cannot be given a value");
            let doubt = if is_read_only { self.doubts.of_schema } else { self.doubts.of_rules };
            Refusal::of_setting(message, object.place_of(name), value, doubt)
        } else if declared.required && value.is_null() && !self.may_read_environment() && !self.awaits_caller() {
            let place = object.place_of(name);
            let place = Place { name: place.code, ..place };
            let message = format!("\"{name}\" is required, and cannot be null");
            Refusal { origin: value.origin, ..Refusal::of_setting(message, place, value, self.doubts.of_schema) }
        } else {
            return true;
        };
        self.report_refusal(refusal, timing);
        false
    }

    /// To a provider even an unknown is set. But by the time that it looks into a nested block, that may be null.
    fn counts_as_set(&self, object: &WrittenObject, name: &str, value: &Value, timing: Timing) -> bool {
        if value.is_known() {
            return !object.is_absent(name, value);
        }
        value.is_never_null() || timing == Timing::AtOnce && !value.marks.contains(Marks::EXCUSED)
    }

    /// A provider may take what its own block lacks from the environment.
    pub fn may_read_environment(&self) -> bool {
        matches!(self.visited_item(), Item::Provider(_))
    }

    /// True if what is null or empty here may be a default that only holds a place for a caller's value.
    pub fn awaits_caller(&self) -> bool {
        self.is_planning() && self.evaluation.rests_on_defaults()
    }

    /// For an attribute that is written as blocks. To Terraform, each of their arguments is optional.
    fn check_required_members(&self, block: &WrittenObject, timing: Timing) {
        if self.module().is_damaged || self.may_read_environment() {
            return;
        }
        for (name, member) in &block.schema.attributes {
            if member.required && block.value.get(name).is_none() && !is_misspelt(name, &block.value, block.schema) {
                let message = format!("the argument \"{name}\" is required");
                let place = block.place_of(name);
                self.report_refusal(Refusal::of_setting(message, place, &block.value, self.doubts.of_rules), timing);
            }
        }
    }

    fn check_size(
        &self,
        object: &WrittenObject,
        name: &str,
        value: &Value,
        declared: &schema::Attribute,
        timing: Timing,
    ) {
        if declared.least == 0 && declared.most.is_none() || !value.is_known() || value.ty().is_primitive() {
            return;
        }
        let (mut fewest, most) = value.length_bounds();
        if let (Kind::Tuple(_), Some(blocks)) = (&value.kind, value.as_items())
            && declared.members.as_ref().is_some_and(|members| members.nesting == Nesting::Set)
        {
            fewest = fewest_in_set(blocks);
        }
        let (bound, limit, count) = match declared.most {
            Some(limit) if fewest > limit => ("most", limit, fewest),
            _ if most < declared.least && !self.awaits_caller() => ("least", declared.least, most),
            _ => return,
        };
        let noun = if limit == 1 { "element" } else { "elements" };
        let mut message = format!("{name} must have at {bound} {limit} {noun}");
        if !value.marks.intersects(Marks::HIDDEN) {
            message += &format!(", but has {count}");
        }
        let finding = Finding::new(terraform::VALUE, object.place_of(name).code, &message);
        let refusal = Refusal { finding, origin: value.origin, wording: message, doubt: self.doubts.of_rules };
        self.report_refusal(refusal, timing);
    }

    pub fn report_refusal(&self, Refusal { mut finding, origin, wording, doubt }: Refusal, timing: Timing) {
        let code = finding.span;
        // The second walk may know the rest of the block.
        let waits_for_unknown = matches!(timing, Timing::WhenKnown | Timing::AtApply);
        if waits_for_unknown && !self.is_planning() || self.is_faulty(code) {
            return;
        }
        finding = place::point(finding.address(self.address()), Usage::Argument(code), origin, Some(self.evaluation));
        let caveat = match timing {
            Timing::AtOnce => self.caveat,
            Timing::WhenKnown | Timing::AtApply => {
                Some("the provider refuses this once every value in the block is known")
            }
            Timing::WhenMade => self.caveat.or(NOT_MADE_YET),
        };
        if let Some(doubt) = doubt {
            if let Some(reason) = caveat {
                finding = finding.only_likely(reason);
            }
            finding = finding.doubted(&doubt.help);
        }
        let mut log = self.evaluation.log.borrow_mut();
        match timing {
            Timing::AtOnce if !self.is_planning() => log.note_refusal(&finding, Stage::Validate),
            Timing::AtOnce | Timing::WhenKnown => log.note_refusal(&finding, Stage::Plan),
            Timing::AtApply => log.note_refusal(&finding, Stage::Apply),
            Timing::WhenMade => {}
        }
        log.add_worded(code, finding, caveat, wording);
    }
}
