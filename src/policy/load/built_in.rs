//! The policies of one built-in pack, each parsed when a change first needs it.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::Namespace;
use crate::files::Files;
use crate::policy::SelectedPolicies;
use crate::rules::{Group, PolicyBlock, Rule};
use crate::source::{Source, Span, Tier};
use crate::syntax::{self, Body};

pub struct BuiltInPolicies {
    pack_files: PackFiles,
    /// All locals, functions and views, and the policies that have been parsed.
    namespace: Rc<Namespace>,
    parsed_policies: FxHashSet<Span>,
}

impl BuiltInPolicies {
    /// Parses what the policies share, and none of the policies.
    pub fn new(group: &'static Group, files: &Files) -> BuiltInPolicies {
        let mut pack_files = PackFiles { group, in_use: Vec::new() };
        let mut namespace = Namespace::empty(&files.cwd);
        for block in group.blocks.iter().filter(|block| block.rule.is_none()) {
            let source = pack_files.source_of(block, files);
            for parsed in parse(block, &source, &mut namespace).blocks {
                namespace.declare(parsed, source.span());
            }
        }
        for view in &mut namespace.views {
            view.is_built_in = true;
        }
        namespace.resolve_all_names();
        BuiltInPolicies { pack_files, namespace: Rc::new(namespace), parsed_policies: FxHashSet::default() }
    }

    /// The policies of the rules that are wanted.
    pub fn select(&mut self, files: &Files, is_wanted: impl Fn(&Rule) -> bool) -> SelectedPolicies {
        let mut selected_spans = Vec::new();
        for block in self.pack_files.group.blocks {
            if block.rule.as_ref().is_some_and(|rule| !is_wanted(rule)) {
                continue;
            }
            let source = self.pack_files.source_of(block, files);
            let span = span_of(block, &source);
            selected_spans.push(span);
            if let Some(rule) = &block.rule
                && self.parsed_policies.insert(span)
            {
                let namespace = Rc::make_mut(&mut self.namespace);
                for parsed in parse(block, &source, namespace).blocks {
                    namespace.add_built_in_policy(parsed, rule);
                }
            }
        }
        SelectedPolicies::new(self.namespace.clone(), selected_spans)
    }

    /// True if the span is in one of this pack's files.
    pub fn contains(&self, span: Span) -> bool {
        self.pack_files.in_use.iter().any(|file| file.source.span().contains(span))
    }
}

/// A pack's files. Each is added to the run's sources when one of its blocks is first needed.
struct PackFiles {
    group: &'static Group,
    in_use: Vec<PackFile>,
}

struct PackFile {
    /// Relative to the pack's folder.
    path: &'static str,
    source: Rc<Source>,
}

impl PackFiles {
    fn source_of(&mut self, block: &PolicyBlock, files: &Files) -> Rc<Source> {
        if let Some(file) = self.in_use.iter().find(|file| file.path == block.file) {
            return file.source.clone();
        }
        let name = format!("rules/{}/{}", self.group.name, block.file);
        let source = files.sources.add_to(Tier::Policy, name, self.group.file(block.file).unwrap_or_default());
        self.in_use.push(PackFile { path: block.file, source: source.clone() });
        source
    }
}

fn span_of(block: &PolicyBlock, source: &Source) -> Span {
    Span { start: source.base + block.bytes.start as u32, end: source.base + block.bytes.end as u32 }
}

/// Parses one block of a file, and adds its faults to the namespace.
fn parse(block: &PolicyBlock, source: &Source, namespace: &mut Namespace) -> Body {
    let (body, faults) = syntax::parse_body(&source.text[block.bytes.clone()], span_of(block, source).start);
    namespace.faults.extend(faults);
    body
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::Boundary;
    use crate::host::MemoryHost;
    use crate::rules::GROUPS;

    fn any_files() -> Files {
        Files::new("/", pollster::block_on(Boundary::new(&MemoryHost::new("/", [("main.tf", "")]), &[])))
    }

    #[test]
    fn only_the_wanted_policies_are_parsed() {
        let files = any_files();
        let group = GROUPS.iter().find(|group| group.name == "argocd").unwrap();
        let mut policies = BuiltInPolicies::new(group, &files);
        assert!(policies.namespace.policies.is_empty());

        policies.select(&files, |rule| rule.id() == "argocd/shard");
        let selection = policies.select(&files, |rule| rule.id() == "argocd/insecure");
        let parsed: Vec<&str> = policies.namespace.policies.iter().map(|policy| policy.rule.id()).collect();
        let selected: Vec<&str> = selection.policies().map(|policy| policy.rule.id()).collect();
        assert_eq!(parsed, ["argocd/shard", "argocd/insecure"]);
        assert_eq!(selected, ["argocd/insecure"]);
    }

    #[test]
    fn every_built_in_policy_loads_without_a_fault_or_a_warning() {
        let files = any_files();
        for group in GROUPS {
            let selection = BuiltInPolicies::new(group, &files).select(&files, |_| true);
            assert_eq!(selection.policies().count(), group.blocks.iter().filter(|block| block.rule.is_some()).count());
            assert_eq!(selection.faults().next(), None, "{}", group.name);
            assert_eq!(selection.warnings().next(), None, "{}", group.name);
        }
    }
}
