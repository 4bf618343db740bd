//! What one check is about.

use rustc_hash::FxHashSet;

use super::PlanFile;
use crate::module::config::Item;
use crate::module::walk::Evaluation;
use crate::schema::Schemas;

/// A change to some infrastructure, as far as we can see it.
#[derive(Clone, Copy)]
pub enum Change<'a> {
    /// A configuration, evaluated with one environment's inputs.
    Source(&'a Evaluation<'a>),
    Plan(&'a PlanFile<'a>),
    /// The plan supplies the values. The source supplies lines, types, module inputs and references.
    PlanWithSource {
        plan: &'a PlanFile<'a>,
        source: &'a Evaluation<'a>,
    },
    /// The source has been edited since the plan was made, so it supplies only lines.
    PlanWithStaleSource {
        plan: &'a PlanFile<'a>,
        source: &'a Evaluation<'a>,
    },
}

impl<'a> Change<'a> {
    pub fn plan(self) -> Option<&'a PlanFile<'a>> {
        match self {
            Change::Source(_) => None,
            Change::Plan(plan) | Change::PlanWithSource { plan, .. } | Change::PlanWithStaleSource { plan, .. } => {
                Some(plan)
            }
        }
    }

    /// The source, even if it is stale.
    pub fn source(self) -> Option<&'a Evaluation<'a>> {
        match self {
            Change::Plan(_) => None,
            Change::Source(source)
            | Change::PlanWithSource { source, .. }
            | Change::PlanWithStaleSource { source, .. } => Some(source),
        }
    }

    /// The schemas of the types in the source and in the plan.
    pub fn schemas(self) -> &'a Schemas {
        match self {
            Change::Plan(plan) => &plan.schemas,
            Change::Source(source)
            | Change::PlanWithSource { source, .. }
            | Change::PlanWithStaleSource { source, .. } => source.schemas(),
        }
    }

    pub fn has_stale_source(self) -> bool {
        matches!(self, Change::PlanWithStaleSource { .. })
    }

    /// The types of all resources and data sources in the plan or the source.
    pub fn resource_types(self) -> FxHashSet<&'a str> {
        let mut types = FxHashSet::default();
        if let Some(plan) = self.plan() {
            types.extend(plan.resource_types());
        }
        if let Some(source) = self.source() {
            for item in source.config().sites.iter().flat_map(|site| &site.module.items) {
                if let Item::Resource(resource) = item
                    && !resource.is_action()
                {
                    types.insert(resource.key.kind.as_str());
                }
            }
        }
        types
    }
}
