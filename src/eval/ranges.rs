//! The bounds of an unknown number that is computed from others. Terraform keeps none of these, so they are for policies.

use crate::value::{Bounds, Kind, Number, NumberError, Type, Value};

/// The least and the greatest that a number can be, where there is a bound.
type Ends<'a> = (Option<&'a Number>, Option<&'a Number>);

/// The length of a collection, given what Terraform knows of it.
pub fn of_length(collection: &Value, length: &Value) -> Value {
    let certain = collection.certain_part().unwrap_or_else(|| Value::tuple([]));
    // The unknowns in a set may turn out to be elements that it has already.
    let is_counted = |element: &&Value| !matches!(certain.kind, Kind::Set(_)) || element.is_wholly_known();
    // Both a list of one block and a map with some entry have a length of one or more.
    let is_filled = collection.as_block_or_map().is_some_and(|block| block.parts().next().is_some());
    let count = Number::from(if is_filled { 1 } else { certain.parts().filter(is_counted).count() });
    let (least, most) = length.number_bounds();
    between(Some(least.filter(|least| least.compare(&count).is_gt()).cloned().unwrap_or(count)), most.cloned())
}

pub fn of_greatest(numbers: &[Value]) -> Value {
    let lower_bounds = numbers.iter().filter_map(|number| number.number_bounds().0);
    between(lower_bounds.max_by(|a, b| a.compare(b)).cloned(), None)
}

pub fn of_least(numbers: &[Value]) -> Value {
    let upper_bounds = numbers.iter().filter_map(|number| number.number_bounds().1);
    between(None, upper_bounds.min_by(|a, b| a.compare(b)).cloned())
}

pub fn of_sum(a: &Value, b: &Value) -> Value {
    combined(Number::add, a.number_bounds(), b.number_bounds())
}

pub fn of_difference(a: &Value, b: &Value) -> Value {
    let (least, most) = b.number_bounds();
    combined(Number::subtract, a.number_bounds(), (most, least))
}

fn combined(combine: fn(&Number, &Number) -> Result<Number, NumberError>, a: Ends, b: Ends) -> Value {
    let end = |a: Option<&Number>, b: Option<&Number>| combine(a?, b?).ok();
    between(end(a.0, b.0), end(a.1, b.1))
}

fn between(least: Option<Number>, most: Option<Number>) -> Value {
    Value::unknown(Type::Number).not_null().bounded(Bounds::Range(least, most))
}
