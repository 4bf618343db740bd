//! What the parts of a block mean to Terraform.

use crate::eval::Reference;
use crate::source::Str;
use crate::syntax::{Block, Body, Expr, ExprKind, Name};

/// True if an argument at the top of a block of this kind is for Terraform, and not for the provider or the module.
pub fn is_meta_argument(kind: &str, name: &str) -> bool {
    match kind {
        "module" => matches!(
            name,
            "source" | "version" | "count" | "for_each" | "providers" | "depends_on" | "ignore_nested_deprecations"
        ),
        "provider" => matches!(name, "alias" | "version" | "for_each"),
        _ => matches!(name, "count" | "for_each" | "provider" | "depends_on"),
    }
}

/// True if a block of this kind at the top of a resource is for Terraform, and not for the provider.
pub fn is_meta_block(kind: &str) -> bool {
    matches!(kind, "lifecycle" | "provisioner" | "connection")
}

/// The name under which a dynamic block's content sees each element.
pub fn iterator_name(dynamic: &Block) -> &Str {
    match dynamic.body.expr("iterator").and_then(Reference::of) {
        Some(reference) => reference.name,
        None => dynamic.generated_kind(),
    }
}

/// The word, if the expression is one word without quotes, as in `when = destroy`.
pub fn bare_word(expr: &Expr) -> Option<&str> {
    match &expr.kind {
        ExprKind::Variable(word) => Some(word),
        _ => None,
    }
}

impl Block {
    /// The kind of block that this is, or, for a dynamic block, that it makes.
    pub fn generated_kind(&self) -> &Str {
        &self.generated_kind_name().text
    }

    /// The same, with the place where it is written.
    pub fn generated_kind_name(&self) -> &Name {
        match self.labels.first() {
            Some(label) if self.kind.text == "dynamic" => label,
            _ => &self.kind,
        }
    }

    /// The block's own body, or, for a dynamic block, that of the blocks that it makes.
    pub fn generated_body(&self) -> &Body {
        match self.body.blocks_of("content").next() {
            Some(content) if self.kind.text == "dynamic" => &content.body,
            _ => &self.body,
        }
    }

    /// True if it has `count` or `for_each`.
    pub fn is_repeated(&self) -> bool {
        self.body.attribute("count").is_some() || self.body.attribute("for_each").is_some()
    }

    /// The blocks of one kind in its `lifecycle` block.
    pub fn lifecycle_blocks<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Block> {
        self.all_lifecycle_blocks().filter(move |block| block.kind.text == kind)
    }

    pub fn all_lifecycle_blocks(&self) -> impl Iterator<Item = &Block> {
        self.body.blocks_of("lifecycle").flat_map(|lifecycle| &lifecycle.body.blocks)
    }

    /// An argument in its `lifecycle` block.
    pub fn lifecycle_setting(&self, name: &str) -> Option<&Expr> {
        self.body.blocks_of("lifecycle").find_map(|lifecycle| lifecycle.body.expr(name))
    }
}
