//! Override files, whose blocks are merged into the ones that they name.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::finding::Finding;
use crate::rules::terraform;
use crate::source::Str;
use crate::syntax::{Block, Body, ExprKind};

pub fn apply(blocks: Vec<Block>, overriding: Vec<Block>, findings: &mut Vec<Finding>) -> Vec<Block> {
    if overriding.is_empty() {
        return blocks;
    }
    let (mut blocks, mut places) = (with_locals_apart(blocks), FxHashMap::default());
    blocks.iter().enumerate().rev().for_each(|(at, block)| _ = places.insert(identity(block), at));
    for block in with_locals_apart(overriding) {
        apply_one(&mut blocks, &mut places, block, findings);
    }
    blocks
}

/// With a block for each local, since each is overridden by itself.
fn with_locals_apart(blocks: Vec<Block>) -> Vec<Block> {
    let mut apart = Vec::new();
    for mut block in blocks {
        if block.kind.text != "locals" {
            apart.push(block);
            continue;
        }
        for local in std::mem::take(&mut block.body).attributes {
            apart.push(Block { body: Body { attributes: vec![local], blocks: Vec::new() }, ..block.clone() });
        }
    }
    apart
}

fn apply_one(blocks: &mut Vec<Block>, places: &mut FxHashMap<Str, usize>, block: Block, findings: &mut Vec<Finding>) {
    let mut refuse = |span, message: String| findings.push(Finding::new(terraform::DECLARATION, span, message));
    let kind = block.kind.text.clone();
    match kind.as_str() {
        "terraform" => {
            for base in blocks.iter_mut().filter(|base| base.kind.text == kind) {
                base.body.attributes.retain(|attribute| block.body.attribute(&attribute.name.text).is_none());
            }
            blocks.push(block);
        }
        "removed" => {}
        "moved" | "import" | "check" => refuse(block.header(), format!("a {kind} block cannot be in an override file")),
        _ => {
            let lifecycle = block.body.blocks_of("lifecycle").flat_map(|lifecycle| &lifecycle.body.blocks);
            for inner in block.body.blocks.iter().chain(lifecycle) {
                if matches!(inner.kind.text.as_str(), "validation" | "precondition" | "postcondition") {
                    refuse(inner.header(), format!("{} blocks cannot be overridden", inner.kind.text));
                }
            }
            let depends_on = block.body.expr("depends_on");
            if let Some(list) =
                depends_on.filter(|list| matches!(&list.kind, ExprKind::Tuple(items) if !items.is_empty()))
            {
                refuse(list.span, "depends_on cannot be overridden".into());
            }
            match places.get(&identity(&block)) {
                Some(&base) => merge(&mut blocks[base].body, block.body),
                None if kind == "provider" && block.body.attribute("alias").is_none() => {
                    places.insert(identity(&block), blocks.len());
                    blocks.push(block);
                }
                None if let ("locals", [local]) = (kind.as_str(), &block.body.attributes[..]) => {
                    refuse(local.name.span, format!("there is no local \"{}\" to override", local.name.text));
                }
                None => refuse(block.header(), format!("there is no such {kind} block to override")),
            }
        }
    }
}

/// The kind, the labels and a provider's alias, or the name of a local that is alone in its block.
fn identity(block: &Block) -> Str {
    let own = match (block.kind.text.as_str(), block.body.expr("alias").map(|alias| &alias.kind)) {
        ("locals", _) => block.body.attributes.first().map(|local| &local.name.text),
        ("provider", Some(ExprKind::String(alias))) => Some(alias),
        _ => None,
    };
    let words = std::iter::once(&block.kind).chain(&block.labels).map(|word| &word.text).chain(own);
    words.flat_map(|word| [word.as_str(), "\0"]).collect()
}

/// Nested blocks replace all those of their kind, except that `lifecycle` merges.
fn merge(base: &mut Body, over: Body) {
    let replaced = |old: &Block| over.blocks.iter().any(|new| new.generated_kind() == old.generated_kind());
    base.blocks.retain(|old| old.kind.text == "lifecycle" || !replaced(old));
    let names: FxHashSet<&Str> = over.attributes.iter().map(|attribute| &attribute.name.text).collect();
    base.attributes.retain(|old| !names.contains(&old.name.text));
    base.attributes.extend(over.attributes);
    for block in over.blocks {
        match base.blocks.iter_mut().find(|old| old.kind.text == "lifecycle" && block.kind.text == "lifecycle") {
            Some(lifecycle) => merge(&mut lifecycle.body, block.body),
            None => base.blocks.push(block),
        }
    }
}
