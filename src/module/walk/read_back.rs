//! What other expressions can know of a resource before a provider has seen it.
//!
//! It is an unknown that carries the attributes that we can vouch for. Any other attribute is an unknown too, with a
//! symbol that says what it stands for, such as `aws_vpc.main.id`.

use super::BlockInstance;
use super::ephemeral::holds_ephemeral;
use crate::eval::Reference;
use crate::module::config::Resource;
use crate::schema::{self, Subject};
use crate::source::Str;
use crate::syntax::{Expr, ExprKind};
use crate::value::{Field, Kind, Marks, PathStep, Symbol, Type, Unknown, Value};

/// A resource's `ignore_changes`. The state may hold any value for those attributes, whatever the source says.
#[derive(Clone, Copy)]
pub struct IgnoredChanges<'a>(Option<&'a Expr>);

impl IgnoredChanges<'_> {
    pub const NONE: IgnoredChanges<'static> = IgnoredChanges(None);

    pub fn of(resource: &Resource) -> IgnoredChanges<'_> {
        IgnoredChanges(resource.block.lifecycle_setting("ignore_changes"))
    }

    /// What we cannot read may name any attribute, as the word `all` does.
    fn may_include(self, name: &str) -> bool {
        let Some(ignore_changes) = self.0 else { return false };
        let ExprKind::Tuple(paths) = &ignore_changes.kind else { return true };
        paths.iter().any(|path| Reference::of(path).is_none_or(|path| path.name == name))
    }
}

/// What a schema tells of a resource.
pub struct Knowledge<'a> {
    pub schema: &'a schema::Block,
    /// From `instance_type`.
    pub ty: Type,
    /// False unless the user has given the schema, with `--schema`, or a pack has it.
    pub is_given: bool,
    /// Whether a plan is without an attribute that only the provider can set.
    pub is_unknown_until_apply: &'a dyn Fn(&schema::Block, &str) -> bool,
}

/// The type that expressions see of a resource. If it is open, its objects may have more attributes than are listed.
pub fn instance_type(ty: &Type, is_open: bool) -> Type {
    /// Some blocks nest thousands of others. Whatever reads one would pay for them all, so it gets no type.
    const MOST_PARTS: u32 = 2000;
    if let Some(element) = ty.element() {
        return ty.with_element(instance_type(element, is_open));
    }
    let Type::Object(fields) = ty else { return ty.clone() };
    let fields = fields.iter().map(|field| {
        let is_too_large = field.ty.size().elements > MOST_PARTS;
        Field::required(
            field.name.clone(),
            if is_too_large { Type::Dynamic } else { instance_type(&field.ty, is_open) },
        )
    });
    if is_open { Type::open_object(fields) } else { Type::object(fields) }
}

pub fn resource(
    resource: &Resource,
    instance: &BlockInstance,
    ignored: IgnoredChanges,
    knowledge: Option<Knowledge>,
) -> Value {
    let symbol = Symbol { instance: instance.address.clone(), path: Str::default(), is_comparable: false };
    if resource.key.kind == "terraform_data" {
        let has_store = knowledge.is_some_and(|knowledge| knowledge.schema.blocks.contains_key("store"));
        return terraform_data(&instance.attributes, ignored, &symbol, has_store);
    }
    // A data source is usually read while planning, so Terraform knows what we do not.
    let computed_marks = if resource.subject == Subject::Resource { Marks::empty() } else { Marks::UNSEEN };
    let mut attributes = match &knowledge {
        Some(knowledge) => attributes_in_schema(knowledge, &symbol),
        None => usual_attributes(&symbol, computed_marks),
    };
    // These come last, so they replace any of the same name.
    for (name, value) in instance.attributes.as_entries().unwrap_or_default() {
        if !value.is_null()
            && !ignored.may_include(name)
            && let Some(value) = written_attribute(name, value, &symbol, resource.subject, knowledge.as_ref())
        {
            attributes.push((name.clone(), value));
        }
    }
    partly_known(knowledge.map_or(Type::Dynamic, |knowledge| knowledge.ty), symbol, Value::object(attributes))
}

/// With no schema, these are all that we take the provider to compute.
fn usual_attributes(symbol: &Symbol, computed_marks: Marks) -> Vec<(Str, Value)> {
    let mut attributes = Vec::new();
    for name in ["id", "arn"] {
        attributes.push((name.into(), unknown_attribute(symbol, name, Type::Dynamic).marked(computed_marks)));
    }
    attributes
}

/// The attributes of which the schema tells more than the type: that a plan is without one, or that it is sensitive.
fn attributes_in_schema(knowledge: &Knowledge, symbol: &Symbol) -> Vec<(Str, Value)> {
    let mut attributes = Vec::new();
    for (name, attribute) in &knowledge.schema.attributes {
        let is_always_computed = attribute.computed && (!attribute.optional || name == "id");
        let is_unknown_to_terraform = is_always_computed && (knowledge.is_unknown_until_apply)(knowledge.schema, name);
        if !is_unknown_to_terraform && !attribute.sensitive {
            continue;
        }
        let mut marks = if is_unknown_to_terraform { Marks::empty() } else { Marks::UNSEEN };
        if attribute.sensitive {
            marks |= Marks::SENSITIVE;
        }
        attributes.push((name.clone(), unknown_attribute(symbol, name, knowledge.type_of(name)).marked(marks)));
    }
    attributes
}

impl Knowledge<'_> {
    fn type_of(&self, name: &str) -> Type {
        match (self.ty.field(name), self.schema.attributes.get(name)) {
            (Some(field), _) => field.ty.clone(),
            (None, Some(attribute)) => instance_type(&attribute.ty(), true),
            (None, None) => Type::Dynamic,
        }
    }

    /// Terraform holds a provider to the values that are written, unless it uses the legacy SDK. One that does may tidy
    /// a value, as azurerm makes `"UK South"` into `"uksouth"`. Only for a given schema do we rely on telling which.
    fn keeps_written_values(&self) -> bool {
        self.is_given && !may_use_legacy_sdk(self.schema)
    }
}

/// SDKv2 gives a resource type an optional `id`, unless it declares one itself, which few do.
pub fn may_use_legacy_sdk(schema: &schema::Block) -> bool {
    schema.attributes.get("id").is_some_and(|id| id.optional)
}

/// What an attribute that the source sets reads back as. `None` if it is write-only.
fn written_attribute(
    name: &Str,
    value: &Value,
    symbol: &Symbol,
    subject: Subject,
    knowledge: Option<&Knowledge>,
) -> Option<Value> {
    // Either the attribute is write-only, or the value has been refused.
    if subject != Subject::Ephemeral && holds_ephemeral(value) {
        return None;
    }
    let changed = || after_provider(value, symbol, PathStep::Attribute(name.clone()));
    let Some(knowledge) = knowledge else { return if name.ends_with("_wo") { None } else { Some(changed()) } };
    let Some(attribute) = knowledge.schema.attributes.get(name) else { return Some(changed()) };
    if attribute.write_only {
        return None;
    }
    // A data source may give other values than it was asked for, or make the file that one of them names.
    let is_kept = subject == Subject::Resource && knowledge.keeps_written_values();
    if attribute.members.is_some() || attribute.has_uncertain_type || !is_kept {
        return Some(changed());
    }
    // The walk has converted it to the schema's type already.
    Some(value.clone())
}

/// The built-in provider changes nothing, and copies `input` to `output` at apply.
fn terraform_data(written: &Value, ignored: IgnoredChanges, symbol: &Symbol, has_store: bool) -> Value {
    let argument = |name: &str| {
        if ignored.may_include(name) {
            return Value::unseen(Type::Dynamic);
        }
        match written.get(name) {
            Some(value) if name != "store" && holds_ephemeral(value) => Value::excused(Type::Dynamic),
            Some(value) => value.clone(),
            None => Value::null(Type::Dynamic),
        }
    };
    let input = argument("input");
    let output = if input.is_null() {
        Value::null(input.ty())
    } else {
        unknown_attribute(symbol, "output", input.ty()).marked(input.deep_marks() & Marks::UNCERTAIN)
    };
    let mut attributes = vec![
        ("id".into(), unknown_attribute(symbol, "id", Type::String).not_null()),
        ("input".into(), input),
        ("output".into(), output),
        ("triggers_replace".into(), argument("triggers_replace")),
    ];
    if has_store {
        attributes.push(("store".into(), stored(&argument("store"))));
    }
    Value::object(attributes)
}

/// The `store` block of `terraform_data`. Its input is write-only, and comes out of one of its two outputs.
fn stored(written: &Value) -> Value {
    if written.as_entries().is_none() {
        return written.clone();
    }
    let mut attributes = vec![
        ("input".into(), Value::null(Type::Dynamic)),
        ("output".into(), Value::unseen(Type::Dynamic)),
        ("sensitive_output".into(), Value::unknown(Type::Dynamic).marked(Marks::SENSITIVE)),
    ];
    for name in ["replace", "sensitive", "version"] {
        attributes.push((name.into(), written.get(name).cloned().unwrap_or(Value::null(Type::Dynamic))));
    }
    Value::object(attributes)
}

fn unknown_attribute(owner: &Symbol, name: &str, ty: Type) -> Value {
    unknown_for(Some(owner.then(PathStep::Attribute(name.into()))), ty)
}

fn unknown_for(symbol: Option<Symbol>, ty: Type) -> Value {
    Unknown { symbol, ..Unknown::of(ty) }.into()
}

/// An unknown that is not null, and that carries the parts of it that are known.
fn partly_known(ty: Type, symbol: Symbol, known_parts: Value) -> Value {
    let unknown = Unknown { not_null: true, symbol: Some(symbol), attributes: Some(known_parts), ..Unknown::of(ty) };
    Value::from(unknown).marked(Marks::UNSEEN)
}

/// A written value after a provider has had it: a number may be a string, a list a set, and a block has more fields.
/// The value is at `step` within `owner`.
fn after_provider(value: &Value, owner: &Symbol, step: PathStep) -> Value {
    match &value.kind {
        Kind::Unknown(unknown) if !unknown.ty.is_primitive() => {
            unknown_for(unknown.symbol.clone(), Type::Dynamic).within(value)
        }
        Kind::Unknown(unknown) if unknown.ty == Type::String => value.clone(),
        Kind::Bool(_) | Kind::Number(_) | Kind::String(_) | Kind::Unknown(_) => value.clone().marked(Marks::INEXACT),
        Kind::Null(_) | Kind::Set(_) => {
            unknown_for(Some(owner.then(step)), Type::Dynamic).within(value).marked(Marks::UNSEEN)
        }
        Kind::List(_) | Kind::Tuple(_) | Kind::Map(_) | Kind::Object(_) => {
            collection_after_provider(value, owner.then(step))
        }
    }
}

fn collection_after_provider(collection: &Value, symbol: Symbol) -> Value {
    let parts = collection.parts().enumerate();
    let parts = parts.map(|(position, part)| after_provider(part, &symbol, collection.step_to(position)));
    let known_parts = match collection.as_entries() {
        Some(entries) => Value::object(entries.iter().map(|(key, _)| key.clone()).zip(parts)),
        None => Value::tuple(parts),
    };
    partly_known(Type::Dynamic, symbol, known_parts).within(collection)
}
