//! What a plan's own references say that an unknown stands for, when there is no source.
//!
//! A plan lists the references of an expression but not the expression. One lone reference is taken as the whole.

use super::planned::PlanFile;
use super::{address, symbols};
use crate::plan::{Expression, Module, ModuleCall, Resource};
use crate::value::{PathStep, Symbol};

/// A module instance, and the calls that lead to it.
#[derive(Clone)]
pub struct Position<'p, 'a> {
    address: String,
    /// Each with the address of the module that makes it.
    calls: Vec<(&'p ModuleCall<'a>, String)>,
    root: &'p Module<'a>,
}

impl<'p, 'a> Position<'p, 'a> {
    /// The position of a resource, and its block.
    pub fn of(plan: &'p PlanFile<'a>, resource: &str) -> Option<(Position<'p, 'a>, &'p Resource<'a>)> {
        let mut position =
            Position { address: String::new(), calls: Vec::new(), root: &plan.plan.configuration.root_module };
        let (calls, rest) = address::split(resource);
        for (name, caller) in calls {
            position.calls.push((position.module().module_calls.get(&name)?, caller.into()));
        }
        let own = rest.join(".");
        position.address =
            plan.change(resource).and_then(|change| change.module_address.as_deref()).unwrap_or("").into();
        // Terraform sorts them.
        let blocks = &position.module().resources;
        let sorted = blocks.binary_search_by(|block| (*block.address).cmp(&own)).ok();
        let block = &blocks[sorted.or_else(|| blocks.iter().position(|block| *block.address == own))?];
        Some((position, block))
    }

    fn module(&self) -> &'p Module<'a> {
        self.calls.last().map_or(self.root, |(call, _)| &call.module)
    }

    fn inside(&self, name: &str) -> String {
        if self.address.is_empty() { name.into() } else { format!("{}.{name}", self.address) }
    }

    /// The `id` or `arn` that an expression is, through variables and outputs.
    pub fn identity(mut self, plan: &PlanFile, expression: &Expression<'a>) -> Option<Symbol> {
        let mut expression = expression.clone();
        for _ in 0..crate::limits::MODULE_DEPTH {
            let references = &expression.references;
            let is_lone =
                references.windows(2).all(|pair| pair[0].len() > pair[1].len() && pair[0].starts_with(&*pair[1]));
            let whole = references.first().filter(|_| is_lone)?;
            let (owner, last) = whole.rsplit_once('.')?;
            expression = match owner.split('.').next()? {
                "var" if owner == "var" => {
                    let (call, caller) = self.calls.pop()?;
                    self.address = caller;
                    call.expressions.attributes().ok()?.remove(last)?
                }
                "module" => {
                    let (calls, rest) = address::split(owner);
                    let call = self.module().module_calls.get(&calls.first().filter(|_| rest.is_empty())?.0)?;
                    let inner = self.inside(owner);
                    self.calls.push((call, std::mem::replace(&mut self.address, inner)));
                    call.module.outputs.get(last)?.expression.clone()
                }
                _ => {
                    let symbol = symbols::root(&self.inside(owner)).then(PathStep::Attribute(last.into()));
                    return (symbol.is_identity() && plan.change(&symbol.instance).is_some()).then_some(symbol);
                }
            };
        }
        None
    }
}
