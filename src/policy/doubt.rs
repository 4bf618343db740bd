//! Why a policy is undecided, and what would settle it.

use super::disguise::path_to_stamp;
use super::explain::MOST_NAMED;
use super::judge::{Judgement, Verdict};
use super::scope::Case;
use crate::finding::{Certainty, Severity};
use crate::inventory::Kind;
use crate::source::{Fault, Span};
use crate::value::{Marks, Path, Symbol, Value};

/// An unknown that evaluation has met.
pub enum Doubt {
    /// A reference, and its value.
    Read(Span, Value),
    /// A question that the inventory cannot answer.
    Lookup(String),
}

/// The likeliest cause first. Ids are seldom to blame, since they can be compared.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Suspect {
    Value,
    Identity,
    /// An unknown somewhere inside what was read.
    Part,
    /// Computed from other unknowns.
    Result,
}

struct Cause {
    name: String,
    suspect: Suspect,
    /// Where it is in `attrs`.
    path: Option<Path>,
    symbol: Option<Symbol>,
}

const IDENTITY: &str = "no id or ARN is known before apply: a policy can compare one with another, but not read it";
const ACCEPT: &str = "to accept this, waive it in tfgate.hcl, or let the policy test isknown()";

impl Case<'_> {
    pub fn undecided(&self, condition: Span, unknown: &Value, absence: Option<Fault>, level: Severity) -> Judgement {
        let (what, cure, path) = match absence {
            Some(Fault { span, origin, .. }) => {
                let what = format!("{}, which the source does not set", self.written(span));
                (what, "set it, give it a default with try(), or check the plan", path_to_stamp(&self.attrs, origin))
            }
            None if self.awaits_conversion(unknown) => self.conversion_met(unknown),
            None => self.unknowns_met(),
        };
        let is_plan = self.session.lookup.inventory.is_plan();
        let certainty = if is_plan { Certainty::UndecidedInPlan } else { Certainty::Undecided };
        let finding = self.finding(&path.unwrap_or_default(), format!("this depends on {what}"));
        let finding = finding.level(level).certainty(certainty);
        let blocks = finding.is_error();
        let help = if blocks { format!("{cure}; {ACCEPT}") } else { cure.into() };
        let verdict =
            if unknown.marks.contains(Marks::EXCUSED) && !blocks { Verdict::Excused } else { Verdict::Undecided };
        Judgement { verdict, finding: finding.related(condition, "cannot be decided").help(help) }
    }

    /// For a module that would not pass, if its source turned out to match the policy's pattern.
    pub fn undecided_source(&self) -> Judgement {
        let message = "this depends on the module's source, which is not known".to_string();
        let finding = self.finding(&Path::default(), message).certainty(Certainty::Undecided);
        let finding = finding.related(self.policy.block.header(), "may apply to it");
        Judgement { verdict: Verdict::Undecided, finding: finding.help("give the variables in it a value".to_string()) }
    }

    /// Whether a result is unknown for want of a type, and not of a value.
    fn awaits_conversion(&self, result: &Value) -> bool {
        let Some(doubts) = &self.unknowns else { return false };
        let path = path_to_stamp(&self.attrs, result.origin).unwrap_or_default();
        let comes_from_known = self.attrs.along(&path).last().is_some_and(Value::is_wholly_known);
        // An unknown somewhere inside what was read is often just the block's id.
        let is_innocent =
            |doubt: &Doubt| matches!(doubt, Doubt::Read(_, value) if value.is_known() && comes_from_known);
        result.marks.contains(Marks::UNCONVERTED) && doubts.borrow().iter().all(is_innocent)
    }

    /// As `unknowns_met`, for a comparison such as that of `"443"` with 443.
    fn conversion_met(&self, unknown: &Value) -> (String, &'static str, Option<Path>) {
        let path = path_to_stamp(&self.attrs, unknown.origin).filter(|path| !path.0.is_empty());
        let subject = path.as_ref().map_or("a value".into(), |path| format!("attrs{path}"));
        let cure = match (self.entity.kind, self.session.lookup.inventory.is_plan()) {
            (Kind::Variable | Kind::Module, true) => "pass --module, so that the source can tell its type",
            (_, true) => "write it with or without quotes as the policy does, or pass --module and --schema",
            (_, false) => "write it with or without quotes as the policy does, pass --schema, or check the plan",
        };
        (format!("the type to which Terraform converts {subject}"), cure, path)
    }

    /// What is unknown, the cure, and the part of `attrs` to point at.
    fn unknowns_met(&self) -> (String, &'static str, Option<Path>) {
        let doubts = self.unknowns.as_ref().map(std::cell::RefCell::take).unwrap_or_default();
        let mut all: Vec<Cause> = doubts.into_iter().map(|doubt| self.cause(doubt)).collect();
        let likeliest = all.iter().map(|cause| cause.suspect).min();
        all.retain(|cause| Some(cause.suspect) == likeliest);
        all.sort_by_key(|cause| cause.path.is_none());
        let mut causes = Vec::<Cause>::new();
        for cause in all {
            if causes.len() < MOST_NAMED && !causes.iter().any(|earlier| earlier.is_same(&cause)) {
                causes.push(cause);
            }
        }
        let what = match &causes.iter().map(|cause| cause.name.as_str()).collect::<Vec<_>>()[..] {
            [] => "a value that is not known yet".into(),
            [only] => format!("{only}, which is not known yet"),
            [others @ .., last] => format!("{} and {last}, which are not known yet", others.join(", ")),
        };
        let inventory = self.session.lookup.inventory;
        // Without source, what seems to be another resource's id may be text made from it.
        let is_own = |cause: &Cause| cause.symbol.as_ref().is_some_and(|own| own.instance == self.entity.address);
        let cure = match (inventory.is_plan(), inventory.has_source()) {
            _ if likeliest == Some(Suspect::Identity) && (inventory.has_source() || causes.iter().all(is_own)) => {
                IDENTITY
            }
            (false, _) => "give it a value that the source can tell, or check the plan",
            (true, true) => "make it known when planning: set it, or apply what it comes from first",
            (true, false) if inventory.is_stale() => "pass --module with the source that the plan was made from",
            (true, false) => "pass --module, so that the source can tell more, or make it known when planning",
        };
        (what, cure, causes.into_iter().find_map(|cause| cause.path))
    }

    fn cause(&self, doubt: Doubt) -> Cause {
        let (span, value) = match doubt {
            Doubt::Lookup(name) => return Cause { name, suspect: Suspect::Value, path: None, symbol: None },
            Doubt::Read(span, value) => (span, value),
        };
        let inward = std::iter::successors(Some(&value), |value| value.parts().find(|part| !part.is_wholly_known()));
        let unknown = inward.last().unwrap_or(&value);
        let symbol_of = |value: &Value| value.as_unknown()?.symbol.clone();
        let path = path_to_stamp(&self.attrs, unknown.origin);
        let own = path.as_ref().and_then(|path| self.attrs.along(path).last()).filter(|part| !part.is_known());
        let symbol = symbol_of(own.unwrap_or(unknown));
        let path = path.clone().filter(|_| own.is_some());
        let suspect = match &symbol {
            None if path.is_none() => Suspect::Result,
            _ if value.is_known() => Suspect::Part,
            Some(symbol) if symbol.is_identity() => Suspect::Identity,
            _ => Suspect::Value,
        };
        let name = match (&path, &symbol) {
            (Some(path), Some(symbol)) if symbol.instance != self.entity.address => format!("attrs{path} ({symbol})"),
            (Some(path), _) => format!("attrs{path}"),
            (None, Some(symbol)) => symbol.to_string(),
            (None, None) => self.written(span),
        };
        Cause { name, suspect, path, symbol }
    }
}

impl Cause {
    fn is_same(&self, other: &Cause) -> bool {
        self.name == other.name || self.symbol.is_some() && self.symbol == other.symbol
    }
}
