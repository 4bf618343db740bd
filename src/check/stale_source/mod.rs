//! Whether the source still is what a plan was made from.

mod declarations;
mod expressions;
mod instances;
mod values;

use crate::address::Address;
use crate::finding::Finding;
use crate::inventory::PlanFile;
use crate::module::walk::Evaluation;
use crate::rules::lint;
use crate::source::Span;

/// One way in which the source is not what the plan was made from.
struct Difference {
    /// Nowhere, if it is something that the source lacks.
    span: Span,
    description: String,
}

impl Difference {
    fn new(span: Span, description: String) -> Difference {
        Difference { span, description }
    }
}

/// A warning that names the first difference. `contradiction` is an error in the source that the plan did not have.
pub fn warning(source: &Evaluation, file: &PlanFile, contradiction: Option<&Finding>) -> Option<Finding> {
    let planned_root = &file.plan.configuration.root_module;
    let difference = declarations::in_module(source, source.config().root(), planned_root, &Address::default())
        .or_else(|| contradiction.map(|error| Difference::new(error.span, error.message.clone())))
        .or_else(|| instances::first_difference(source, file))?;
    let message = format!("the source does not match the plan: {}", difference.description);
    let help = "the plan's values are used, and lines may be off; plan again, or name the right module with --module";
    Some(Finding::new(lint::STALE_SOURCE, difference.span, message).help(help.to_string()))
}
