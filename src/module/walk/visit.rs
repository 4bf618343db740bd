//! One item in one module instance: what the names in its expressions mean, and where its faults go.

use std::fmt::Display;

use super::{Caveat, Evaluation, ModuleInstance, Phase, Repetition};
use crate::address::Address;
use crate::eval::{Evaluator, Reference, Scope};
use crate::files::path;
use crate::finding::Finding;
use crate::meter;
use crate::module::config::{Item, Module, Node, Target, undeclared};
use crate::module::place::{self, Usage};
use crate::rules::{Rule, terraform};
use crate::source::{Fault, Span, Str};
use crate::syntax::{Call, Expr};
use crate::value::{Marks, Type, Value};

#[derive(Clone)]
pub struct Visit<'a> {
    pub walk: &'a Evaluation<'a>,
    pub site: usize,
    pub instance: usize,
    /// `None` for an expression from outside the module.
    pub item: Option<usize>,
    pub repetition: Repetition,
    /// The resource instance in a postcondition, or the variable in its own validation.
    pub itself: Option<Value>,
    /// The iterators of the dynamic blocks around.
    pub iterators: Vec<(Str, Value)>,
    /// Some dynamic block around may never be made.
    pub is_tentative: bool,
    pub caveat: Caveat,
}

impl<'a> Visit<'a> {
    pub fn new(walk: &'a Evaluation<'a>, site: usize, instance: usize, item: Option<usize>) -> Visit<'a> {
        let caveat = walk.modules[site][instance].caveat;
        Visit {
            walk,
            site,
            instance,
            item,
            repetition: Repetition::default(),
            itself: None,
            iterators: Vec::new(),
            is_tentative: false,
            caveat,
        }
    }

    pub fn module(&self) -> &'a Module {
        &self.walk.config().sites[self.site].module
    }

    pub fn module_instance(&self) -> &'a ModuleInstance {
        &self.walk.modules[self.site][self.instance]
    }

    pub fn node(&self) -> Node {
        Node { site: self.site, item: self.item.unwrap_or_default() }
    }

    pub fn is_planning(&self) -> bool {
        self.walk.phase == Phase::Plan
    }

    /// Such as `module.a["x"].aws_subnet.b[0]`.
    pub fn address(&self) -> Address {
        let Some(item) = self.item else { return self.module_instance().address.clone() };
        let index = if self.is_planning() { &self.repetition } else { &Repetition::default() };
        self.qualified(format_args!("{}{index}", self.module().items[item].key()))
    }

    /// The address of something in this module instance.
    pub fn qualified(&self, name: impl Display) -> Address {
        self.module_instance().address.join(name)
    }

    pub fn with_caveat(mut self, caveat: Caveat) -> Visit<'a> {
        self.caveat = self.caveat.or(caveat).filter(|_| self.is_planning());
        self
    }

    pub fn evaluator(&self) -> Evaluator<'_> {
        Evaluator::new(self, self.walk.runtime())
    }

    /// Reports the expression's faults, after which its value is one that nothing follows from.
    pub fn eval(&self, expr: &Expr) -> Value {
        self.try_eval(expr).unwrap_or_else(|| Value::excused(Type::Dynamic))
    }

    pub fn try_eval(&self, expr: &Expr) -> Option<Value> {
        let report = |faults: Vec<Fault>| faults.into_iter().for_each(|fault| self.fault(terraform::EXPRESSION, fault));
        self.evaluator().result(expr).map_err(report).ok()
    }

    /// The first walk knows no inputs, so its faults are the code's own. Those of the second may be an input's.
    pub fn fault(&self, rule: Rule, fault: Fault) {
        let (code, origin) = (fault.span, fault.origin);
        if self.walk.log.borrow().is_faulty(code) {
            return;
        }
        meter::spend(10 * meter::EXPRESSION);
        let address = self.item.map(|_| self.address());
        let finding = Finding { address, ..Finding::from_fault(rule, fault) };
        if self.is_planning() {
            let usage = Usage::Expression { code, site: self.site };
            return self.report(code, place::point(finding, usage, origin, Some(self.walk)));
        }
        if self.caveat.is_none() {
            self.walk.log.borrow_mut().mark_faulty(code);
        }
        self.report(code, finding);
    }

    /// As `fault`, unless it rests on a value that Terraform may hold in another form.
    pub fn blame(&self, rule: Rule, value: &Value, fault: Fault) {
        if !value.marks.contains(Marks::INEXACT) {
            self.fault(rule, fault.origin(value.origin));
        }
    }

    pub fn report(&self, code: Span, finding: Finding) {
        self.walk.log.borrow_mut().add(code, finding, self.caveat);
    }

    fn item_value(&self, item: usize, reference: Reference, used: usize) -> (Value, usize) {
        let instance = self.module_instance();
        let value = match &self.module().items[item] {
            Item::Variable(_) if self.item == Some(item) => self.itself.clone(),
            Item::Variable(variable) if !self.is_planning() => {
                Some(Value::unknown(variable.ty.concrete()).marked(variable.marks))
            }
            Item::Call(_) => return self.call_value(item, reference),
            _ => instance.values[item].clone().filter(|_| !instance.refused.contains(&item)),
        };
        (value.unwrap_or_else(|| Value::excused(Type::Dynamic)), used)
    }
}

impl Scope for Visit<'_> {
    fn resolve(&self, reference: Reference) -> Result<(Value, usize), Fault> {
        if let Some((_, value)) = self.iterators.iter().rfind(|(name, _)| name == reference.name) {
            return Ok((value.clone(), 0));
        }
        // The graph has reported every bad reference inside the module.
        let excused = |fault| {
            if self.item.is_some() { Ok((Value::excused(Type::Dynamic), reference.steps.len())) } else { Err(fault) }
        };
        if let Some(finding) = self.walk.latent.get(&reference.span) {
            self.report(reference.span, finding.clone());
            return Ok((Value::excused(Type::Dynamic), reference.steps.len()));
        }
        let (target, used) = match Target::of(reference) {
            _ if self.walk.log.borrow().is_faulty(reference.span) => {
                return excused(Fault::new(reference.span, "this reference is faulty"));
            }
            Ok(found) => found,
            Err(fault) => return excused(fault),
        };
        let setup = self.walk.setup;
        let value = match target {
            Target::Item(key) => match self.module().find(&key) {
                Some((item, _)) => return Ok(self.item_value(item, reference, used)),
                None => return excused(undeclared(self.module(), &key, reference, &self.walk.speller)),
            },
            Target::CountIndex | Target::EachKey => self.repetition.key.clone(),
            Target::EachValue => self.repetition.value.clone(),
            Target::Itself => self.itself.clone(),
            Target::PathModule => Some(Value::string(path::relative(&setup.runtime.folder, &self.module().folder))),
            Target::PathRoot => Some(Value::string(".")),
            Target::PathCwd => Some(Value::string(&setup.runtime.folder)),
            Target::Workspace => Some(setup.workspace.clone()),
            Target::Applying if self.is_planning() => Some(Value::from(false).marked(Marks::EPHEMERAL)),
            Target::Applying => Some(Value::unseen(Type::Bool).marked(Marks::EPHEMERAL)),
        };
        value.map_or_else(
            || excused(Fault::new(reference.span, "this works only inside a block")),
            |value| Ok((value, used)),
        )
    }

    fn call(&self, evaluator: &mut Evaluator, call: &Call, span: Span) -> Option<Value> {
        if let Some((provider, _)) = call.name.text.strip_prefix("provider::").and_then(|rest| rest.split_once("::"))
            && !self.module().required_providers.contains_key(provider)
            && !self.module().is_damaged
            && !self.module().is_tofu
        {
            let message = format!("to use its functions, list \"{provider}\" in this module's required_providers");
            return Some(evaluator.fail(Fault::new(call.name.span, message)));
        }
        let is_opentofus =
            self.module().is_tofu && matches!(call.name.text.as_str(), "base64gunzip" | "cidrcontains" | "urldecode");
        is_opentofus.then(|| evaluator.apply(call, span, |_, _| Ok(Value::unseen(Type::Dynamic))))
    }
}
