//! Override files, whose blocks are merged into the ones that they name.

use crate::finding::Finding;
use crate::module::rule;
use crate::syntax::{Attribute, Block, Body, ExprKind};

pub fn apply(blocks: &mut Vec<Block>, block: Block, findings: &mut Vec<Finding>) {
    let mut refuse = |span, message: String| findings.push(Finding::error(rule::DECLARATION, span, message));
    let kind = block.kind.text.clone();
    match kind.as_str() {
        "locals" => {
            for attribute in block.body.attributes {
                let declares =
                    |base: &&mut Block| base.kind.text == kind && base.body.attribute(&attribute.name.text).is_some();
                match blocks.iter_mut().find(declares) {
                    Some(base) => set(&mut base.body, attribute),
                    None => refuse(
                        attribute.name.span,
                        format!("there is no local \"{}\" to override", attribute.name.text),
                    ),
                }
            }
        }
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
            match blocks.iter().position(|base| identity(base) == identity(&block)) {
                Some(base) => merge(&mut blocks[base].body, block.body),
                None if kind == "provider" && block.body.attribute("alias").is_none() => blocks.push(block),
                None => refuse(block.header(), format!("there is no such {kind} block to override")),
            }
        }
    }
}

fn identity(block: &Block) -> (Vec<&str>, Option<&ExprKind>) {
    let words = std::iter::once(&block.kind).chain(&block.labels).map(|word| word.text.as_str()).collect();
    (words, block.body.expr("alias").filter(|_| block.kind.text == "provider").map(|alias| &alias.kind))
}

fn set(body: &mut Body, attribute: Attribute) {
    body.attributes.retain(|old| old.name.text != attribute.name.text);
    body.attributes.push(attribute);
}

/// Nested blocks replace all those of their kind, except that `lifecycle` merges.
fn merge(base: &mut Body, over: Body) {
    let replaced = |old: &Block| over.blocks.iter().any(|new| new.generated_kind() == old.generated_kind());
    base.blocks.retain(|old| old.kind.text == "lifecycle" || !replaced(old));
    over.attributes.into_iter().for_each(|attribute| set(base, attribute));
    for block in over.blocks {
        match base.blocks.iter_mut().find(|old| old.kind.text == "lifecycle" && block.kind.text == "lifecycle") {
            Some(lifecycle) => merge(&mut lifecycle.body, block.body),
            None => base.blocks.push(block),
        }
    }
}
