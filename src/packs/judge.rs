//! Running the policies of the packs that apply to a change.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;

use super::Pack;
use crate::address::Address;
use crate::files::Files;
use crate::finding::Finding;
use crate::inventory::{Entity, Inventory, Kind, PlanFile, Wanted};
use crate::module::config::ModuleSource;
use crate::module::walk::Evaluation;
use crate::policy::{Engine, Judgement, POLICY_ENDING, Selection, Surroundings, Verdict, View};
use crate::rules::lint;
use crate::source::{Fault, Tier};

/// The packs of one run. Each one's policies are parsed when it first applies.
pub struct Packs<'a> {
    around: Surroundings<'a>,
    selections: Vec<OnceCell<Selection>>,
}

impl<'a> Packs<'a> {
    pub fn new(files: &'a Files, now: i64) -> Packs<'a> {
        let selections = super::all().iter().map(|_| OnceCell::new()).collect();
        Packs { around: Surroundings { files, given: &[], now }, selections }
    }

    pub fn judge(
        &self,
        plan: Option<&PlanFile>,
        source: Option<&Evaluation>,
        is_stale: bool,
        holds_secret: &dyn Fn(&str) -> bool,
    ) -> Result<Vec<Judgement>, Vec<Fault>> {
        let mut all = Vec::new();
        for (pack, selection) in super::all().iter().zip(&self.selections) {
            if !pack.applies(plan, source) {
                continue;
            }
            let selection = selection.get_or_init(|| pack.policies(self.around.files));
            let engine = Engine::new(std::slice::from_ref(selection), self.around)?;
            let needs = |kind| engine.policies().any(|policy| policy.kind == kind);
            let mut inventory = Inventory::new(plan, source, is_stale, &needs);
            pack.keep_own_modules(&mut inventory);
            let judgements = engine.judge(&inventory, holds_secret).map_err(|f| vec![f])?;
            let judgements = judgements.into_iter().filter(|judgement| judgement.finding.rule != lint::POLICY);
            all.extend(judgements.map(|judgement| pack.as_built_in(judgement)));
        }
        // One note is enough for an unknown that several rules meet.
        let mut noted = FxHashSet::default();
        for Judgement { verdict, finding } in all.iter_mut().filter(|it| it.verdict == Verdict::Undecided) {
            // A resource's address covers many values, and a variable's only the one that is unknown.

            let cause = (!finding.address.as_ref().is_some_and(Address::is_variable)).then(|| finding.message.clone());
            if cause.is_none() && source.is_none() {
                finding.help = Some("a plan holds only constant arguments; pass --module for the rest".into());
            }
            if !noted.insert((finding.address.clone(), cause)) {
                *verdict = Verdict::Excused;
            }
        }
        Ok(all)
    }

    /// What the packs show of their modules in a preview.
    pub fn views(&self, source: &Evaluation, holds_secret: &dyn Fn(&str) -> bool) -> Vec<View> {
        let mut all = Vec::new();
        for pack in super::all().iter().filter(|pack| pack.module.is_some() && pack.applies(None, Some(source))) {
            let selection = [pack.policies(self.around.files)];
            let mut inventory = Inventory::new(None, Some(source), false, &|kind| kind == Kind::Module);
            pack.keep_own_modules(&mut inventory);
            let views = Engine::new(&selection, self.around).map(|engine| engine.views(&inventory, holds_secret));
            let named = |view: View| View { name: format!("{}/{}", pack.group.name, view.name).into(), ..view };
            all.extend(views.into_iter().flatten().map(named));
        }
        all
    }
}

impl Pack {
    pub fn policies(&self, files: &Files) -> Selection {
        let texts = self.group.files.iter().filter(|(path, _)| path.ends_with(POLICY_ENDING));
        let sources = texts
            .map(|(path, text)| files.sources.add_to(Tier::Policy, format!("rules/{}/{path}", self.group.name), *text));
        Selection::whole(&files.cwd, &sources.collect::<Vec<_>>())
    }

    /// Leaves only the modules that the pack is for, labelled with its name, however they were told.
    fn keep_own_modules(&self, inventory: &mut Inventory) {
        let Some(signs) = &self.module else { return };
        let is_module = |entity: &Entity| matches!(entity.kind, Kind::Module | Kind::Call);
        let mut entities = std::mem::take(&mut inventory.entities);
        entities.retain(|entity| {
            !is_module(entity) || signs.is_source(&ModuleSource::parse(&entity.label)) || {
                let inputs = inventory.attrs(entity, &Wanted::All);
                signs.has_variables(|name| inputs.get(name).is_some())
            }
        });
        // A wrapper passes its variables on, perhaps changed, so what counts is what the module within it gets.
        if inventory.has_source() {
            let modules = entities.iter().filter(|entity| entity.kind == Kind::Module);
            let wrappers: FxHashSet<String> =
                modules.flat_map(|module| module.address.callers()).map(String::from).collect();
            entities.retain(|entity| entity.kind != Kind::Module || !wrappers.contains(&*entity.address));
        }
        for module in entities.iter_mut().filter(|entity| is_module(entity)) {
            module.label = self.group.name.into();
        }
        inventory.entities = entities;
    }

    /// Users did not write these policies and cannot mend them, so nothing points into one, and only a failure blocks.
    fn as_built_in(&self, Judgement { verdict, mut finding }: Judgement) -> Judgement {
        finding.rule = self.rule(finding.rule.name()).unwrap_or(finding.rule);
        finding.related.retain(|related| !related.span.is_in(Tier::Policy));
        if matches!(verdict, Verdict::Undecided | Verdict::Error) {
            let message = format!("could not be checked: {}", finding.message.replace("attrs.", ""));
            finding = Finding { message, help: None, ..finding };
        }
        Judgement { verdict, finding }
    }
}
