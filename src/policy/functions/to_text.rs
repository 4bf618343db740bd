//! `type` and `valuetostring`: a value's type and its content, as text.

use crate::eval::functions::{Arguments, Outcome};
use crate::meter;
use crate::value::{Kind, Marks, Type, Unknown, Value};

/// The function `type`. Its result is unknown if a plan may yet show the value to have another type.
pub fn type_of(arguments: &Arguments) -> Outcome {
    let value = &arguments[0];
    let ty = value.ty();
    let is_dynamic_or_collection = ty == Type::Dynamic || ty.element().is_some();
    if value.is_quoted() || is_dynamic_or_collection && !value.is_wholly_known() {
        return Ok(Value::unknown(Type::String).marked(value.marks & (Marks::UNCERTAIN | Marks::UNCONVERTED)));
    }
    Ok(Value::string(type_name(&ty)))
}

/// Such as `string`, `list(number)` or `object`.
fn type_name(ty: &Type) -> String {
    // In Terraform's JSON a type is a keyword, or an array that starts with one.
    let json = serde_json::to_value(ty).unwrap_or_default();
    let keyword = json.get(0).unwrap_or(&json).as_str().unwrap_or_default();
    match ty.element() {
        Some(element) => format!("{keyword}({})", type_name(element)),
        None => keyword.into(),
    }
}

/// A string as it is, and anything else as indented JSON. If the value is partly unknown then so is the result, though
/// a message can still show the text.
pub fn valuetostring(arguments: &Arguments) -> Outcome {
    let value = &arguments[0];
    let size = value.size();
    size.laid_out().check()?;
    // Each level copies the text of those inside it.
    meter::afford((size.laid_out().bytes as usize).saturating_mul(1 + usize::from(size.depth) / 8))?;
    let text = match value.as_str() {
        Some(text) => Value::string(text.clone()),
        None => Value::string(json(value, Layout::Indented { depth: 0 })),
    };
    if value.is_wholly_known() {
        return Ok(text);
    }
    Ok(Unknown { attributes: Some(text), ..Unknown::of(Type::String) }.into())
}

pub fn one_line_json(value: &Value) -> String {
    json(value, Layout::OneLine)
}

#[derive(Clone, Copy)]
enum Layout {
    OneLine,
    /// Each element has a line of its own. The depth is the number of collections around the value.
    Indented {
        depth: usize,
    },
}

impl Layout {
    fn of_elements(self) -> Layout {
        match self {
            Layout::OneLine => Layout::OneLine,
            Layout::Indented { depth } => Layout::Indented { depth: depth + 1 },
        }
    }

    /// The text between a collection's brackets.
    fn join(self, elements: &[String]) -> String {
        match self {
            Layout::Indented { depth } if !elements.is_empty() => {
                let margin = "  ".repeat(depth);
                let lines = elements.join(&format!(",\n{margin}  "));
                format!("\n{margin}  {lines}\n{margin}")
            }
            _ => elements.join(", "),
        }
    }
}

/// JSON for people to read: it also has words for an unknown and, when indented, for null.
fn json(value: &Value, layout: Layout) -> String {
    match (&value.kind, layout) {
        (Kind::Null(_), Layout::OneLine) => "null".into(),
        (Kind::Null(_), Layout::Indented { .. }) => "(null)".into(),
        (Kind::Unknown(_), _) => "(unknown)".into(),
        (Kind::Bool(truth), _) => truth.to_string(),
        (Kind::Number(number), _) => number.to_string(),
        (Kind::String(text), _) => quoted(text),
        _ => collection_json(value, layout),
    }
}

fn collection_json(collection: &Value, layout: Layout) -> String {
    let mut elements = Vec::new();
    if let Some(entries) = collection.as_entries() {
        for (key, element) in entries {
            elements.push(format!("{}: {}", quoted(key), json(element, layout.of_elements())));
        }
        return format!("{{{}}}", layout.join(&elements));
    }
    for element in collection.parts() {
        elements.push(json(element, layout.of_elements()));
    }
    format!("[{}]", layout.join(&elements))
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
