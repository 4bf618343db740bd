//! Override files, whose blocks are merged into the ones that they name.

use rustc_hash::{FxHashMap, FxHashSet};

use super::checker::DeclarationChecker;
use crate::source::Str;
use crate::syntax::{Block, Body, ExprKind};

/// The blocks of a module's ordinary files, with those of its override files merged into them.
pub fn apply(blocks: Vec<Block>, override_blocks: Vec<Block>, checker: &mut DeclarationChecker) -> Vec<Block> {
    if override_blocks.is_empty() {
        return blocks;
    }
    let mut base = BaseBlocks::default();
    for block in with_locals_apart(blocks) {
        base.push(block);
    }
    for block in with_locals_apart(override_blocks) {
        match block.kind.text.as_str() {
            "terraform" => base.override_terraform_block(block),
            "removed" => {}
            kind @ ("moved" | "import" | "check") => {
                checker.refuse(block.header(), format!("a {kind} block cannot be in an override file"));
            }
            _ => {
                refuse_what_cannot_be_overridden(&block, checker);
                base.override_block(block, checker);
            }
        }
    }
    base.blocks
}

/// Gives each local a `locals` block of its own, since each is overridden by itself.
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

#[derive(Default)]
struct BaseBlocks {
    blocks: Vec<Block>,
    /// The position of the first block with each identity.
    positions: FxHashMap<Str, usize>,
}

impl BaseBlocks {
    fn push(&mut self, block: Block) {
        self.positions.entry(identity(&block)).or_insert(self.blocks.len());
        self.blocks.push(block);
    }

    /// A module may have several `terraform` blocks, and the override's arguments replace those in any of them.
    fn override_terraform_block(&mut self, block: Block) {
        for base in &mut self.blocks {
            if base.kind.text == "terraform" {
                base.body.attributes.retain(|attribute| block.body.attribute(&attribute.name.text).is_none());
            }
        }
        self.push(block);
    }

    fn override_block(&mut self, mut block: Block, checker: &mut DeclarationChecker) {
        // OpenTofu takes no notice of `enabled` in an override of a resource.
        if block.kind.text != "module" {
            for lifecycle in block.body.blocks.iter_mut().filter(|inner| is_lifecycle(inner)) {
                lifecycle.body.attributes.retain(|attribute| attribute.name.text != "enabled");
            }
        }
        if let Some(&position) = self.positions.get(&identity(&block)) {
            merge(&mut self.blocks[position].body, block.body);
            return;
        }
        match (block.kind.text.as_str(), &block.body.attributes[..]) {
            // A provider's default configuration exists even if no block declares it.
            ("provider", _) if block.body.attribute("alias").is_none() => self.push(block),
            ("locals", [local]) => {
                checker.refuse(local.name.span, format!("there is no local \"{}\" to override", local.name.text));
            }
            (kind, _) => checker.refuse(block.header(), format!("there is no such {kind} block to override")),
        }
    }
}

fn refuse_what_cannot_be_overridden(block: &Block, checker: &mut DeclarationChecker) {
    for inner in block.body.blocks.iter().chain(block.all_lifecycle_blocks()) {
        if matches!(inner.kind.text.as_str(), "validation" | "precondition" | "postcondition") {
            checker.refuse(inner.header(), format!("{} blocks cannot be overridden", inner.kind.text));
        }
    }
    if let Some(depends_on) = block.body.expr("depends_on")
        && matches!(&depends_on.kind, ExprKind::Tuple(items) if !items.is_empty())
    {
        checker.refuse(depends_on.span, "depends_on cannot be overridden");
    }
}

/// What an override must share with its base: the kind, the labels, and a provider's alias or a local's name.
fn identity(block: &Block) -> Str {
    let mut words = vec![block.kind.text.as_str()];
    words.extend(block.labels.iter().map(|label| label.text.as_str()));
    if block.kind.text == "locals"
        && let Some(local) = block.body.attributes.first()
    {
        words.push(&local.name.text);
    }
    if block.kind.text == "provider"
        && let Some(alias) = block.body.expr("alias")
        && let ExprKind::String(alias) = &alias.kind
    {
        words.push(alias);
    }
    words.join("\0").into()
}

/// An argument replaces the one of its name, and a nested block replaces all those of its kind. Only `lifecycle` is
/// merged in turn.
fn merge(base: &mut Body, overriding: Body) {
    let names: FxHashSet<&Str> = overriding.attributes.iter().map(|attribute| &attribute.name.text).collect();
    base.attributes.retain(|attribute| !names.contains(&attribute.name.text));
    base.attributes.extend(overriding.attributes);

    let kinds: FxHashSet<&Str> = overriding.blocks.iter().map(Block::generated_kind).collect();
    base.blocks.retain(|block| is_lifecycle(block) || !kinds.contains(block.generated_kind()));
    for block in overriding.blocks {
        if is_lifecycle(&block)
            && let Some(base_lifecycle) = base.blocks.iter_mut().find(|base_block| is_lifecycle(base_block))
        {
            merge(&mut base_lifecycle.body, block.body);
        } else {
            base.blocks.push(block);
        }
    }
}

fn is_lifecycle(block: &Block) -> bool {
    block.kind.text == "lifecycle"
}
