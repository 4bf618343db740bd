//! What the names in a visit's expressions mean.

use super::visit::Visit;
use crate::eval::{Evaluator, Reference, Scope};
use crate::module::config::{Item, Target, undeclared};
use crate::release::feature;
use crate::source::{Fault, Span};
use crate::syntax::Call;
use crate::value::{Marks, Type, Value};

impl Scope for Visit<'_> {
    fn resolve(&self, reference: Reference) -> Result<(Value, usize), Fault> {
        if let Some((_, value)) = self.iterators.iter().rfind(|(name, _)| name == reference.name) {
            return Ok((value.clone(), 0));
        }
        let excused = || (Value::excused(Type::Dynamic), reference.steps.len());
        if let Some(deferred) = self.evaluation.setup.graph.deferred_findings.get(&reference.span) {
            self.report(reference.span, deferred.finding.clone());
            return Ok(excused());
        }
        if self.evaluation.setup.graph.doubted_references.contains(&reference.span) {
            return Ok((Value::unseen(Type::Dynamic), reference.steps.len()));
        }
        match self.look_up(reference) {
            // The graph has reported every faulty reference in an item.
            Err(_) if self.item.is_some() => Ok(excused()),
            result => result,
        }
    }

    fn call(&self, evaluator: &mut Evaluator, call: &Call, _: Span) -> Option<Value> {
        let module = self.module();
        let name = call.name.text.as_str();
        if let Some(rest) = name.strip_prefix("provider::")
            && let Some((provider, _)) = rest.split_once("::")
            && !module.required_providers.contains_key(provider)
            && !module.is_damaged
            && !self.runtime().has_needed(feature::FUNCTIONS_OF_UNLISTED_PROVIDERS)
        {
            let message = format!("to use its functions, list \"{provider}\" in this module's required_providers");
            return Some(evaluator.fail(Fault::new(call.name.span, message)));
        }
        None
    }
}

impl Visit<'_> {
    /// The value that a reference names, and how many of its steps belong to that name.
    fn look_up(&self, reference: Reference) -> Result<(Value, usize), Fault> {
        if self.is_faulty(reference.span) {
            return Err(Fault::new(reference.span, "this reference is faulty"));
        }
        let (target, steps_used) = Target::of(reference)?;
        let root_folder = &self.runtime().folder;
        let value = match target {
            Target::Item(key) => match self.module().find(&key) {
                Some((item, Item::Call(_))) => return Ok(self.call_value(item, reference)),
                Some((item, _)) => Some(self.item_value(item).unwrap_or_else(|| Value::excused(Type::Dynamic))),
                None => return Err(undeclared(self.module(), &key, reference, &self.evaluation.speller)),
            },
            Target::CountIndex | Target::EachKey => self.repetition.key.clone(),
            Target::EachValue => self.repetition.value.clone(),
            Target::Itself => self.itself.clone(),
            Target::Caller => Some(Value::unseen(Type::Dynamic)),
            Target::PathModule => {
                let folder = self.config().folder_for_terraform(self.site, self.runtime());
                Some(Value::string(self.runtime().files.way_from(root_folder, &folder)))
            }
            Target::PathRoot | Target::PathCwd if self.runtime().has_unknown_caller.get() => {
                Some(Value::unseen(Type::String).not_null())
            }
            Target::PathRoot => Some(Value::string(".")),
            Target::PathCwd => Some(Value::string(root_folder)),
            Target::Workspace => Some(self.workspace(reference.span)),
            Target::Applying if self.is_planning() => Some(Value::from(false).marked(Marks::EPHEMERAL)),
            Target::Applying => Some(Value::unseen(Type::Bool).marked(Marks::EPHEMERAL)),
        };
        match value {
            Some(value) => Ok((value, steps_used)),
            None => Err(Fault::new(reference.span, "this works only inside a block")),
        }
    }

    fn workspace(&self, reference: Span) -> Value {
        let workspace = self.evaluation.setup.workspace;
        if !workspace.is_known() {
            self.evaluation.unknown_workspace_use.get_or_init(|| reference);
        }
        workspace.clone()
    }

    /// `None` if a fault has left the item without a value.
    fn item_value(&self, item: usize) -> Option<Value> {
        let instance = self.module_instance();
        match &self.module().items[item] {
            Item::Variable(_) if self.item == Some(item) => self.itself.clone(),
            Item::Variable(variable) if !self.is_planning() => {
                Some(Value::unknown(variable.ty.concrete()).marked(variable.marks))
            }
            _ if instance.refused_variables.contains(&item) => None,
            _ => instance.value(item).cloned(),
        }
    }
}
