//! The variables of the root module.

use super::Inventory;
use crate::module::config::{Item, ROOT_SITE, Variable};
use crate::value::Value;

pub struct RootVariable<'a> {
    pub name: &'a str,
    /// With the marks that its declaration gives it.
    pub value: &'a Value,
    /// `None` if there is only a plan.
    pub declaration: Option<&'a Variable>,
}

impl<'a> Inventory<'a> {
    /// There are none if the root module is built in or was downloaded, since the user cannot edit it.
    pub fn editable_root_variables(&self) -> Vec<RootVariable<'a>> {
        let mut variables = Vec::new();
        if let Some(source) = self.source() {
            let root = &source.config().sites[ROOT_SITE];
            if root.is_installed || root.module.is_interface {
                return variables;
            }
            for found in source.root_values() {
                if let Item::Variable(variable) = found.item {
                    variables.push(RootVariable {
                        name: &variable.name,
                        value: found.value,
                        declaration: Some(variable),
                    });
                }
            }
        } else if let Some(file) = self.plan() {
            for (name, value) in &file.variables {
                variables.push(RootVariable { name, value, declaration: None });
            }
        }
        variables
    }
}
