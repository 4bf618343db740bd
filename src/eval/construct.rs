//! Object constructors and `for` expressions.

use std::collections::BTreeMap;

use super::traversal::inexact_like;
use super::{Evaluator, Reference};
use crate::meter;
use crate::source::{Fault, Str};
use crate::syntax::{Expr, For};
use crate::value::{Marks, Type, Value};

/// What a collection under construction has met so far.
#[derive(Default)]
struct Progress {
    marks: Marks,
    /// A key or a filter was unknown, so the whole result is.
    is_open: bool,
}

impl Progress {
    fn note(&mut self, deciding: Result<Value, Value>) -> Value {
        let value = deciding.unwrap_or_else(|unknown| unknown);
        self.marks |= value.marks;
        self.is_open |= !value.is_known();
        value
    }

    fn finish(&self, build: impl FnOnce() -> Value) -> Value {
        if self.is_open { Value::unknown(Type::Dynamic) } else { build() }.marked(self.marks)
    }
}

impl Evaluator<'_> {
    pub(super) fn object(&mut self, entries: &[(Expr, Expr)]) -> Value {
        let mut progress = Progress::default();
        let mut pairs = Vec::with_capacity(entries.len());
        for (key, value) in entries {
            if Reference::of(key).is_some_and(|reference| reference.is_static()) {
                let help = "put it in brackets to use its value, or in quotes to use it as text".to_string();
                progress.note(Err(self.fail(Fault::new(key.span, "a key with dots is ambiguous").help(help))));
                continue;
            }
            let key = self.key(key, &mut progress);
            let value = self.eval(value);
            pairs.extend(key.as_str().map(|name| (name.clone(), value)));
        }
        progress.finish(|| Value::object(pairs))
    }

    fn key(&mut self, expr: &Expr, progress: &mut Progress) -> Value {
        let key = self.eval(expr);
        progress.note(self.require(&key, &Type::String, "a key", expr.span))
    }

    pub(super) fn for_expression(&mut self, each: &For) -> Value {
        let (collection, is_policy) = (self.eval(&each.collection), self.scope.is_policy());
        let mut progress = Progress { marks: collection.marks, is_open: !collection.is_known() };
        if collection.is_dynamic() && !collection.is_null() {
            return Value::unknown(Type::Dynamic).within(&collection);
        }
        if collection.is_null() || collection.parts().next().is_none() && collection.ty().is_primitive() {
            let message = format!("a for expression needs a collection, not {}", collection.describe());
            return self.blame(&collection, Fault::new(each.collection.span, message));
        }

        // Terraform tries the filter once on unknowns, so its faults show even when there are no elements.
        let (before, anything) = (self.faults.len(), Value::unknown(Type::Dynamic));
        if each.condition.is_some() {
            self.with_element(each, anything.clone(), anything.clone(), |this| {
                this.keeps(each, &mut Progress::default())
            });
        }
        if self.faults.len() > before {
            return anything;
        }

        // In a policy, an unknown list may start with elements that are certain.
        let certain = collection.as_unknown().and_then(|list| list.attributes.as_ref()).filter(|_| is_policy);
        let (mut items, mut leading) = (Vec::new(), usize::MAX);
        let mut groups = BTreeMap::<Str, Vec<Value>>::new();
        for (key, element) in
            certain.unwrap_or(&collection).pairs().take_while(|_| self.runtime.limit_reached().is_none())
        {
            self.with_element(each, inexact_like(&key, &collection), inexact_like(element, &collection), |this| {
                match &each.key {
                    _ if !this.keeps(each, &mut progress) => {}
                    None => items.push(this.eval(&each.value)),
                    Some(key) => this.add_entry(each, key, &mut groups, &mut progress),
                }
            });
            if progress.is_open && certain.is_none() {
                leading = leading.min(items.len());
            }
        }
        if is_policy && progress.is_open && each.key.is_none() {
            let least = items.len();
            items.truncate(leading);
            return Value::list_starting_with(Value::tuple(items), least).marked(progress.marks);
        }
        let gather = |mut group: Vec<Value>| if each.groups { Value::tuple(group) } else { group.swap_remove(0) };
        progress.finish(|| match each.key {
            None => Value::tuple(items),
            Some(_) => Value::object(groups.into_iter().map(|(key, group)| (key, gather(group)))),
        })
    }

    fn with_element<T>(&mut self, each: &For, key: Value, element: Value, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.bindings.len();
        self.bindings.extend(each.key_name.as_ref().map(|name| (name.text.clone(), key)));
        self.bindings.push((each.value_name.text.clone(), element));
        let result = work(self);
        self.bindings.truncate(outer);
        result
    }

    fn keeps(&mut self, each: &For, progress: &mut Progress) -> bool {
        let Some(condition) = &each.condition else { return true };
        let test = self.eval(condition);
        progress.marks |= test.marks;
        progress.note(self.require(&test, &Type::Bool, "the condition after \"if\"", condition.span)).as_bool()
            == Some(true)
    }

    fn add_entry(
        &mut self,
        each: &For,
        key_expr: &Expr,
        groups: &mut BTreeMap<Str, Vec<Value>>,
        progress: &mut Progress,
    ) {
        let key = self.key(key_expr, progress);
        let Some(name) = key.as_str() else { return };
        meter::spend(2 * meter::EXPRESSION + name.len() / 4);
        let group = groups.entry(name.clone()).or_default();
        group.push(self.eval(&each.value));
        if group.len() > 1 && !each.groups {
            let shown = if key.marks.intersects(Marks::HIDDEN) { "same key".into() } else { format!("key \"{name}\"") };
            let help = "make the keys unique, or put ... after the value to group them".to_string();
            let unknown =
                self.blame(&key, Fault::new(key_expr.span, format!("two elements give the {shown}")).help(help));
            progress.marks |= unknown.marks;
        }
    }
}
