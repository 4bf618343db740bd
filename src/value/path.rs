//! Paths into a value.

use std::fmt;

use super::{Kind, Value};
use crate::source::{Span, Str};

/// The way from a value to one of its parts, written as in `[1].name`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Path(pub Vec<PathStep>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PathStep {
    Attribute(Str),
    Key(Str),
    Index(usize),
}

impl Path {
    pub fn first_attribute(&self) -> Option<&Str> {
        self.0.iter().find_map(|step| match step {
            PathStep::Attribute(name) => Some(name),
            PathStep::Key(_) | PathStep::Index(_) => None,
        })
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|step| step.fmt(f))
    }
}

impl fmt::Display for PathStep {
    /// Keys are quoted as in Terraform's addresses.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            PathStep::Attribute(name) => write!(f, ".{name}"),
            PathStep::Index(index) => write!(f, "[{index}]"),
            PathStep::Key(key) => {
                f.write_str("[\"")?;
                for c in key.replace("${", "$${").replace("%{", "%%{").chars() {
                    match c {
                        '"' | '\\' | '\n' | '\r' | '\t' => write!(f, "{}", c.escape_default()),
                        _ if c.is_control() || c.is_whitespace() && c != ' ' => write!(f, "\\u{:04x}", c as u32),
                        _ => write!(f, "{c}"),
                    }?;
                }
                f.write_str("\"]")
            }
        }
    }
}

impl Value {
    pub fn part(&self, step: &PathStep) -> Option<&Value> {
        match step {
            PathStep::Attribute(name) | PathStep::Key(name) => self.get(name),
            PathStep::Index(at) => self.as_items()?.get(*at),
        }
    }

    /// This value, and then each part on the way along a path, as far as there is one.
    pub fn along<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = &'a Value> {
        let mut steps = path.0.iter();
        std::iter::successors(Some(self), move |value| value.part(steps.next()?))
    }

    /// The step to the part at this position among `parts`.
    pub fn step_to(&self, position: usize) -> PathStep {
        match (&self.kind, self.as_entries().and_then(|entries| entries.get(position))) {
            (Kind::Object(_), Some((name, _))) if crate::syntax::is_identifier(name) => {
                PathStep::Attribute(name.clone())
            }
            (_, Some((key, _))) => PathStep::Key(key.clone()),
            (_, None) => PathStep::Index(position),
        }
    }

    /// The way to the outermost part that has this origin. Elements of a set have no address, so it ends at the set.
    pub fn path_to(&self, origin: Span) -> Option<Path> {
        if self.origin == origin {
            return Some(Path::default());
        }
        let (position, mut path) = self.parts().enumerate().find_map(|(at, part)| Some((at, part.path_to(origin)?)))?;
        match self.kind {
            Kind::Set(_) => path.0.clear(),
            _ => path.0.insert(0, self.step_to(position)),
        }
        Some(path)
    }
}
