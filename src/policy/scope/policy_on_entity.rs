//! The scope of a policy's filter, conditions, messages and own locals.

use std::cell::RefCell;

use super::{LazyValue, NamespaceScope};
use crate::eval::functions::{CallError, Outcome};
use crate::eval::{Evaluator, Reference, Scope};
use crate::inventory::{Entity, Inventory, Operations};
use crate::policy::Policy;
use crate::policy::load::Meaning;
use crate::source::{Fault, Span};
use crate::syntax::Call;
use crate::value::Value;

/// The most unknowns that are recorded for one answer.
const MOST_UNKNOWNS_RECORDED: usize = 50;

/// One policy, applied to one operation on one entity.
pub struct PolicyOnEntity<'a> {
    pub shared: &'a NamespaceScope<'a>,
    pub policy: &'a Policy,
    pub entity: &'a Entity<'a>,
    operation: Operations,
    pub attrs: Value,
    pub prior_attrs: Value,
    /// One for each of the policy's own locals, in the same order.
    locals: Vec<LazyValue>,
    /// Present only in a copy that is made to explain a result.
    pub unknowns_met: Option<RefCell<Vec<UnknownMet>>>,
}

/// Something unknown that evaluation has met, and that may be why a policy is undecided.
pub enum UnknownMet {
    /// A reference whose value is not wholly known.
    Reference { span: Span, value: Value },
    /// A question that the inventory cannot answer, such as "how many of aws_vpc.main[*] there are".
    OpenQuestion(String),
}

impl<'a> PolicyOnEntity<'a> {
    pub fn new(
        shared: &'a NamespaceScope<'a>,
        policy: &'a Policy,
        entity: &'a Entity<'a>,
        operation: Operations,
        attrs: Value,
        prior_attrs: Value,
    ) -> PolicyOnEntity<'a> {
        let locals = LazyValue::several(policy.locals.len());
        PolicyOnEntity { shared, policy, entity, operation, attrs, prior_attrs, locals, unknowns_met: None }
    }

    /// A copy that has evaluated none of its locals yet, and that records the unknowns that it meets.
    pub fn fresh_copy(&self) -> PolicyOnEntity<'a> {
        PolicyOnEntity {
            attrs: self.attrs.clone(),
            prior_attrs: self.prior_attrs.clone(),
            locals: LazyValue::several(self.locals.len()),
            unknowns_met: Some(RefCell::default()),
            ..*self
        }
    }

    pub fn evaluator(&self) -> Evaluator<'_> {
        Evaluator::new(self, self.shared.runtime)
    }

    pub fn inventory(&self) -> &'a Inventory<'a> {
        self.shared.lookup.inventory
    }

    fn is_explaining(&self) -> bool {
        self.unknowns_met.is_some()
    }

    fn record(&self, unknown: UnknownMet) {
        if let Some(unknowns) = &self.unknowns_met
            && unknowns.borrow().len() < MOST_UNKNOWNS_RECORDED
        {
            unknowns.borrow_mut().push(unknown);
        }
    }

    pub fn forget_unknowns_met(&self) {
        if let Some(unknowns) = &self.unknowns_met {
            unknowns.borrow_mut().clear();
        }
    }

    /// Returns the unknowns that have been recorded, and forgets them.
    pub fn take_unknowns_met(&self) -> Vec<UnknownMet> {
        match &self.unknowns_met {
            Some(unknowns) => unknowns.take(),
            None => Vec::new(),
        }
    }

    /// If the reference names one entry of `meta`, only that entry is computed.
    fn resolve_meta(&self, reference: Reference) -> (Value, usize) {
        if let Some(key) = reference.attribute(0)
            && let Some(entry) = self.inventory().meta_entry(self.entity, self.operation, key)
        {
            return (self.conceal_if_explaining(entry), 1);
        }
        let whole = self.inventory().meta(self.entity, self.operation);
        (self.conceal_if_explaining(whole), 0)
    }

    /// An address may hold a secret as its key, which matters only once there is a message to write.
    fn conceal_if_explaining(&self, value: Value) -> Value {
        if self.is_explaining() { self.shared.lookup.conceal(&value) } else { value }
    }

    fn local_or_input(&self, reference: Reference) -> Result<Value, Fault> {
        match self.shared.namespace.meaning_of(reference) {
            Some(Meaning::OwnLocal(index)) => {
                self.locals[index].get(&self.policy.locals[index].value, self, self.shared.runtime)
            }
            meaning => self.shared.shared_value(meaning, reference.span),
        }
    }

    /// The function `isliteral`. It finds its argument in `attrs` by the argument's origin.
    fn isliteral(&self, arguments: &[Value]) -> Outcome {
        let path = match arguments {
            [part] if let Some(path) = self.attrs.path_to(part.origin) => path,
            _ => return Err(CallError::new("it takes one part of attrs")),
        };
        let is_literal = self.inventory().is_literal(self.entity, &path);
        if is_literal.is_none() {
            self.record(UnknownMet::OpenQuestion(format!("how attrs{path} is written")));
        }
        Ok(is_literal.into())
    }
}

impl Scope for PolicyOnEntity<'_> {
    fn resolve(&self, reference: Reference) -> Result<(Value, usize), Fault> {
        match reference.name.as_str() {
            "attrs" => Ok((self.attrs.clone(), 0)),
            "prior_attrs" => Ok((self.prior_attrs.clone(), 0)),
            "meta" => Ok(self.resolve_meta(reference)),
            _ => Ok((self.local_or_input(reference)?, 1)),
        }
    }

    fn call(&self, evaluator: &mut Evaluator, call: &Call, span: Span) -> Option<Value> {
        if self.policy.calls_isliteral && call.function() == "isliteral" {
            return Some(evaluator.apply(call, span, |_, arguments| self.isliteral(arguments)));
        }
        self.shared.call_function(evaluator, call, span, &|question| self.record(UnknownMet::OpenQuestion(question)))
    }

    fn observe(&self, span: Span, value: &Value) {
        if self.is_explaining() && !value.is_wholly_known() {
            self.record(UnknownMet::Reference { span, value: value.clone() });
        }
    }

    fn is_policy(&self) -> bool {
        true
    }
}
