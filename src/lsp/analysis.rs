//! A variables file or a module's file, evaluated in one environment: what requests are answered from.

use std::rc::Rc;

use gen_lsp_types::{Location, Position, Range, TextDocumentIdentifier};
use serde::Deserialize;
use serde_json::Value as Json;

use super::cursor::Cursor;
use super::editor::Editor;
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
use crate::project::Role;
use crate::report::{counted, result_text};
use crate::secrets::Redactor;
use crate::source::{Source, Span, Str, Tier};
use crate::syntax::{self, Body};
use crate::value::Value;

/// The part that all requests on a document have in common.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DocumentParams {
    pub text_document: TextDocumentIdentifier,
    position: Option<Position>,
    range: Option<Range>,
}

impl DocumentParams {
    pub fn range(&self) -> Range {
        self.position.map(|at| Range { start: at, end: at }).or(self.range).unwrap_or_default()
    }
}

/// Answers a request about a span of the document.
pub type Feature = fn(&Analysis, Span) -> Option<Json>;

pub struct Analysis<'a> {
    pub role: Role,
    pub source: Rc<Source>,
    pub body: Body,
    pub evaluation: &'a Evaluation<'a>,
    pub environment: Option<&'a Str>,
    pub redactor: Redactor<'a>,
    folder: String,
    pub editor: &'a Editor,
}

impl Editor {
    /// The answer is null where there is nothing to evaluate. A diagnostic says why.
    pub async fn analyse(&self, host: &dyn Host, query: &DocumentParams, feature: Feature) -> Json {
        let Some(file) = uri::to_path(&query.text_document.uri) else { return Json::Null };
        let Some(role @ (Role::Variables | Role::Module)) = Role::of(&file) else { return Json::Null };
        let host = self.host_for(host, &file).await;
        let Ok(workspace) = Workspace::open(&host, self.options()).await else { return Json::Null };
        let Ok(environment) = self.shown(&workspace, &file).await else { return Json::Null };
        let answer = |evaluation: &Evaluation| {
            let runtime = evaluation.runtime();
            let source = runtime.files.source(&file, Tier::Module).ok()?;
            let body = match role {
                Role::Variables => parse_variables_file(runtime, &file).ok()?.0,
                _ => syntax::parse_body(&source.text, source.base).0,
            };
            let secrets = check_as_terraform(evaluation).secrets;
            let headers = evaluation.config().sites.iter().flat_map(|site| &site.module.items).map(Item::header);
            let inputs = evaluation.inputs().names_in_files().map(|name| name.span);
            let span = position::span(&source, query.range());
            let analysis = Analysis {
                role,
                body,
                evaluation,
                environment: environment.name.as_ref(),
                redactor: Redactor::new(&runtime.files.sources, &secrets, headers.chain(inputs).chain([span])),
                source,
                folder: path::join(&file, ".."),
                editor: self,
            };
            feature(&analysis, span)
        };
        let answer = driver::evaluate(&workspace, &environment, None, |evaluation| Ok(answer(evaluation))).await;
        answer.ok().flatten().unwrap_or_default()
    }
}

impl Analysis<'_> {
    pub fn clean(&self, text: &str) -> String {
        self.redactor.clean(text).to_string()
    }

    /// In HCL, with its secrets hidden. The name tells whether a string is one.
    pub fn show(&self, name: &str, value: &Value) -> String {
        let size = value.size().laid_out();
        match size.check().and(meter::afford((size.bytes as usize).saturating_mul(16))) {
            Ok(()) => result_text(name, value, self.redactor.secrets()),
            Err(_) => format!("({}, too large to show)", value.describe()),
        }
    }

    /// A built-in interface has no file to open.
    pub fn location(&self, span: Span) -> Option<Location> {
        let files = self.evaluation.runtime().files;
        let source = files.sources.find(span).filter(|_| !span.is_in(Tier::Policy))?;
        Some(self.editor.location(&path::join(&files.cwd, &source.name), &source, span))
    }

    /// Each place in the tree of calls that has the document's module.
    fn sites(&self) -> impl Iterator<Item = (usize, &Module)> {
        let modules = self.evaluation.config().sites.iter().map(|site| &*site.module).enumerate();
        modules.filter(|(_, module)| self.role == Role::Module && module.folder == self.folder)
    }

    /// The module that the document is part of.
    pub fn module(&self) -> Option<&Module> {
        self.sites().next().map(|(_, module)| module)
    }

    fn nodes(&self, item: &Item) -> impl Iterator<Item = Node> {
        let key = item.key();
        self.sites().filter_map(move |(site, module)| Some(Node { site, item: module.find(&key)?.0 }))
    }

    /// The module whose variables are set in the body at a cursor: that of a variables file, or of a call.
    pub fn callee(&self, cursor: &Cursor) -> Option<&Module> {
        let config = self.evaluation.config();
        match (self.role, &cursor.blocks[..]) {
            (Role::Variables, []) => Some(config.root()),
            (Role::Module, [call]) if call.kind.text == "module" => {
                let (site, module) = self.sites().next()?;
                let (item, _) = module.find(&Key::new(Space::Call, &call.labels.first()?.text))?;
                Some(&config.sites[config.child_site(site, item)?].module)
            }
            _ => None,
        }
    }

    pub fn item_named_by(&self, reference: Reference) -> Option<&Item> {
        let (Target::Item(key), _) = Target::of(reference).ok()? else { return None };
        self.module()?.find(&key).map(|(_, item)| item)
    }

    /// An item's value in each instance of its module, as shown, with the instance's address.
    pub fn values(&self, item: &Item) -> impl Iterator<Item = (&Address, String)> {
        let name = item.key().name;
        let instances = self.nodes(item).flat_map(|node| {
            self.evaluation.instances_at(node.site).iter().map(move |module| (&module.address, module.value(node.item)))
        });
        instances.filter_map(move |(address, value)| Some((address, self.show(&name, value.as_ref()?))))
    }

    /// Such as "3 instances", over all instances of the module, for a block with `count` or `for_each`.
    pub fn instances(&self, item: &Item) -> Option<String> {
        item.block().filter(|block| block.is_repeated())?;
        let count: Option<usize> = self.nodes(item).map(|node| self.evaluation.repetitions(node)).sum();
        Some(count.map_or("an unknown number of instances".into(), |count| counted(count, "instance", "instances")))
    }
}
