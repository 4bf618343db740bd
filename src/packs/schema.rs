//! `schema.hcl`: what a pack knows of a resource, for the versions of its provider that a configuration admits.

use std::borrow::Cow;

use super::Pack;
use super::manifest::{string, strings};
use crate::eval::{Constants, Evaluator, Runtime, constraint};
use crate::files::path;
use crate::inventory::{PlanFile, Providers};
use crate::module::config::{Config, Item};
use crate::schema::{Attribute, Block, Demand, Nested, Nesting, Relation, Schemas, Subject, without_host};
use crate::source::{Str, Tier};
use crate::syntax::{self, Body};
use crate::value::{Type, Value};
use crate::version::Constraint;

/// The user's schemas, with the packs' for the resources of a configuration.
pub fn schemas<'a>(own: &'a Schemas, config: &Config, runtime: &Runtime, plan: Option<&PlanFile>) -> Cow<'a, Schemas> {
    let (mut schemas, mut providers) = (Cow::Borrowed(own), None);
    let modules = config.sites.iter().map(|site| &site.module);
    for (module, item) in modules.flat_map(|module| module.items.iter().map(move |item| (module, item))) {
        let Item::Resource(resource) = item else { continue };
        let (ty, is_managed) = (&resource.key.kind, resource.subject == Subject::Resource);
        let Some(pack) = super::all().iter().find(|pack| is_managed && pack.resources.contains(ty)) else { continue };
        let provider = module.provider_source(&resource.provider);
        if !schemas.is_described(&provider, ty) {
            let providers = providers.get_or_insert_with(|| Providers::new(plan, Some((config, runtime))));
            let reader = Reader { admitted: providers.admitted(&provider), runtime };
            if let Some(block) = reader.resource(pack, &provider, ty) {
                schemas.to_mut().describe(&provider, ty, block);
            }
        }
    }
    schemas
}

/// What allows something holds if any admitted version has it, and what forbids something only if all do.
struct Reader<'a> {
    admitted: Constraint,
    runtime: &'a Runtime<'a>,
}

impl Reader<'_> {
    fn resource(&self, pack: &Pack, provider: &str, ty: &Str) -> Option<Block> {
        let (file, faults) = syntax::parse_body(pack.group.file("schema.hcl")?, Tier::Scratch.start());
        debug_assert!(faults.is_empty(), "{}: {faults:?}", pack.group.name);
        let resource = file.blocks_of("resource").find(|block| block.labels.iter().any(|label| label.text == *ty))?;
        // Without a required_providers entry, Terraform assumes HashiCorp's namespace.
        let is_this = |known: &Str| {
            [known.to_string(), format!("hashicorp/{}", path::file_name(known))]
                .iter()
                .any(|known| known.eq_ignore_ascii_case(without_host(provider)))
        };
        strings(&resource.body, "providers").iter().any(is_this).then(|| self.block(&resource.body))
    }

    fn block(&self, body: &Body) -> Block {
        let mut block = Block::default();
        block.is_partial = self.in_some(body, "partial");
        for part in &body.blocks {
            let (names, body) = (part.labels.iter().map(|label| label.text.clone()), &part.body);
            if body.attribute("versions").is_some() && !self.in_some(body, "versions") {
                continue;
            }
            let relation = |demand| {
                let only_in = string(body, "versions").filter(|_| !self.in_all(body, "versions"));
                Relation { demand, names: names.clone().collect(), only_in }
            };
            match (part.kind.text.as_str(), string(body, "by")) {
                ("attribute", _) => block.attributes.extend(names.map(|name| (name, self.attribute(body)))),
                ("block", _) => block.blocks.extend(names.map(|name| (name, self.nested(body)))),
                ("at_most_one", _) => block.relations.push(relation(Demand::AtMostOne)),
                ("at_least_one", _) => block.relations.push(relation(Demand::AtLeastOne)),
                ("replaced", Some(successor)) => block.relations.push(relation(Demand::ReplacedBy(successor))),
                (kind, _) => debug_assert!(false, "a schema has no block {kind}"),
            }
        }
        block
    }

    fn nested(&self, body: &Body) -> Nested {
        let count = |name| self.value(body, name)?.as_number()?.to_string().parse().ok();
        Nested {
            block: self.block(body),
            nesting_mode: Nesting::List,
            min_items: count("min_items").unwrap_or(0),
            max_items: count("max_items"),
        }
    }

    fn attribute(&self, body: &Body) -> Attribute {
        let ty = body.expr("type").and_then(|ty| constraint::parse(ty, self.runtime).ok());
        let mut attribute = Attribute::of(ty.unwrap_or(Type::String));
        attribute.required = self.in_all(body, "required");
        attribute.computed = self.in_some(body, "computed");
        attribute.optional = !attribute.required && (!attribute.computed || self.in_some(body, "optional"));
        attribute.sensitive = self.in_some(body, "sensitive");
        attribute.default = if attribute.computed { None } else { self.default(body) };
        attribute
    }

    /// `None` if the admitted versions differ on it.
    fn default(&self, body: &Body) -> Option<Value> {
        let Some(defaults) = self.value(body, "defaults") else {
            return self.value(body, "default").or(Some(Value::null(Type::Dynamic)));
        };
        let holds = |versions: &Str| Constraint::parse(versions).is_some_and(|it| self.admitted.is_within(&it));
        defaults.as_entries()?.iter().find(|(versions, _)| holds(versions)).map(|(_, value)| value.clone())
    }

    fn value(&self, body: &Body, name: &str) -> Option<Value> {
        Some(Evaluator::new(&Constants, self.runtime).result(body.expr(name)?).ok()?.without_origins())
    }

    /// The versions in which a setting holds: it is `true`, or a constraint.
    fn versions(&self, body: &Body, name: &str) -> Option<Constraint> {
        let value = self.value(body, name)?;
        if value.as_bool() == Some(true) { Some(Constraint::default()) } else { Constraint::parse(value.as_str()?) }
    }

    fn in_some(&self, body: &Body, name: &str) -> bool {
        self.versions(body, name).is_some_and(|versions| self.admitted.overlaps(&versions))
    }

    fn in_all(&self, body: &Body, name: &str) -> bool {
        self.versions(body, name).is_some_and(|versions| self.admitted.is_within(&versions))
    }
}
