//! Secrets that end up where they can be read: in an attribute or output that is not marked, or in user data.

use memchr::memmem::Finder;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Change, PlannedModule, USER_DATA_NAMES, attribute_names, in_user_data, is_user_data, without_keys};
use crate::eval::Reference;
use crate::finding::{Certainty, Finding};
use crate::inventory::{PlanFile, find_item};
use crate::module::config::{Item, Module, Node};
use crate::module::walk::Evaluation;
use crate::plan;
use crate::rules::secrets as rule;
use crate::secrets::{Embedded, Secrets, Walk, is_public_name, is_secret_name};
use crate::source::{Span, Str};
use crate::syntax::{Attribute, Block, Expr, ExprKind};
use crate::value::{Marks, Path, Type, Value};

pub fn findings(change: Change, modules: &[PlannedModule], secrets: &mut Secrets) -> Vec<Finding> {
    let mut search = Search { secrets, exposures: Vec::new(), seen: Default::default(), read: Default::default() };
    match (change.plan(), change.source()) {
        (Some(file), _) => search.plan(file),
        (None, Some(source)) => search.source(source),
        (None, None) => {}
    }
    let (exposures, bodies) = (search.exposures, PlannedModule::bodies(modules));
    let findings = exposures.into_iter().map(|Exposure { block, path, kind }| {
        let config = change.source().map(|source| source.config());
        let item = config.and_then(|config| Some(config.item(find_item(config, &block.as_str().into())?.0)));
        let setting = item.and_then(|item| setting(item.block()?, &path));
        let span = setting.map(|setting| setting.name.span).or(item.map(Item::header)).unwrap_or_default();
        let address = format!("{block}{path}");
        match kind {
            Kind::UserData(secret) => {
                setting.iter().for_each(|setting| secrets.hide_span(setting.value.span));
                in_user_data(secret, span, address)
            }
            Kind::OldCopy => {
                let message = "the old value here is a copy of a sensitive one, and is not marked";
                let help = "Terraform prints it with the plan; if it is a real secret, replace it";
                Finding::new(rule::UNMARKED_COPY, span, message)
                    .certainty(Certainty::Likely)
                    .address(address)
                    .help(help.to_string())
            }
            Kind::Copy => {
                let is_certain = setting
                    .is_some_and(|setting| setting.value.walk().any(|expr| unmarked(expr).is_some()))
                    || refers_to_secret(&block, &path, modules, bodies.get(&block));
                copy(if is_certain { Certainty::Certain } else { Certainty::Likely }, span, address)
            }
        }
    });
    let mut findings: Vec<_> = findings.collect();
    findings.extend(change.source().filter(|_| change.plan().is_none()).into_iter().flat_map(unset_copies));
    findings
}

fn copy(certainty: Certainty, span: Span, address: String) -> Finding {
    let help = "Terraform prints it in plans and logs; leave out nonsensitive(), or wrap it in sensitive()";
    let finding = Finding::new(rule::UNMARKED_COPY, span, "this holds a copy of a sensitive value, and is not marked");
    finding.certainty(certainty).address(address).help(help.to_string())
}

struct Exposure {
    /// Its address without keys.
    block: String,
    path: Path,
    kind: Kind,
}

#[derive(Clone, Copy)]
enum Kind {
    Copy,
    OldCopy,
    UserData(Embedded),
}

struct Search<'a> {
    secrets: &'a Secrets,
    exposures: Vec<Exposure>,
    /// The blocks and attributes that have one, and whether it is in user data.
    seen: FxHashSet<(String, Option<Str>, bool)>,
    /// The user data that has been read, which instances often share.
    read: FxHashMap<Str, Option<Embedded>>,
}

impl Search<'_> {
    fn plan(&mut self, file: &PlanFile) {
        let secrets = self.secrets;
        let finders = ["data", "script"].map(Finder::new);
        let changes = file.plan.resource_changes.iter().map(|resource| ("", &*resource.address, &resource.change));
        let outputs = file.plan.output_changes.iter().map(|(name, change)| ("output.", &**name, change));
        for (prefix, name, change) in changes.chain(outputs) {
            let exposed = file.kept(change.exposed(&|json| secrets.has_credential_in(json))).unwrap_or_default();
            for (value, kind) in exposed.iter().zip([Kind::Copy, Kind::OldCopy]) {
                value
                    .iter()
                    .for_each(|value| self.copies(&format!("{prefix}{name}"), value, kind, &mut Walk::default()));
            }
            let has_user_data = |json: &str| finders.iter().any(|finder| sets_user_data(json, finder));
            if prefix.is_empty() && has_user_data(change.after_text()) {
                let after = file.kept(change.after_where(&|name, json| is_user_data(name) || has_user_data(json)));
                after.iter().for_each(|after| self.user_data(name, after, &mut Walk::default()));
            }
        }
    }

    fn source(&mut self, source: &Evaluation) {
        let config = source.config();
        let mut walks = FxHashMap::<Node, [Walk; 2]>::default();
        for block in source.blocks.iter().filter(|block| matches!(config.item(block.node), Item::Resource(_))) {
            let [copies, user_data] = walks.entry(block.node).or_default();
            self.copies(&block.address, &block.attributes, Kind::Copy, copies);
            self.user_data(&block.address, &block.attributes, user_data);
        }
        for (index, output) in config.root().outputs() {
            if let Some(value) = source.root_instance().value(index) {
                self.copies(&format!("output.{}", output.name), value, Kind::Copy, &mut Walk::default());
            }
        }
    }

    fn copies(&mut self, address: &str, value: &Value, kind: Kind, walk: &mut Walk) {
        let is_output = address.starts_with("output.");
        walk.visit("", value, &mut |part| {
            let keys = part.value.as_entries().unwrap_or_default().iter().map(|(key, _)| key);
            // With no plan to say so, an attribute with a secret name is taken to be one that its provider marks.
            let is_marked = part.marks().intersects(Marks::SECRET)
                || !is_output && !part.value.origin.is_none() && is_secret_name(part.name);
            if !is_marked && keys.chain(part.value.as_str()).any(|text| self.secrets.has_credential_in(text)) {
                self.note(address, if is_output { Path::default() } else { part.path() }, kind);
            }
        });
    }

    fn user_data(&mut self, address: &str, value: &Value, walk: &mut Walk) {
        walk.visit("", value, &mut |part| {
            if let Some(text) = part.value.as_str().filter(|_| is_user_data(part.name))
                && let Some(secret) = *self.read.entry(text.clone()).or_insert_with(|| Embedded::of(text))
            {
                self.note(address, part.path(), Kind::UserData(secret));
            }
        });
    }

    fn note(&mut self, address: &str, path: Path, kind: Kind) {
        let (block, attribute) = (without_keys(address), attribute_names(&path).next().map(Str::new));
        if self.seen.insert((block.clone(), attribute, matches!(kind, Kind::UserData(_)))) {
            self.exposures.push(Exposure { block, path, kind });
        }
    }
}

/// Whether JSON gives a string to one of the names of user data that end as the finder's word does.
fn sets_user_data(json: &str, finder: &Finder) -> bool {
    finder.find_iter(json.as_bytes()).any(|at| {
        let (name, rest) = json.split_at(at + finder.needle().len());
        let rest = rest.strip_prefix("_base64").unwrap_or(rest);
        ['"', ':', '"'].into_iter().try_fold(rest, |rest, mark| rest.trim_ascii_start().strip_prefix(mark)).is_some()
            && USER_DATA_NAMES.iter().any(|known| name.ends_with(known))
    })
}

/// The argument that gives a part of a block its value.
fn setting<'a>(mut block: &'a Block, path: &Path) -> Option<&'a Attribute> {
    for name in attribute_names(path).chain((block.kind.text == "output").then_some("value")) {
        let body =
            &block.body.blocks_of("content").next().filter(|_| block.kind.text == "dynamic").unwrap_or(block).body;
        if let Some(attribute) = body.attribute(name) {
            return Some(attribute);
        }
        block = body.blocks.iter().find(|inner| inner.generated_kind() == name)?;
    }
    None
}

/// The argument, if this is a call of `nonsensitive()`.
fn unmarked(expr: &Expr) -> Option<&Expr> {
    let ExprKind::Call(call) = &expr.kind else { return None };
    call.arguments.first().filter(|_| call.name.text == "nonsensitive")
}

/// Whether the plan's configuration computes this from a secret. If not, the copy may be a coincidence.
fn refers_to_secret(
    block: &str,
    path: &Path,
    modules: &[PlannedModule],
    resource: Option<&(&PlannedModule, plan::Body)>,
) -> bool {
    let expression = || match (resource, block.strip_prefix("output.")) {
        (Some((within, body)), _) => {
            Some((within.module, body.attributes().ok()?.remove(attribute_names(path).next()?)?))
        }
        (None, name) => {
            modules.first().and_then(|root| Some((root.module, root.module.outputs.get(name?)?.expression.clone())))
        }
    };
    expression().is_some_and(|(module, expression)| {
        expression.references.iter().any(|reference| {
            let variable = reference.strip_prefix("var.").and_then(|name| module.variables.get(name));
            variable.is_some_and(|variable| variable.sensitive) || reference.starts_with("random_password.")
        })
    })
}

/// Where the root module unmarks the whole of a sensitive variable that has no value yet.
fn unset_copies(source: &Evaluation) -> Vec<Finding> {
    let (root, mut findings) = (source.config().root(), Vec::new());
    for item in root.items.iter().filter(|item| matches!(item, Item::Resource(_) | Item::Output(_))) {
        let is_output = matches!(item, Item::Output(_));
        let is_marked = matches!(item, Item::Output(output) if !output.marks.is_empty());
        for Attribute { name, value } in item.block().iter().flat_map(|block| &block.body.attributes) {
            let is_shown = !is_marked && !is_secret_name(&name.text) && name.text != "for_each";
            if is_shown && holds_unset_secret(value, root, &source.unset) {
                let address = if is_output { item.key().to_string() } else { format!("{}.{}", item.key(), name.text) };
                findings.push(copy(Certainty::Certain, name.span, address));
            }
        }
    }
    findings
}

fn holds_unset_secret(expr: &Expr, module: &Module, unset: &[Str]) -> bool {
    if matches!(expr.kind, ExprKind::Group(_) | ExprKind::Template(_) | ExprKind::Tuple(_) | ExprKind::Object(_)) {
        return expr.children().into_iter().any(|child| holds_unset_secret(child, module, unset));
    }
    let reference = unmarked(expr).and_then(Reference::of).filter(|path| path.name == "var" && path.steps.len() == 1);
    reference.and_then(|path| module.variable(path.attribute(0)?)).is_some_and(|variable| {
        variable.marks.contains(Marks::SENSITIVE)
            && matches!(variable.ty, Type::String | Type::Dynamic)
            && !is_public_name(&variable.name)
            && unset.contains(&variable.name)
    })
}
