//! Finding and changing the facts at a path of names. A path leads through nested blocks and through `members` alike.

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use crate::knowledge::{AttributeFacts, BlockFacts, Flags, NestedFacts, Nesting};
use crate::source::Str;

pub type Path = Vec<Str>;

/// A type with more blocks than this is recursive: it nests copies of a few blocks, each made by the same code.
const MOST_BLOCKS_OF_ORDINARY_TYPE: usize = 1000;

/// As `terraform providers schema -json` writes it. It is null for an attribute that has only `members`.
pub fn type_of(attribute: &AttributeFacts) -> Value {
    match &attribute.ty {
        Some(json) => serde_json::from_str(json.get()).unwrap_or_default(),
        None if attribute.members.is_some() => Value::Null,
        None => "string".into(),
    }
}

pub fn can_be_set(attribute: &AttributeFacts) -> bool {
    attribute.flags.intersects(Flags::OPTIONAL | Flags::REQUIRED) && !attribute.flags.contains(Flags::REFUSES_VALUE)
}

pub fn nested<'a>(block: &'a BlockFacts, name: &str) -> Option<&'a NestedFacts> {
    block.blocks.get(name).or_else(|| block.attributes.get(name)?.members.as_ref())
}

pub fn block_at<'a>(root: &'a BlockFacts, path: &[Str]) -> Option<&'a BlockFacts> {
    let Some((name, rest)) = path.split_first() else { return Some(root) };
    block_at(&nested(root, name)?.block, rest)
}

pub fn attribute_at<'a>(root: &'a BlockFacts, path: &[Str]) -> Option<&'a AttributeFacts> {
    let (name, parents) = path.split_last()?;
    block_at(root, parents)?.attributes.get(name)
}

pub fn nested_at<'a>(root: &'a BlockFacts, path: &[Str]) -> Option<&'a NestedFacts> {
    let (name, parents) = path.split_last()?;
    nested(block_at(root, parents)?, name)
}

pub fn exists(root: &BlockFacts, path: &[Str]) -> bool {
    attribute_at(root, path).is_some() || nested_at(root, path).is_some()
}

/// True if there can be only one block at each step of a path, but for the first `skipped` steps.
pub fn is_single(root: &BlockFacts, path: &[Str], skipped: usize) -> bool {
    (skipped..path.len()).all(|depth| {
        let so_far = &path[..=depth];
        let holds_one_object = attribute_at(root, so_far).is_some_and(|attribute| attribute.most == Some(1));
        nested_at(root, so_far).is_some_and(|nested| match nested.nesting {
            Nesting::Single => true,
            Nesting::List | Nesting::Set => holds_one_object || nested.most == Some(1),
            Nesting::Map => false,
        })
    })
}

pub fn is_in_attribute_that_takes_blocks(root: &BlockFacts, block: &[Str]) -> bool {
    attribute_at(root, block).is_some_and(|attribute| attribute.flags.contains(Flags::TAKES_BLOCKS))
}

/// The libraries add this block to many types, and it has nothing to learn.
pub fn is_timeouts(path: &[Str]) -> bool {
    path.first().is_some_and(|name| name == "timeouts")
}

pub fn parent(path: &[Str]) -> &[Str] {
    &path[..path.len().saturating_sub(1)]
}

pub fn common_start<'a>(left: &'a [Str], right: &[Str]) -> &'a [Str] {
    &left[..left.iter().zip(right).take_while(|(left, right)| left == right).count()]
}

pub fn joined(path: &[Str], name: &Str) -> Vec<Str> {
    [path, std::slice::from_ref(name)].concat()
}

/// The nested blocks and `members` that a configuration may have.
pub fn children(block: &BlockFacts) -> impl Iterator<Item = (&Str, &NestedFacts)> {
    let attributes = block.attributes.iter().filter(|(_, attribute)| can_be_set(attribute));
    attributes.filter_map(|(name, attribute)| Some((name, attribute.members.as_ref()?))).chain(&block.blocks)
}

/// The count stops once it shows that the type is recursive.
pub fn count_blocks(root: &BlockFacts) -> usize {
    let mut count = 0;
    let mut pending = vec![root];
    while count <= MOST_BLOCKS_OF_ORDINARY_TYPE
        && let Some(block) = pending.pop()
    {
        count += 1;
        pending.extend(children(block).map(|(_, nested)| &*nested.block));
    }
    count
}

pub fn is_recursive(root: &BlockFacts) -> bool {
    count_blocks(root) > MOST_BLOCKS_OF_ORDINARY_TYPE
}

/// The path of every block, from the shallowest: the first is empty. In a recursive type, blocks with the same name and
/// the same facts are copies, and only the first is listed.
pub fn blocks_to_probe(root: &BlockFacts) -> Vec<Vec<Str>> {
    let skips_copies = is_recursive(root);
    let mut seen = FxHashSet::default();
    let mut paths = Vec::new();
    let mut pending = VecDeque::from([(Vec::new(), root)]);
    while let Some((path, block)) = pending.pop_front() {
        for (name, nested) in children(block) {
            if !skips_copies || seen.insert((name, Arc::as_ptr(&nested.block))) {
                pending.push_back((joined(&path, name), &nested.block));
            }
        }
        paths.push(path);
    }
    paths
}

/// Changes the block at a path, and in a recursive type its copies too.
pub fn update_block(root: &mut Arc<BlockFacts>, path: &[Str], change: impl FnOnce(&mut BlockFacts)) {
    if let Some((name, parents)) = path.split_last()
        && is_recursive(root)
    {
        let Some(old) = block_at(root, parents).and_then(|parent| nested(parent, name)) else { return };
        let mut new = BlockFacts::clone(&old.block);
        change(&mut new);
        let mut replacement = Replacement { name, old: &old.block, new: Arc::new(new), done: FxHashMap::default() };
        *root = replacement.applied_to(root);
        return;
    }
    let mut block = Arc::make_mut(root);
    for name in path {
        let Some(nested) = nested_mut(block, name) else { return };
        block = Arc::make_mut(&mut nested.block);
    }
    change(block);
}

/// Changes the attribute at a path, and in a recursive type its copies too.
pub fn update_attribute(root: &mut Arc<BlockFacts>, path: &[Str], change: impl FnOnce(&mut AttributeFacts)) {
    let Some((name, parents)) = path.split_last() else { return };
    update_block(root, parents, |block| {
        if let Some(attribute) = block.attributes.get_mut(name) {
            change(attribute);
        }
    });
}

fn nested_mut<'a>(block: &'a mut BlockFacts, name: &str) -> Option<&'a mut NestedFacts> {
    block.blocks.get_mut(name).or_else(|| block.attributes.get_mut(name)?.members.as_mut())
}

/// Puts one block in the place of another wherever that has a certain name. What was shared stays shared.
struct Replacement<'a> {
    name: &'a str,
    old: &'a Arc<BlockFacts>,
    new: Arc<BlockFacts>,
    done: FxHashMap<*const BlockFacts, Arc<BlockFacts>>,
}

impl Replacement<'_> {
    fn applied_to(&mut self, block: &Arc<BlockFacts>) -> Arc<BlockFacts> {
        if let Some(result) = self.done.get(&Arc::as_ptr(block)) {
            return result.clone();
        }
        let mut result = block.clone();
        for (name, nested) in children(block) {
            let is_copy = name == self.name && Arc::ptr_eq(&nested.block, self.old);
            let child = if is_copy { self.new.clone() } else { self.applied_to(&nested.block) };
            if !Arc::ptr_eq(&child, &nested.block)
                && let Some(changed) = nested_mut(Arc::make_mut(&mut result), name)
            {
                changed.block = child;
            }
        }
        self.done.insert(Arc::as_ptr(block), result.clone());
        result
    }
}
