//! Functions of maps and objects.

use std::collections::BTreeMap;

use super::{ANY, ANYTHING, Arguments, CallError, Function, Outcome, Parameter, Returns, STRING, awaiting, room_for};
use crate::source::Str;
use crate::value::{Field, Kind, Marks, Type, Value};

const MARKED: Parameter = ANY.with_marks();
const MAYBE_UNKNOWN: Parameter = MARKED.or_unknown();
const KEYS: Parameter = Parameter::of(|| Type::list(Type::String)).with_marks();

pub const FUNCTIONS: &[Function] = &[
    Function::new("keys", &[MAYBE_UNKNOWN], ANYTHING, keys),
    Function::new(
        "lookup",
        &[MAYBE_UNKNOWN.or_untyped(), STRING.or_null().or_unknown().with_marks()],
        ANYTHING,
        lookup,
    )
    .then_any_number_of(MAYBE_UNKNOWN.or_null().or_untyped())
    .may_return_null(),
    Function::new("merge", &[], Returns::Depending(merge_type), merge)
        .then_any_number_of(MARKED.or_null().or_untyped()),
    Function::new("transpose", &[Parameter::of(map_of_lists)], Returns::Always(map_of_lists), transpose),
    Function::new("values", &[MARKED], Returns::Depending(values_type), values),
    Function::new("zipmap", &[KEYS, MARKED], Returns::Depending(zipmap_type), zipmap),
];

fn mapping_type(args: &Arguments, index: usize) -> Outcome<Type> {
    Some(args[index].ty()).filter(Type::is_mapping).ok_or_else(|| args.wrong_type(index, "a map or an object"))
}

fn keys(args: &Arguments) -> Outcome {
    let known_keys = args[0].pairs().map(|(key, _)| key);
    let keys = match (mapping_type(args, 0)?, args[0].is_known()) {
        (Type::Map(_), true) => Value::list(Type::String, known_keys),
        (Type::Map(_), false) => Value::unknown(Type::list(Type::String)),
        (_, true) => Value::tuple(known_keys),
        (object, false) => Value::tuple(object.fields().iter().map(|field| Value::string(field.name.clone()))),
    };
    Ok(keys.marked(args.marks()))
}

fn values_type(args: &Arguments) -> Outcome<Type> {
    Ok(match mapping_type(args, 0)? {
        Type::Map(element) => Type::List(element),
        object => Type::tuple(object.parts().cloned()),
    })
}

fn values(args: &Arguments) -> Outcome {
    let items = args[0].parts().cloned();
    let values = match mapping_type(args, 0)? {
        Type::Map(element) => Value::list((*element).clone(), items),
        _ => Value::tuple(items),
    };
    Ok(values.marked(args.marks()))
}

fn lookup(args: &Arguments) -> Outcome {
    let (map, key) = (&args[0], args[1].as_str());
    if map.is_dynamic() {
        let written = map.as_unknown().and_then(|block| block.attributes.as_ref()?.get(key?));
        return Ok(written.map_or(Value::unknown(Type::Dynamic).marked(map.unseen_ephemeral()), |found| {
            found.clone().marked((map.marks - Marks::UNSEEN) | args[1].marks)
        }));
    }
    if args.len() > 3 {
        return Err(CallError::new(format!("it takes two or three arguments, not {}", args.len())));
    }
    if args[1].is_null() {
        return Err(args.wrong_type(1, "a string"));
    }
    let ty = mapping_type(args, 0)?;
    let default = (args.len() == 3).then(|| args.converted(2, &ty.element_or_any())).transpose()?;
    let missing = || CallError::argument(1, "there is no such key, and no default");
    let found = match key {
        Some(key) if map.is_known() => map.get(key).cloned().or(default).ok_or_else(missing)?,
        Some(key) if ty.element().is_none() => {
            let field = ty.field(key).map(|field| field.ty.clone());
            Value::unknown(field.or(default.as_ref().map(Value::ty)).ok_or_else(missing)?)
        }
        _ => Value::unknown(ty.element_or_any()),
    };
    Ok(found.marked(map.marks | args[1].marks))
}

/// The arguments' types, unless one has none. Terraform checks them only up to that one.
fn merged_types(args: &Arguments) -> Outcome<Option<Vec<Type>>> {
    (0..args.len()).map(|index| (!args[index].is_dynamic()).then(|| mapping_type(args, index)).transpose()).collect()
}

fn only(types: &[Type]) -> Option<&Type> {
    types.first().filter(|first| types.iter().all(|ty| ty == *first))
}

fn merge_type(args: &Arguments) -> Outcome<Type> {
    let Some(types) = merged_types(args)? else { return Ok(Type::Dynamic) };
    if let Some(ty) = only(&types) {
        return Ok(ty.clone());
    }
    let mut fields = BTreeMap::new();
    for (value, ty) in args.iter().zip(&types).filter(|(value, _)| !value.is_null()) {
        match (value.as_entries(), ty) {
            (Some(entries), _) => fields.extend(entries.iter().map(|(key, value)| (key.clone(), value.ty()))),
            (None, Type::Object(known)) => fields.extend(known.iter().map(|f| (f.name.clone(), f.ty.clone()))),
            (None, _) => return Ok(Type::Dynamic),
        }
    }
    Ok(Type::object(fields.into_iter().map(|(name, ty)| Field::required(name, ty))))
}

fn merge(args: &Arguments) -> Outcome {
    let types = merged_types(args)?.unwrap_or_default();
    let (mut pairs, mut marks) = (Vec::new(), Marks::empty());
    for (index, value) in args.iter().enumerate().filter(|(_, value)| !value.is_null()) {
        if value.as_items().is_none_or(|items| !items.is_empty()) {
            mapping_type(args, index)?;
        }
        let entries = value.as_entries().unwrap_or_default();
        room_for(pairs.len() + entries.len())?;
        pairs.extend_from_slice(entries);
        marks |= value.marks;
    }
    let merged = match only(&types) {
        Some(Type::Map(element)) => Value::map((**element).clone(), pairs),
        Some(object) if pairs.len() < object.fields().len() => {
            return Err(CallError::new("Terraform fails when all arguments are null objects; add {} as one more"));
        }
        _ => Value::object(pairs),
    };
    Ok(merged.marked(marks | args.marks() & Marks::UNCERTAIN))
}

fn map_of_lists() -> Type {
    Type::map(Type::list(Type::String))
}

fn transpose(args: &Arguments) -> Outcome {
    if let Some(unknown) = awaiting(&args[0], map_of_lists()) {
        return Ok(unknown);
    }
    let null = || CallError::argument(0, "neither the lists nor their elements may be null");
    let mut turned = BTreeMap::<&Str, Vec<Value>>::new();
    for (key, list) in args[0].pairs() {
        for item in list.as_items().ok_or_else(null)? {
            turned.entry(item.as_str().ok_or_else(null)?).or_default().push(key.clone());
        }
    }
    let lists = turned.into_iter().map(|(key, items)| (key.clone(), Value::list(Type::String, items)));
    Ok(Value::map(Type::list(Type::String), lists).marked(args[0].deep_marks()))
}

/// Each of the known keys with its own one of these things.
fn zipped<T>(args: &Arguments, things: impl ExactSizeIterator<Item = T>) -> Outcome<Vec<(Str, T)>> {
    let keys = args.items(0);
    if keys.len() != things.len() {
        return Err(CallError::new(format!("there are {} keys for {} values", keys.len(), things.len())));
    }
    let pairs = keys.iter().zip(things).map(|(key, thing)| Some((key.as_str()?.clone(), thing)));
    pairs.collect::<Option<_>>().ok_or_else(|| CallError::argument(0, "a key is null"))
}

fn zipmap_type(args: &Arguments) -> Outcome<Type> {
    Ok(match args.ordered_type(1)? {
        Type::Tuple(types) if args[0].is_wholly_known() => {
            Value::object(zipped(args, types.iter().cloned().map(Value::null))?).ty()
        }
        Type::List(element) => Type::Map(element),
        _ => Type::Dynamic,
    })
}

fn zipmap(args: &Arguments) -> Outcome {
    let values = args.ordered_type(1)?;
    if !args[0].is_wholly_known() {
        return Ok(Value::unknown(zipmap_type(args)?).marked(args.marks()));
    }
    let pairs = zipped(args, args.items(1).iter().cloned())?;
    let is_list = matches!(args[1].kind, Kind::List(_));
    let map = if is_list { Value::map(values.element_or_any(), pairs) } else { Value::object(pairs) };
    Ok(map.marked(args[0].deep_marks() | args[1].marks))
}
