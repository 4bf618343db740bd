//! Describing the user's policies as the built-in rules are described.

use super::Policies;
use crate::failure::Failure;
use crate::policy::{Policy, refuse_faulty};
use crate::rules::description::Description;
use crate::source::Sources;
use crate::syntax::ExprKind;

impl Policies<'_> {
    /// It does not matter whether their inputs have values.
    pub fn descriptions(&self) -> Result<Vec<Description>, Failure> {
        refuse_faulty(&self.selections).map_err(|faults| self.failure(&faults))?;
        Ok(self.all().map(|policy| describe(policy, &self.files.sources)).collect())
    }
}

fn describe(policy: &Policy, sources: &Sources) -> Description {
    let block = &policy.block;
    let summary = match (literal_text(policy, "description").and_then(|text| text.lines().next()), &block.labels[..]) {
        (Some(first_line), _) => first_line.to_string(),
        (None, [pattern, _]) => format!("a {} for {}", block.kind.text, pattern.text),
        (None, _) => format!("a {}", block.kind.text),
    };
    let mut why = literal_text(policy, "help").unwrap_or_default().to_string();
    if let Some(file) = sources.find(block.header()) {
        let (line, _) = file.position(block.header());
        why += &format!("\n\nIt is declared at {}:{line}.", file.name);
    }
    Description {
        id: policy.rule.to_string(),
        level: policy.literal_level().map(|level| level.severity()),
        summary,
        why: why.trim().into(),
        ..Description::default()
    }
}

/// The text of an argument. A computed one comes out empty, since it needs something to be applied to.
fn literal_text<'a>(policy: &'a Policy, argument: &str) -> Option<&'a str> {
    match &policy.block.body.expr(argument)?.kind {
        ExprKind::String(text) => Some(text),
        _ => Some(""),
    }
}
