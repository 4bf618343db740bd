//! Warning of the resource types, arguments and blocks that a provider means to remove.

use super::visit::Visit;
use super::written_object::WrittenObject;
use crate::finding::{Finding, Severity};
use crate::module::config::Item;
use crate::rules::terraform;
use crate::schema::{Demand, Relation};
use crate::source::{Span, Str};
use crate::value::{Marks, Value};

impl Visit<'_> {
    /// Takes an evaluated resource or provider block.
    pub fn warn_of_deprecations(&self, block: &WrittenObject) {
        // The user cannot mend someone else's code.
        if self.is_in_installed_module() {
            return;
        }
        match self.visited_item() {
            Item::Resource(resource) if block.schema.deprecated => {
                let message = format!("the {} \"{}\" is deprecated", resource.block.kind.text, resource.key.kind);
                self.warn_of_deprecation(resource.block.labels[0].span, message, Severity::Warning);
            }
            _ => self.warn_of_deprecations_in(block),
        }
    }

    /// What lies within something deprecated goes with it, and gets no warning of its own.
    fn warn_of_deprecations_in(&self, object: &WrittenObject) {
        let schema = object.schema;
        let mut replaced_names = Vec::new();
        for relation in &schema.relations {
            if let Demand::ReplacedBy(successor) = &relation.demand {
                replaced_names.extend(&relation.names);
                self.note_replacement(relation, successor, object);
            }
        }
        for (name, _) in object.value.as_entries().unwrap_or_default() {
            let is_deprecated = match (schema.attributes.get(name), schema.blocks.get(name)) {
                (Some(attribute), None) => attribute.deprecated,
                (None, Some(nested)) => nested.block.deprecated,
                _ => continue,
            };
            if !is_deprecated {
                for inner in object.objects_in(name) {
                    self.warn_of_deprecations_in(&inner);
                }
            } else if is_surely_set(object, name) && !replaced_names.contains(&name) {
                let message = format!("\"{name}\" is deprecated");
                self.warn_of_deprecation(object.place_of(name).name, message, Severity::Warning);
            }
        }
    }

    /// A pack may know what has taken the place of some arguments.
    fn note_replacement(&self, relation: &Relation, successor: &Str, object: &WrittenObject) {
        let has_successor = object.value.get(successor).is_some_and(|value| !value.is_null());
        if has_successor || relation.only_in.is_some() || !self.is_planning() {
            return;
        }
        let set_names: Vec<&Str> = relation.names.iter().filter(|name| is_surely_set(object, name)).collect();
        let Some(first) = set_names.first() else { return };
        let quoted: Vec<String> = set_names.iter().map(|name| format!("\"{name}\"")).collect();
        let message = format!("\"{successor}\" has replaced {}", quoted.join(", "));
        self.warn_of_deprecation(object.place_of(first).name, message, Severity::Note);
    }

    /// It is about the source, so it is reported once for the block, not for each instance.
    fn warn_of_deprecation(&self, span: Span, message: String, level: Severity) {
        let finding = Finding::new(terraform::DEPRECATED, span, message).level(level);
        self.report(span, finding.address(self.config().address(self.node())));
    }
}

fn is_surely_set(object: &WrittenObject, name: &str) -> bool {
    let is_set = |value: Value| value.is_never_null() && !object.is_absent(name, &value);
    object.get(name).filter(|value| !value.marks.contains(Marks::INEXACT)).is_some_and(is_set)
}
