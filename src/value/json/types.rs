//! Terraform's JSON spelling of types.

use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::value::{Field, Type, Value};

impl Serialize for Type {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Type::Dynamic => "dynamic".serialize(out),
            Type::Bool => "bool".serialize(out),
            Type::Number => "number".serialize(out),
            Type::String => "string".serialize(out),
            Type::List(element) => ("list", &**element).serialize(out),
            Type::Set(element) => ("set", &**element).serialize(out),
            Type::Map(element) => ("map", &**element).serialize(out),
            Type::Tuple(types) => ("tuple", &types[..]).serialize(out),
            Type::Object(fields) => {
                let optional: Vec<_> = fields.iter().filter(|f| f.default.is_some()).map(|f| &f.name).collect();
                if optional.is_empty() {
                    ("object", Fields(fields)).serialize(out)
                } else {
                    ("object", Fields(fields), optional).serialize(out)
                }
            }
        }
    }
}

struct Fields<'a>(&'a [Field]);

impl Serialize for Fields<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut map = out.serialize_map(Some(self.0.len()))?;
        self.0.iter().try_for_each(|field| map.serialize_entry(&field.name, &field.ty))?;
        map.end()
    }
}

impl<'a> Deserialize<'a> for Type {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Type, D::Error> {
        type_from(&serde_json::Value::deserialize(deserializer)?).ok_or_else(|| serde::de::Error::custom("not a type"))
    }
}

fn type_from(json: &serde_json::Value) -> Option<Type> {
    let (kind, arguments) = json.as_array().map_or(Some((json, &[][..])), |parts| parts.split_first())?;
    Some(match (kind.as_str()?, arguments) {
        ("dynamic", []) => Type::Dynamic,
        ("bool", []) => Type::Bool,
        ("number", []) => Type::Number,
        ("string", []) => Type::String,
        ("list", [element]) => Type::list(type_from(element)?),
        ("set", [element]) => Type::set(type_from(element)?),
        ("map", [element]) => Type::map(type_from(element)?),
        ("tuple", [types]) => Type::tuple(types.as_array()?.iter().map(type_from).collect::<Option<Vec<_>>>()?),
        ("object", [fields]) => object_type_from(fields, &[])?,
        ("object", [fields, optional]) => object_type_from(fields, optional.as_array()?)?,
        _ => return None,
    })
}

fn object_type_from(fields: &serde_json::Value, optional: &[serde_json::Value]) -> Option<Type> {
    let optional: rustc_hash::FxHashSet<_> = optional.iter().filter_map(serde_json::Value::as_str).collect();
    let fields = fields.as_object()?.iter().map(|(name, ty)| {
        let ty = type_from(ty)?;
        let default = optional.contains(name.as_str()).then(|| Value::null(ty.concrete()));
        Some(Field { name: name.into(), ty, default })
    });
    Some(Type::object(fields.collect::<Option<Vec<_>>>()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn types_read_back_as_written() {
        let text = r#"["map",["object",{"a":["tuple",["bool","dynamic"]],"b":["set","number"]},["b"]]]"#;
        assert_eq!(serde_json::to_string(&serde_json::from_str::<Type>(text).unwrap()).unwrap(), text);
        assert!(serde_json::from_str::<Type>(r#"["list"]"#).is_err());
    }
}
