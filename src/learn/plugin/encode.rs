//! A draft as MessagePack, in the form that a schema calls for.

use rmpv::Value as Packed;
use serde_json::{Value as Type, json};

use crate::knowledge::{AttributeFacts, BlockFacts, NestedFacts, Nesting};
use crate::learn::draft::{Draft, Given, Part};
use crate::learn::paths::type_of;

pub fn bytes(value: &Packed) -> Vec<u8> {
    let mut bytes = Vec::new();
    // Writing to memory cannot fail.
    let _ = rmpv::encode::write_value(&mut bytes, value);
    bytes
}

/// Every attribute and kind of block is present, as Terraform sends them.
pub fn block(schema: &BlockFacts, draft: &Draft) -> Packed {
    let mut entries = Vec::with_capacity(schema.attributes.len() + schema.blocks.len());
    for (name, facts) in &schema.attributes {
        let value = draft.parts.get(name).map_or(Packed::Nil, |part| attribute(facts, part));
        entries.push((name.as_str().into(), value));
    }
    for (name, nested) in &schema.blocks {
        let value = match draft.parts.get(name) {
            Some(Part::Blocks(drafts)) => blocks(nested, drafts),
            Some(Part::Value(Given::Unknown)) => unknown(),
            _ => blocks(nested, &[]),
        };
        entries.push((name.as_str().into(), value));
    }
    Packed::Map(entries)
}

pub fn is_text(schema: &BlockFacts, name: &str) -> bool {
    schema.attributes.get(name).is_some_and(|attribute| type_of(attribute) == "string")
}

fn attribute(facts: &AttributeFacts, part: &Part) -> Packed {
    match (part, &facts.members) {
        (Part::Blocks(drafts), Some(members)) => blocks(members, drafts),
        (Part::Blocks(_), None) => Packed::Nil,
        (Part::Value(given), _) => value(&type_of(facts), given),
    }
}

fn blocks(nested: &NestedFacts, drafts: &[Draft]) -> Packed {
    let mut all = drafts.iter().map(|draft| block(&nested.block, draft));
    match nested.nesting {
        Nesting::Single => all.next().unwrap_or(Packed::Nil),
        Nesting::List | Nesting::Set => Packed::Array(all.collect()),
        Nesting::Map => Packed::Map(all.enumerate().map(|(at, block)| (format!("key{at}").into(), block)).collect()),
    }
}

fn unknown() -> Packed {
    Packed::Ext(0, vec![0])
}

fn value(ty: &Type, given: &Given) -> Packed {
    match given {
        Given::Null | Given::Blocks(_) => Packed::Nil,
        Given::Unknown => unknown(),
        _ if ty == "dynamic" => {
            let ty = type_of_given(given);
            Packed::Array(vec![Packed::Binary(ty.to_string().into_bytes()), value(&ty, given)])
        }
        Given::Bool(truth) => Packed::Boolean(*truth),
        Given::Number(number) if (*number as i64) as f64 == *number => Packed::from(*number as i64),
        Given::Number(number) => Packed::F64(*number),
        Given::Text(text) => text.as_str().into(),
        Given::List(elements) => {
            let element_type = |at: usize| if ty[0] == "tuple" { &ty[1][at] } else { &ty[1] };
            Packed::Array(elements.iter().enumerate().map(|(at, element)| value(element_type(at), element)).collect())
        }
        Given::Map(entries) => {
            let mut packed = Vec::new();
            if let Some(member_types) = ty[1].as_object() {
                for (name, member_type) in member_types {
                    let member = entries.iter().find(|(key, _)| key == name).map_or(&Given::Null, |(_, given)| given);
                    packed.push((name.as_str().into(), value(member_type, member)));
                }
            } else {
                for (key, element) in entries {
                    packed.push((key.as_str().into(), value(&ty[1], element)));
                }
            }
            Packed::Map(packed)
        }
    }
}

fn type_of_given(given: &Given) -> Type {
    match given {
        Given::Bool(_) => json!("bool"),
        Given::Number(_) => json!("number"),
        Given::List(elements) => json!(["tuple", elements.iter().map(type_of_given).collect::<Type>()]),
        Given::Map(entries) => {
            json!(["object", entries.iter().map(|(key, given)| (key, type_of_given(given))).collect::<Type>()])
        }
        _ => json!("string"),
    }
}
