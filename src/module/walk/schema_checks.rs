//! Checking a block's arguments and nested blocks against its provider's schema.

use rustc_hash::FxHashSet;

use super::visit::Visit;
use crate::finding::Finding;
use crate::module::config::{Item, Space};
use crate::rules::terraform;
use crate::schema::{self, Nested, Nesting};
use crate::source::{Fault, Span};
use crate::suggest::did_you_mean;
use crate::syntax::{Attribute, Block, Name};
use crate::value::{Marks, Type, Value};

impl Visit<'_> {
    /// Checks an argument's value, and gives it as the provider gets it.
    pub fn conform_argument(&self, argument: &Attribute, value: &Value, declared: &schema::Attribute) -> Value {
        let Attribute { name, value: expr } = argument;
        if let Some(fault) = self.fault_in_argument(argument, value, declared) {
            self.report_fault_in_value(terraform::SCHEMA, value, fault);
        } else if declared.deprecated && self.is_planning() && !value.is_null() && !self.is_in_installed_module() {
            let finding = Finding::new(terraform::DEPRECATED, name.span, format!("\"{}\" is deprecated", name.text));
            self.report(name.span, finding.address(self.address()));
        }
        let converted = match value.convert(&declared.constraint()) {
            Ok(converted) => converted,
            Err(mismatch) => {
                if !value.has_uncertain_type() {
                    let fault = Fault::new(expr.span, mismatch.about(&name.text));
                    self.report_fault(terraform::SCHEMA, fault.origin(mismatch.origin).help(mismatch.help));
                }
                Value::excused(Type::Dynamic)
            }
        };
        if declared.sensitive { converted.marked(Marks::SENSITIVE) } else { converted }
    }

    /// What is wrong with giving an argument this value, apart from its type.
    fn fault_in_argument(&self, argument: &Attribute, value: &Value, declared: &schema::Attribute) -> Option<Fault> {
        let name = &argument.name.text;
        if !declared.required && !declared.optional && self.counts_as_set(value) {
            let message = format!("\"{name}\" is set by the provider, and cannot be given a value");
            return Some(Fault::new(argument.name.span, message));
        }
        if declared.required && value.is_null() {
            return Some(Fault::new(argument.value.span, format!("\"{name}\" is required, and cannot be null")));
        }
        if value.has_certain(Marks::EPHEMERAL) && !declared.write_only && self.is_kept_in_state() {
            let message = format!("\"{name}\" is kept in the state, so it cannot take an ephemeral value");
            return Some(Fault::new(argument.value.span, message));
        }
        None
    }

    /// To Terraform even an unknown is set. But by the time that it makes a dynamic block, that may be null.
    fn counts_as_set(&self, value: &Value) -> bool {
        if value.is_known() { !value.is_null() } else { !self.is_tentative && !value.marks.contains(Marks::EXCUSED) }
    }

    fn is_kept_in_state(&self) -> bool {
        matches!(self.visited_item(), Item::Resource(resource) if resource.key.space != Space::Ephemeral)
    }

    /// Reports an argument that the schema does not have, unless the schema is only partial.
    pub fn refuse_unknown_argument(&self, Name { text: name, span }: &Name, schema: &schema::Block) {
        let fault = if schema.blocks.contains_key(name) {
            Fault::new(*span, format!("\"{name}\" is a block, not an argument")).help("leave out the =".to_string())
        } else if schema.is_partial {
            return;
        } else {
            let respelling = self.evaluation.speller.respelling(name, schema.names());
            Fault::new(*span, format!("there is no argument \"{name}\" here")).suggest(respelling)
        };
        self.report_fault(terraform::SCHEMA, fault);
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
            fault.suggest_at(block.generated_kind_name().span, respelling)
        };
        self.report_fault(terraform::SCHEMA, fault);
        None
    }

    /// Reports that there are too many nested blocks of one kind.
    pub fn check_block_count(&self, kind: &str, blocks: &[Value], schema: &Nested, last_header: Span) {
        let most = match schema.most {
            _ if schema.nesting == Nesting::Single => 1,
            None => return,
            Some(most) => most,
        };
        let count = if schema.nesting == Nesting::Set {
            // Blocks in a set that turn out equal count as one.
            blocks.iter().filter(|block| block.is_wholly_known()).collect::<FxHashSet<_>>().len()
        } else {
            blocks.len()
        };
        if count > most {
            let message = format!("there are {count} \"{kind}\" blocks, but at most {most} may be given");
            self.report_fault(terraform::SCHEMA, Fault::new(last_header, message));
        }
    }

    /// Reports the required arguments and nested blocks that an evaluated block lacks.
    pub fn check_required(&self, block: &Value, schema: &schema::Block, header: Span) {
        // A provider may take what its block lacks from the environment.
        if self.module().is_damaged || matches!(self.visited_item(), Item::Provider(_)) {
            return;
        }
        let mut messages = Vec::new();
        for (name, attribute) in &schema.attributes {
            if attribute.required && block.get(name).is_none() && !is_misspelt(name, block, schema) {
                messages.push(format!("the argument \"{name}\" is required"));
            }
        }
        for (name, nested) in &schema.blocks {
            if has_fewer_than(block.get(name), nested.least) && !is_misspelt(name, block, schema) {
                messages.push(format!("at least {} \"{name}\" block must be given", nested.least));
            }
        }
        for message in messages {
            self.report(header, Finding::new(terraform::SCHEMA, header, message).address(self.address()));
        }
    }
}

/// True if the block sets a name that is close to this one and is not in the schema. That is reported already.
fn is_misspelt(name: &str, block: &Value, schema: &schema::Block) -> bool {
    let given_names = block.as_entries().unwrap_or_default().iter().map(|(name, _)| name.as_str());
    did_you_mean(name, given_names.filter(|given| schema.lacks(given))).is_some()
}

/// True if the value of a kind of nested block is sure to hold fewer than this many.
fn has_fewer_than(blocks: Option<&Value>, least: usize) -> bool {
    match blocks {
        Some(blocks) if !blocks.is_null() => blocks.as_items().is_some_and(|items| items.len() < least),
        _ => least > 0,
    }
}
