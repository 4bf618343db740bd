//! `pack.hcl`: what a pack is for, and so when it loads.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::inventory::PlanFile;
use crate::module::config::{Item, Module, ModuleSigns, ModuleSource};
use crate::module::walk::Evaluation;
use crate::plan;
use crate::policy::{wildcard_match, words};
use crate::rules::{Group, Rule};
use crate::source::{Str, Tier};
use crate::syntax::{self, Body, ExprKind};

pub struct Pack {
    pub group: &'static Group,
    pub resources: FxHashSet<Str>,
    pub module: Option<ModuleSigns>,
    /// The usual values of the parts of its module's variables, by patterns such as `rules_*.protocol`.
    choices: Vec<(Str, Vec<Str>)>,
    /// The rule of each policy that does not report under its own name.
    borrowed_rules: FxHashMap<Str, Str>,
}

impl ModuleSigns {
    fn are_in_source(&self, source: &Evaluation) -> bool {
        let is_on_disk_or_named = source.config().sites.iter().any(|site| {
            self.has_variables(|name| site.module.variable(name).is_some())
                || site.children.values().any(|child| self.is_source(&child.source))
        });
        is_on_disk_or_named
            || source.missing_calls.iter().any(|call| self.has_variables(|name| call.attributes.get(name).is_some()))
    }

    fn are_in_plan(&self, module: &plan::Module) -> bool {
        self.has_variables(|name| module.variables.contains_key(name))
            || module
                .module_calls
                .values()
                .any(|call| self.is_source(&ModuleSource::parse(&call.source)) || self.are_in_plan(&call.module))
    }
}

impl Pack {
    pub(super) fn read(group: &'static Group) -> Option<Pack> {
        let (body, faults) = syntax::parse_body(group.file("pack.hcl")?, Tier::Scratch.start());
        debug_assert!(faults.is_empty(), "{}: {faults:?}", group.name);
        let module = body.blocks_of("module").next().map(|module| ModuleSigns {
            sources: strings(&module.body, "sources"),
            variables: strings(&module.body, "variables"),
            releases: string(&module.body, "releases").unwrap_or(">= 0".into()),
        });
        let borrowed_rules = body.blocks_of("report_as").flat_map(|block| {
            let policies = strings(&block.body, "policies").into_iter();
            policies.filter_map(|policy| Some((policy, block.labels.first()?.text.clone())))
        });
        let choices = body
            .blocks_of("choices")
            .filter_map(|block| Some((block.labels.first()?.text.clone(), strings(&block.body, "values"))));
        Some(Pack {
            group,
            resources: strings(&body, "resources").into_iter().collect(),
            module,
            choices: choices.collect(),
            borrowed_rules: borrowed_rules.collect(),
        })
    }

    /// What an editor should offer for a variable or one of its attributes, such as `servers.boot_volume_type`.
    pub fn choices(&self, module: &Module, path: &str) -> &[Str] {
        let is_own =
            self.module.as_ref().is_some_and(|signs| signs.has_variables(|name| module.variable(name).is_some()));
        self.choices
            .iter()
            .find(|(pattern, _)| is_own && wildcard_match(pattern, path))
            .map_or(&[], |(_, values)| values)
    }

    /// The rule under which a policy reports.
    pub fn rule(&self, policy: &str) -> Option<Rule> {
        let id =
            self.borrowed_rules.get(policy).cloned().unwrap_or_else(|| format!("{}/{policy}", self.group.name).into());
        Rule::all_built_in().find(|rule| rule.id() == id)
    }

    pub(super) fn applies(&self, plan: Option<&PlanFile>, source: Option<&Evaluation>) -> bool {
        let in_plan = |file: &PlanFile| {
            !self.resources.is_empty() && file.plan.resource_changes.iter().any(|c| self.resources.contains(&*c.ty))
                || self.module.as_ref().is_some_and(|signs| {
                    signs.has_variables(|name| file.variables.contains_key(name))
                        || signs.are_in_plan(&file.plan.configuration.root_module)
                })
        };
        let in_source = |source: &Evaluation| {
            let mut items = source.config().sites.iter().flat_map(|site| &site.module.items);
            items.any(|item| matches!(item, Item::Resource(resource) if self.resources.contains(&resource.key.kind)))
                || self.module.as_ref().is_some_and(|signs| signs.are_in_source(source))
        };
        plan.is_some_and(in_plan) || source.is_some_and(in_source)
    }
}

pub(super) fn string(body: &Body, name: &str) -> Option<Str> {
    if let ExprKind::String(text) = &body.expr(name)?.kind { Some(text.clone()) } else { None }
}

pub(super) fn strings(body: &Body, name: &str) -> Vec<Str> {
    let mut faults = Vec::new();
    let words = words(body.expr(name), &mut faults);
    debug_assert!(faults.is_empty(), "{name}: {faults:?}");
    words.into_iter().map(|(word, _)| word).collect()
}
