//! `alltrue`, `anytrue`, `contains` and `elements`, which decide what they can of a partly unknown collection.

use crate::eval::functions::{Arguments, CallError, Outcome};
use crate::meter;
use crate::value::{Marks, Size, Type, Value};

pub fn alltrue(arguments: &Arguments) -> Outcome {
    let deciding_value = false;
    search_for_deciding_value(arguments, deciding_value)
}

pub fn anytrue(arguments: &Arguments) -> Outcome {
    let deciding_value = true;
    search_for_deciding_value(arguments, deciding_value)
}

/// The result is the deciding value if any element has it, even if other elements are unknown. Null counts as false.
/// An element that rests on an absent attribute decides only if no other does.
fn search_for_deciding_value(arguments: &Arguments, deciding_value: bool) -> Outcome {
    let list = &arguments[0];
    let elements = as_bools(arguments.sequence(0)?)?;
    let mut first_unknown = None;
    let mut first_assumed = None;
    for element in &elements {
        if !element.is_known() {
            first_unknown.get_or_insert(element);
            continue;
        }
        if element.as_bool().unwrap_or(false) != deciding_value {
            continue;
        }
        if element.marks.contains(Marks::ASSUMED) {
            first_assumed.get_or_insert(element);
            continue;
        }
        // The result is certain however uncertain the other elements are.
        let marks = (list.deep_marks() - Marks::UNCERTAIN) | list.marks;
        return Ok(Value::from(deciding_value).within(element).marked(marks));
    }
    let result = match (first_assumed, first_unknown) {
        (Some(element), _) => Value::from(deciding_value).within(element),
        (None, Some(element)) => Value::from(None).within(element),
        (None, None) => Value::from(!deciding_value),
    };
    Ok(result.marked(list.deep_marks()))
}

fn as_bools(elements: &[Value]) -> Outcome<Vec<Value>> {
    let mut bools = Vec::new();
    for element in elements {
        meter::spend(4);
        match element.convert(&Type::Bool) {
            Ok(converted) => bools.push(converted),
            Err(mismatch) => return Err(CallError::argument(0, mismatch.about("each element"))),
        }
    }
    Ok(bools)
}

/// True if an element is certain to equal the value, and otherwise unknown if one may equal it.
pub fn contains(arguments: &Arguments) -> Outcome {
    let list = &arguments[0];
    let wanted = &arguments[1];
    let mut candidates: Vec<&Value> = arguments.sequence(0)?[list.where_to_seek(wanted)].iter().collect();
    // The search for a text may have skipped the numbers and bools, which it could equal once it is converted.
    if wanted.as_str().is_some() && (list.deep_marks() | wanted.marks).contains(Marks::UNCONVERTED) {
        candidates.extend(list.parts().filter(|element| element.as_str().is_none()));
    }
    let mut first_possible = None;
    for element in candidates {
        match element.clone().within(list).resembles(wanted) {
            Some(true) => return Ok(Value::from(true).at(element.origin.nearer(wanted.origin))),
            Some(false) => {}
            None => first_possible = first_possible.or(Some(element)),
        }
    }
    match first_possible {
        Some(element) => Ok(Value::from(None).at(element.origin.nearer(wanted.origin))),
        None => Ok(false.into()),
    }
}

/// The elements of all the arguments, without nulls. An argument that is not a collection counts as one element, so a
/// policy need not ask which it has. So does the unknown part of a collection, so the known elements can be judged.
pub fn elements(arguments: &Arguments) -> Outcome {
    arguments.iter().map(Value::size).sum::<Size>().check()?;
    let mut all = Vec::new();
    for argument in arguments.iter() {
        if argument.ty().is_primitive() {
            all.push(argument.clone());
        } else if argument.is_known() {
            all.extend(argument.parts().map(|part| part.clone().within(argument)));
        } else {
            let is_sequence = argument.certain_part().is_some_and(|certain| certain.as_items().is_some());
            if is_sequence {
                all.extend(argument.member_pairs().into_iter().map(|(_, member)| member));
            }
            all.push(Value::unknown(Type::Dynamic).within(argument));
        }
    }
    let marks_of_arguments: Marks = arguments.iter().map(Value::deep_marks).collect();
    let not_null = all.into_iter().filter(|element| !element.is_null());
    Ok(Value::tuple(not_null).marked(marks_of_arguments & Marks::ASSUMED))
}
