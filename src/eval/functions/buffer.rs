//! Text that a function builds, kept within the limit on a value's size.

use super::{CallError, Outcome};
use crate::limits;
use crate::value::Value;

/// Call it before allocating a result of this size.
pub fn check_size(bytes: usize) -> Outcome<()> {
    if bytes > limits::VALUE_BYTES { Err(too_large()) } else { Ok(()) }
}

pub fn too_large() -> CallError {
    CallError::limit("the result is past the limit on a value's size")
}

#[derive(Default)]
pub struct Buffer(String);

impl Buffer {
    pub fn push(&mut self, text: &str) -> Outcome<()> {
        check_size(self.0.len().saturating_add(text.len()))?;
        self.0.push_str(text);
        Ok(())
    }

    pub fn repeat(&mut self, character: char, count: usize) -> Outcome<()> {
        check_size(self.0.len().saturating_add(count.saturating_mul(character.len_utf8())))?;
        self.0.extend(std::iter::repeat_n(character, count));
        Ok(())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<Buffer> for Value {
    fn from(buffer: Buffer) -> Value {
        Value::string(buffer.0)
    }
}
