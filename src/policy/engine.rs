//! Running policies over an inventory.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::definition::Policy;
use super::inputs::{self, InputValues};
use super::judge::Judgement;
use super::lookup::Lookup;
use super::namespace::Namespace;
use super::scope::{Case, Lazy, Session};
use super::view::View;
use crate::eval::Runtime;
use crate::files::{Files, path};
use crate::finding::Finding;
use crate::inventory::{Entity, Inventory, Operations, Wanted};
use crate::secrets::Secrets;
use crate::source::{Fault, Span, Str};
use crate::syntax::ExprKind;
use crate::value::{Type, Value};
use crate::{limits, meter};

/// The parts of a namespace that are to run: whole files of the user's, or single blocks of a pack.
#[derive(Clone)]
pub struct SelectedPolicies {
    pub(super) namespace: Rc<Namespace>,
    /// In order.
    files: Vec<Span>,
}

/// The error is everything that keeps the selected files from loading, whatever their inputs.
pub fn refuse_faulty(selections: &[SelectedPolicies]) -> Result<(), Vec<Fault>> {
    let faults: Vec<Fault> = selections.iter().flat_map(SelectedPolicies::faults).cloned().collect();
    if faults.is_empty() { Ok(()) } else { Err(faults) }
}

impl SelectedPolicies {
    pub(super) fn new(namespace: Rc<Namespace>, mut files: Vec<Span>) -> SelectedPolicies {
        files.sort();
        SelectedPolicies { namespace, files }
    }

    fn includes(&self, span: Span) -> bool {
        self.files[..self.files.partition_point(|file| file.start <= span.start)]
            .last()
            .is_some_and(|file| file.contains(span))
    }

    pub fn policies(&self) -> impl Iterator<Item = &Policy> {
        self.namespace.policies.iter().filter(|policy| self.includes(policy.block.header()))
    }

    pub fn faults(&self) -> impl Iterator<Item = &Fault> {
        self.namespace.faults.iter().filter(|fault| self.includes(fault.span))
    }

    pub fn warnings(&self) -> impl Iterator<Item = &Finding> {
        self.namespace.warnings.iter().filter(|warning| self.includes(warning.span))
    }

    pub fn input(&self, name: &Str, given: &[InputValues], runtime: &Runtime) -> Option<Result<Value, Fault>> {
        let (_, block) = self.namespace.inputs.all.iter().find(|(declared, _)| declared.text == *name)?;
        Some(inputs::value(name, block, given, runtime))
    }

    pub fn has_input(&self, name: &str) -> bool {
        self.namespace.inputs.names().any(|input| input == name)
    }
}

/// What policies can see apart from the inventory.
#[derive(Clone, Copy)]
pub struct EngineContext<'a> {
    pub files: &'a Files,
    /// Values for inputs, the strongest first.
    pub given: &'a [InputValues],
    pub now: i64,
}

/// Policies with their inputs, ready to run.
pub struct Engine<'a> {
    parts: Vec<Part<'a>>,
    files: &'a Files,
    now: i64,
}

struct Part<'a> {
    selection: SelectedPolicies,
    /// The headers of the selected policies that are switched off.
    skipped: FxHashSet<Span>,
    runtime: Runtime<'a>,
    inputs: Vec<Result<Value, Fault>>,
}

/// The policies for one kind and type of thing, and what they read of it between them.
struct Dispatch<'a> {
    policies: Vec<(&'a Session<'a>, &'a Policy)>,
    wanted: Wanted,
}

impl<'a> Engine<'a> {
    /// The error is everything that is wrong with the selected files or their inputs.
    pub fn new(selections: &[SelectedPolicies], around: EngineContext<'a>) -> Result<Engine<'a>, Vec<Fault>> {
        let mut engine = Engine { parts: Vec::new(), files: around.files, now: around.now };
        engine.add(selections, around.given)?;
        Ok(engine)
    }

    /// Adds more policies, whose inputs take these values.
    pub fn add(&mut self, selections: &[SelectedPolicies], given: &[InputValues]) -> Result<(), Vec<Fault>> {
        let mut faults = Vec::new();
        for selection in selections {
            let _budget = meter::Budget::open();
            let runtime = Runtime::new(self.files, &selection.namespace.folder);
            faults.extend(selection.faults().cloned());
            let mut inputs = Vec::new();
            for (name, block) in &selection.namespace.inputs.all {
                let input = inputs::value(&name.text, block, given, &runtime);
                if let Err(fault) = &input
                    && selection.includes(fault.span)
                {
                    faults.push(fault.clone());
                }
                inputs.push(input);
            }
            request_data(selection, self.files);
            self.parts.push(Part { selection: selection.clone(), skipped: FxHashSet::default(), runtime, inputs });
        }
        if faults.is_empty() { Ok(()) } else { Err(faults) }
    }

    /// Those that are selected, including any that are skipped.
    pub fn policies(&self) -> impl Iterator<Item = &Policy> {
        self.parts.iter().flat_map(|part| part.selection.policies())
    }

    /// Keeps some policies from being run.
    pub fn skip(&mut self, is_skipped: impl Fn(&SelectedPolicies, &Policy) -> bool) {
        for Part { selection, skipped, .. } in &mut self.parts {
            for policy in selection.policies().filter(|policy| is_skipped(selection, policy)) {
                skipped.insert(policy.block.header());
            }
        }
    }

    pub fn collect_secrets(&self, secrets: &mut Secrets) {
        for Part { selection, inputs, .. } in &self.parts {
            for ((name, block), value) in selection.namespace.inputs.all.iter().zip(inputs) {
                value.iter().for_each(|value| secrets.add(&name.text, value));
                if value.as_ref().is_ok_and(|value| !value.marks.is_empty()) {
                    secrets.hide_span(block.body.expr("default").map_or(Span::NONE, |default| default.span));
                }
            }
        }
    }

    pub fn views(&self, inventory: &Inventory, holds_secret: &dyn Fn(&str) -> bool) -> Vec<View> {
        let _budget = meter::Budget::open();
        let (lookup, mut views) = (&Lookup::new(inventory, holds_secret), Vec::new());
        for part in &self.parts {
            let session = part.session(lookup, self.now);
            for view in &part.selection.namespace.views {
                let modules = inventory.entities.iter().filter(|entity| view.matches(entity));
                views.extend(modules.filter_map(|module| View::of(&session, view, module)));
            }
        }
        views
    }

    /// Judges everything in an inventory. The error is a limit, or something else that a policy must not get past.
    pub fn judge(&self, inventory: &Inventory, holds_secret: &dyn Fn(&str) -> bool) -> Result<Vec<Judgement>, Fault> {
        self.judge_in(&Lookup::new(inventory, holds_secret), &inventory.entities)
    }

    /// As `judge`, for some things only, with indexes that outlast the call.
    pub(super) fn judge_in<'l>(&'l self, lookup: &'l Lookup<'l>, entities: &[Entity]) -> Result<Vec<Judgement>, Fault> {
        let _budget = meter::Budget::open();
        let sessions: Vec<Session> = self.parts.iter().map(|part| part.session(lookup, self.now)).collect();
        let (mut dispatches, mut judgements) = (FxHashMap::default(), Vec::new());
        for entity in entities {
            let dispatch = dispatches.entry((entity.kind, &*entity.label, &entity.packs)).or_insert_with(|| {
                let all = self
                    .parts
                    .iter()
                    .zip(&sessions)
                    .flat_map(|(part, session)| part.policies().map(move |policy| (session, policy)));
                let policies: Vec<_> =
                    all.filter(|(_, policy)| policy.matches(entity) || policy.may_match(entity)).collect();
                let wanted = policies.iter().fold(Wanted::Only(Vec::new()), |all, (_, policy)| {
                    all.and(&policy.wanted).and(&Wanted::Only(policy.variables.clone()))
                });
                Dispatch { policies, wanted }
            });
            for operation in entity.operations {
                dispatch.run(lookup.inventory, entity, operation, &mut judgements);
            }
        }
        match self
            .parts
            .iter()
            .find_map(|part| part.runtime.limit_reached().cloned().or_else(|| refused_read(&part.runtime)))
        {
            Some(fault) => Err(fault),
            None => Ok(judgements),
        }
    }
}

impl Part<'_> {
    fn policies(&self) -> impl Iterator<Item = &Policy> {
        self.selection.policies().filter(|policy| !self.skipped.contains(&policy.block.header()))
    }

    fn session<'s>(&'s self, lookup: &'s Lookup<'s>, now: i64) -> Session<'s> {
        let namespace = &self.selection.namespace;
        let locals = namespace.locals.all.iter().map(|_| Default::default()).collect();
        Session { namespace, runtime: &self.runtime, lookup, inputs: &self.inputs, locals, now }
    }
}

impl<'a> Dispatch<'a> {
    fn run(
        &self,
        inventory: &Inventory,
        entity: &'a Entity<'a>,
        operation: Operations,
        judgements: &mut Vec<Judgement>,
    ) {
        let (mut current, mut prior) = (None, None);
        let nothing = || Value::null(Type::Dynamic);
        for &(session, policy) in self.policies.iter().filter(|(_, policy)| policy.operations.contains(operation)) {
            if !session.runtime.affords(0, policy.block.header()) {
                return;
            }
            meter::refund(limits::POLICY_STEPS);
            let is_delete = operation == Operations::DELETE;
            let prior_attrs = match is_delete || policy.reads_prior {
                true => prior.get_or_insert_with(|| inventory.prior_attrs(entity, &self.wanted)).clone(),
                false => nothing(),
            };
            let attrs = current.get_or_insert_with(|| match is_delete {
                true => Value::object(
                    prior_attrs.as_entries().unwrap_or_default().iter().map(|(name, _)| (name.clone(), nothing())),
                ),
                false => inventory.attrs(entity, &self.wanted),
            });
            if policy.variables.iter().all(|name| attrs.get(name).is_some()) {
                let locals = policy.locals.iter().map(|_| Lazy::default()).collect();
                Case { session, policy, entity, operation, attrs: attrs.clone(), prior_attrs, locals, unknowns: None }
                    .judge(judgements);
            }
        }
    }
}

/// Asks for the data files that are named outright, so that a large plan is not judged twice for want of them.
fn request_data(selection: &SelectedPolicies, files: &Files) {
    let namespace = &selection.namespace;
    for expr in namespace.locals.all.iter().flat_map(|(_, expr)| expr.walk()) {
        if let ExprKind::Call(call) = &expr.kind
            && let ("file", [path]) = (call.function(), &call.arguments[..])
            && let ExprKind::String(path) = &path.kind
        {
            drop(files.node(&path::join(&namespace.folder, path)));
        }
    }
}

fn refused_read(runtime: &Runtime) -> Option<Fault> {
    let span = *runtime.refused_reads.borrow().first()?;
    Some(
        Fault::limit(span, "this file is outside the project")
            .help("to have it read, pass --allow-read with its folder".to_string()),
    )
}
