//! Finding the variables and outputs whose declaration has a fault.
//!
//! Such a declaration may have been meant to say `sensitive = true`, so its value is hidden.

use std::rc::Rc;

use super::{Item, Key, Module, Space};
use crate::rules::terraform;
use crate::source::{Source, Span};
use crate::syntax::Block;

/// It takes notes while a module's files are read, and marks the module's items once its faults are known.
#[derive(Default)]
pub struct FaultyDeclarations {
    /// Every `variable` and `output` block, including repeated and overriding ones.
    declarations: Vec<Declaration>,
    damaged_files: Vec<Rc<Source>>,
}

struct Declaration {
    key: Key,
    span: Span,
    seems_to_run_on: bool,
}

impl FaultyDeclarations {
    pub fn note_blocks(&mut self, blocks: &[Block], file: &Source) {
        for block in blocks {
            let space = match block.kind.text.as_str() {
                "variable" => Space::Variable,
                "output" => Space::Output,
                _ => continue,
            };
            let Some(name) = block.labels.first() else { continue };
            let seems_to_run_on = seems_to_run_on(file.slice(block.span));
            self.declarations.push(Declaration { key: Key::new(space, &name.text), span: block.span, seems_to_run_on });
        }
    }

    pub fn note_damaged_file(&mut self, file: Rc<Source>) {
        self.damaged_files.push(file);
    }

    /// Sets `has_faulty_declaration` on the module's variables and outputs.
    pub fn mark_items(&self, module: &mut Module) {
        let error_starts = sorted_error_starts(module);
        for declaration in &self.declarations {
            let has_fault = declaration.seems_to_run_on || any_within(&error_starts, declaration.span);
            match module.find_mut(&declaration.key) {
                Some(Item::Variable(variable)) => {
                    variable.has_faulty_declaration |= has_fault || self.may_have_lost_part_of(declaration);
                }
                Some(Item::Output(output)) => output.has_faulty_declaration |= has_fault,
                _ => {}
            }
        }
    }

    /// True if a damaged file holds this variable, or names it as a second declaration or an override would.
    fn may_have_lost_part_of(&self, Declaration { key, span, .. }: &Declaration) -> bool {
        self.damaged_files.iter().any(|file| {
            file.span().contains(*span)
                || file.text.contains(&format!("\"{}", key.name))
                || file.text.contains(&format!("variable {}", key.name))
        })
    }
}

fn sorted_error_starts(module: &Module) -> Vec<u32> {
    let mut starts = Vec::new();
    for finding in &module.findings {
        // A default of the wrong type says nothing against the rest of its block.
        if finding.is_error() && finding.rule != terraform::TYPE {
            starts.push(finding.span.start);
        }
    }
    starts.sort();
    starts
}

fn any_within(sorted_offsets: &[u32], span: Span) -> bool {
    let next = sorted_offsets.partition_point(|offset| *offset < span.start);
    sorted_offsets.get(next).is_some_and(|offset| *offset <= span.end)
}

/// True if a block's text has a `sensitive` or `ephemeral` line, and after it the start of another declaration.
///
/// An open heredoc or comment is no syntax error if a later declaration has one that closes it. The block then holds
/// both of those lines as mere text.
fn seems_to_run_on(block_text: &str) -> bool {
    let mut lines = block_text.lines().map(str::trim_start);
    lines.any(|line| line.starts_with("sensitive") || line.starts_with("ephemeral"))
        && lines.any(|line| line.starts_with("variable ") || line.starts_with("output "))
}
