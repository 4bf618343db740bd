//! The scope of top-level locals and of `function` blocks.

use super::LazyValue;
use crate::eval::{Evaluator, Reference, Runtime, Scope, SourceReading};
use crate::policy::load::{Meaning, Namespace};
use crate::policy::lookup::Lookup;
use crate::source::{Fault, Span};
use crate::syntax::Call;
use crate::value::Value;

/// A namespace's inputs, locals and functions, while one inventory is judged.
pub struct NamespaceScope<'a> {
    pub namespace: &'a Namespace,
    pub runtime: &'a Runtime<'a>,
    pub lookup: &'a Lookup<'a>,
    /// The time that `timestamp()` gives.
    pub now: i64,
    /// One for each input of the namespace, in the same order.
    inputs: &'a [Result<Value, Fault>],
    /// A local has a value for each `SourceReading`, since it may look resources up.
    locals: Vec<[LazyValue; SourceReading::COUNT]>,
}

impl<'a> NamespaceScope<'a> {
    pub fn new(
        namespace: &'a Namespace,
        runtime: &'a Runtime<'a>,
        lookup: &'a Lookup<'a>,
        inputs: &'a [Result<Value, Fault>],
        now: i64,
    ) -> NamespaceScope<'a> {
        let locals = namespace.locals.all.iter().map(|_| Default::default()).collect();
        NamespaceScope { namespace, runtime, lookup, now, inputs, locals }
    }

    /// The value of an input or a top-level local.
    ///
    /// A fault in a file that was not selected first shows here. It is made fatal, so that `try` cannot hide it.
    pub(super) fn shared_value(&self, meaning: Option<Meaning>, span: Span) -> Result<Value, Fault> {
        match meaning {
            Some(Meaning::Input(index)) => self.inputs[index].clone().map_err(|fault| Fault { fatal: true, ..fault }),
            Some(Meaning::SharedLocal(index)) => self.local(index),
            Some(Meaning::OwnLocal(_)) | None => Err(Fault::limit(span, "this name means nothing here")),
        }
    }

    fn local(&self, index: usize) -> Result<Value, Fault> {
        let mode = &self.runtime.policy_mode;
        let expr = &self.namespace.locals.all[index].definition;
        let value = &self.locals[index][mode.reading() as usize];
        mode.without_guesses(|| value.get(expr, self, self.runtime))
    }
}

impl Scope for NamespaceScope<'_> {
    fn resolve(&self, reference: Reference) -> Result<(Value, usize), Fault> {
        let value = self.shared_value(self.namespace.meaning_of(reference), reference.span)?;
        Ok((value, 1))
    }

    fn call(&self, evaluator: &mut Evaluator, call: &Call, span: Span) -> Option<Value> {
        self.call_function(evaluator, call, span, &|_open_question| ())
    }

    fn is_policy(&self) -> bool {
        true
    }
}
