//! `textDocument/completion`: variables, attributes and allowed values; in policies, the words of that language.

use std::ops::Range;

use gen_lsp_types::{CompletionItem, CompletionItemKind as Kind, CompletionItemTextEdit, Documentation, TextEdit};
use rustc_hash::FxHashSet;
use serde_json::{Value as Json, json};

use crate::eval::function_names;
use crate::files::path;
use crate::host::Host;
use crate::lsp::analysis::{Analysis, DocumentParams};
use crate::lsp::cursor::{Cursor, Typing, Wanted};
use crate::lsp::editor::Editor;
use crate::lsp::markdown::markup;
use crate::lsp::slot::Slot;
use crate::lsp::{choices, position};
use crate::module::config::{Item, Space};
use crate::policy::POLICY_ENDING;
use crate::policy::grammar::{self, AllowedNames};
use crate::project::Role;
use crate::source::{Source, Span, Str, decode};
use crate::syntax::{self, Block, Body, write};
use crate::value::Type;

pub async fn answer(editor: &Editor, host: &dyn Host, query: &DocumentParams) -> Json {
    let source = editor.source(&query.text_document.uri).filter(|source| !source.name.ends_with(".json"));
    let Some(source) = source else { return Json::Null };
    match Role::of(&source.name) {
        Some(role @ (Role::Policy | Role::Test)) => {
            let others = if role == Role::Policy { policies_beside(editor, host, &source.name).await } else { vec![] };
            let index = position::index(&source.text, query.range().start);
            Offers::at(&source, index).and_then(|offers| offers.in_policy(role, &others)).unwrap_or_default()
        }
        _ => editor.analyse(host, query, in_configuration).await,
    }
}

fn in_configuration(analysis: &Analysis, at: Span) -> Option<Json> {
    Offers::at(&analysis.source, analysis.source.range(at).start)?.in_configuration(analysis)
}

/// The policy files of a folder share their locals, inputs and functions.
async fn policies_beside(editor: &Editor, host: &dyn Host, file: &str) -> Vec<Body> {
    let (host, folder, mut bodies) = (editor.host_for(host, file).await, path::join(file, ".."), Vec::new());
    let mut entries = host.list_dir(&folder).await.unwrap_or_default();
    entries.retain(|entry| entry.name.ends_with(POLICY_ENDING) && entry.kind == crate::host::Kind::File);
    for entry in entries {
        let bytes = host.read_file(&path::join(&folder, &entry.name)).await.unwrap_or_default();
        bodies.push(syntax::parse_body(&decode(&bytes), 1).0);
    }
    bodies
}

struct Offers<'a> {
    source: &'a Source,
    typing: Typing,
}

impl Offers<'_> {
    fn at(source: &Source, index: usize) -> Option<Offers<'_>> {
        Some(Offers { source, typing: Typing::at(&source.text, index)? })
    }

    fn in_configuration(&self, analysis: &Analysis) -> Option<Json> {
        let cursor = self.typing.cursor();
        let items: Vec<_> = match self.typing.wanted()? {
            Wanted::Name => {
                let (set, slots) = (FxHashSet::from_iter(cursor.siblings()), settable(analysis, &cursor)?);
                let unset = slots.iter().filter(|slot| !set.contains(&slot.name));
                unset.map(|slot| self.slot(analysis, slot)).collect()
            }
            Wanted::Member(root) => {
                let spaces = [("var", Space::Variable), ("local", Space::Local), ("module", Space::Call)];
                let (_, space) = spaces.into_iter().find(|(word, _)| word == root)?;
                let keys = analysis.module()?.items.iter().map(Item::key).filter(|key| key.space == space);
                keys.map(|key| self.word(&key.name, Kind::Variable)).collect()
            }
            wanted => {
                let slot =
                    Slot::at(analysis, &cursor).filter(|_| cursor.value.is_some_and(|it| it.children().is_empty()))?;
                let truths = ["true", "false"].into_iter().filter(|_| *slot.ty == Type::Bool).map(String::from);
                let values = choices::of(analysis, &slot).into_iter().chain(truths);
                values.map(|value| self.value(&value, &wanted)).collect()
            }
        };
        Some(json!(items))
    }

    fn in_policy(&self, role: Role, files: &[Body]) -> Option<Json> {
        let cursor = self.typing.cursor();
        let declared = |kind: &'static str| files.iter().flat_map(move |file| file.blocks_of(kind));
        let choices = cursor.attribute.map(|attribute| grammar::choices(&attribute.name.text)).unwrap_or_default();
        let mut items: Vec<_> = match self.typing.wanted()? {
            Wanted::Name if cursor.trail.is_empty() => {
                let file =
                    if role == Role::Test { AllowedNames::of_test_file() } else { AllowedNames::of_policy_file() };
                let contents = cursor.blocks.last().map_or(file, |block| AllowedNames::of_block(&block.kind.text));
                let arguments = contents.arguments.iter().filter(|name| cursor.body.attribute(name).is_none());
                let blocks = contents.blocks.iter().map(|kind| self.word(kind, Kind::Keyword));
                arguments.map(|name| self.name(name)).chain(blocks).collect()
            }
            Wanted::Member(root) if root == "input" => {
                declared("input").filter_map(label).map(|name| self.word(name, Kind::Variable)).collect()
            }
            Wanted::Member(root) if root == "local" => {
                let own = cursor.blocks.first().into_iter().flat_map(|policy| policy.body.blocks_of("locals"));
                let locals = own.chain(declared("locals")).flat_map(|block| &block.body.attributes);
                locals.map(|local| self.word(&local.name.text, Kind::Variable)).collect()
            }
            Wanted::Name | Wanted::Member(_) => return None,
            Wanted::Value if choices.is_empty() => {
                let roots = grammar::ROOTS.iter().filter(|_| role == Role::Policy);
                let own = declared("function").filter_map(label).map(Str::as_str);
                let built_in = function_names().chain(grammar::function_names());
                let functions = own.map(|name| self.word(name, Kind::Function));
                let functions = functions.chain(built_in.map(|name| self.word(name, Kind::Function)));
                roots.map(|root| self.word(root, Kind::Variable)).chain(functions).collect()
            }
            wanted => choices.iter().map(|choice| self.value(&write::string(choice), &wanted)).collect(),
        };
        items.sort_by(|a, b| a.label.cmp(&b.label));
        items.dedup_by(|a, b| a.label == b.label);
        Some(json!(items))
    }

    fn replacing(&self, indexes: Range<usize>, label: &str, kind: Kind, ending: &str) -> CompletionItem {
        let edit = TextEdit { range: position::between(self.source, indexes), new_text: format!("{label}{ending}") };
        CompletionItem {
            label: label.into(),
            kind: Some(kind),
            text_edit: Some(CompletionItemTextEdit::TextEdit(edit)),
            ..CompletionItem::default()
        }
    }

    fn word(&self, word: &str, kind: Kind) -> CompletionItem {
        self.replacing(self.typing.word.clone(), word, kind, "")
    }

    fn name(&self, name: &str) -> CompletionItem {
        self.replacing(
            self.typing.word.clone(),
            name,
            Kind::Property,
            if self.typing.lacks_equals { " = " } else { "" },
        )
    }

    /// The required come first.
    fn slot(&self, analysis: &Analysis, slot: &Slot) -> CompletionItem {
        let documentation = markup(slot.documentation(analysis), analysis.editor.client.wants_plain_completion);
        CompletionItem {
            detail: Some(format!("{}{}", slot.ty.describe(), if slot.is_required() { ", required" } else { "" })),
            documentation: Some(Documentation::MarkupContent(documentation)),
            sort_text: Some(format!("{}{}", u8::from(!slot.is_required()), slot.name)),
            ..self.name(slot.name)
        }
    }

    /// In a string, it replaces all of that, with the quotes.
    fn value(&self, value: &str, wanted: &Wanted) -> CompletionItem {
        let (text, Range { mut start, mut end }) = (&self.source.text, self.typing.word.clone());
        if let Wanted::Text(before) = *wanted {
            let rest = text[end..].lines().next().unwrap_or_default();
            (start, end) = (start - before, end + rest.find('"').map_or(0, |quote| quote + 1));
        }
        self.replacing(start..end, value, Kind::Value, "")
    }
}

/// The variables or attributes that the name at a cursor could be.
fn settable<'a>(analysis: &'a Analysis, cursor: &Cursor) -> Option<Vec<Slot<'a>>> {
    Some(match cursor.trail.len().checked_sub(1) {
        Some(steps) => Slot::along(analysis, cursor, steps)?.fields().collect(),
        None => {
            let module = analysis.callee(cursor)?;
            module.variables().map(|variable| Slot::of(module, variable)).collect()
        }
    })
}

fn label(block: &Block) -> Option<&Str> {
    block.labels.first().map(|label| &label.text)
}
