//! What is certain to be in a collection whose whole is not known. Terraform keeps no such notes, so only a policy
//! may draw conclusions from them.

use super::{Marks, Type, Unknown, Value};

#[derive(Clone, Debug)]
pub struct Members {
    /// A known collection of the elements or entries that are certain to be there. They may have unknown parts.
    pub certain: Value,
    /// How many of the elements are certain to come first, in this order.
    pub in_place: usize,
}

impl Members {
    /// The members of the same collection once it has another type.
    pub(super) fn converted(&self, ty: &Type) -> Option<Members> {
        ty.element()?;
        let in_place = if matches!(ty, Type::Set(_)) { 0 } else { self.in_place };
        let is_untyped = ty.element() == Some(&Type::Dynamic) && !matches!(ty, Type::Set(_));
        let certain = if is_untyped { self.certain.clone() } else { self.certain.convert(ty).ok()? };
        certain.is_known().then_some(Members { certain, in_place })
    }
}

impl Value {
    /// An unknown list that starts with these elements.
    pub fn list_starting_with(first: Value) -> Value {
        let in_place = first.parts().count();
        Value::unknown(Type::list(Type::Dynamic)).not_null().with_members(first, in_place)
    }

    /// A block as written, for a reader who takes what it leaves out to be unknown.
    pub fn with_unknown_rest(&self) -> Value {
        let whole = Value::from(Unknown { not_null: true, ..Unknown::of(Type::Dynamic) });
        let entries = self.as_entries().unwrap_or_default().iter();
        let certain = Value::block(entries.filter(|(_, part)| !self.has_assumed_default(part)).cloned());
        whole.within(self).with_members(certain.within(self), 0)
    }

    /// True if this is a block, and the part of it is a default that may differ in the release that runs.
    pub fn has_assumed_default(&self, part: &Value) -> bool {
        part.marks.contains(Marks::ASSUMED) && self.is_open()
    }

    /// Stands for an object of a JSON file, which may be a map or a list of one block. How it is read tells which.
    pub fn block_or_map(block: Value) -> Value {
        let attributes = Some(block.clone());
        Value::from(Unknown { not_null: true, attributes, is_block_or_map: true, ..Unknown::of(Type::Dynamic) })
            .within(&block)
    }

    pub fn as_block_or_map(&self) -> Option<Value> {
        let unknown = self.as_unknown().filter(|unknown| unknown.is_block_or_map)?;
        Some(unknown.attributes.clone()?.within(self))
    }

    /// Notes what an unknown is certain to hold. A known value stays as it is.
    pub fn with_members(self, certain: Value, in_place: usize) -> Value {
        match self.as_unknown() {
            Some(unknown) if certain.parts().next().is_some() => {
                Value::from(Unknown { members: Some(Members { certain, in_place }), ..unknown.clone() }).within(&self)
            }
            _ => self,
        }
    }

    /// What an unknown collection is certain to hold, with the marks of the whole.
    pub fn members(&self) -> Option<Members> {
        let unknown = self.as_unknown()?;
        let Members { certain, in_place } = match (&unknown.members, &unknown.attributes) {
            _ if unknown.is_block_or_map => Members { certain: Value::object([]), in_place: 0 },
            (Some(members), _) => members.clone(),
            (None, Some(written)) if written.parts().next().is_some() => {
                Members { certain: written.clone(), in_place: written.as_items().map_or(0, <[Value]>::len) }
            }
            _ => return None,
        };
        let marks = self.marks - Marks::UNSEEN - Marks::EXCUSED;
        let origin = certain.origin.or(self.origin);
        Some(Members { certain: certain.marked(marks).at(origin), in_place })
    }

    /// A known value itself, or what an unknown is certain to hold.
    pub fn certain_part(&self) -> Option<Value> {
        if self.is_known() { Some(self.clone()) } else { self.members().map(|members| members.certain) }
    }

    /// As `pairs`, for the members of an unknown. The key of an element whose place is not certain is unknown.
    pub fn member_pairs(&self) -> Vec<(Value, Value)> {
        let Some(Members { certain, in_place }) = self.members() else { return Vec::new() };
        let mut pairs = Vec::new();
        for (at, (key, member)) in certain.pairs().enumerate() {
            let has_key = at < in_place || certain.as_entries().is_some();
            let key = if has_key { key.within(&certain) } else { Value::unknown(Type::Dynamic) };
            pairs.push((key, member.clone().within(&certain)));
        }
        pairs
    }

    /// The same unknown, with a change to whatever it is certain to hold.
    pub fn map_members(&self, mut change: impl FnMut(&Value) -> Value) -> Value {
        let Some(unknown) = self.as_unknown().filter(|it| it.members.is_some() || it.attributes.is_some()) else {
            return self.clone();
        };
        let attributes = unknown.attributes.as_ref().map(&mut change);
        let members = unknown.members.as_ref().map(|old| Members { certain: change(&old.certain), ..*old });
        Value::from(Unknown { attributes, members, ..unknown.clone() }).within(self)
    }
}
