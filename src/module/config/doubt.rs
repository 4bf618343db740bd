//! Declarations with a fault. One may have been meant to say `sensitive = true`, so its value is hidden.

use std::rc::Rc;

use super::{Item, Key, Module, Space};
use crate::rules::terraform;
use crate::source::{Source, Span};
use crate::syntax::Block;

/// What is noted of a module's files while they are read.
#[derive(Default)]
pub struct Doubts {
    /// Every `variable` and `output` block, repeated and overriding ones too.
    blocks: Vec<(Key, Span)>,
    /// Those that seem to have run on over the next declaration.
    overgrown: Vec<Span>,
    damaged_files: Vec<Rc<Source>>,
}

impl Doubts {
    pub fn note_blocks(&mut self, blocks: &[Block], file: &Source) {
        for block in blocks {
            let space = match block.kind.text.as_str() {
                "variable" => Space::Variable,
                "output" => Space::Output,
                _ => continue,
            };
            if let Some(name) = block.labels.first() {
                self.blocks.push((Key::new(space, &name.text), block.span));
            }
            if has_swallowed_mark(file.slice(block.span)) {
                self.overgrown.push(block.span);
            }
        }
    }

    pub fn note_damaged_file(&mut self, file: Rc<Source>) {
        self.damaged_files.push(file);
    }

    pub fn apply_to(&self, module: &mut Module) {
        // A default of the wrong type leaves no doubt about the rest of its block.
        let faults = module.findings.iter().filter(|it| it.is_error() && it.rule != terraform::TYPE);
        let mut faults: Vec<u32> = faults.map(|fault| fault.span.start).collect();
        faults.sort();
        for (key, block) in &self.blocks {
            let next_fault = faults.get(faults.partition_point(|start| *start < block.start));
            let has_fault = next_fault.is_some_and(|start| *start <= block.end) || self.overgrown.contains(block);
            match module.index.get(key).map(|at| &mut module.items[*at]) {
                Some(Item::Variable(variable)) => variable.is_in_doubt |= has_fault || self.may_have_lost(key, *block),
                Some(Item::Output(output)) => output.is_in_doubt |= has_fault,
                _ => {}
            }
        }
    }

    /// Whether a damaged file holds this block, or names it as another declaration or an override would.
    fn may_have_lost(&self, key: &Key, block: Span) -> bool {
        self.damaged_files.iter().any(|file| {
            let labels = [format!("\"{}", key.name), format!("variable {}", key.name)];
            file.span().contains(block) || labels.iter().any(|label| file.text.contains(label))
        })
    }
}

/// An open heredoc or comment is no syntax error if a later declaration has one that closes it. The block then holds
/// its own `sensitive` line, and the start of that declaration, as text.
fn has_swallowed_mark(block: &str) -> bool {
    let mut lines = block.lines().map(str::trim_start);
    lines.any(|line| line.starts_with("sensitive") || line.starts_with("ephemeral"))
        && lines.any(|line| line.starts_with("variable ") || line.starts_with("output "))
}
