//! Converting a value to meet a type constraint, filling in optional attributes on the way.

use std::rc::Rc;

use super::{Field, Kind, Marks, Number, Path, PathStep, Type, Value, shared_type, unify};
use crate::meter;
use crate::source::Span;
use crate::suggest::{Respelling, Speller};

/// One part of a value that does not meet its constraint.
#[derive(Clone, Debug)]
pub struct Mismatch {
    pub path: Path,
    /// The start of the path that may be shown: the keys of a hidden value are part of the secret.
    pub shown: Path,
    pub origin: Span,
    /// What follows the part's name in a sentence: "must be a number, not a list". It never quotes a value.
    pub problem: String,
    pub help: Option<String>,
    /// Present if the part is an object that lacks a required attribute.
    pub missing: Option<Box<MissingAttribute>>,
}

#[derive(Clone, Debug)]
pub struct MissingAttribute {
    /// The mismatches of one object share this.
    pub object: Rc<IncompleteObject>,
    /// A key of the object that may be a misspelling of the attribute.
    pub respelling: Option<Respelling>,
}

#[derive(Debug)]
pub struct IncompleteObject {
    pub value: Value,
    /// The required attributes that it lacks, and that none of its keys seems to be meant for.
    pub fields_to_add: Vec<Field>,
}

impl Mismatch {
    /// The whole sentence, about a value of this name.
    pub fn about(&self, subject: &str) -> String {
        let is_part_hidden = self.shown.0.len() < self.path.0.len();
        let start = if is_part_hidden { "a part of " } else { "" };
        format!("{start}{subject}{} {}", self.shown, self.problem)
    }

    /// With the path shown as far as the marks of the whole value allow.
    pub fn within(self, whole: &Value) -> Mismatch {
        let open = whole.along(&self.path).take_while(|part| !part.marks.intersects(Marks::HIDDEN)).count();
        let steps = self.path.0.iter().enumerate();
        let shown = steps.take_while(|(at, step)| *at < open || !matches!(step, PathStep::Key(_)));
        Mismatch { shown: Path(shown.map(|(_, step)| step.clone()).collect()), ..self }
    }
}

impl Value {
    /// The converted value, or its first mismatch.
    pub fn convert(&self, to: &Type) -> Result<Value, Mismatch> {
        self.convert_all(to).map_err(|mut mismatches| mismatches.swap_remove(0))
    }

    /// The converted value, or every mismatch in it: at least one.
    pub fn convert_all(&self, to: &Type) -> Result<Value, Vec<Mismatch>> {
        let mut conversion = Conversion::default();
        let converted = conversion.value(self, to);
        let mismatches: Vec<_> = conversion.mismatches.into_iter().map(|mismatch| mismatch.within(self)).collect();
        if mismatches.is_empty() { Ok(converted) } else { Err(mismatches) }
    }
}

/// Whether some value of one type converts to the other.
pub fn convertible(from: &Type, to: &Type) -> bool {
    match (from, to) {
        _ if meter::afford(2).is_err() => false,
        (Type::Dynamic, _) | (_, Type::Dynamic) => true,
        _ if from == to => true,
        (Type::String, other) | (other, Type::String) => other.is_primitive(),
        (Type::Tuple(a), Type::Tuple(b)) => {
            a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| convertible(a, b))
        }
        (Type::Object(_), Type::Object(fields)) => fields.iter().all(|field| match from.field(&field.name) {
            Some(given) => convertible(&given.ty, &field.ty),
            None => field.default.is_some(),
        }),
        (Type::Map(element), Type::Object(fields)) => {
            fields.iter().all(|field| field.default.is_some() || convertible(element, &field.ty))
        }
        _ => {
            is_collectable(from, to)
                && element_target(from, to).is_some_and(|to| from.parts().all(|ty| convertible(ty, &to)))
        }
    }
}

fn is_collectable(from: &Type, to: &Type) -> bool {
    to.element().is_some() && (from.is_sequence() && to.is_sequence() || from.is_mapping() && to.is_mapping())
}

/// What each element must become. For `any`, that is the type that the elements have in common.
fn element_target(from: &Type, collection: &Type) -> Option<Type> {
    match collection.element()? {
        Type::Dynamic if from.parts().next().is_some() => {
            let common = unify(from.parts())?;
            let is_vague = common == Type::Dynamic && from.is_sequence() && from.parts().any(|ty| *ty != Type::Dynamic);
            (!is_vague).then_some(common)
        }
        element => Some(element.clone()),
    }
}

/// The type of a converted null or unknown: the constraint, with each `any` taken from the old type.
fn resolved(from: &Type, to: &Type) -> Type {
    match (from, to) {
        (_, Type::Dynamic) => from.clone(),
        (Type::Dynamic, _) => to.concrete(),
        (Type::Tuple(a), Type::Tuple(b)) => Type::tuple(a.iter().zip(b.iter()).map(|(a, b)| resolved(a, b))),
        (_, Type::Object(fields)) => Type::object(fields.iter().map(|field| {
            let given = from.field(&field.name).map(|given| &given.ty).or(from.element());
            Field::required(field.name.clone(), resolved(given.unwrap_or(&Type::Dynamic), &field.ty))
        })),
        _ => match to.element() {
            Some(element) => to.with_element(resolved(&unify(from.parts()).unwrap_or(Type::Dynamic), element)),
            None => to.clone(),
        },
    }
}

/// A required attribute that the object being converted lacks.
struct Absence<'a> {
    mismatch_index: usize,
    field: &'a Field,
    respelling: Option<Respelling>,
}

#[derive(Default)]
struct Conversion {
    path: Path,
    mismatches: Vec<Mismatch>,
    speller: Speller,
}

impl Conversion {
    fn reject(&mut self, value: &Value, problem: String, help: Option<String>) -> Value {
        meter::spend(10 * meter::EXPRESSION + self.path.0.len());
        self.mismatches.push(Mismatch {
            path: self.path.clone(),
            shown: Path::default(),
            origin: value.origin,
            problem,
            help,
            missing: None,
        });
        Value::unknown(Type::Dynamic)
    }

    /// Past a limit. One mismatch is enough to keep the result from being used.
    fn give_up(&mut self, value: &Value) -> Value {
        if self.mismatches.is_empty() { self.reject(value, "is past a limit".into(), None) } else { value.clone() }
    }

    fn wrong_type(&mut self, value: &Value, to: &Type) -> Value {
        let from = value.ty();
        let help = match (&from, to) {
            _ if from.is_primitive() && to.element().is_some_and(Type::is_primitive) && to.is_sequence() => {
                Some("put it in brackets, as in [\"a\"]")
            }
            (Type::Object(_), Type::List(_) | Type::Set(_)) => Some("a list is written in brackets: [] or [{ ... }]"),
            (Type::Tuple(_), Type::Map(_) | Type::Object(_)) => Some("write it in braces: {} or { key = value }"),
            (Type::String | Type::Number, Type::Bool) => Some("write true or false"),
            _ => None,
        };
        let given = match (&from, to) {
            (Type::String, Type::Number | Type::Bool) => "and this text is not one".into(),
            _ if from.describe() == to.describe() => "but one of another shape".into(),
            _ => format!("not {}", from.describe()),
        };
        self.reject(value, format!("must be {}, {given}", to.describe()), help.map(String::from))
    }

    fn part(&mut self, step: PathStep, value: &Value, to: &Type) -> Value {
        self.path.0.push(step);
        let converted = self.value(value, to);
        self.path.0.pop();
        converted
    }

    fn value(&mut self, value: &Value, to: &Type) -> Value {
        let converted = match (&value.kind, to) {
            (_, Type::Dynamic)
            | (Kind::String(_), Type::String)
            | (Kind::Number(_), Type::Number)
            | (Kind::Bool(_), Type::Bool) => return value.clone(),
            _ if meter::afford(meter::EXPRESSION).is_err() => return self.give_up(value),
            (Kind::Number(number), Type::String) => Value::string(smol_str::format_smolstr!("{number}")),
            (Kind::Bool(truth), Type::String) => Value::string(if *truth { "true" } else { "false" }),
            (Kind::String(text), Type::Number) if let Ok(number) = Number::parse(text) => number.into(),
            (Kind::String(text), Type::Bool) if matches!(text.as_str(), "true" | "1") => true.into(),
            (Kind::String(text), Type::Bool) if matches!(text.as_str(), "false" | "0") => false.into(),
            (Kind::Null(_) | Kind::Unknown(_), _) if convertible(&value.ty(), to) => {
                value.retyped(resolved(&value.ty(), to))
            }
            (Kind::Null(_) | Kind::Unknown(_), _) => self.wrong_type(value, to),
            _ if value.ty() == *to => return value.clone(),
            (Kind::Tuple(_), Type::Tuple(types)) => self.tuple(value, types),
            (Kind::Object(_) | Kind::Map(_), Type::Object(_)) => self.object(value, to),
            _ if is_collectable(&value.ty(), to) => self.collection(value, to),
            _ => self.wrong_type(value, to),
        };
        converted.within(value)
    }

    fn tuple(&mut self, value: &Value, types: &[Type]) -> Value {
        let items = value.as_items().unwrap_or_default();
        if items.len() != types.len() {
            return self.reject(value, format!("must have {} elements, not {}", types.len(), items.len()), None);
        }
        Value::tuple(
            items.iter().zip(types).enumerate().map(|(at, (item, ty))| self.part(PathStep::Index(at), item, ty)),
        )
    }

    fn object(&mut self, value: &Value, to: &Type) -> Value {
        let mut pairs = Vec::with_capacity(to.fields().len());
        let mut absences = Vec::new();
        for field in to.fields() {
            let Field { name, ty, default } = field;
            let converted = match (value.get(name), default) {
                (Some(given), Some(default)) if given.is_null() && !default.is_null() => {
                    default.clone().marked(given.marks)
                }
                (Some(given), _) => self.part(PathStep::Attribute(name.clone()), given, ty),
                (None, Some(default)) => default.clone(),
                (None, None) if meter::check().is_err() => return self.give_up(value),
                (None, None) => {
                    let keys = value.as_entries().unwrap_or_default().iter().map(|(key, _)| key.as_str());
                    let misspelt = self.speller.did_you_mean(name, keys.filter(|key| to.field(key).is_none()));
                    let help = misspelt.map(|key| format!("is \"{key}\" a misspelling of it?"));
                    let rejected = self.reject(value, format!("lacks the required attribute \"{name}\""), help);
                    let respelling = misspelt.map(|key| Respelling::new(key, name.clone()));
                    absences.push(Absence { mismatch_index: self.mismatches.len() - 1, field, respelling });
                    rejected
                }
            };
            pairs.push((name.clone(), converted));
        }
        if !absences.is_empty() {
            self.describe_absences(value, absences);
        }
        Value::object(pairs)
    }

    /// Gives the mismatches for an object's missing attributes what their fixes need.
    fn describe_absences(&mut self, value: &Value, absences: Vec<Absence>) {
        let not_misspelt = absences.iter().filter(|absence| absence.respelling.is_none());
        let fields_to_add = not_misspelt.map(|absence| absence.field.clone()).collect();
        let object = Rc::new(IncompleteObject { value: value.clone(), fields_to_add });
        for Absence { mismatch_index, respelling, .. } in absences {
            self.mismatches[mismatch_index].missing =
                Some(Box::new(MissingAttribute { object: object.clone(), respelling }));
        }
    }

    fn collection(&mut self, value: &Value, to: &Type) -> Value {
        let from = value.ty();
        let Some(target) = element_target(&from, to) else { return self.mixed(value) };
        // Terraform does not look into a set whose length it cannot tell.
        let (least, most) = value.length_bounds();
        if least != most && matches!(to, Type::List(_)) && convertible(&from, to) {
            return Value::unknown(Type::list(target.concrete()));
        }
        let faults = self.mismatches.len();
        let mut parts = self.elements(value, value.parts(), &target);
        if self.mismatches.len() > faults || meter::check().is_err() && !self.mismatches.is_empty() {
            return Value::unknown(Type::Dynamic);
        }
        if from.element().is_some() && !convertible(&from, to) {
            return self.wrong_type(value, to);
        }

        let is_tuple_to_list = matches!((&from, to), (Type::Tuple(_), Type::List(_)));
        if to.is_sequence() && !is_tuple_to_list {
            // Terraform makes each null afresh here, which sheds its marks.
            parts.iter_mut().filter(|part| part.is_null()).for_each(|null| null.marks -= Marks::SECRET);
        }

        // Each element has decided its own `any`. Only these two conversions reconcile them.
        let reconciles = is_tuple_to_list || to.is_mapping() && !matches!(target, Type::Tuple(_));
        if reconciles && target.has_dynamic() && target != Type::Dynamic && !parts.is_empty() {
            let Some(common) = unify(&parts.iter().map(Value::ty).collect::<Vec<_>>()) else {
                return self.mixed(value);
            };
            parts = self.elements(value, parts.iter(), &common);
        }
        let Some(element) = shared_type(target.concrete(), &parts) else { return self.mixed(value) };
        match (to, value.as_entries()) {
            (_, Some(entries)) => Value::map(element, entries.iter().map(|(key, _)| key.clone()).zip(parts)),
            (Type::Set(_), _) => Value::set(element, parts),
            _ => Value::list(element, parts),
        }
    }

    fn elements<'a>(&mut self, whole: &Value, parts: impl Iterator<Item = &'a Value>, to: &Type) -> Vec<Value> {
        let step =
            |at: usize| whole.as_entries().map_or(PathStep::Index(at), |entries| PathStep::Key(entries[at].0.clone()));
        parts.enumerate().map(|(at, part)| self.part(step(at), part, to)).collect()
    }

    fn mixed(&mut self, value: &Value) -> Value {
        let mut kinds = value.parts().filter(|part| !part.is_dynamic()).map(|part| part.ty().describe());
        let first = kinds.next().unwrap_or_default();
        let help = kinds.find(|kind| *kind != first).map(|other| format!("one is {first}, and another is {other}"));
        self.reject(value, "must have elements of one type".into(), help)
    }
}
