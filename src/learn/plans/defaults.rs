//! What a plan gives to the attributes and blocks that a configuration leaves out.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use serde_json::value::to_raw_value;

use super::Planner;
use super::settings::Settings;
use crate::knowledge::{AttributeFacts, BlockFacts, Flags, Nesting};
use crate::learn::draft::{Draft, Given, Part};
use crate::learn::paths::{self, Path};
use crate::learn::subsets::separating_subsets;
use crate::source::Str;

/// Beyond this, a float does not hold every whole number.
const LARGEST_EXACT_NUMBER: f64 = (1u64 << 53) as f64;

/// Ways to fill a draft. What a provider works out from other attributes differs between them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Filling {
    /// The required attributes are unknown, and the others are null.
    Unknowns,
    /// The required attributes have samples. Beside an optional one that may be computed, the other optional ones are unknown.
    Samples,
    /// The required attributes have samples, and the others are null.
    OnlySamples,
}

/// What the plans have had at a path that was left out.
struct Sighting {
    /// `None` is an unknown.
    value: Option<Value>,
    has_varied: bool,
    fillings: BTreeSet<Filling>,
}

type Sightings = BTreeMap<Path, Sighting>;

impl Planner<'_> {
    /// Plans with no blocks, then with those of the first level, and so on. False if the provider gave no plan.
    pub(super) fn learn_defaults(&mut self) -> bool {
        let mut sightings = Sightings::new();
        let all_blocks = self.blocks.clone();
        for level in all_blocks.chunk_by(|left, right| left.len() == right.len()) {
            if self.look(level, &mut sightings) {
                continue;
            }
            // The provider may refuse some blocks together.
            let branches: Vec<&[Path]> = level.chunk_by(|left, right| left.first() == right.first()).collect();
            for branch in branches.iter().filter(|_| branches.len() > 1) {
                self.look(branch, &mut sightings);
            }
        }
        self.look_among_unknowns(&mut sightings);
        self.look_at_each_choice(&mut sightings);
        let has_planned = !sightings.is_empty();
        for (path, sighting) in sightings.into_iter().filter(|(_, sighting)| !sighting.has_varied) {
            if let Some((name, parents)) = path.split_last() {
                paths::update_block(self.root, parents, |block| keep(block, name, sighting, self.settings));
            }
        }
        has_planned
    }

    /// Plans a resource that has these blocks. False if the provider gave no plan.
    fn look(&mut self, blocks: &[Path], sightings: &mut Sightings) -> bool {
        let mut has_planned = false;
        for filling in [Filling::Unknowns, Filling::Samples] {
            if let Some((draft, plan)) = self.plan(|planner| (None, planner.draft_with(blocks, filling))) {
                note(self.root, &draft, &plan.state, &[], filling, sightings);
                has_planned = true;
            }
        }
        has_planned
    }

    /// Makes the optional attributes at the top unknown, half at a time. One computed attribute may follow another, as a
    /// new name does an old one, and then it varies. A provider that will not plan without some of them may now.
    fn look_among_unknowns(&mut self, sightings: &mut Sightings) {
        let mut optional: Vec<Path> = Vec::new();
        let mut is_worth_asking = false;
        for (name, facts) in self.root.attributes.iter().filter(|(_, facts)| is_plain_option(facts)) {
            let path = vec![name.clone()];
            is_worth_asking |= match sightings.get(&path) {
                Some(Sighting { value: Some(value), has_varied: false, .. }) => {
                    facts.flags.contains(Flags::COMPUTED) && !value.is_null() && !self.settings.has_name(name)
                }
                Some(_) => false,
                None => true,
            };
            optional.push(path);
        }
        if !is_worth_asking {
            return;
        }
        for subset in separating_subsets(optional.len()) {
            let planned = self.plan(|planner| {
                let mut draft = planner.draft_with(&[], Filling::OnlySamples);
                for &position in &subset {
                    draft.set(&optional[position], Given::Unknown);
                }
                (None, draft)
            });
            if let Some((draft, plan)) = planned {
                note(self.root, &draft, &plan.state, &[], Filling::OnlySamples, sightings);
            }
        }
    }

    /// Sets each switch and each enum at the top in turn, since a default may follow one. A network load balancer has
    /// other defaults than an application load balancer.
    fn look_at_each_choice(&mut self, sightings: &mut Sightings) {
        let mut choices = Vec::new();
        for (name, attribute) in self.root.attributes.iter().filter(|(_, facts)| paths::can_be_set(facts)) {
            choices.extend(choices_of(attribute).into_iter().map(|choice| (vec![name.clone()], choice)));
        }
        let first_level: Vec<Path> = self.blocks.iter().filter(|path| path.len() == 1).cloned().collect();
        let mut others = Sightings::new();
        for (path, choice) in &choices {
            // The provider may refuse a block with this choice.
            for blocks in [&first_level[..], &[]] {
                let planned = self.plan(|planner| {
                    let mut draft = planner.draft_with(blocks, Filling::OnlySamples);
                    draft.set(path, choice.clone());
                    (None, draft)
                });
                if let Some((draft, plan)) = planned {
                    note(self.root, &draft, &plan.state, &[], Filling::OnlySamples, &mut others);
                    break;
                }
            }
        }
        for (path, other) in others {
            if let Some(sighting) = sightings.get_mut(&path) {
                sighting.has_varied |= other.has_varied || other.value != sighting.value;
            }
        }
    }

    fn draft_with(&self, blocks: &[Path], filling: Filling) -> Draft {
        let mut draft = Draft::default();
        for path in blocks {
            draft.block_mut(path);
        }
        self.fill(&mut draft, self.root, &[], filling);
        draft
    }

    pub(super) fn add_required(&self, draft: &mut Draft) {
        self.fill(draft, self.root, &[], Filling::OnlySamples);
    }

    /// Adds what is required to a block, and to those in it.
    fn fill(&self, draft: &mut Draft, block: &BlockFacts, path: &[Str], filling: Filling) {
        let is_computed = |attribute: &AttributeFacts| attribute.flags.contains(Flags::COMPUTED);
        let has_computed_option = block.attributes.values().any(|it| is_plain_option(it) && is_computed(it));
        for (name, attribute) in &block.attributes {
            let may_bear_on_others = has_computed_option && is_plain_option(attribute) && !is_computed(attribute);
            let part = match (attribute.flags.contains(Flags::REQUIRED), filling) {
                (true, Filling::Unknowns) if attribute.members.is_none() => Part::Value(Given::Unknown),
                (true, _) => self.samples.part(block, &paths::joined(path, name), 1, Some(0)),
                (false, Filling::Samples) if may_bear_on_others => Part::Value(Given::Unknown),
                (false, _) => continue,
            };
            draft.parts.entry(name.clone()).or_insert(part);
        }
        for (name, nested) in paths::children(block) {
            if nested.least > 0 || draft.parts.contains_key(name) {
                let inner = draft.block_mut(std::slice::from_ref(name));
                self.fill(inner, &nested.block, &paths::joined(path, name), filling);
            }
        }
    }
}

fn choices_of(attribute: &AttributeFacts) -> Vec<Given> {
    const MOST_CHOICES: usize = 6;
    match (paths::type_of(attribute).as_str(), &attribute.check) {
        (Some("bool"), _) => vec![Given::Bool(true), Given::Bool(false)],
        (Some("string"), Some(check)) => {
            let values = check.named_values().into_iter().filter(|value| !value.is_empty());
            values.take(MOST_CHOICES).map(|value| Given::Text(value.into())).collect()
        }
        _ => Vec::new(),
    }
}

fn is_plain_option(attribute: &AttributeFacts) -> bool {
    let is_special = attribute.flags.intersects(Flags::REQUIRED | Flags::WRITE_ONLY) || attribute.members.is_some();
    paths::can_be_set(attribute) && !is_special
}

/// Notes what a planned block has where its draft has nothing.
fn note(block: &BlockFacts, draft: &Draft, planned: &Given, path: &[Str], filling: Filling, sightings: &mut Sightings) {
    let Given::Map(entries) = planned else { return };
    for (name, given) in entries {
        let path = paths::joined(path, &name.into());
        match (draft.parts.get(name.as_str()), paths::nested(block, name)) {
            (None, _) => {
                let value = as_json(given);
                let first = Sighting { value: value.clone(), has_varied: false, fillings: BTreeSet::new() };
                let sighting = sightings.entry(path).or_insert(first);
                sighting.has_varied |= sighting.value != value;
                sighting.fillings.insert(filling);
            }
            (Some(Part::Blocks(drafts)), Some(nested)) => {
                if let (Some(draft), Some(planned)) = (drafts.first(), only_block(given, nested.nesting)) {
                    note(&nested.block, draft, planned, &path, filling, sightings);
                }
            }
            _ => {}
        }
    }
}

fn only_block(blocks: &Given, nesting: Nesting) -> Option<&Given> {
    match blocks {
        _ if nesting == Nesting::Single => Some(blocks),
        Given::List(elements) if elements.len() == 1 => Some(&elements[0]),
        Given::Map(entries) if entries.len() == 1 => Some(&entries[0].1),
        _ => None,
    }
}

/// `None` if any part is unknown.
fn as_json(given: &Given) -> Option<Value> {
    Some(match given {
        Given::Null => Value::Null,
        Given::Bool(truth) => (*truth).into(),
        Given::Number(number) if number.abs() < LARGEST_EXACT_NUMBER && number.fract() == 0.0 => {
            (*number as i64).into()
        }
        Given::Number(number) if number.abs() < LARGEST_EXACT_NUMBER => (*number).into(),
        Given::Text(text) => text.as_str().into(),
        Given::List(elements) => elements.iter().map(as_json).collect::<Option<_>>()?,
        Given::Map(entries) => entries.iter().map(|(key, it)| Some((key, as_json(it)?))).collect::<Option<_>>()?,
        Given::Number(_) | Given::Unknown | Given::Blocks(_) => return None,
    })
}

fn keep(block: &mut BlockFacts, name: &Str, Sighting { value, fillings, .. }: Sighting, settings: &Settings) {
    if let Some(nested) = block.blocks.get_mut(name) {
        nested.computed = value.is_none();
        nested.defaults_to_empty =
            value.is_some_and(|value| value.is_null() || value.as_array().is_some_and(Vec::is_empty));
        return;
    }
    let (Some(attribute), Some(value)) = (block.attributes.get_mut(name), value) else { return };
    if !paths::can_be_set(attribute) {
        return;
    }
    // Any code may choose a computed value, so that counts as a default only if nothing is seen to bear on it.
    let may_be_worked_out = fillings.len() < 2 || value.is_null() || settings.may_have_given(name, &value);
    if attribute.flags.contains(Flags::COMPUTED) && may_be_worked_out {
        return;
    }
    if value.is_null() {
        attribute.flags |= Flags::DEFAULTS_TO_NULL;
    } else {
        attribute.default = to_raw_value(&value).ok();
    }
}
