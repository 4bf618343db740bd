//! What a provider's messages claim about a type's structure. Nothing here is believed until probes confirm it.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use super::rules::Rule;
use crate::knowledge::{BlockFacts, Flags};
use crate::learn::paths::{self, Path};
use crate::learn::written_path::{self, WrittenPath};
use crate::learn::{Diagnostic, data_lines};

static FORMS: LazyLock<Vec<Form>> = LazyLock::new(|| data_lines(include_str!("messages.txt")).map(Form::new).collect());

/// A line of `messages.txt`.
struct Form {
    library: &'static str,
    claim: &'static str,
    start: &'static str,
    /// The name of each gap, and the text that follows it.
    gaps: Vec<(&'static str, &'static str)>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Claim {
    Rule(Rule),
    Least(Path, usize),
    Most(Path, usize),
    RefusesValue(Path),
    Deprecated(Path),
}

#[derive(Default)]
pub struct Claims {
    pub all: BTreeSet<Claim>,
    /// True if a message was worded by the older library, SDKv2.
    pub are_from_sdk: bool,
}

impl Claims {
    pub fn read(root: &BlockFacts, diagnostics: &[Diagnostic]) -> Claims {
        let mut claims = Claims::default();
        for diagnostic in diagnostics {
            if !diagnostic.is_error {
                if diagnostic.summary.to_lowercase().contains("deprecated") {
                    claims.all.insert(Claim::Deprecated(diagnostic.path.clone()));
                }
                continue;
            }
            let text = format!("{}: {}", diagnostic.summary, diagnostic.detail);
            let text = text.trim_end_matches([':', ' ']);
            if let Some((form, gaps)) = FORMS.iter().find_map(|form| Some((form, form.gaps_in(text)?))) {
                claims.are_from_sdk |= form.library == "sdk";
                claims.add(root, form, Message::new(form, &gaps, diagnostic));
            }
        }
        claims
    }

    pub fn rules(&self) -> impl Iterator<Item = &Rule> {
        self.all.iter().filter_map(|claim| if let Claim::Rule(rule) = claim { Some(rule) } else { None })
    }

    fn add(&mut self, root: &BlockFacts, form: &Form, Message { own, named, bounds }: Message) {
        // A validator of a block's body is about what is in the block. Any other is about its own attribute too.
        let is_of_body = named.iter().all(|path| path.len() > own.len() && path.starts_with(&own));
        let host: Path = if is_of_body { own.clone() } else { paths::parent(&own).into() };
        let mut group = named.clone();
        if !is_of_body {
            group.insert(own.clone());
        }
        match (form.claim, &bounds[..]) {
            ("conflicts", _) => {
                for rival in named {
                    self.add_rule(root, Rule::AtMostOne([own.clone(), rival].into()));
                }
            }
            ("needs", _) => self.add_needs(root, &own, &named),
            ("together", _) => {
                for path in &named {
                    self.add_needs(root, path, &named);
                }
            }
            ("at-most-one", _) => self.add_at_most_one(root, group, &host),
            ("at-least-one", _) => self.add_rule(root, Rule::AtLeastOne { paths: group, when: host }),
            ("required", _) if !is_required(root, &own) => {
                self.add_rule(root, Rule::AtLeastOne { when: paths::parent(&own).into(), paths: [own].into() });
            }
            ("least", &[least]) => self.all.extend([Claim::Least(own, least)]),
            ("most", &[most]) => self.all.extend([Claim::Most(own, most)]),
            ("between", &[least, most]) => self.all.extend([Claim::Least(own.clone(), least), Claim::Most(own, most)]),
            ("refuses-value", _) => self.all.extend([Claim::RefusesValue(own)]),
            _ => {}
        }
    }

    fn add_needs(&mut self, root: &BlockFacts, own: &Path, partners: &BTreeSet<Path>) {
        for partner in partners.iter().filter(|partner| !own.starts_with(partner)) {
            self.add_rule(root, Rule::AtLeastOne { paths: [partner.clone()].into(), when: own.clone() });
        }
    }

    /// The validator runs only if `host` is there, so it says nothing of two members that are both outside it.
    fn add_at_most_one(&mut self, root: &BlockFacts, group: BTreeSet<Path>, host: &Path) {
        if group.iter().all(|member| member.starts_with(host)) {
            return self.add_rule(root, Rule::AtMostOne(group));
        }
        for inner in group.iter().filter(|member| member.starts_with(host)) {
            for other in &group {
                self.add_rule(root, Rule::AtMostOne([inner.clone(), other.clone()].into()));
            }
        }
    }

    /// What cannot be set is left out of a rule. A rule with a name that the schema lacks may have been misread.
    fn add_rule(&mut self, root: &BlockFacts, mut rule: Rule) {
        let (Rule::AtMostOne(members) | Rule::AtLeastOne { paths: members, .. }) = &mut rule;
        if !members.iter().all(|member| paths::exists(root, member)) {
            return;
        }
        members.retain(|member| paths::attribute_at(root, member).is_none_or(paths::can_be_set));
        let has_meaning = match &rule {
            Rule::AtMostOne(group) => {
                let holds_another = |outer: &Path| group.iter().any(|it| it != outer && it.starts_with(outer));
                group.len() > 1 && !group.iter().any(holds_another)
            }
            Rule::AtLeastOne { paths, when } => !paths.is_empty() && (when.is_empty() || paths::exists(root, when)),
        };
        if has_meaning {
            self.all.insert(Claim::Rule(rule));
        }
    }
}

fn is_required(root: &BlockFacts, path: &Path) -> bool {
    match paths::attribute_at(root, path) {
        Some(attribute) => attribute.flags.contains(Flags::REQUIRED),
        None => paths::nested_at(root, path).is_none_or(|nested| nested.least > 0),
    }
}

/// What fills the gaps of a form.
struct Message {
    own: Path,
    named: BTreeSet<Path>,
    bounds: Vec<usize>,
}

impl Message {
    fn new(form: &Form, gaps: &[(&str, &str)], diagnostic: &Diagnostic) -> Message {
        let own = if form.library == "type" { Path::new() } else { diagnostic.path.clone() };
        let mut message = Message { own, named: BTreeSet::new(), bounds: Vec::new() };
        for &(name, text) in gaps {
            if name == "bound" {
                message.bounds.extend(text.parse::<usize>());
                continue;
            }
            for WrittenPath { target, start } in written_path::parse(text) {
                if name == "own" {
                    message.own = target;
                } else if name == "paths" {
                    message.named.insert(target);
                    // The diagnostic's own path stops at a set.
                    message.own = start.unwrap_or(message.own);
                }
            }
        }
        message
    }
}

impl Form {
    fn new(line: &'static str) -> Form {
        let (library, rest) = line.split_once(' ').unwrap_or_default();
        let (claim, text) = rest.trim().split_once(' ').unwrap_or_default();
        let mut parts = text.trim().split('{');
        let start = parts.next().unwrap_or_default();
        Form { library, claim, start, gaps: parts.filter_map(|part| part.split_once('}')).collect() }
    }

    /// The name of each gap and what fills it, if a text has this form.
    fn gaps_in<'a>(&self, text: &'a str) -> Option<Vec<(&'static str, &'a str)>> {
        let mut rest = text.split_once(self.start)?.1;
        let mut filled = Vec::new();
        for (position, &(name, after)) in self.gaps.iter().enumerate() {
            // The last gap may hold brackets like the one that ends it.
            let is_last = position + 1 == self.gaps.len();
            let (gap, remainder) = if is_last { rest.rsplit_once(after)? } else { rest.split_once(after)? };
            filled.push((name, gap));
            rest = remainder;
        }
        Some(filled)
    }
}
