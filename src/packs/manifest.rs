//! Reading `pack.hcl`, which says what a pack is for.

use crate::module::config::{Module, ModuleSigns};
use crate::policy::{literal_strings, wildcard_match};
use crate::rules::Group;
use crate::source::{Str, Tier};
use crate::syntax::{self, Body, ExprKind};

pub struct Pack {
    pub group: &'static Group,
    /// For a provider's pack, the resource types that it knows.
    pub resources: Vec<Str>,
    /// For a module's pack, how to recognise the module.
    pub module: Option<ModuleSigns>,
    choices: Vec<Choices>,
}

/// The usual values of some parts of a module's variables.
struct Choices {
    /// Such as `rules_*.protocol`.
    path_pattern: Str,
    values: Vec<Str>,
}

impl Pack {
    /// `None` for a group whose rules are written in Rust.
    pub(super) fn read(group: &'static Group) -> Option<Pack> {
        let (body, faults) = syntax::parse_body(group.file("pack.hcl")?, Tier::Scratch.start());
        debug_assert!(faults.is_empty(), "{}: {faults:?}", group.name);
        let module = body.blocks_of("module").next().map(|module| ModuleSigns {
            sources: strings(&module.body, "sources"),
            variables: strings(&module.body, "variables"),
            releases: string(&module.body, "releases").unwrap_or(">= 0".into()),
        });
        let mut choices = Vec::new();
        for block in body.blocks_of("choices") {
            if let Some(label) = block.labels.first() {
                choices.push(Choices { path_pattern: label.text.clone(), values: strings(&block.body, "values") });
            }
        }
        Some(Pack { group, resources: strings(&body, "resources"), module, choices })
    }

    /// What an editor should offer for a variable or one of its attributes, such as `servers.boot_volume_type`.
    pub fn choices(&self, module: &Module, path: &str) -> &[Str] {
        let Some(signs) = &self.module else { return &[] };
        if !signs.has_variables(|name| module.variable(name).is_some()) {
            return &[];
        }
        match self.choices.iter().find(|choices| wildcard_match(&choices.path_pattern, path)) {
            Some(choices) => &choices.values,
            None => &[],
        }
    }
}

/// An argument that is a string, written out.
pub(super) fn string(body: &Body, name: &str) -> Option<Str> {
    match &body.expr(name)?.kind {
        ExprKind::String(text) => Some(text.clone()),
        _ => None,
    }
}

/// An argument that is a list of strings, written out.
pub(super) fn strings(body: &Body, name: &str) -> Vec<Str> {
    let mut faults = Vec::new();
    let literals = literal_strings(body, name, &mut faults);
    debug_assert!(faults.is_empty(), "{name}: {faults:?}");
    literals.into_iter().map(|literal| literal.text).collect()
}
