//! Running the policies that match an entity, with its attributes decoded once for all of them.
//!
//! This is the inner loop for a large plan.

use std::cell::OnceCell;

use super::scope::{NamespaceScope, PolicyOnEntity};
use super::{Judgement, Policy};
use crate::inventory::{Entity, Inventory, Operations, Wanted};
use crate::value::{Type, Value};
use crate::{limits, meter};

/// The policies for the entities of one kind and label.
pub struct MatchingPolicies<'a> {
    policies: Vec<ScopedPolicy<'a>>,
    /// The attributes that any of them reads.
    wanted_attributes: Wanted,
}

struct ScopedPolicy<'a> {
    policy: &'a Policy,
    scope: &'a NamespaceScope<'a>,
}

impl<'a> MatchingPolicies<'a> {
    pub fn none() -> MatchingPolicies<'a> {
        MatchingPolicies { policies: Vec::new(), wanted_attributes: Wanted::Only(Vec::new()) }
    }

    pub fn add(&mut self, policy: &'a Policy, scope: &'a NamespaceScope<'a>) {
        self.policies.push(ScopedPolicy { policy, scope });
        let wanted_so_far = std::mem::replace(&mut self.wanted_attributes, Wanted::All);
        let variables = Wanted::Only(policy.required_variables.clone());
        self.wanted_attributes = wanted_so_far.and(&policy.wanted_attributes).and(&variables);
    }

    /// Adds what the policies have to say of one operation on an entity.
    pub fn judge(
        &self,
        inventory: &Inventory,
        entity: &Entity,
        operation: Operations,
        judgements: &mut Vec<Judgement>,
    ) {
        let decoded = DecodedEntity {
            inventory,
            entity,
            is_deleted: operation == Operations::DELETE,
            wanted: &self.wanted_attributes,
            attrs: OnceCell::new(),
            prior_attrs: OnceCell::new(),
        };
        for &ScopedPolicy { policy, scope } in &self.policies {
            if !policy.operations.contains(operation) {
                continue;
            }
            if !scope.runtime.affords(0, policy.block.header()) {
                return;
            }
            // A policy gets extra steps for each entity, so a plan's size alone never uses up the budget.
            meter::refund(limits::POLICY_STEPS);

            let needs_prior_attrs = decoded.is_deleted || policy.reads_prior_attrs;
            let prior_attrs =
                if needs_prior_attrs { decoded.prior_attrs().clone() } else { Value::null(Type::Dynamic) };
            let attrs = decoded.attrs();
            if policy.finds_required_variables_in(attrs) {
                PolicyOnEntity::new(scope, policy, entity, operation, attrs.clone(), prior_attrs).judge(judgements);
            }
        }
    }
}

/// The wanted attributes of an entity, decoded when a policy first needs them.
struct DecodedEntity<'a> {
    inventory: &'a Inventory<'a>,
    entity: &'a Entity<'a>,
    is_deleted: bool,
    wanted: &'a Wanted,
    attrs: OnceCell<Value>,
    prior_attrs: OnceCell<Value>,
}

impl DecodedEntity<'_> {
    fn prior_attrs(&self) -> &Value {
        self.prior_attrs.get_or_init(|| self.inventory.prior_attrs(self.entity, self.wanted))
    }

    fn attrs(&self) -> &Value {
        self.attrs.get_or_init(|| {
            if self.is_deleted {
                with_every_attribute_null(self.prior_attrs())
            } else {
                self.inventory.attrs(self.entity, self.wanted)
            }
        })
    }
}

fn with_every_attribute_null(object: &Value) -> Value {
    let entries = object.as_entries().unwrap_or_default();
    Value::object(entries.iter().map(|(name, _)| (name.clone(), Value::null(Type::Dynamic))))
}
