//! Completion in a policy or a policy test: the words of that language, and the names that its folder declares.

use gen_lsp_types::{CompletionItem, CompletionItemKind};
use serde_json::{Value as Json, json};

use super::items::ItemMaker;
use crate::eval::function_names;
use crate::files::path;
use crate::host::{Host, Kind};
use crate::lsp::cursor::Cursor;
use crate::lsp::editor::Editor;
use crate::lsp::typing::{Typing, WordKind};
use crate::policy::POLICY_ENDING;
use crate::policy::grammar::{self, AllowedNames};
use crate::project::Role;
use crate::source::{Source, decode};
use crate::syntax::{self, Block, Body, write};

pub async fn answer(editor: &Editor, host: &dyn Host, source: &Source, role: Role, index: usize) -> Option<Json> {
    let typing = Typing::at(&source.text, index)?;
    let policy_files =
        if role == Role::Policy { policy_files_beside(editor, host, &source.name).await } else { vec![] };
    let completion =
        PolicyCompletion { maker: ItemMaker { source, typing: &typing }, cursor: typing.cursor(), role, policy_files };
    let mut items = completion.items(&typing.word_kind()?)?;
    items.sort_by(|a, b| a.label.cmp(&b.label));
    items.dedup_by(|a, b| a.label == b.label);
    Some(json!(items))
}

/// Parses the policy files in a file's folder, that file among them.
async fn policy_files_beside(editor: &Editor, host: &dyn Host, file: &str) -> Vec<Body> {
    let host = editor.host_for(host, file).await;
    let folder = path::join(file, "..");
    let mut bodies = Vec::new();
    for entry in host.list_dir(&folder).await.unwrap_or_default() {
        if entry.kind == Kind::File && entry.name.ends_with(POLICY_ENDING) {
            let bytes = host.read_file(&path::join(&folder, &entry.name)).await.unwrap_or_default();
            let (body, _) = syntax::parse_body(&decode(&bytes), 1);
            bodies.push(body);
        }
    }
    bodies
}

struct PolicyCompletion<'a> {
    maker: ItemMaker<'a>,
    cursor: Cursor<'a>,
    role: Role,
    /// The policy files of a folder share their locals, inputs and functions. A test has none of those.
    policy_files: Vec<Body>,
}

impl PolicyCompletion<'_> {
    fn items(&self, word_kind: &WordKind) -> Option<Vec<CompletionItem>> {
        let keywords = match self.cursor.attribute {
            Some(attribute) => grammar::choices(&attribute.name.text),
            None => Default::default(),
        };
        match word_kind {
            WordKind::Name if self.cursor.collections.is_empty() => Some(self.arguments_and_blocks()),
            WordKind::Member { root } if *root == "input" => Some(self.labels("input", CompletionItemKind::Variable)),
            WordKind::Member { root } if *root == "local" => Some(self.locals()),
            WordKind::Name | WordKind::Member { .. } => None,
            WordKind::Value if keywords.is_empty() => Some(self.roots_and_functions()),
            WordKind::Value | WordKind::InString { .. } => {
                Some(keywords.iter().map(|keyword| self.maker.value(&write::string(keyword), word_kind)).collect())
            }
        }
    }

    /// What can still be written in the block at the cursor.
    fn arguments_and_blocks(&self) -> Vec<CompletionItem> {
        let allowed = match self.cursor.blocks.last() {
            Some(block) => AllowedNames::of_block(&block.kind.text),
            None if self.role == Role::Test => AllowedNames::of_test_file(),
            None => AllowedNames::of_policy_file(),
        };
        let mut items = Vec::new();
        for name in allowed.arguments.iter() {
            if self.cursor.body.attribute(name).is_none() {
                items.push(self.maker.name(name));
            }
        }
        for kind in allowed.blocks.iter() {
            items.push(self.maker.word(kind, CompletionItemKind::Keyword));
        }
        items
    }

    /// The locals of the folder, and those of the policy at the cursor.
    fn locals(&self) -> Vec<CompletionItem> {
        let mut blocks = self.blocks_in_folder("locals");
        if let Some(policy) = self.cursor.blocks.first() {
            blocks.extend(policy.body.blocks_of("locals"));
        }
        let mut items = Vec::new();
        for block in blocks {
            for local in &block.body.attributes {
                items.push(self.maker.word(&local.name.text, CompletionItemKind::Variable));
            }
        }
        items
    }

    /// The words that can start an expression.
    fn roots_and_functions(&self) -> Vec<CompletionItem> {
        let mut items = Vec::new();
        if self.role == Role::Policy {
            for root in grammar::ROOTS {
                items.push(self.maker.word(root, CompletionItemKind::Variable));
            }
        }
        items.extend(self.labels("function", CompletionItemKind::Function));
        for name in function_names().chain(grammar::function_names()) {
            items.push(self.maker.word(name, CompletionItemKind::Function));
        }
        items
    }

    /// The names of the folder's blocks of one kind.
    fn labels(&self, block_kind: &str, item_kind: CompletionItemKind) -> Vec<CompletionItem> {
        let mut items = Vec::new();
        for block in self.blocks_in_folder(block_kind) {
            if let Some(label) = block.labels.first() {
                items.push(self.maker.word(&label.text, item_kind));
            }
        }
        items
    }

    fn blocks_in_folder<'a>(&'a self, kind: &'a str) -> Vec<&'a Block> {
        self.policy_files.iter().flat_map(|file| file.blocks_of(kind)).collect()
    }
}
