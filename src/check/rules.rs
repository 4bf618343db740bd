//! The user's policies, described as the built-in rules are.

use super::{Failure, Workspace};
use crate::policy::{Policy, level_named};
use crate::rules::description::Description;
use crate::syntax::ExprKind;

impl Workspace<'_> {
    pub async fn policy_rules(&self) -> Result<Vec<Description>, Failure> {
        let policies = self.policies(&[]).await?;
        Ok(policies.declared()?.map(|policy| self.describe(policy)).collect())
    }

    /// From what is written out, since a policy's expressions need something to be applied to.
    fn describe(&self, policy: &Policy) -> Description {
        let (block, header) = (&policy.block, policy.block.header());
        let text =
            |name| block.body.expr(name).map(|expr| if let ExprKind::String(text) = &expr.kind { text } else { "" });
        let place = self.files.sources.find(header).map(|file| format!("{}:{}", file.name, file.position(header).0));
        let subject = match &block.labels[..] {
            [pattern, _] => format!("a {} for {}", block.kind.text, pattern.text),
            _ => format!("a {}", block.kind.text),
        };
        let why = format!("{}\n\nIt is declared at {}.", text("help").unwrap_or_default(), place.unwrap_or_default());
        Description {
            id: policy.rule.to_string(),
            level: level_named(text("enforcement_level").unwrap_or("mandatory")),
            summary: text("description").and_then(|text| text.lines().next()).map_or(subject, String::from),
            why: why.trim().into(),
            ..Description::default()
        }
    }
}
