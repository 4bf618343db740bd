//! Patterns for rules, addresses and names. `*` stands for any text. Every other character stands for itself.

use crate::address::Address;
use crate::policy::wildcard_match;
use crate::rules::{POLICY_PREFIX, Rule};
use crate::source::{Fault, Span};
use crate::suggest::suggestion;

#[derive(Clone, Debug)]
pub struct Pattern(String);

impl Pattern {
    pub fn new(text: &str) -> Pattern {
        Pattern(text.into())
    }

    /// The one text that it matches, if it has no `*`.
    pub fn as_plain_text(&self) -> Option<&str> {
        if self.0.contains('*') { None } else { Some(&self.0) }
    }

    pub fn matches(&self, text: &str) -> bool {
        wildcard_match(&self.0, text)
    }

    /// True if it matches a rule's id, or is one of its aliases.
    pub fn matches_rule(&self, rule: &Rule) -> bool {
        self.matches(rule.id()) || rule.aliases().contains(&self.0.as_str())
    }

    /// True if it matches an address, or something that the address is an instance or a part of.
    pub fn covers(&self, address: &Address) -> bool {
        self.matches(address) || address.with_its_parents().iter().any(|parent| self.matches(parent))
    }

    /// The text before its first `*`. Everything that it matches starts with this.
    pub fn fixed_prefix(&self) -> &str {
        self.0.split('*').next().unwrap_or_default()
    }

    /// True if it could match a text that has this prefix.
    pub fn may_match_with_prefix(&self, prefix: &str) -> bool {
        self.fixed_prefix().starts_with(prefix) || prefix.starts_with(self.fixed_prefix())
    }

    pub fn specificity(&self) -> Specificity {
        Specificity { is_plain_text: self.as_plain_text().is_some(), length: self.0.len() }
    }
}

/// A plain name is more specific than any pattern with a `*`, and a longer pattern is more specific than a shorter.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Specificity {
    is_plain_text: bool,
    length: usize,
}

/// The pattern for a rule's name that the user wrote. It is a fault if no rule could match it.
pub fn rule_pattern(text: &str, span: Span) -> Result<Pattern, Fault> {
    let pattern = Pattern::new(text);
    if Rule::all_built_in().any(|rule| pattern.matches_rule(&rule)) {
        return Ok(pattern);
    }
    if !text.contains(['/', '*']) {
        return Err(Fault::new(span, "a rule's name starts with its group, as in policy/tags"));
    }
    // Which policies there are can differ from run to run.
    if pattern.may_match_with_prefix(POLICY_PREFIX) {
        return Ok(pattern);
    }
    let built_in_ids = Rule::all_built_in().filter_map(|rule| Some(rule.built_in()?.id));
    let help = suggestion(text, built_in_ids).unwrap_or("`tfgate rules` lists them".into());
    Err(Fault::new(span, "there is no such rule").help(help))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stars_do_not_share_text() {
        let matches = |pattern, text| Pattern::new(pattern).matches(text);
        assert!(matches("*", "") && matches("a*b*c", "a-b-b-c") && matches("x[\"*\"]", "x[\"é\"]"));
        assert!(!matches("ab*ba", "aba") && !matches("a*b*b", "ab") && !matches("x[01]", "x0"));
    }

    #[test]
    fn addresses_cover_their_parts() {
        let covers = |pattern, address| Pattern::new(pattern).covers(&Address::from(address));
        assert!(covers("module.a", "module.a[0].b.c") && covers("*.b.c", "module.a.b.c[1]"));
        assert!(!covers("module.a", "module.ab.c.d") && !covers("b.c", "module.a.b.c"));
    }
}
