//! `count`, `for_each` and `enabled`: how many instances a block has.

use std::fmt;

use super::visit::Visit;
use super::{Caveat, ModuleInstance};
use crate::limits::{self, Limit};
use crate::meter;
use crate::module::config::Call;
use crate::rules::terraform;
use crate::source::{Fault, Span};
use crate::syntax::{Block, Expr, ExprKind};
use crate::value::{Kind, Marks, Number, PathStep, Type, Value};

/// What tells one instance from the next: `count.index` or `each.key`, and `each.value`.
#[derive(Clone, Debug, Default)]
pub struct Repetition {
    pub key: Option<Value>,
    pub value: Option<Value>,
}

impl fmt::Display for Repetition {
    /// The end of an instance's address: nothing, `[0]`, `["a"]`, or `[*]` for keys that are not known.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.key.as_ref().map(|key| &key.kind) {
            None => Ok(()),
            Some(Kind::Number(index)) => write!(f, "[{index}]"),
            Some(Kind::String(key)) => PathStep::Key(key.clone()).fmt(f),
            Some(_) => f.write_str("[*]"),
        }
    }
}

pub struct Expansion {
    pub form: Form,
    /// In key order.
    pub repetitions: Vec<Repetition>,
    pub caveat: Caveat,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// One instance, or none if it is not enabled.
    Single,
    Counted,
    Keyed,
    /// The number is not known, so one instance stands for them all. These are the marks of that unknown.
    Open(Marks),
}

impl Expansion {
    fn new(form: Form, repetitions: Vec<Repetition>) -> Expansion {
        Expansion { form, repetitions, caveat: None }
    }

    fn failed() -> Expansion {
        Expansion::new(Form::Open(Marks::UNSEEN | Marks::EXCUSED), Vec::new())
    }

    pub fn is_open(&self) -> bool {
        matches!(self.form, Form::Open(_))
    }

    /// The value of the whole block, from those of its instances.
    pub fn assemble(&self, mut values: impl Iterator<Item = Value>) -> Value {
        let key =
            |repetition: &Repetition| repetition.key.as_ref().and_then(Value::as_str).cloned().unwrap_or_default();
        match self.form {
            Form::Single => values.next().unwrap_or(Value::null(Type::Dynamic)),
            Form::Counted => Value::tuple(values),
            Form::Keyed => Value::object(self.repetitions.iter().map(key).zip(values)),
            Form::Open(marks) => Value::unseen(Type::Dynamic).marked(marks),
        }
    }

    /// The place of the instance with this key.
    pub fn position(&self, key: &Value) -> Option<usize> {
        match (self.form, &key.kind) {
            (Form::Counted, Kind::Number(index)) => {
                usize::try_from(index.to_i64()?).ok().filter(|at| *at < self.repetitions.len())
            }
            (Form::Keyed, Kind::String(key)) => {
                self.repetitions.binary_search_by_key(&Some(key), |each| each.key.as_ref().and_then(Value::as_str)).ok()
            }
            _ => None,
        }
    }
}

impl<'a> Visit<'a> {
    pub fn expand(&self, block: &Block) -> Expansion {
        let arguments = [block.body.expr("count"), block.body.expr("for_each"), block.lifecycle_setting("enabled")];
        let Some(expr) = arguments.into_iter().flatten().next() else {
            return Expansion::new(Form::Single, vec![Repetition::default()]);
        };
        let value = self.eval(expr);
        let unknown = |ty| Some(Value::unknown(ty).marked(value.marks & Marks::UNCERTAIN));
        let (exact, stand_in) = match arguments {
            _ if value.marks.contains(Marks::EPHEMERAL) && !value.marks.contains(Marks::UNSEEN) => (
                Err(Fault::new(expr.span, "an ephemeral value cannot decide how many instances there are")),
                Repetition::default(),
            ),
            [Some(_), ..] => (self.count(&value, expr.span), Repetition { key: unknown(Type::Number), value: None }),
            [_, Some(_), _] => {
                let element = if self.is_planning() { value.ty().element_or_any() } else { Type::Dynamic };
                (self.for_each(&value, expr.span), Repetition { key: unknown(Type::String), value: unknown(element) })
            }
            _ => (Ok(enabled(&value)), Repetition::default()),
        };
        match exact {
            Ok(Some(expansion)) if self.is_planning() => {
                let caveat = value
                    .marks
                    .contains(Marks::INEXACT)
                    .then_some("a provider may change the value that makes this instance");
                Expansion { caveat, ..expansion }
            }
            Err(fault) if !value.marks.contains(Marks::INEXACT) => {
                self.fault(terraform::REPETITION, fault.origin(value.origin));
                if self.is_planning() { Expansion::failed() } else { self.open(stand_in, &value, expr) }
            }
            _ => self.open(stand_in, &value, expr),
        }
    }

    fn open(&self, stand_in: Repetition, value: &Value, expr: &Expr) -> Expansion {
        let doubt = value.marks & Marks::UNCERTAIN;
        self.walk.is_whole.update(|is_whole| is_whole && !self.is_planning());
        if doubt.is_empty() && self.is_planning() && self.walk.is_first_plan() {
            let help = "base it on variables or on keys that are written out, or apply what it depends on first";
            let fault = Fault::new(expr.span, "the instances depend on a value that is not known until apply");
            self.fault(terraform::REPETITION, fault.help(help.to_string()));
            return Expansion::failed();
        }
        let caveat =
            (!doubt.is_empty()).then_some("this matters only if the block has an instance, which is not known yet");
        Expansion { form: Form::Open(doubt - Marks::INEXACT), repetitions: vec![stand_in], caveat }
    }

    fn count(&self, value: &Value, span: Span) -> Result<Option<Expansion>, Fault> {
        let number = value.convert(&Type::Number).map_err(|mismatch| Fault::new(span, mismatch.about("count")))?;
        if !number.is_known() {
            return Ok(None);
        }
        let whole = number.as_number().and_then(Number::to_i64).and_then(|count| u64::try_from(count).ok());
        let count =
            whole.ok_or_else(|| Fault::new(span, "count must be a whole number: not null, and not negative"))?;
        let indexes = 0..self.allot(usize::try_from(count).unwrap_or(usize::MAX), span);
        let repetition = |index: usize| Repetition { key: Some(Value::from(index).at(value.origin)), value: None };
        Ok(Some(Expansion::new(Form::Counted, indexes.map(repetition).collect())))
    }

    fn for_each(&self, value: &Value, span: Span) -> Result<Option<Expansion>, Fault> {
        let refuse = |message: String, help: Option<&str>| Err(Fault::new(span, message).help(help.map(String::from)));
        let is_sensitive = value.marks.contains(Marks::SENSITIVE);
        match value.ty() {
            _ if is_sensitive && value.marks.contains(Marks::UNSEEN) => Ok(None),
            _ if is_sensitive && self.is_planning() => refuse(
                "for_each cannot be sensitive, since its keys show in addresses".into(),
                Some("wrap it in nonsensitive() if they may"),
            ),
            _ if value.is_null() => refuse("for_each must be a map or a set of strings, not null".into(), None),
            Type::Dynamic => Ok(None),
            Type::Set(_) if !value.is_wholly_known() => Ok(None),
            Type::Set(element)
                if value.parts().next().is_some()
                    && (*element != Type::String || value.parts().any(Value::is_null)) =>
            {
                refuse(
                    "a set in for_each must hold only strings, none of them null".into(),
                    Some("for other values, make a map"),
                )
            }
            Type::Set(_) | Type::Map(_) | Type::Object(_) if value.is_known() => {
                let repetition = |(key, element): (Value, &Value)| Repetition {
                    key: Some(key.within(value)),
                    value: Some(element.clone().within(value)),
                };
                let count = self.allot(value.length_bounds().1, span);
                Ok(Some(Expansion::new(Form::Keyed, value.pairs().take(count).map(repetition).collect())))
            }
            Type::Set(_) | Type::Map(_) | Type::Object(_) => Ok(None),
            ty => refuse(
                format!("for_each must be a map or a set of strings, not {}", ty.describe()),
                ty.is_sequence().then_some("wrap a list of strings in toset()"),
            ),
        }
    }

    /// Counts instances towards the limit, and gives how many to make.
    pub fn allot(&self, count: usize, span: Span) -> usize {
        let total = self.walk.instance_count.get().saturating_add(count);
        let room = if total > limits::INSTANCES { Err(Limit::Instances) } else { meter::afford(count) };
        if !self.walk.runtime().passes(room, span) {
            return 0;
        }
        self.walk.instance_count.set(total);
        count
    }

    /// Whether the number of instances is unknown for some reason other than a fault.
    pub fn leaves_gap(&self, expansion: &Expansion) -> bool {
        let is_from_fault = |marks: Marks| marks.contains(Marks::EXCUSED) && self.walk.unset.is_empty();
        self.module_instance().is_gap || matches!(expansion.form, Form::Open(marks) if !is_from_fault(marks))
    }

    /// The visit to each instance.
    pub fn instances<'e>(&'e self, expansion: &'e Expansion) -> impl Iterator<Item = Visit<'a>> + 'e {
        let (runtime, header) = (self.walk.runtime(), self.walk.config().item(self.node()).header());
        let repetitions = expansion.repetitions.iter().cloned();
        let repetitions = repetitions.take_while(move |_| runtime.affords(10 * meter::EXPRESSION, header));
        repetitions.map(|repetition| Visit { repetition, ..self.clone() }.with_caveat(expansion.caveat))
    }

    pub fn instantiate(&self, call: &Call) -> (Expansion, Vec<ModuleInstance>) {
        let expansion = self.expand(&call.block);
        let config = self.walk.config();
        if let Some(ExprKind::Object(passed)) = call.block.body.expr("providers").map(|expr| &expr.kind) {
            passed.iter().for_each(|(_, provider)| self.check_alias(provider));
        }
        let Some(child) = config.child_site(self.site, self.node().item) else {
            return (expansion, Vec::new());
        };
        let children = self.instances(&expansion).map(|visit| {
            let address = visit.address();
            ModuleInstance {
                parent: self.instance,
                is_unexpanded: expansion.is_open() || self.module_instance().is_unexpanded,
                is_gap: self.leaves_gap(&expansion),
                repetition: visit.repetition,
                ..ModuleInstance::new(address, child, config.sites[child].module.items.len(), visit.caveat)
            }
        });
        let children = children.collect();
        (expansion, children)
    }
}

fn enabled(value: &Value) -> Option<Expansion> {
    let is_enabled = value.convert(&Type::Bool).ok()?.as_bool()?;
    Some(Expansion::new(Form::Single, vec![Repetition::default(); usize::from(is_enabled)]))
}
