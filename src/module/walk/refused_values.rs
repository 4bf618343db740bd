//! Checking strings, numbers and keys against what a provider demands of them, and saying what is wrong.

use super::provider_checks::{Refusal, Timing};
use super::visit::Visit;
use crate::finding::Finding;
use crate::knowledge::Check;
use crate::meter;
use crate::rules::terraform;
use crate::schema;
use crate::secrets::conceal;
use crate::source::{Fault, Span, Str};
use crate::suggest::Respelling;
use crate::value::{Kind, Marks, Value};

/// A message does not quote a longer text.
const LONGEST_QUOTED: usize = 100;

/// Which part of an attribute a value is.
#[derive(Clone, Copy)]
enum Part {
    Whole,
    Element,
    Key,
}

impl Visit<'_> {
    /// Checks the value of an attribute, or each of its elements and keys. `code` tells where it is set.
    pub fn check_values(
        &self,
        name: &str,
        value: &Value,
        declared: &schema::Attribute,
        code: impl Fn() -> Span,
        timing: Timing,
    ) {
        let check_part = |part: Part, value: &Value, check: &Check| {
            if let Some(text) = text_of(value)
                && !(text.is_empty() && self.awaits_caller())
                && let Some(broken) = check.broken_by(&text)
            {
                let refused = RefusedValue { name, part, value, text: &text, check, broken };
                self.report_refusal(self.refusal_of(&refused, code()), timing);
            }
        };
        if let Some(check) = &declared.check {
            check_part(Part::Whole, value, check);
            for element in value.parts() {
                check_part(Part::Element, &element.clone().within(value), check);
            }
        }
        if let Some(check) = &declared.key_check {
            // A provider does not see an entry whose value is null.
            for (key, element) in value.as_entries().unwrap_or_default() {
                if !element.is_null() {
                    // A key has no origin of its own. That of its value is on its line, if both are written out.
                    let origin = if value.origin.contains(element.origin) { element.origin } else { value.origin };
                    check_part(Part::Key, &Value::string(key.clone()).at(origin).within(value), check);
                }
            }
        }
    }

    fn refusal_of(&self, refused: &RefusedValue, code: Span) -> Refusal<'_> {
        let RefusedValue { name, value, text, .. } = *refused;
        let is_hidden = conceal(name, value).marks.intersects(Marks::HIDDEN);
        let mut fault = Fault::new(code, refused.message(is_hidden));
        if !is_hidden && let Some(respelling) = self.value_that_was_meant(refused) {
            // A computed value has the origin of an operand, where the fix would not belong.
            let literal = if self.is_literal(value.origin, text) { value.origin } else { Span::NONE };
            fault = fault.suggest_at(literal, Some(respelling));
        }
        // Different values are different faults, but how many there are would say something of a secret.
        let wording = if is_hidden { name.to_string() } else { format!("{name} {text}") };
        let finding = Finding::from_fault(terraform::VALUE, fault);
        Refusal { finding, origin: value.origin, wording, doubt: self.doubts.of_rules }
    }

    fn value_that_was_meant(&self, refused: &RefusedValue) -> Option<Respelling> {
        let allowed = refused.broken.named_values().into_iter().filter(|value| !value.is_empty());
        let respelling = self.evaluation.speller.respelling(refused.text, allowed)?;
        // One number is no misspelling of another, and nor is `python3.19` of `python3.10`.
        let without_digits = |text: &str| text.replace(|character: char| character.is_ascii_digit(), "");
        let is_other_number =
            refused.text.parse::<f64>().is_ok() || without_digits(refused.text) == without_digits(&respelling.meant);
        if !is_other_number && refused.check.accepts(&respelling.meant) { Some(respelling) } else { None }
    }

    /// True if the source at this span is exactly this text in quotes.
    fn is_literal(&self, span: Span, text: &str) -> bool {
        self.evaluation.sources().find(span).is_some_and(|source| source.slice(span) == format!("\"{text}\""))
    }
}

/// A string, or a number as Terraform would convert it to one. `None` unless it is exactly known.
fn text_of(value: &Value) -> Option<Str> {
    let text = match &value.kind {
        _ if value.marks.contains(Marks::INEXACT) => return None,
        Kind::String(text) => text.clone(),
        Kind::Number(number) => number.to_string().into(),
        _ => return None,
    };
    meter::spend(meter::EXPRESSION);
    meter::spend_on_bytes(text.len());
    Some(text)
}

struct RefusedValue<'a> {
    /// Of the attribute.
    name: &'a str,
    part: Part,
    value: &'a Value,
    text: &'a str,
    check: &'a Check,
    /// The part of the check that it fails.
    broken: &'a Check,
}

impl RefusedValue<'_> {
    fn message(&self, is_hidden: bool) -> String {
        let RefusedValue { name, text, broken, .. } = *self;
        let (subject, pronoun) = match self.part {
            Part::Whole => (name.to_string(), ""),
            Part::Element => (format!("each element of {name}"), "one "),
            Part::Key => (format!("each key of {name}"), "one "),
        };
        // The wording of a limit on bytes would tell whether a secret is in ASCII.
        let demand = broken.demand(if is_hidden && matches!(broken, Check::MostBytes(_)) { "" } else { text });
        let fact = match broken {
            _ if is_hidden => None,
            Check::LeastBytes(1) => None,
            Check::MostBytes(_) => Some(format!("has {}", text.len())),
            Check::MostCharacters(_) => Some(format!("has {}", text.chars().count())),
            _ if self.value.as_number().is_some() && text.len() <= LONGEST_QUOTED => Some(format!("is {text}")),
            _ if text.len() > LONGEST_QUOTED || text.contains(['\n', '"', '\\']) => None,
            _ => Some(format!("is \"{text}\"")),
        };
        match fact {
            Some(fact) => format!("{subject} must {demand}, but {pronoun}{fact}"),
            None => format!("{subject} must {demand}"),
        }
    }
}
