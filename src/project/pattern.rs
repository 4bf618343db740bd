//! Patterns for rules, addresses and names. `*` stands for any text, and all else for itself, brackets too.

use crate::address::Address;
use crate::policy::wildcard_match;
use crate::rules::Rule;

#[derive(Clone, Debug)]
pub struct Pattern(String);

impl Pattern {
    pub fn new(text: &str) -> Pattern {
        Pattern(text.into())
    }

    /// The one text that it matches, if it has no `*`.
    pub fn as_plain(&self) -> Option<&str> {
        Some(self.0.as_str()).filter(|text| !text.contains('*'))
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

    /// What every text that it matches starts with.
    pub fn start(&self) -> &str {
        self.0.split('*').next().unwrap_or_default()
    }

    /// Whether it could match a text that starts like this.
    pub fn may_reach_into(&self, start: &str) -> bool {
        self.start().starts_with(start) || start.starts_with(self.start())
    }

    /// A plain name ranks above any pattern, and a longer pattern above a shorter.
    pub fn specificity(&self) -> (bool, usize) {
        (!self.0.contains('*'), self.0.len())
    }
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
