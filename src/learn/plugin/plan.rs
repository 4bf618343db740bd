//! Asking a provider for a plan.

use rmpv::Value as Packed;

use super::messages::{DynamicValue, PlanRequest, PlanResponse};
use super::process::Method;
use super::{Diagnostic, Plugin, encode};
use crate::learn::paths::Path;
use crate::learn::{Draft, Given, TypeId};

const PLAN: Method = Method("PlanResourceChange", "PlanResourceChange");

pub struct Plan {
    /// The resource as it would be. Nested blocks are lists and maps in it.
    pub state: Given,
    /// The attributes whose change replaces the resource. A path stops at a set.
    pub replaced_by: Vec<Path>,
}

pub enum PlanError {
    Refused(Vec<Diagnostic>),
    NoAnswer,
}

impl Plugin {
    /// Plans a creation, or a change to a resource that was made from `prior`.
    pub fn plan(&mut self, id: &TypeId, prior: Option<&Draft>, draft: &Draft) -> Result<Plan, PlanError> {
        let schema = self.schema(id).ok_or(PlanError::NoAnswer)?;
        let as_state = |draft: &Draft| {
            let mut state = draft.clone();
            if prior.is_some() && !state.parts.contains_key("id") && encode::is_text(schema, "id") {
                state.set(&["id".into()], Given::Text("sample".into()));
            }
            encode::bytes(&encode::block(schema, &state))
        };
        let prior_state = prior.map_or_else(|| encode::bytes(&Packed::Nil), as_state);
        let (proposed_state, config) = (as_state(draft), encode::bytes(&encode::block(schema, draft)));
        let request = || PlanRequest {
            type_name: id.name.to_string(),
            prior_state: DynamicValue { msgpack: prior_state.clone() },
            proposed_state: DynamicValue { msgpack: proposed_state.clone() },
            config: DynamicValue { msgpack: config.clone() },
        };
        let response: PlanResponse = self.ask(id, PLAN, request).ok_or(PlanError::NoAnswer)?;
        let diagnostics: Vec<Diagnostic> = response.diagnostics.iter().map(Diagnostic::from).collect();
        if diagnostics.iter().any(|diagnostic| diagnostic.is_error) {
            return Err(PlanError::Refused(diagnostics));
        }
        let state =
            rmpv::decode::read_value(&mut &response.planned_state.msgpack[..]).map_err(|_| PlanError::NoAnswer)?;
        Ok(Plan { state: decode(state), replaced_by: response.requires_replace.iter().map(|it| it.names()).collect() })
    }
}

/// The type that comes with a dynamic value is taken for an unknown, so nothing is learnt from such a value.
fn decode(value: Packed) -> Given {
    match value {
        Packed::Nil => Given::Null,
        Packed::Boolean(truth) => Given::Bool(truth),
        Packed::String(text) => text.into_str().map_or(Given::Unknown, Given::Text),
        Packed::Array(elements) => Given::List(elements.into_iter().map(decode).collect()),
        Packed::Map(entries) => {
            let entry = |(key, value): (Packed, Packed)| (key.as_str().unwrap_or_default().into(), decode(value));
            Given::Map(entries.into_iter().map(entry).collect())
        }
        number => number.as_f64().map_or(Given::Unknown, Given::Number),
    }
}
