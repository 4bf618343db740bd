//! Warning of a policy that looks in `meta.source` for a shorthand, which Terraform has expanded by then.

use super::definition::Policy;
use super::namespace::{Meaning, Namespace};
use crate::eval::references;
use crate::finding::Finding;
use crate::inventory::Kind;
use crate::rules::lint;
use crate::source::Span;
use crate::syntax::{Expr, ExprKind};

/// How each shorthand starts, and how its expansion does.
const SHORTHANDS: [(&str, &str); 4] = [
    ("github.com/", "git::https://github.com/"),
    ("bitbucket.org/", "git::https://bitbucket.org/"),
    ("git@", "git::ssh://git@HOST/"),
    ("git::git@", "git::ssh://git@HOST/"),
];

/// These find a text anywhere, and so find a host in its expansion too.
const SEARCHES: [&str; 5] = ["contains_substring", "regex", "regex_match", "regexall", "strcontains"];

impl Namespace {
    pub(super) fn warn_of_shorthands(&mut self) {
        let mut warnings: Vec<Finding> = Vec::new();
        for policy in self.policies.iter().filter(|policy| matches!(policy.kind, Kind::Call | Kind::Module)) {
            for (span, expansion) in self.expressions_beside_source(policy).into_iter().flat_map(shorthands_in) {
                if warnings.iter().all(|earlier| earlier.span != span) {
                    let message = format!("meta.source never starts like this: Terraform makes it \"{expansion}...\"");
                    let help = "write the address in full, or compare it with meta.source_as_written".to_string();
                    warnings.push(Finding::new(lint::POLICY, span, message).help(help));
                }
            }
        }
        self.warnings.append(&mut warnings);
    }

    /// If a policy reads `meta.source`: what decides its verdict, with the inputs and locals that those parts name.
    fn expressions_beside_source<'a>(&'a self, policy: &'a Policy) -> Vec<&'a Expr> {
        let mut own: Vec<&Expr> = policy.locals.iter().map(|local| &local.value).collect();
        own.extend(policy.block.body.expr("filter"));
        for enforce in policy.enforcements() {
            own.extend(["condition", "for_each"].into_iter().filter_map(|name| enforce.body.expr(name)));
        }
        let read: Vec<_> = own.iter().flat_map(|expr| references(expr)).collect();
        if !read.iter().any(|it| it.name == "meta" && it.attribute(0).is_some_and(|key| key == "source")) {
            return Vec::new();
        }
        for reference in read {
            match self.meanings.get(&reference.span.start) {
                Some(&Meaning::Input(at)) => own.extend(self.inputs.all[at].1.body.expr("default")),
                Some(&Meaning::SharedLocal(at)) => own.push(&self.locals.all[at].1),
                _ => {}
            }
        }
        own
    }
}

/// Each text that starts like a shorthand, with the start of its expansion.
fn shorthands_in(expr: &Expr) -> Vec<(Span, &'static str)> {
    let (mut found, mut searched) = (Vec::new(), Vec::new());
    for part in expr.walk() {
        match &part.kind {
            ExprKind::Call(call) if SEARCHES.contains(&call.function()) => {
                searched.extend(call.arguments.iter().map(|argument| argument.span));
            }
            ExprKind::String(text) => {
                // It may be a regular expression.
                let plain = text.trim_start_matches('^').replace('\\', "");
                let finds_host = searched.contains(&part.span) && !text.starts_with('^') && !plain.contains('@');
                if let Some((_, expansion)) = SHORTHANDS.into_iter().find(|(start, _)| plain.starts_with(start))
                    && !finds_host
                {
                    found.push((part.span, expansion));
                }
            }
            _ => {}
        }
    }
    found
}
