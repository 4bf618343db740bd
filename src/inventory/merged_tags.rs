//! Attributes such as `tags_all`, in which a provider merges a resource's own tags with those of its configuration.
//!
//! `merged_tags.json` says which providers do so, and under which names.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::provider_config::ProviderConfig;
use super::{Inventory, Wanted, symbols};
use crate::module::walk::BlockInstance;
use crate::schema::{self, without_host};
use crate::source::Str;
use crate::value::{Marks, PathStep, Type, Value};
use crate::version::Constraint;

#[expect(clippy::expect_used, reason = "the file is part of the program")]
static MERGES: LazyLock<Vec<Merge>> =
    LazyLock::new(|| serde_json::from_str(include_str!("merged_tags.json")).expect("merged_tags.json is valid"));

/// The names that lead to an argument in a provider's block.
type ArgumentPath = Vec<Str>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Merge {
    providers: Vec<Str>,
    /// The attributes that get the merged tags. A type that lacks one of them merges nothing.
    results: Vec<Str>,
    /// The first of these that a type has holds its own tags.
    own: Vec<Str>,
    defaults: ArgumentPath,
    /// A block with which a resource replaces those defaults.
    overridden_by: Option<Str>,
    ignored_keys: Option<ArgumentPath>,
    ignored_prefixes: Option<ArgumentPath>,
    added: Option<AddedTag>,
}

/// A tag that the provider adds by itself.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct AddedTag {
    key: Str,
    value: Str,
    switch: ArgumentPath,
    /// A version constraint.
    on_by_default_in: Str,
}

/// The tags that are merged so far.
#[derive(Default)]
struct Tags {
    certain: BTreeMap<Str, Value>,
    /// There may be others, which the source leaves out.
    is_open: bool,
    /// There may be others, which are in an unknown value.
    is_unknown: bool,
    marks: Marks,
}

impl Inventory<'_> {
    /// The wanted attributes of a resource that hold its merged tags.
    pub(super) fn merged_tags(
        &self,
        block: &BlockInstance,
        provider: &str,
        schema: &schema::Block,
        wanted: &Wanted,
    ) -> Option<Vec<(Str, Value)>> {
        let merge = MERGES.iter().find(|merge| merge.providers.iter().any(|name| name == without_host(provider)))?;
        let is_computed = |name: &Str| schema.attributes.get(name).is_some_and(|attribute| attribute.computed);
        if !merge.results.iter().any(|name| wanted.includes(name)) || !merge.results.iter().all(is_computed) {
            return None;
        }
        if merge.overridden_by.as_ref().is_some_and(|name| block.attributes.get(name).is_some()) {
            return None;
        }
        let own_name = merge.own.iter().find(|name| schema.attributes.contains_key(*name))?;
        let own = block.attributes.get(own_name);

        let mut tags = Tags::default();
        let mut arguments = Value::block([]);
        match self.provider_config_in_source(block.node) {
            ProviderConfig::Written(written) => arguments = written,
            // A caller of this module, or a file that the pipeline generates, may have the provider's block.
            ProviderConfig::Unwritten => tags.is_open = !self.source()?.is_first_plan(),
            ProviderConfig::Unknown => tags.is_unknown = true,
        }
        if let Some(defaults) = argument_at(&arguments, &merge.defaults) {
            tags.add(&defaults, NullTag::IsDropped);
        }
        if let Some(added) = &merge.added {
            tags.add_if_switched_on(added, &arguments, &self.providers.admitted(provider));
        }
        if let Some(own) = own {
            tags.add(own, NullTag::IsDroppedOrEmpty);
        }
        let ignored_keys = texts_at(&arguments, merge.ignored_keys.as_ref())?;
        let ignored_prefixes = texts_at(&arguments, merge.ignored_prefixes.as_ref())?;
        tags.certain.retain(|key, _| {
            !ignored_keys.contains(key) && !ignored_prefixes.iter().any(|prefix| key.starts_with(prefix.as_str()))
        });

        let merged = tags.into_value().at(own.unwrap_or(&block.attributes).origin);
        Some(merge.results.iter().map(|name| (name.clone(), merged.clone())).collect())
    }
}

/// True for a step to an attribute that holds merged tags in some provider.
pub fn is_merged_tags(step: &PathStep) -> bool {
    matches!(step, PathStep::Attribute(name) if MERGES.iter().any(|merge| merge.results.contains(name)))
}

/// What a provider makes of a tag whose value is null.
#[derive(Clone, Copy, PartialEq)]
enum NullTag {
    IsDropped,
    /// It differs between the types of one provider.
    IsDroppedOrEmpty,
}

impl Tags {
    /// These replace the tags that have the same keys.
    fn add(&mut self, tags: &Value, null_tag: NullTag) {
        self.marks |= tags.marks - Marks::INEXACT;
        if !tags.is_known() {
            self.is_unknown = true;
            for value in self.certain.values_mut() {
                *value = Value::unknown(Type::String).not_null();
            }
        }
        let Some(certain) = tags.certain_part() else { return };
        for (key, value) in certain.as_entries().unwrap_or_default() {
            if !value.is_null() {
                let text = value.convert(&Type::String).unwrap_or_else(|_| Value::excused(Type::String));
                self.certain.insert(key.clone(), text.without(Marks::UNCONVERTED | Marks::INEXACT));
            } else if null_tag == NullTag::IsDroppedOrEmpty {
                match self.certain.get_mut(key) {
                    Some(replaced) => *replaced = Value::unknown(Type::String).not_null().within(value),
                    None => self.is_open = true,
                }
            }
        }
    }

    fn add_if_switched_on(&mut self, added: &AddedTag, arguments: &Value, admitted_versions: &Constraint) {
        let mut value = Value::string(added.value.clone());
        if let Some(switch) = argument_at(arguments, &added.switch) {
            self.is_unknown |= !switch.is_known();
            if switch.as_bool() != Some(true) {
                return;
            }
        } else {
            let on_by_default = Constraint::parse(&added.on_by_default_in).unwrap_or_default();
            if self.is_unknown || !admitted_versions.overlaps(&on_by_default) {
                return;
            }
            self.is_open |= !admitted_versions.is_within(&on_by_default);
            if self.is_open {
                value = value.marked(Marks::ASSUMED);
            }
        }
        self.certain.insert(added.key.clone(), value);
    }

    fn into_value(self) -> Value {
        let value = if self.is_unknown {
            Value::unknown(Type::map(Type::String)).not_null().with_members(Value::object(self.certain), 0)
        } else if self.is_open {
            Value::block(self.certain)
        } else {
            Value::object(self.certain)
        };
        value.marked(self.marks)
    }
}

/// `None` if the argument is not set. It is unknown if a block on the way to it is.
fn argument_at(arguments: &Value, path: &[Str]) -> Option<Value> {
    let mut current = arguments.clone();
    for name in path {
        let block = symbols::single_block(&current).clone().within(&current);
        if !block.is_known() {
            return Some(Value::unknown(Type::Dynamic).within(&block));
        }
        current = block.get(name)?.clone().within(&block);
    }
    Some(current)
}

/// The strings in an argument, which need not be set. `None` if some are unknown.
fn texts_at(arguments: &Value, path: Option<&ArgumentPath>) -> Option<Vec<Str>> {
    let Some(list) = path.and_then(|path| argument_at(arguments, path)) else { return Some(Vec::new()) };
    if !list.is_wholly_known() {
        return None;
    }
    Some(list.parts().filter_map(Value::as_str).cloned().collect())
}
