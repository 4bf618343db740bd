//! Comparing a printed schema, which does not tell its version, with learnt releases.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::{Attribute, Block, Nested};

/// True if the printed schema allows whatever all of these releases allow. `None` stands for a type that is not there.
pub fn allows_what_all_allow(printed: Option<&Block>, releases: &[Option<Rc<Block>>]) -> bool {
    let blocks: Vec<&Block> = releases.iter().filter_map(Option::as_deref).collect();
    match printed {
        Some(printed) => block_allows(printed, &blocks, &mut FxHashSet::default()),
        None => blocks.len() < releases.len(),
    }
}

/// `seen` has the blocks that have been compared already, by their addresses.
fn block_allows(printed: &Block, releases: &[&Block], seen: &mut FxHashSet<Vec<*const Block>>) -> bool {
    let Some(first) = releases.first() else { return true };
    if !seen.insert(releases.iter().copied().chain([printed]).map(std::ptr::from_ref).collect()) {
        return true;
    }
    for name in first.attributes.keys() {
        let in_all: Option<Vec<&Attribute>> = releases.iter().map(|block| block.attributes.get(name)).collect();
        if let Some(in_all) = in_all
            && !printed.attributes.get(name).is_some_and(|own| attribute_allows(own, &in_all, seen))
        {
            return false;
        }
    }
    for name in first.blocks.keys() {
        let in_all: Option<Vec<&Nested>> = releases.iter().map(|block| block.blocks.get(name)).collect();
        if let Some(in_all) = in_all
            && !printed.blocks.get(name).is_some_and(|own| nested_allows(own, &in_all, seen))
        {
            return false;
        }
    }
    let mut required = printed.attributes.iter().filter(|(_, attribute)| attribute.required);
    required.all(|(name, _)| releases.iter().any(|block| block.attributes.get(name).is_some_and(|it| it.required)))
}

fn attribute_allows(printed: &Attribute, releases: &[&Attribute], seen: &mut FxHashSet<Vec<*const Block>>) -> bool {
    if !printed.can_be_set() && releases.iter().all(|attribute| attribute.takes_value()) {
        return false;
    }
    let members: Option<Vec<&Block>> = releases.iter().map(|it| Some(&*it.members.as_ref()?.block)).collect();
    match (&printed.members, members) {
        (Some(own), Some(members)) => block_allows(&own.block, &members, seen),
        _ => releases.iter().any(|attribute| attribute.ty() == printed.ty() || attribute.ty() != releases[0].ty()),
    }
}

fn nested_allows(printed: &Nested, releases: &[&Nested], seen: &mut FxHashSet<Vec<*const Block>>) -> bool {
    let most = |nested: &Nested| nested.most_blocks().unwrap_or(usize::MAX);
    let blocks: Vec<&Block> = releases.iter().map(|nested| &*nested.block).collect();
    releases.iter().any(|nested| nested.least >= printed.least)
        && releases.iter().any(|nested| most(nested) <= most(printed))
        && block_allows(&printed.block, &blocks, seen)
}

/// True if the merged releases have every name that the printed schema has.
pub fn has_no_other_names(printed: Option<&Block>, merged: Option<&Block>) -> bool {
    match (printed, merged) {
        (Some(printed), Some(merged)) => names_are_within(printed, merged, &mut FxHashSet::default()),
        (printed, _) => printed.is_none(),
    }
}

fn names_are_within(printed: &Block, merged: &Block, seen: &mut FxHashSet<(*const Block, *const Block)>) -> bool {
    if !seen.insert((printed, merged)) {
        return true;
    }
    for (name, attribute) in &printed.attributes {
        let Some(known) = merged.attributes.get(name) else { return false };
        if let (Some(members), Some(known)) = (&attribute.members, &known.members)
            && !names_are_within(&members.block, &known.block, seen)
        {
            return false;
        }
    }
    printed.blocks.iter().all(|(name, nested)| {
        merged.blocks.get(name).is_some_and(|known| names_are_within(&nested.block, &known.block, seen))
    })
}
