//! The name of an item within its module.

use std::fmt;

use crate::source::Str;

/// The kinds of item. Each has names of its own, so `var.a` and `local.a` do not clash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    Variable,
    Local,
    Output,
    Resource,
    Data,
    Ephemeral,
    Action,
    Call,
    Provider,
    Check,
}

/// It is displayed as it is in an address, such as `var.size` or `data.aws_ami.base`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    pub space: Space,
    /// A resource's type or a provider's local name. It is empty for any other item.
    pub kind: Str,
    /// For a provider this is its alias, which may be empty.
    pub name: Str,
}

impl Key {
    /// The key of an item that has no `kind`.
    pub fn new(space: Space, name: &Str) -> Key {
        Key { space, kind: Str::default(), name: name.clone() }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let prefix = match self.space {
            Space::Variable => "var.",
            Space::Local => "local.",
            Space::Output => "output.",
            Space::Resource => "",
            Space::Data => "data.",
            Space::Ephemeral => "ephemeral.",
            Space::Action => "action.",
            Space::Call => "module.",
            Space::Provider => "provider.",
            Space::Check => "check.",
        };
        let dot = if self.kind.is_empty() || self.name.is_empty() { "" } else { "." };
        write!(f, "{prefix}{}{dot}{}", self.kind, self.name)
    }
}
