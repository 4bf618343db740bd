//! A variables file or a module's file, evaluated in one environment. Most requests are answered from this.

use std::rc::Rc;

use gen_lsp_types::{Location, Range};
use serde_json::Value as Json;

use super::cursor::Cursor;
use super::editor::Editor;
use super::requests::DocumentParams;
use super::{position, uri};
use crate::address::Address;
use crate::check::check_as_terraform;
use crate::driver::{self, Workspace};
use crate::eval::Reference;
use crate::files::path;
use crate::host::Host;
use crate::meter;
use crate::module::config::{Item, Key, Module, Node, Space, Target, parse_variables_file};
use crate::module::walk::Evaluation;
use crate::project::{Environment, Role};
use crate::report::{counted, result_text};
use crate::secrets::Redactor;
use crate::source::{Source, Span, Str, Tier};
use crate::syntax::{self, Body};
use crate::value::Value;

/// The steps that hiding secrets and laying out take, for each byte of a value that is shown.
const STEPS_PER_BYTE_SHOWN: usize = 16;

/// Answers a request about a span of the document.
pub type Handler = fn(&Analysis, Span) -> Option<Json>;

pub struct Analysis<'a> {
    pub editor: &'a Editor,
    pub source: Rc<Source>,
    pub body: Body,
    pub evaluation: &'a Evaluation<'a>,
    pub environment_name: Option<&'a Str>,
    pub redactor: Redactor<'a>,
    workspace: &'a Workspace<'a>,
    role: Role,
    /// The sites in the tree of calls that have the document's module. A variables file has none.
    own_sites: Vec<usize>,
}

/// An item's value in one instance of its module.
pub struct InstanceValue<'a> {
    pub module_address: &'a Address,
    /// The value as `Analysis::show` writes it.
    pub text: String,
}

impl Editor {
    /// Evaluates a document, and lets the handler answer. If that fails the answer is null, and a diagnostic says why.
    pub async fn analyse(&self, host: &dyn Host, params: &DocumentParams, handler: Handler) -> Json {
        self.try_analyse(host, params, handler).await.unwrap_or(Json::Null)
    }

    async fn try_analyse(&self, host: &dyn Host, params: &DocumentParams, handler: Handler) -> Option<Json> {
        let file = uri::to_path(&params.text_document.uri)?;
        if !matches!(Role::of(&file), Some(Role::Variables | Role::Module)) {
            return None;
        }
        let host = self.host_for(host, &file).await;
        let workspace = Workspace::open(&host, self.options()).await.ok()?;
        let environment = self.shown_environment(&workspace, &file).await.ok()?;
        let answer = driver::evaluate(&workspace, &environment, None, |evaluation| {
            let Some(analysis) = Analysis::new(self, &workspace, &file, &environment, evaluation, params.range())
            else {
                return Ok(None);
            };
            Ok(handler(&analysis, position::span(&analysis.source, params.range())))
        });
        answer.await.ok()?
    }
}

impl<'a> Analysis<'a> {
    fn new(
        editor: &'a Editor,
        workspace: &'a Workspace<'a>,
        file: &str,
        environment: &'a Environment,
        evaluation: &'a Evaluation<'a>,
        selection: Range,
    ) -> Option<Analysis<'a>> {
        let role = Role::of(file)?;
        let runtime = evaluation.runtime();
        let source = runtime.files.source(file, Tier::Module).ok()?;
        let (body, own_sites) = if role == Role::Variables {
            let (body, _) = parse_variables_file(runtime, file).ok()?;
            (body, Vec::new())
        } else {
            let (body, _) = syntax::parse_body(&source.text, source.base);
            (body, sites_in_folder(evaluation, &path::join(file, "..")))
        };
        let redactor = redactor_for_all_files(evaluation, position::span(&source, selection));
        let environment_name = environment.name.as_ref();
        Some(Analysis { editor, source, body, evaluation, environment_name, redactor, workspace, role, own_sites })
    }

    pub fn clean(&self, text: &str) -> String {
        self.redactor.clean(text).to_string()
    }

    /// A value in HCL, with its secrets hidden. The name is not shown: it tells whether a string is a secret.
    pub fn show(&self, name: &str, value: &Value) -> String {
        let size = value.size().laid_out();
        let steps = (size.bytes as usize).saturating_mul(STEPS_PER_BYTE_SHOWN);
        match size.check().and(meter::afford(steps)) {
            Ok(()) => result_text(name, value, self.redactor.secrets()),
            Err(_) => format!("({}, too large to show)", value.describe()),
        }
    }

    /// Where the editor can open a span. A span in a built-in interface has no such place.
    pub fn location(&self, span: Span) -> Option<Location> {
        if span.is_in(Tier::Policy) {
            return None;
        }
        let source = self.workspace.files.sources.find(span)?;
        Some(self.editor.location(&self.workspace.locate_on_disk(&source.name), &source, span))
    }

    /// The module that the document is part of.
    pub fn module(&self) -> Option<&Module> {
        let site = *self.own_sites.first()?;
        Some(&self.evaluation.config().sites[site].module)
    }

    /// The module whose variables are set at a cursor: the root in a variables file, or else the one that is called.
    pub fn module_set_at(&self, cursor: &Cursor) -> Option<&Module> {
        let config = self.evaluation.config();
        match (self.role, &cursor.blocks[..]) {
            (Role::Variables, []) => Some(config.root()),
            (Role::Module, [block]) if block.kind.text == "module" => {
                let key = Key::new(Space::Call, &block.labels.first()?.text);
                let call = config.find(*self.own_sites.first()?, &key)?;
                let called_site = config.child_site(call.site, call.item)?;
                Some(&config.sites[called_site].module)
            }
            _ => None,
        }
    }

    pub fn item_named_by(&self, reference: Reference) -> Option<&Item> {
        let Ok((Target::Item(key), _)) = Target::of(reference) else { return None };
        let (_, item) = self.module()?.find(&key)?;
        Some(item)
    }

    /// An item's value in each instance of its module. A value is written out only when it is asked for.
    pub fn values_of(&self, item: &Item) -> impl Iterator<Item = InstanceValue<'_>> {
        let mut values = Vec::new();
        for node in self.nodes_of(item) {
            for instance in self.evaluation.instances_at(node.site) {
                if let Some(value) = instance.value(node.item) {
                    values.push((&instance.address, value));
                }
            }
        }
        let name = item.key().name;
        values
            .into_iter()
            .map(move |(module_address, value)| InstanceValue { module_address, text: self.show(&name, value) })
    }

    /// Such as "3 instances", for a block with `count` or `for_each`. It counts those in all instances of the module.
    pub fn describe_instances(&self, item: &Item) -> Option<String> {
        if !item.block()?.is_repeated() {
            return None;
        }
        let mut total = 0;
        for node in self.nodes_of(item) {
            match self.evaluation.repetitions(node) {
                Some(count) => total += count,
                None => return Some("an unknown number of instances".into()),
            }
        }
        Some(counted(total, "instance", "instances"))
    }

    /// An item of the document's module, at each of that module's sites.
    fn nodes_of(&self, item: &Item) -> Vec<Node> {
        let key = item.key();
        self.own_sites.iter().filter_map(|site| self.evaluation.config().find(*site, &key)).collect()
    }
}

fn sites_in_folder(evaluation: &Evaluation, folder: &str) -> Vec<usize> {
    let sites = &evaluation.config().sites;
    (0..sites.len()).filter(|site| sites[*site].module.folder == folder).collect()
}

/// An answer may quote any file of the configuration, any variables file, or the document itself.
fn redactor_for_all_files<'a>(evaluation: &'a Evaluation<'a>, in_document: Span) -> Redactor<'a> {
    let mut spans = Vec::new();
    for site in &evaluation.config().sites {
        spans.extend(site.module.items.iter().map(Item::header));
    }
    spans.extend(evaluation.inputs().names_in_files().map(|name| name.span));
    spans.push(in_document);
    Redactor::new(evaluation.sources(), &check_as_terraform(evaluation).secrets, spans.into_iter())
}
