//! Recognising what a pack is for: in a change as a whole, and among the modules of an inventory.

use rustc_hash::FxHashSet;

use super::Pack;
use crate::inventory::{Change, Entity, Inventory, Kind, PlanFile, Wanted};
use crate::module::config::{ModuleSigns, ModuleSource};
use crate::module::walk::Evaluation;
use crate::plan;

impl Pack {
    /// True if the change has one of the pack's resource types, or its module.
    pub(super) fn applies_to(&self, change: Change, resource_types: &FxHashSet<&str>) -> bool {
        if self.resources.iter().any(|ty| resource_types.contains(ty.as_str())) {
            return true;
        }
        let Some(signs) = &self.module else { return false };
        change.plan().is_some_and(|plan| is_in_plan(signs, plan))
            || change.source().is_some_and(|source| is_in_source(signs, source))
    }
}

fn is_in_source(signs: &ModuleSigns, source: &Evaluation) -> bool {
    for site in &source.config().sites {
        if signs.has_variables(|name| site.module.variable(name).is_some()) {
            return true;
        }
        if site.children.values().any(|child| signs.is_source(&child.source)) {
            return true;
        }
    }
    source.missing_calls.iter().any(|call| signs.has_variables(|name| call.attributes.get(name).is_some()))
}

fn is_in_plan(signs: &ModuleSigns, file: &PlanFile) -> bool {
    signs.has_variables(|name| file.variables.contains_key(name))
        || is_in_planned_module(signs, &file.plan.configuration.root_module)
}

fn is_in_planned_module(signs: &ModuleSigns, module: &plan::Module) -> bool {
    if signs.has_variables(|name| module.variables.contains_key(name)) {
        return true;
    }
    module
        .module_calls
        .values()
        .any(|call| signs.is_source(&ModuleSource::parse(&call.source)) || is_in_planned_module(signs, &call.module))
}

/// Tells each module in the inventory which packs are for it. A pack's `module_policy` matches by that alone.
pub fn label_known_modules(inventory: &mut Inventory) {
    for pack in super::all() {
        let Some(signs) = &pack.module else { continue };
        for position in positions_of_module(signs, inventory) {
            inventory.entities[position].packs.push(pack.group.name);
        }
    }
}

fn positions_of_module(signs: &ModuleSigns, inventory: &Inventory) -> Vec<usize> {
    let entities = &inventory.entities;
    let mut positions: Vec<usize> =
        (0..entities.len()).filter(|&at| is_module(signs, &entities[at], inventory)).collect();
    // A wrapper passes its variables on, perhaps changed, so what counts is what the module within it gets.
    if inventory.has_source() {
        let mut wrappers = FxHashSet::default();
        for &at in positions.iter().filter(|&&at| entities[at].kind == Kind::Module) {
            wrappers.extend(entities[at].address.callers());
        }
        positions.retain(|&at| entities[at].kind != Kind::Module || !wrappers.contains(entities[at].address.as_str()));
    }
    positions
}

fn is_module(signs: &ModuleSigns, entity: &Entity, inventory: &Inventory) -> bool {
    if !matches!(entity.kind, Kind::Module | Kind::Call) {
        return false;
    }
    let inputs = inventory.attrs(entity, &Wanted::All);
    signs.has_variables(|name| inputs.get(name).is_some()) || signs.is_source(&ModuleSource::parse(&entity.label))
}
