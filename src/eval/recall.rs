//! Work on large collections that a loop asks for again and again, as in `keys(var.zones)[count.index]`.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::source::Span;
use crate::value::{Kind, Value};

/// With fewer elements than this, doing the work again costs less than keeping it.
const LARGE: usize = 32;

/// The last piece of work at each place in the code.
#[derive(Default)]
pub struct Recall(RefCell<FxHashMap<Span, Done>>);

struct Done {
    operation: String,
    operands: Vec<Value>,
    result: Value,
}

impl Recall {
    pub fn is_worthwhile(operands: &[Value]) -> bool {
        operands.iter().any(|operand| operand.is_known() && operand.length_bounds().1 >= LARGE)
    }

    /// The work must depend on nothing but its operation and operands.
    pub fn or_compute<E>(
        &self,
        place: Span,
        operation: &str,
        operands: &[Value],
        work: impl FnOnce() -> Result<Value, E>,
    ) -> Result<Value, E> {
        if !Recall::is_worthwhile(operands) {
            return work();
        }
        if let Some(done) = self.0.borrow().get(&place)
            && done.operation == operation
            && are_same(&done.operands, operands, is_same_or_alike)
        {
            return Ok(done.result.clone());
        }
        let result = work()?;
        let done = Done { operation: operation.into(), operands: operands.to_vec(), result: result.clone() };
        self.0.borrow_mut().insert(place, done);
        Ok(result)
    }

    /// Frees what is kept, for when that code will not run again.
    pub fn forget(&self) {
        self.0.take();
    }
}

fn are_same(a: &[Value], b: &[Value], test: fn(&Value, &Value) -> bool) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| test(a, b))
}

/// A short list that is written out, such as `[""]`, is made anew each time.
fn is_same_or_alike(a: &Value, b: &Value) -> bool {
    let items = a.as_items().zip(b.as_items()).filter(|(items, _)| items.len() < LARGE);
    is_same(a, b)
        || (a.marks, a.origin) == (b.marks, b.origin)
            && items.is_some_and(|(own, others)| are_same(own, others, is_same) && a.ty() == b.ty())
}

/// Whether nothing could tell them apart. It never looks inside a collection.
fn is_same(a: &Value, b: &Value) -> bool {
    let has_same_content = match (&a.kind, &b.kind) {
        (Kind::List(a), Kind::List(b)) | (Kind::Set(a), Kind::Set(b)) | (Kind::Tuple(a), Kind::Tuple(b)) => {
            Rc::ptr_eq(a, b)
        }
        (Kind::Map(a), Kind::Map(b)) | (Kind::Object(a), Kind::Object(b)) => Rc::ptr_eq(a, b),
        (Kind::Unknown(a), Kind::Unknown(b)) => Rc::ptr_eq(a, b),
        (Kind::String(a), Kind::String(b)) => a == b,
        (Kind::Number(a), Kind::Number(b)) => a.to_i64().is_some_and(|a| Some(a) == b.to_i64()),
        (Kind::Bool(a), Kind::Bool(b)) => a == b,
        (Kind::Null(a), Kind::Null(b)) => a == b,
        _ => false,
    };
    has_same_content && (a.marks, a.origin) == (b.marks, b.origin)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::Marks;

    #[test]
    fn work_is_done_again_only_for_other_operands() {
        let (recall, large) = (Recall::default(), || Value::tuple((0..LARGE).map(Value::from)));
        let mut runs = 0;
        let mut runs_after = |operation, operands: [&Value; 2]| {
            _ = recall.or_compute::<()>(Span::NONE, operation, &operands.map(Value::clone), || {
                runs += 1;
                Ok(true.into())
            });
            runs
        };
        let (list, short) = (large(), |text: &str| Value::tuple([Value::string(text)]));
        assert_eq!(runs_after("f", [&list, &short("a")]), 1);
        assert_eq!(runs_after("f", [&list, &short("a")]), 1);
        assert_eq!(runs_after("f", [&list, &short("b")]), 2);
        assert_eq!(runs_after("g", [&list, &short("b")]), 3);
        assert_eq!(runs_after("g", [&list.marked(Marks::SENSITIVE), &short("b")]), 4);
        assert_eq!(runs_after("g", [&large().marked(Marks::SENSITIVE), &short("b")]), 5);
    }
}
