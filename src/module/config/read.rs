//! Reading the files of a folder as a module.

use std::cmp::Reverse;

use super::faulty_declarations::FaultyDeclarations;
use super::file::parse_file;
use super::file_names::{SourceFileName, has_replaced_files, has_tofu_files, source_files, unrendered_templates};
use super::grammar_check::GrammarChecker;
use super::normalize::normalize;
use super::{FeatureUse, Library, Module, feature_uses, grammar, unsupported};
use crate::eval::Runtime;
use crate::files::{Unread, path};
use crate::finding::Finding;
use crate::module::lints;
use crate::module::unseen_file::note_if_unseen;
use crate::release::feature;
use crate::rules::lint;
use crate::source::Tier;
use crate::syntax::Block;

impl Library {
    /// Parses a folder, whether or not it has been parsed before.
    pub fn read(&self, runtime: &Runtime, folder: &str) -> Result<Module, Unread> {
        let entries = runtime.files.entries(folder)?;
        let names = source_files(&entries, runtime.release().reads_tofu_files());
        // Every file is asked for before giving up, so that one round of fetching brings them all.
        let nodes: Vec<_> = names.iter().map(|name| runtime.files.node(&path::join(folder, name.whole))).collect();
        if nodes.iter().any(|node| matches!(node, Err(Unread::Pending))) {
            return Err(Unread::Pending);
        }

        let expects_pipeline = !self.is_first_plan;
        let mut files = ParsedFiles::default();
        for name in &names {
            if expects_pipeline && let Some(note) = note_if_unseen(runtime.files, &path::join(folder, name.whole))? {
                files.add_unseen(note);
            } else {
                files.add(runtime, folder, name)?;
            }
        }
        if expects_pipeline {
            for template in unrendered_templates(&entries) {
                let file = runtime.files.display(&path::join(folder, template));
                let message = "the file that this template makes is missing, so what it holds is unknown";
                let note = Finding::about_file(lint::NOT_IN_CHECKOUT, file, message);
                files.add_unseen(note.help("to have it checked, render the template first".to_string()));
            }
        }
        let mut module = Module {
            folder: folder.into(),
            has_files: !names.is_empty(),
            has_tofu_files: has_tofu_files(&entries),
            has_replaced_files: has_replaced_files(&entries),
            is_damaged: files.is_damaged || files.has_unseen_file,
            has_syntax_errors: files.is_damaged,
            unusual_needs: files.blocks.iter().flat_map(unsupported::needing_other_terraform).collect(),
            ..Module::default()
        };
        for block in files.all_blocks() {
            module.weight += 10;
            feature_uses::in_block(block, &mut module.feature_uses);
            for whole in block.body.roots() {
                for part in whole.walk() {
                    module.weight += 1;
                    feature_uses::in_expression(part, whole, &mut module.feature_uses);
                }
            }
        }
        module.findings = files.findings;
        module.declare_all(files.blocks, files.override_blocks, runtime);
        files.faulty_declarations.mark_items(&mut module);
        for setting in &module.computed_backend_settings {
            module.feature_uses.push(FeatureUse::at(feature::COMPUTED_BACKEND, setting.span));
        }
        module.feature_uses.sort_by_key(|used| (used.extent.start, Reverse(used.extent.end)));
        Ok(module)
    }
}

/// What the files of one folder hold.
#[derive(Default)]
struct ParsedFiles {
    blocks: Vec<Block>,
    override_blocks: Vec<Block>,
    findings: Vec<Finding>,
    /// Some block may have been lost to a syntax error, or was dropped by the grammar.
    is_damaged: bool,
    has_unseen_file: bool,
    faulty_declarations: FaultyDeclarations,
}

impl ParsedFiles {
    fn add(&mut self, runtime: &Runtime, folder: &str, name: &SourceFileName) -> Result<(), Unread> {
        let path = path::join(folder, name.whole);
        let (mut body, syntax_errors) = parse_file(runtime, &path, Tier::Module, &grammar::MODULE)?;
        let source = runtime.files.source(&path, Tier::Module)?;
        let has_syntax_errors = !syntax_errors.is_empty();
        body.blocks.iter_mut().for_each(normalize);
        if !has_syntax_errors {
            self.findings.extend(lints::duplicate_keys(&body));
            self.findings.extend(lints::line_ends(&source));
        }

        let written_block_count = body.blocks.len();
        let may_be_incomplete = name.is_override() || has_syntax_errors;
        GrammarChecker { findings: &mut self.findings, may_be_incomplete }.check_file(&mut body);
        self.findings.extend(syntax_errors);
        let may_have_lost_blocks = has_syntax_errors || body.blocks.len() < written_block_count;
        self.is_damaged |= may_have_lost_blocks;

        self.faulty_declarations.note_blocks(&body.blocks, &source);
        // An argument outside any block may have fallen out of one.
        if may_have_lost_blocks || !body.attributes.is_empty() {
            self.faulty_declarations.note_damaged_file(source);
        }
        if name.is_override() {
            self.override_blocks.extend(body.blocks);
        } else {
            self.blocks.extend(body.blocks);
        }
        Ok(())
    }

    /// A file that we cannot read may declare anything.
    fn add_unseen(&mut self, note: Finding) {
        self.findings.push(note);
        self.has_unseen_file = true;
    }

    fn all_blocks(&self) -> impl Iterator<Item = &Block> {
        self.blocks.iter().chain(&self.override_blocks)
    }
}
