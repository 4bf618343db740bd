//! The finding for a policy that is undecided: what it depends on, and what would decide it.

use super::answer::Undecided;
use super::{Judgement, MOST_NAMED_IN_MESSAGE, Verdict};
use crate::finding::{Certainty, Severity};
use crate::inventory::Kind;
use crate::policy::scope::{PolicyOnEntity, UnknownMet};
use crate::source::{Fault, Span};
use crate::value::{Marks, Path, Symbol, Value};

const HOW_TO_ACCEPT: &str = "to accept this, waive it in tfgate.hcl, or let the policy test isknown()";

/// The parts of a finding that say why an answer is undecided.
struct Explanation {
    /// Completes "this depends on".
    depends_on: String,
    remedy: &'static str,
    /// The part of `attrs` to point at.
    path: Option<Path>,
}

/// An unknown that may be why an answer is undecided.
struct Cause {
    /// What a message calls it.
    name: String,
    kind: CauseKind,
    /// Its path, if it is a part of `attrs`.
    path: Option<Path>,
    symbol: Option<Symbol>,
}

/// The order is from the likeliest cause to the least likely.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum CauseKind {
    /// An unknown that was read directly, or a question that the inventory cannot answer.
    Direct,
    /// An id or an ARN. They are seldom the cause, since they can be compared.
    Identity,
    /// An unknown somewhere inside a collection that was read.
    InsideCollection,
    /// An unknown that was computed from others.
    Computed,
}

impl PolicyOnEntity<'_> {
    /// `expr_span` is that of the filter or the condition.
    pub(super) fn undecided(&self, undecided: Undecided, expr_span: Span, severity: Severity) -> Judgement {
        let explanation = match &undecided {
            Undecided::OmittedAttribute(fault) => self.explain_omitted_attribute(fault),
            Undecided::Unknown(result) if self.lacks_only_a_type(result) => self.explain_unknown_type(result),
            Undecided::Unknown(_) => self.explain_unknown_values(),
        };
        let certainty = if self.inventory().is_plan() { Certainty::UndecidedInPlan } else { Certainty::Undecided };
        let message = format!("this depends on {}", explanation.depends_on);
        let finding = self.finding_at(&explanation.path.unwrap_or_default(), message);
        let finding = finding.level(severity).certainty(certainty).related(expr_span, "cannot be decided");

        if finding.is_error() {
            let help = format!("{}; {HOW_TO_ACCEPT}", explanation.remedy);
            return Judgement { verdict: Verdict::Undecided, finding: finding.help(help) };
        }
        let verdict = match undecided {
            Undecided::Unknown(result) if result.marks.contains(Marks::EXCUSED) => Verdict::Excused,
            _ => Verdict::Undecided,
        };
        Judgement { verdict, finding: finding.help(explanation.remedy.to_string()) }
    }

    /// For a module that would not pass, if its unknown source turned out to match the policy's pattern.
    pub(super) fn undecided_on_module_source(&self) -> Judgement {
        let finding = self
            .finding_at_entity("this depends on the module's source, which is not known".to_string())
            .certainty(Certainty::Undecided)
            .related(self.policy.block.header(), "may apply to it")
            .help("give the variables in it a value".to_string());
        Judgement { verdict: Verdict::Undecided, finding }
    }

    fn explain_omitted_attribute(&self, fault: &Fault) -> Explanation {
        Explanation {
            depends_on: format!("{}, which the source does not set", self.policy_text(fault.span)),
            remedy: "set it, give it a default with try(), or check the plan",
            path: self.path_in_attrs(fault.origin),
        }
    }

    /// True if the result is unknown only because Terraform may yet convert a value, as `"443"` to 443.
    fn lacks_only_a_type(&self, result: &Value) -> bool {
        if !result.marks.contains(Marks::UNCONVERTED) {
            return false;
        }
        let Some(unknowns_met) = &self.unknowns_met else { return false };
        let path = self.path_in_attrs(result.origin).unwrap_or_default();
        let comes_from_known_value = self.part_of_attrs(&path).is_some_and(Value::is_wholly_known);
        unknowns_met.borrow().iter().all(|unknown| match unknown {
            // An unknown somewhere inside a collection that was read is often just the block's id.
            UnknownMet::Reference { value, .. } => value.is_known() && comes_from_known_value,
            UnknownMet::OpenQuestion(_) => false,
        })
    }

    fn explain_unknown_type(&self, result: &Value) -> Explanation {
        let path = self.path_in_attrs(result.origin);
        let depends_on = match &path {
            Some(path) if !path.0.is_empty() => format!("the type to which Terraform converts attrs{path}"),
            _ => "the type to which Terraform converts a value".to_string(),
        };
        let remedy = if !self.inventory().is_plan() {
            "write it with or without quotes as the policy does, pass --schema, or check the plan"
        } else if matches!(self.entity.kind, Kind::Variable | Kind::Module) {
            "pass --module, so that the source can tell its type"
        } else {
            "write it with or without quotes as the policy does, or pass --module and --schema"
        };
        Explanation { depends_on, remedy, path }
    }

    fn explain_unknown_values(&self) -> Explanation {
        let all_causes = self.take_unknowns_met().into_iter().map(|unknown| self.cause(unknown)).collect();
        let causes = likeliest_causes(all_causes);
        let names: Vec<&str> = causes.iter().map(|cause| cause.name.as_str()).collect();
        let depends_on = match &names[..] {
            [] => "a value that is not known yet".into(),
            [only] => format!("{only}, which is not known yet"),
            [others @ .., last] => format!("{} and {last}, which are not known yet", others.join(", ")),
        };
        let remedy = self.remedy_for(&causes);
        Explanation { depends_on, remedy, path: causes.into_iter().find_map(|cause| cause.path) }
    }

    fn remedy_for(&self, causes: &[Cause]) -> &'static str {
        let inventory = self.inventory();
        let are_identities = causes.first().is_some_and(|cause| cause.kind == CauseKind::Identity);
        // Without source, what seems to be another resource's id may be text that is made from it.
        let are_own_attributes =
            causes.iter().all(|cause| cause.symbol.as_ref().is_some_and(|symbol| self.is_own_attribute(symbol)));
        if are_identities && (inventory.has_source() || are_own_attributes) {
            "no id or ARN is known before apply: a policy can compare one with another, but not read it"
        } else if !inventory.is_plan() {
            "give it a value that the source can tell, or check the plan"
        } else if inventory.has_source() {
            "make it known when planning: set it, or apply what it comes from first"
        } else if inventory.is_stale() {
            "pass --module with the source that the plan was made from"
        } else {
            "pass --module, so that the source can tell more, or make it known when planning"
        }
    }

    fn is_own_attribute(&self, symbol: &Symbol) -> bool {
        symbol.instance == self.entity.address
    }

    fn cause(&self, unknown: UnknownMet) -> Cause {
        match unknown {
            UnknownMet::OpenQuestion(name) => Cause { name, kind: CauseKind::Direct, path: None, symbol: None },
            UnknownMet::Reference { span, value } => self.cause_in_reference(span, &value),
        }
    }

    fn cause_in_reference(&self, reference_span: Span, value: &Value) -> Cause {
        let unknown = first_unknown_in(value);
        let mut symbol = symbol_of(unknown);
        let mut path = None;
        // If the unknown comes from an unknown part of `attrs`, that part is the cause.
        if let Some(origin_path) = self.path_in_attrs(unknown.origin)
            && let Some(part) = self.part_of_attrs(&origin_path)
            && !part.is_known()
        {
            symbol = symbol_of(part);
            path = Some(origin_path);
        }
        let kind = if symbol.is_none() && path.is_none() {
            CauseKind::Computed
        } else if value.is_known() {
            CauseKind::InsideCollection
        } else if symbol.as_ref().is_some_and(Symbol::is_identity) {
            CauseKind::Identity
        } else {
            CauseKind::Direct
        };
        let name = match (&path, &symbol) {
            (Some(path), Some(symbol)) if !self.is_own_attribute(symbol) => format!("attrs{path} ({symbol})"),
            (Some(path), _) => format!("attrs{path}"),
            (None, Some(symbol)) => symbol.to_string(),
            (None, None) => self.policy_text(reference_span),
        };
        Cause { name, kind, path, symbol }
    }
}

/// The first few causes of the likeliest kind, each once. Those that are parts of `attrs` come first.
fn likeliest_causes(mut all: Vec<Cause>) -> Vec<Cause> {
    let Some(likeliest_kind) = all.iter().map(|cause| cause.kind).min() else { return Vec::new() };
    all.retain(|cause| cause.kind == likeliest_kind);
    all.sort_by_key(|cause| cause.path.is_none());
    let mut chosen = Vec::<Cause>::new();
    for cause in all {
        if chosen.len() < MOST_NAMED_IN_MESSAGE && !chosen.iter().any(|earlier| earlier.is_same_as(&cause)) {
            chosen.push(cause);
        }
    }
    chosen
}

impl Cause {
    fn is_same_as(&self, other: &Cause) -> bool {
        self.name == other.name || self.symbol.is_some() && self.symbol == other.symbol
    }
}

/// The value itself if it is unknown, and otherwise the first unknown inside it.
fn first_unknown_in(value: &Value) -> &Value {
    let mut current = value;
    while let Some(part) = current.parts().find(|part| !part.is_wholly_known()) {
        current = part;
    }
    current
}

fn symbol_of(value: &Value) -> Option<Symbol> {
    value.as_unknown()?.symbol.clone()
}
