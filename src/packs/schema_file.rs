//! Reading `schema.hcl`: what a pack knows of a resource, by the version of its provider.

use std::rc::Rc;

use super::Pack;
use super::manifest::{string, strings};
use crate::eval::{Constants, Evaluator, Runtime, constraint};
use crate::files::path;
use crate::schema::{Attribute, Block, Demand, Nested, Nesting, Relation, without_host};
use crate::source::{Str, Tier};
use crate::syntax::{self, Body};
use crate::value::{Type, Value};
use crate::version::Constraint;

/// Makes one schema for all the versions of a provider that a configuration admits. It allows what any of them allows,
/// and requires only what all of them require.
pub struct SchemaReader<'a> {
    pub admitted_versions: &'a Constraint,
    pub runtime: &'a Runtime<'a>,
}

impl SchemaReader<'_> {
    /// `None` if the pack does not describe this type for this provider.
    pub fn resource(&self, pack: &Pack, provider: &str, resource_type: &Str) -> Option<Block> {
        let (file, faults) = syntax::parse_body(pack.group.file("schema.hcl")?, Tier::Scratch.start());
        debug_assert!(faults.is_empty(), "{}: {faults:?}", pack.group.name);
        let resource = file.blocks_of("resource").find(|block| labels(block).contains(resource_type))?;
        if !strings(&resource.body, "providers").iter().any(|listed| is_same_provider(listed, provider)) {
            return None;
        }
        Some(self.block(&resource.body))
    }

    fn block(&self, body: &Body) -> Block {
        let mut block = Block::default();
        block.is_partial = self.holds_in_any_version(body, "partial");
        for entry in &body.blocks {
            let is_for_some_versions = entry.body.attribute("versions").is_some();
            if is_for_some_versions && !self.holds_in_any_version(&entry.body, "versions") {
                continue;
            }
            match entry.kind.text.as_str() {
                "attribute" => {
                    for name in labels(entry) {
                        block.attributes.insert(name, self.attribute(&entry.body));
                    }
                }
                "block" => {
                    for name in labels(entry) {
                        block.blocks.insert(name, self.nested_block(&entry.body));
                    }
                }
                "at_most_one" => block.relations.push(self.relation(entry, Demand::AtMostOne)),
                "at_least_one" => block.relations.push(self.relation(entry, Demand::AtLeastOne)),
                "replaced" if let Some(successor) = string(&entry.body, "by") => {
                    block.relations.push(self.relation(entry, Demand::ReplacedBy(successor)));
                }
                kind => debug_assert!(false, "a schema has no block {kind}"),
            }
        }
        block
    }

    fn relation(&self, entry: &syntax::Block, demand: Demand) -> Relation {
        let is_in_every_version = self.holds_in_every_version(&entry.body, "versions");
        let only_in = if is_in_every_version { None } else { string(&entry.body, "versions") };
        Relation { demand, names: labels(entry), when: None, only_in }
    }

    fn nested_block(&self, body: &Body) -> Nested {
        Nested {
            defaults_to_empty: false,
            computed: false,
            block: Rc::new(self.block(body)),
            nesting: Nesting::List,
            least: self.count(body, "min_items").unwrap_or(0),
            most: self.count(body, "max_items"),
        }
    }

    fn attribute(&self, body: &Body) -> Attribute {
        let mut attribute = Attribute::of(self.declared_type(body).unwrap_or(Type::String));
        attribute.required = self.holds_in_every_version(body, "required");
        attribute.computed = self.holds_in_any_version(body, "computed");
        let can_be_set = !attribute.computed || self.holds_in_any_version(body, "optional");
        attribute.optional = can_be_set && !attribute.required;
        attribute.sensitive = self.holds_in_any_version(body, "sensitive");
        attribute.may_be_sensitive = attribute.sensitive;
        attribute.default = if attribute.computed { None } else { self.default_value(body) };
        attribute
    }

    fn declared_type(&self, body: &Body) -> Option<Type> {
        constraint::parse(body.expr("type")?, self.runtime).ok()
    }

    /// Null if the attribute has no default. `None` if the admitted versions have different ones.
    fn default_value(&self, body: &Body) -> Option<Value> {
        let Some(defaults_by_version) = self.setting(body, "defaults") else {
            return Some(self.setting(body, "default").unwrap_or(Value::null(Type::Dynamic)));
        };
        for (versions, default) in defaults_by_version.as_entries()? {
            if let Some(versions) = Constraint::parse(versions)
                && self.admitted_versions.is_within(&versions)
            {
                return Some(default.clone());
            }
        }
        None
    }

    fn setting(&self, body: &Body, name: &str) -> Option<Value> {
        let value = Evaluator::new(&Constants, self.runtime).result(body.expr(name)?).ok()?;
        Some(value.without_origins())
    }

    fn count(&self, body: &Body, name: &str) -> Option<usize> {
        let number = self.setting(body, name)?.as_number()?.to_i64()?;
        usize::try_from(number).ok()
    }

    /// The versions in which a setting holds. It is either `true`, for all of them, or a version constraint.
    fn versions_with(&self, body: &Body, name: &str) -> Option<Constraint> {
        let value = self.setting(body, name)?;
        if value.as_bool() == Some(true) { Some(Constraint::default()) } else { Constraint::parse(value.as_str()?) }
    }

    fn holds_in_any_version(&self, body: &Body, name: &str) -> bool {
        self.versions_with(body, name).is_some_and(|versions| self.admitted_versions.overlaps(&versions))
    }

    fn holds_in_every_version(&self, body: &Body, name: &str) -> bool {
        self.versions_with(body, name).is_some_and(|versions| self.admitted_versions.is_within(&versions))
    }
}

fn labels(block: &syntax::Block) -> Vec<Str> {
    block.labels.iter().map(|label| label.text.clone()).collect()
}

/// Compares a provider that the pack lists, such as `rancher/rancher2`, with a provider's full source.
fn is_same_provider(listed: &str, source: &str) -> bool {
    // Without a `required_providers` entry, Terraform assumes HashiCorp's namespace.
    let assumed = format!("hashicorp/{}", path::file_name(listed));
    let source = without_host(source);
    source.eq_ignore_ascii_case(listed) || source.eq_ignore_ascii_case(&assumed)
}
