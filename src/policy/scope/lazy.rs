//! The value of a local, which is computed when it is first used.

use std::cell::{Cell, OnceCell};

use crate::eval::{Evaluator, Runtime, Scope};
use crate::source::Fault;
use crate::syntax::Expr;
use crate::value::Value;

#[derive(Default)]
pub struct LazyValue {
    result: OnceCell<Result<Value, Fault>>,
    has_started: Cell<bool>,
}

impl LazyValue {
    pub fn several(count: usize) -> Vec<LazyValue> {
        (0..count).map(|_| LazyValue::default()).collect()
    }

    /// Evaluates the expression the first time, and gives the same result after that.
    pub fn get(&self, expr: &Expr, scope: &dyn Scope, runtime: &Runtime) -> Result<Value, Fault> {
        if let Some(result) = self.result.get() {
            return result.clone();
        }
        if self.has_started.get() {
            return Err(Fault::limit(expr.span, "this value depends on itself"));
        }
        self.has_started.set(true);
        let result = Evaluator::new(scope, runtime).first_result(expr);
        self.result.get_or_init(|| result).clone()
    }
}
