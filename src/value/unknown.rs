//! Values that are not known yet, and what is known about them all the same.

use std::fmt;
use std::rc::Rc;

use super::{Kind, Marks, Members, Number, PathStep, Type, Value};
use crate::address::Address;
use crate::meter;
use crate::source::Str;

#[derive(Clone, Debug)]
pub struct Unknown {
    pub ty: Type,
    pub not_null: bool,
    /// These hold if it is not null.
    pub bounds: Bounds,
    pub symbol: Option<Symbol>,
    /// For a block with no schema: the attributes that the source sets. It may have any others.
    /// For a list: its first elements. For a string: what a message shows in its place.
    pub attributes: Option<Value>,
    pub members: Option<Members>,
    /// It is either a map of `attributes`, or a list of one block that sets them.
    pub is_block_or_map: bool,
}

#[derive(Clone, Debug, Default)]
pub enum Bounds {
    #[default]
    None,
    /// How a string starts.
    Prefix(Str),
    /// In a policy: how a string starts, and other texts that it holds somewhere.
    Pieces(Str, Rc<[Str]>),
    /// The least and the greatest that a number can be.
    Range(Option<Number>, Option<Number>),
    /// The least and the most elements of a collection.
    Length(usize, usize),
}

/// What an unknown stands for: a path, such as `.id`, in a resource instance.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Symbol {
    pub instance: Address,
    pub path: Str,
    /// Policies compare unknowns by their symbols. Terraform does not.
    pub is_comparable: bool,
}

impl Symbol {
    pub fn then(&self, step: PathStep) -> Symbol {
        meter::spend(meter::EXPRESSION + self.path.len() / 8);
        let path = match step {
            // A plan has many unknown attributes, and formatting is slow.
            PathStep::Attribute(name) => Str::from_iter([self.path.as_str(), ".", name.as_str()]),
            other => smol_str::format_smolstr!("{}{other}", self.path),
        };
        Symbol { instance: self.instance.clone(), path, is_comparable: self.is_comparable }
    }

    /// Whether it tells one managed instance from all others. A data source may describe any of them.
    pub fn is_identity(&self) -> bool {
        matches!(self.path.as_str(), ".id" | ".arn") && !self.instance.is_data() && !self.instance.is_ephemeral()
    }

    pub fn resource_type(&self) -> &str {
        self.instance.first_name().unwrap_or_default()
    }

    /// Whether two identities may be equal although their instances differ. A resource that configures another often
    /// takes that one's id, and its type starts with that one's, as `aws_sqs_queue_policy` does with `aws_sqs_queue`.
    pub fn may_share_id_with(&self, other: &Symbol) -> bool {
        let (own_type, other_type) = (self.resource_type(), other.resource_type());
        let extends = |long: &str, short: &str| long.strip_prefix(short).is_some_and(|rest| rest.starts_with('_'));
        self.path == ".id" && extends(own_type, other_type) || other.path == ".id" && extends(other_type, own_type)
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", self.instance, self.path)
    }
}

impl Unknown {
    pub fn of(ty: Type) -> Unknown {
        Unknown {
            ty,
            not_null: false,
            bounds: Bounds::None,
            symbol: None,
            attributes: None,
            members: None,
            is_block_or_map: false,
        }
    }

    pub fn prefix(&self) -> &str {
        if let Bounds::Prefix(prefix) | Bounds::Pieces(prefix, _) = &self.bounds { prefix } else { "" }
    }

    /// The texts that a string is certain to hold.
    pub fn pieces(&self) -> impl Iterator<Item = &str> {
        let pieces = if let Bounds::Pieces(_, pieces) = &self.bounds { &pieces[..] } else { &[] };
        std::iter::once(self.prefix()).chain(pieces.iter().map(Str::as_str))
    }

    pub(super) fn length_bounds(&self) -> (usize, usize) {
        match (&self.bounds, &self.ty) {
            (Bounds::Length(least, most), _) => (*least, *most),
            (_, Type::Tuple(types)) => (types.len(), types.len()),
            (_, Type::Object(fields)) => (fields.len(), fields.len()),
            _ => (0, usize::MAX),
        }
    }

    /// Whether it is certain never to become this known value.
    pub(super) fn excludes(&self, value: &Value) -> bool {
        if value.is_null() {
            return self.not_null;
        }
        let is_identity = self.symbol.as_ref().is_some_and(|symbol| symbol.is_comparable && symbol.is_identity());
        if is_identity && value.as_str().is_some_and(|text| text.is_empty()) {
            return true;
        }
        if !value.ty().conforms_to(&self.ty) && !value.summary().has_unknown_type {
            return true;
        }
        match (&self.bounds, &value.kind) {
            (Bounds::Prefix(prefix), Kind::String(text)) => !text.starts_with(prefix.as_str()),
            (Bounds::Pieces(prefix, pieces), Kind::String(text)) => {
                !text.starts_with(prefix.as_str()) || pieces.iter().any(|piece| !text.contains(piece.as_str()))
            }
            (Bounds::Range(low, high), Kind::Number(number)) => {
                low.as_ref().is_some_and(|low| number.compare(low).is_lt())
                    || high.as_ref().is_some_and(|high| number.compare(high).is_gt())
            }
            (Bounds::Length(least, most), _) => value.length_bounds().1 < *least || value.length_bounds().0 > *most,
            _ => false,
        }
    }
}

impl From<Unknown> for Value {
    /// Bounds that leave one possibility give a known value.
    fn from(unknown: Unknown) -> Value {
        let element = || unknown.ty.element_or_any();
        let unknowns = |count| std::iter::repeat_n(Value::unknown(element()), count);
        match (unknown.not_null, &unknown.bounds, &unknown.ty) {
            (true, Bounds::Range(Some(low), Some(high)), _) if low == high => low.clone().into(),
            (true, Bounds::Length(0, 0), Type::Map(_)) => Value::map(element(), []),
            (true, &Bounds::Length(a, b @ (0 | 1)), Type::Set(_)) if a == b => Value::set(element(), unknowns(a)),
            (true, &Bounds::Length(a, b), Type::List(_)) if a == b => Value::list(element(), unknowns(a)),
            _ => Value::new(Kind::Unknown(Rc::new(unknown))),
        }
    }
}

impl Value {
    pub fn unknown(ty: Type) -> Value {
        Value::new(Kind::Unknown(Rc::new(Unknown::of(ty))))
    }

    /// Stands in for a value whose fault or absence has been reported. No finding follows from it.
    pub fn excused(ty: Type) -> Value {
        Value::unseen(ty).marked(Marks::EXCUSED)
    }

    /// Stands in for what we cannot see or cannot compute. No error follows from it.
    pub fn unseen(ty: Type) -> Value {
        Value::unknown(ty).marked(Marks::UNSEEN)
    }

    /// Notes that an unknown will not be null. Terraform keeps no such notes on an unknown of no type.
    pub fn not_null(self) -> Value {
        self.refined(|unknown| unknown.not_null = true)
    }

    pub fn bounded(self, bounds: Bounds) -> Value {
        self.refined(|unknown| unknown.bounds = bounds)
    }

    /// Notes how an unknown string starts. The last character is left out unless it is plain punctuation,
    /// since what follows could combine with it.
    pub fn prefixed(self, prefix: &str) -> Value {
        use unicode_segmentation::UnicodeSegmentation;
        let prefix = super::normalize(prefix.into());
        let last = prefix.graphemes(true).next_back().unwrap_or_default();
        let ends_a_character = last.len() == 1 && "-_:;/\\,.(){}[]|?!~ \t@#$%^&*+\"'".contains(last);
        self.bounded(Bounds::Prefix(prefix[..prefix.len() - if ends_a_character { 0 } else { last.len() }].into()))
    }

    /// Notes texts that an unknown string holds somewhere.
    pub fn holding(self, pieces: Vec<Str>) -> Value {
        self.refined(|unknown| unknown.bounds = Bounds::Pieces(unknown.prefix().into(), pieces.into()))
    }

    fn refined(self, refine: impl FnOnce(&mut Unknown)) -> Value {
        match self.as_unknown() {
            Some(unknown) if unknown.ty != Type::Dynamic => {
                let mut unknown = unknown.clone();
                refine(&mut unknown);
                Value::from(unknown).within(&self)
            }
            _ => self,
        }
    }

    /// A null or unknown, as one of another type. An unknown keeps what still holds of it.
    pub(super) fn retyped(&self, ty: Type) -> Value {
        let Some(old) = self.as_unknown() else { return Value::null(ty).within(self) };
        let (least, most) = old.length_bounds();
        let bounds = match &ty {
            _ if ty == old.ty => old.bounds.clone(),
            _ if old.ty == Type::Dynamic => Bounds::None,
            Type::Set(_) => Bounds::Length(least.min(1), most),
            Type::List(_) | Type::Map(_) => Bounds::Length(least, most),
            _ => Bounds::None,
        };
        let members =
            old.members.as_ref().and_then(|it| if ty == old.ty { Some(it.clone()) } else { it.converted(&ty) });
        Value::from(Unknown { ty, bounds, members, ..old.clone() }).within(self)
    }

    /// An unknown as one of this type, with nothing noted but what it stands for. A known value stays as it is.
    pub fn unrefined(&self, ty: Type) -> Value {
        let Some(old) = self.as_unknown() else { return self.clone() };
        let attributes = old.attributes.clone().filter(|_| ty == old.ty);
        Value::from(Unknown { symbol: old.symbol.clone(), attributes, ..Unknown::of(ty) }).within(self)
    }

    pub fn comparable_symbol(&self) -> Option<&Symbol> {
        self.as_unknown()?.symbol.as_ref().filter(|symbol| symbol.is_comparable)
    }

    pub fn is_never_null(&self) -> bool {
        self.as_unknown().map_or(!self.is_null(), |unknown| unknown.not_null)
    }

    /// The bounds on length that an unknown computed from this collection may take over. Terraform takes none from
    /// a null, or from a set whose unknowns may coincide.
    pub fn inherited_length(&self) -> (usize, usize) {
        let (least, most) = self.length_bounds();
        if self.is_null() || self.is_known() && least != most { (0, usize::MAX) } else { (least, most) }
    }

    /// The least and the greatest that a number can be, where there is a bound.
    pub fn number_bounds(&self) -> (Option<&Number>, Option<&Number>) {
        match self.as_unknown().map(|unknown| &unknown.bounds) {
            Some(Bounds::Range(low, high)) => (low.as_ref(), high.as_ref()),
            _ => (self.as_number(), self.as_number()),
        }
    }
}
