//! What Terraform itself refuses when it reads a block by its provider's schema: names, types and numbers of blocks.

use super::body::NOT_MADE_YET;
use super::visit::Visit;
use super::written_object::{fewest_in_set, is_misspelt};
use crate::finding::Finding;
use crate::release::feature;
use crate::rules::terraform;
use crate::schema::{self, Nested, Nesting};
use crate::secrets::conceal_every_part;
use crate::source::{Fault, Span, Str};
use crate::syntax::{Attribute, Block, Name};
use crate::value::{Marks, Type, Value};

impl Visit<'_> {
    /// Checks an argument's type, and gives its value as the provider gets it.
    pub fn conform_argument(&self, argument: &Attribute, value: &Value, declared: &schema::Attribute) -> Value {
        let Attribute { name, value: expr } = argument;
        let is_set = self.is_planning() && value.is_never_null();
        if declared.write_only && is_set && !self.runtime().has_needed(feature::WRITE_ONLY_ARGUMENTS) {
            self.report_schema_fault(self.runtime().release().refusal(feature::WRITE_ONLY_ARGUMENTS, name.span));
        }
        let value = self.marked_if_sensitive(argument, value, declared);
        let mismatch = match value.convert(&declared.constraint()) {
            Ok(converted) => return converted,
            Err(mismatch) => mismatch,
        };
        if !value.has_uncertain_type() {
            let fault = Fault::new(expr.span, mismatch.about(&name.text));
            self.report_schema_fault(fault.origin(mismatch.origin).help(mismatch.help));
        }
        if value.has_uncertain_type() || self.doubts.of_schema.is_some() {
            // The provider that runs may take it.
            return value.marked(Marks::INEXACT);
        }
        Value::excused(Type::Dynamic)
    }

    fn marked_if_sensitive(&self, argument: &Attribute, value: &Value, declared: &schema::Attribute) -> Value {
        if (declared.may_be_sensitive || declared.sensitive) && !self.is_planning() {
            self.evaluation.note_ingredients(self.site, &argument.name.text, &argument.value);
        }
        self.with_sensitive_parts_marked(&argument.name.text, value, declared)
    }

    /// What only some release calls sensitive is concealed instead, so that no error rests on the mark.
    fn with_sensitive_parts_marked(&self, name: &Str, value: &Value, declared: &schema::Attribute) -> Value {
        if declared.may_be_sensitive || declared.sensitive {
            let marked = value.clone().marked(Marks::SENSITIVE);
            if value.is_known() && !value.is_null() {
                self.evaluation.sensitive_arguments.borrow_mut().push((name.clone(), marked.clone()));
            }
            if self.doubts.is_only_learnt && !value.marks.contains(Marks::SENSITIVE) {
                self.evaluation.marked_by_learning.borrow_mut().insert(value.origin);
            }
            let is_sure = declared.sensitive && self.may_assume_schema();
            return if is_sure { marked } else { conceal_every_part(value).marked(Marks::CONCEALED) };
        }
        match &declared.members {
            None => value.clone(),
            Some(members) if members.nesting == Nesting::Single => self.with_sensitive_members_marked(value, members),
            Some(members) => value.map_parts(|object| self.with_sensitive_members_marked(object, members)),
        }
    }

    fn with_sensitive_members_marked(&self, object: &Value, members: &Nested) -> Value {
        let mut names = object.as_entries().unwrap_or_default().iter().map(|(name, _)| name);
        object.map_parts(|member| match names.next().and_then(|name| members.block.attributes.get_key_value(name)) {
            Some((name, declared)) => self.with_sensitive_parts_marked(name, member, declared),
            None => member.clone(),
        })
    }

    /// Reports an argument that the schema does not have, unless the schema is only partial.
    pub fn refuse_unknown_argument(&self, argument: &Attribute, value: &Value, schema: &schema::Block) {
        let Name { text: name, span } = &argument.name;
        if schema.blocks.contains_key(name) {
            let fault = Fault::new(*span, format!("\"{name}\" is a block, not an argument"));
            self.report_schema_fault(fault.help("leave out the =".to_string()));
        } else if !schema.is_partial {
            let fault = Fault::new(*span, format!("there is no argument \"{name}\" here"));
            let respelling = self.evaluation.speller.respelling(name, schema.names());
            // A slip in the name must not show a secret.
            if let Some(meant) = respelling.as_ref().and_then(|it| schema.attributes.get(it.meant.as_str())) {
                self.marked_if_sensitive(argument, value, meant);
            }
            self.report_unknown_name(fault, *span, respelling);
        }
    }

    /// The schema of a nested block, from that of the block around it. It reports a block that does not belong there.
    pub fn schema_of_nested<'s>(&self, block: &Block, outer: &'s schema::Block) -> Option<&'s schema::Block> {
        let kind = block.generated_kind();
        let fault = if let Some(nested) = outer.blocks.get(kind) {
            let has_own_label = block.kind.text == *kind && !block.labels.is_empty();
            if !has_own_label || nested.nesting == Nesting::Map {
                return Some(&nested.block);
            }
            Fault::new(block.header(), format!("a \"{kind}\" block takes no label"))
        } else if let Some(attribute) = outer.attributes.get(kind) {
            if attribute.takes_blocks {
                return attribute.as_block();
            }
            Fault::new(block.header(), format!("\"{kind}\" is an argument, not a block"))
                .help(format!("write {kind} = ..."))
        } else if outer.is_partial {
            return None;
        } else {
            let respelling = self.evaluation.speller.respelling(kind, outer.names());
            let fault = Fault::new(block.header(), format!("there is no block \"{kind}\" here"));
            self.report_unknown_name(fault, block.generated_kind_name().span, respelling);
            return None;
        };
        self.report_schema_fault(fault);
        None
    }

    /// Reports that there are too many nested blocks of one kind.
    pub fn check_block_count(&self, kind: &str, blocks: &[Value], schema: &Nested, last_header: Span) {
        let most = match schema.most {
            _ if schema.nesting == Nesting::Single => 1,
            None => return,
            Some(most) => most,
        };
        // Terraform counts the blocks for the legacy SDK. Other providers count them once they are in a set.
        let is_counted_in_set = schema.nesting == Nesting::Set && !self.uses_legacy_sdk;
        let count = if is_counted_in_set && blocks.len() > most { fewest_in_set(blocks) } else { blocks.len() };
        if count > most {
            let message = format!("there are {count} \"{kind}\" blocks, but at most {most} may be given");
            self.counting_blocks().report_schema_fault(Fault::new(last_header, message));
        }
    }

    /// A provider that counts blocks itself does not see those in a dynamic block that has not been made.
    fn counting_blocks(&self) -> Self {
        let is_unseen = self.is_tentative && !self.uses_legacy_sdk;
        Visit { caveat: if is_unseen { self.caveat.or(NOT_MADE_YET) } else { self.caveat }, ..self.clone() }
    }

    /// Reports the required arguments and nested blocks that an evaluated block lacks.
    pub fn check_required(&self, block: &Value, schema: &schema::Block, header: Span) {
        // Terraform does not check an empty provider block, which may only stand for one that a caller passes.
        if self.module().is_damaged || self.may_read_environment() && block.parts().next().is_none() {
            return;
        }
        for (name, attribute) in &schema.attributes {
            let is_missing = attribute.required && block.get(name).is_none();
            if is_missing && !self.may_read_environment() && !is_misspelt(name, block, schema) {
                self.report_missing(header, format!("the argument \"{name}\" is required"));
            }
        }
        for (name, nested) in &schema.blocks {
            if has_fewer_than(block.get(name), nested.least)
                && !self.awaits_caller()
                && !block.get(name).is_some_and(|made| self.evaluation.inexact_blocks.borrow().contains(&made.origin))
                && !is_misspelt(name, block, schema)
            {
                let noun = if nested.least == 1 { "block" } else { "blocks" };
                let message = format!("at least {} \"{name}\" {noun} must be given", nested.least);
                self.counting_blocks().report_missing(header, message);
            }
        }
    }

    /// A block may lack several things, so this does not take its header for faulty.
    fn report_missing(&self, header: Span, message: String) {
        let mut finding = Finding::new(terraform::SCHEMA, header, message).address(self.address());
        if let Some(doubt) = self.doubts.of_schema {
            finding = finding.doubted(&doubt.help);
        }
        self.report(header, finding);
    }
}

/// True if the value of a kind of nested block is sure to hold fewer than this many.
fn has_fewer_than(blocks: Option<&Value>, least: usize) -> bool {
    match blocks {
        Some(blocks) if !blocks.is_null() => blocks.as_items().is_some_and(|items| items.len() < least),
        _ => least > 0,
    }
}
