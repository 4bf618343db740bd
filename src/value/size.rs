//! How large a value or a type is when written out. Parts are shared, so it may be far larger than its memory.

use std::iter::Sum;

use crate::limits::{self, Limit};
use crate::meter;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Size {
    /// Roughly.
    pub bytes: u32,
    /// At any depth.
    pub elements: u32,
    pub depth: u16,
}

impl Size {
    pub fn of_text(length: usize) -> Size {
        Size { bytes: u32::try_from(length).unwrap_or(u32::MAX).saturating_add(2), ..Size::default() }
    }

    /// As an element of a collection.
    pub(super) fn as_element(self) -> Size {
        Size { elements: self.elements.saturating_add(1), depth: self.depth.saturating_add(1), ..self }
    }

    pub(super) fn beside(self, other: Size) -> Size {
        Size {
            bytes: self.bytes.saturating_add(other.bytes),
            elements: self.elements.saturating_add(other.elements),
            depth: self.depth.max(other.depth),
        }
    }

    /// With a line for each element, indented by its depth.
    pub fn laid_out(self) -> Size {
        Size { bytes: self.bytes.saturating_add(self.elements.saturating_mul(self.depth.into())), depth: 0, ..self }
    }

    /// A policy may hold all the resources of a plan in one value.
    pub fn check(self) -> Result<(), Limit> {
        let plan_bytes = meter::plan_bytes();
        match self {
            _ if usize::from(self.depth) > limits::NESTING => Err(Limit::Nesting),
            _ if self.bytes as usize > limits::VALUE_BYTES + plan_bytes => Err(Limit::Size),
            _ if self.elements as usize > limits::ELEMENTS + plan_bytes / 16 => Err(Limit::Elements),
            _ => Ok(()),
        }
    }
}

impl Sum for Size {
    fn sum<I: Iterator<Item = Size>>(sizes: I) -> Size {
        sizes.fold(Size::default(), Size::beside)
    }
}
