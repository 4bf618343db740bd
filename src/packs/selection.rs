//! Choosing the built-in policies that a change needs. No other is parsed.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Pack, label_known_modules};
use crate::files::Files;
use crate::inventory::{Change, Inventory, Kind};
use crate::module::walk::Evaluation;
use crate::policy::{BuiltInPolicies, Engine, EngineContext, SelectedPolicies, View, wildcard_match};
use crate::rules::Rule;
use crate::source::Span;

/// The packs of one run, with what has been parsed of them so far.
pub struct Packs<'a> {
    files: &'a Files,
    /// By the pack's name.
    parsed: RefCell<FxHashMap<&'static str, BuiltInPolicies>>,
}

impl<'a> Packs<'a> {
    pub fn new(files: &'a Files) -> Packs<'a> {
        Packs { files, parsed: RefCell::default() }
    }

    /// The policies of the rules that are on, in the packs that apply, for the types that the change has.
    pub fn select(&self, change: Change, is_on: impl Fn(&Rule) -> bool) -> Vec<SelectedPolicies> {
        let types = change.resource_types();
        let is_wanted = |rule: &Rule| is_on(rule) && concerns_any(rule, &types);
        let mut selections = Vec::new();
        for pack in super::all() {
            let has_wanted_rule = pack.group.blocks.iter().filter_map(|block| block.rule.as_ref()).any(is_wanted);
            if has_wanted_rule && pack.applies_to(change, &types) {
                selections.push(self.select_in(pack, is_wanted));
            }
        }
        selections
    }

    /// What the packs show of their modules in a preview.
    pub fn views(&self, source: &Evaluation, holds_secret: &dyn Fn(&str) -> bool) -> Vec<View> {
        let change = Change::Source(source);
        let mut views = Vec::new();
        for pack in super::all().iter().filter(|pack| pack.applies_to(change, &FxHashSet::default())) {
            let context = EngineContext { files: self.files, input_values: &[], now: 0 };
            let Ok(engine) = Engine::new(&[self.select_in(pack, |_| false)], context) else { continue };
            let mut inventory = Inventory::new(change, &|kind| kind == Kind::Module);
            label_known_modules(&mut inventory);
            for view in engine.views(&inventory, holds_secret) {
                views.push(View { name: format!("{}/{}", pack.group.name, view.name).into(), ..view });
            }
        }
        views
    }

    /// True if the span is in the text of a built-in policy.
    pub fn contains(&self, span: Span) -> bool {
        self.parsed.borrow().values().any(|policies| policies.contains(span))
    }

    fn select_in(&self, pack: &Pack, is_wanted: impl Fn(&Rule) -> bool) -> SelectedPolicies {
        let mut parsed = self.parsed.borrow_mut();
        let policies = parsed.entry(pack.group.name).or_insert_with(|| BuiltInPolicies::new(pack.group, self.files));
        policies.select(self.files, is_wanted)
    }
}

/// True if the rule is for one of these resource types, or is not tied to any.
fn concerns_any(rule: &Rule, types: &FxHashSet<&str>) -> bool {
    let patterns = rule.built_in().map_or(&[][..], |row| row.types);
    patterns.is_empty() || patterns.iter().any(|pattern| types.iter().any(|ty| wildcard_match(pattern, ty)))
}
