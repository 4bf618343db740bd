//! Text that a function builds, kept within the limit on a value's size.

use super::{Outcome, room_for};
use crate::limits::{self, Limit};
use crate::meter;
use crate::value::Value;

/// Call it before allocating a result of this size.
pub fn check_size(bytes: usize) -> Outcome<()> {
    if bytes > limits::VALUE_BYTES { Err(Limit::Size.into()) } else { Ok(meter::afford(1)?) }
}

/// Call it before decoding JSON or YAML, whose values take many times the memory of their text.
pub fn check_document(text: &str, steps_per_byte: usize) -> Outcome<()> {
    meter::spend(text.len().saturating_mul(steps_per_byte));
    room_for(text.bytes().filter(|byte| matches!(byte, b',' | b'[' | b'{')).count())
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
        meter::spend(count / 4);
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

#[cfg(test)]
mod tests {
    use crate::eval::functions::find;
    use crate::value::Value;

    #[test]
    fn a_small_argument_cannot_make_a_huge_result() {
        let doubling = |level: usize| format!("- &a{level} [*a{0}, *a{0}]\n", level - 1);
        let aliases = "- &a0 x\n".to_owned() + &(1..60).map(doubling).collect::<String>();
        let calls: [(&str, &[&str]); 6] = [
            ("format", &["%999999999s", "a"]),
            ("format", &["%.999999999f", "1"]),
            ("indent", &["999999999", "a\nb"]),
            ("yamldecode", &[&aliases]),
            ("yamldecode", &[&"[".repeat(5000)]),
            ("jsondecode", &[&("[".repeat(5000) + &"]".repeat(5000))]),
        ];
        for (name, texts) in calls {
            let _budget = crate::meter::Budget::open();
            let arguments: Vec<Value> = texts.iter().copied().map(Value::string).collect();
            assert!(find(name).unwrap().call(&arguments).unwrap_err().fatal, "{name}");
        }
    }
}
