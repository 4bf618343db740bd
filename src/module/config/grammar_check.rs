//! Holding a file to the grammar. It reports what does not belong, and drops the blocks that make no sense.

use super::grammar::{self, Arguments};
use crate::finding::Finding;
use crate::rules::terraform;
use crate::suggest::respelling;
use crate::syntax::{Attribute, Block, Body, Name, Shape};

pub struct GrammarChecker<'a> {
    pub findings: &'a mut Vec<Finding>,
    /// Nothing is reported as missing. An override may leave arguments out, and a syntax error may swallow some.
    pub may_be_incomplete: bool,
}

/// What to do with a block of a kind that the grammar does not list.
#[derive(Clone, Copy)]
enum OtherBlocks {
    Refused,
    /// A provider may define it.
    Allowed,
}

impl GrammarChecker<'_> {
    pub fn check_file(&mut self, body: &mut Body) {
        for Attribute { name, .. } in &body.attributes {
            let help = if block_kinds(&grammar::MODULE).any(|kind| kind == name.text) {
                "leave out the ="
            } else {
                "a variable's value goes in a .tfvars file, and a constant in a locals block"
            };
            self.findings.push(refusal(name, "an argument cannot stand outside a block").help(help.to_string()));
        }
        self.check_blocks(body, &grammar::MODULE, OtherBlocks::Refused);
    }

    fn check_blocks(&mut self, body: &mut Body, shape: &Shape, others: OtherBlocks) {
        body.blocks.retain_mut(|block| self.keeps_block(block, shape, others));
    }

    /// Checks a block in a body of this shape, and says whether to keep it.
    fn keeps_block(&mut self, block: &mut Block, outer_shape: &Shape, others: OtherBlocks) -> bool {
        let listed = outer_shape.blocks.iter().find(|(kind, ..)| *kind == block.kind.text);
        match (listed, others) {
            (Some((kind, label_count, _)), _) if block.labels.len() != *label_count => {
                let labels = ["no label", "one label", "two labels: a type and a name"][*label_count];
                self.findings.push(refusal(&block.kind, format!("a {kind} block takes {labels}")));
                false
            }
            (Some((.., shape)), _) => {
                self.check_listed_block(block, shape);
                true
            }
            (None, OtherBlocks::Refused) => {
                self.findings.push(unexpected_block(block, outer_shape).about_unknown_word());
                false
            }
            (None, OtherBlocks::Allowed) => {
                self.check_blocks(&mut block.body, &grammar::CONTENT, OtherBlocks::Allowed);
                true
            }
        }
    }

    fn check_listed_block(&mut self, block: &mut Block, shape: &Shape) {
        let kind = block.kind.text.clone();
        if matches!(kind.as_str(), "resource" | "data" | "ephemeral" | "action" | "module")
            && block.body.attribute("count").is_some()
            && let Some(for_each) = block.body.attribute("for_each")
        {
            self.findings.push(refusal(&for_each.name, "a block cannot have both count and for_each"));
        }
        let arguments = grammar::arguments_of(block);
        if let Some(arguments) = &arguments {
            self.check_arguments(block, arguments);
        }
        let others = if arguments.is_some() || matches!(kind.as_str(), "module" | "locals") {
            OtherBlocks::Refused
        } else {
            OtherBlocks::Allowed
        };
        self.check_blocks(&mut block.body, shape, others);
        match kind.as_str() {
            "check" => self.require_inner_block(block, "assert"),
            "dynamic" => {
                for extra in block.body.blocks_of("content").skip(1) {
                    self.findings.push(refusal(&extra.kind, "a dynamic block has only one content block"));
                }
                self.require_inner_block(block, "content");
            }
            _ => {}
        }
    }

    fn check_arguments(&mut self, block: &Block, arguments: &Arguments) {
        let kind = &block.kind.text;
        let mut has_misspelling = false;
        for Attribute { name, .. } in &block.body.attributes {
            if !arguments.names().any(|known| known == name.text) {
                let meant = respelling(&name.text, arguments.names());
                has_misspelling |= meant.is_some();
                let message = format!("a {kind} block has no argument \"{}\"", name.text);
                self.findings.push(refusal(name, message).suggest(meant).about_unknown_word());
            }
        }
        if self.may_be_incomplete || has_misspelling {
            return;
        }
        for name in arguments.required {
            if block.body.attribute(name).is_none() {
                self.findings.push(refusal(&block.kind, format!("this {kind} block needs the argument \"{name}\"")));
            }
        }
    }

    fn require_inner_block(&mut self, block: &Block, inner_kind: &str) {
        if !self.may_be_incomplete && block.body.blocks_of(inner_kind).next().is_none() {
            let message = format!("this {} block has no {inner_kind} block", block.kind.text);
            self.findings.push(refusal(&block.kind, message));
        }
    }
}

fn unexpected_block(block: &Block, outer_shape: &Shape) -> Finding {
    let kind = &block.kind.text;
    let finding = refusal(&block.kind, format!("a \"{kind}\" block is not expected here"));
    match respelling(kind, block_kinds(outer_shape)) {
        None if block.labels.is_empty() => finding.help(format!("to set an argument, write {kind} = {{ ... }}")),
        meant => finding.suggest(meant),
    }
}

fn block_kinds(shape: &Shape) -> impl Iterator<Item = &str> {
    shape.blocks.iter().map(|(kind, ..)| *kind)
}

fn refusal(name: &Name, message: impl Into<String>) -> Finding {
    Finding::new(terraform::DECLARATION, name.span, message)
}
