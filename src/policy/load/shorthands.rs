//! Warning of a policy that looks in `meta.source` for a shorthand, which Terraform has expanded by then.

use rustc_hash::FxHashSet;

use super::{Meaning, Namespace};
use crate::eval::{Reference, references};
use crate::finding::Finding;
use crate::inventory::Kind;
use crate::policy::Policy;
use crate::rules::lint;
use crate::source::Span;
use crate::syntax::{Expr, ExprKind};

/// A short way to write a module's source.
struct Shorthand {
    start: &'static str,
    /// How the source starts once Terraform has expanded it.
    expanded_start: &'static str,
}

const SHORTHANDS: &[Shorthand] = &[
    Shorthand { start: "github.com/", expanded_start: "git::https://github.com/" },
    Shorthand { start: "bitbucket.org/", expanded_start: "git::https://bitbucket.org/" },
    Shorthand { start: "git@", expanded_start: "git::ssh://git@HOST/" },
    Shorthand { start: "git::git@", expanded_start: "git::ssh://git@HOST/" },
];

/// These find a text anywhere in another, so they find a host's name in the expanded source too.
const SEARCHING_FUNCTIONS: [&str; 5] = ["contains_substring", "regex", "regex_match", "regexall", "strcontains"];

impl Namespace {
    pub(super) fn warn_of_shorthands(&mut self) {
        let mut warnings = Vec::new();
        for policy in &self.policies {
            if matches!(policy.kind, Kind::Call | Kind::Module) {
                for expr in self.expressions_that_may_test_source(policy) {
                    warnings.extend(warnings_for(expr));
                }
            }
        }
        // Several policies may use one local or input.
        let mut warned_spans = FxHashSet::default();
        warnings.retain(|warning| warned_spans.insert(warning.span));
        self.warnings.extend(warnings);
    }

    /// The expressions that decide a policy's verdict, and the top-level locals and inputs' defaults that those name.
    /// There are none unless the policy reads `meta.source`.
    fn expressions_that_may_test_source<'a>(&'a self, policy: &'a Policy) -> Vec<&'a Expr> {
        let mut expressions: Vec<&Expr> = policy.locals.iter().map(|local| &local.value).collect();
        expressions.extend(policy.filter());
        for condition in policy.conditions() {
            expressions.push(condition.expr);
            expressions.extend(condition.for_each);
        }
        let used: Vec<Reference> = expressions.iter().copied().flat_map(references).collect();
        if !used.iter().any(is_meta_source) {
            return Vec::new();
        }
        for reference in used {
            match self.meaning_of(reference) {
                Some(Meaning::Input(index)) => {
                    expressions.extend(self.inputs.all[index].definition.body.expr("default"))
                }
                Some(Meaning::SharedLocal(index)) => expressions.push(&self.locals.all[index].definition),
                Some(Meaning::OwnLocal(_)) | None => {}
            }
        }
        expressions
    }
}

fn is_meta_source(reference: &Reference) -> bool {
    reference.name == "meta" && reference.attribute(0).is_some_and(|key| key == "source")
}

/// A warning for each string in the expression that starts like a shorthand and so can never match.
fn warnings_for(expr: &Expr) -> Vec<Finding> {
    let mut warnings = Vec::new();
    let mut search_arguments = Vec::new();
    for part in expr.walk() {
        match &part.kind {
            ExprKind::Call(call) if SEARCHING_FUNCTIONS.contains(&call.function()) => {
                search_arguments.extend(call.arguments.iter().map(|argument| argument.span));
            }
            ExprKind::String(text) => {
                // The text may be a regular expression.
                let is_anchored = text.starts_with('^');
                let unescaped = text.trim_start_matches('^').replace('\\', "");
                let searches_for_host =
                    search_arguments.contains(&part.span) && !is_anchored && !unescaped.contains('@');
                if !searches_for_host
                    && let Some(shorthand) = SHORTHANDS.iter().find(|shorthand| unescaped.starts_with(shorthand.start))
                {
                    warnings.push(warning(part.span, shorthand));
                }
            }
            _ => {}
        }
    }
    warnings
}

fn warning(span: Span, shorthand: &Shorthand) -> Finding {
    let message = format!("meta.source never starts like this: Terraform makes it \"{}...\"", shorthand.expanded_start);
    let help = "write the address in full, or compare it with meta.source_as_written".to_string();
    Finding::new(lint::POLICY, span, message).help(help)
}
