//! Terraform configurations: reading them, and evaluating them as `terraform plan` would from an empty state.

pub mod config;
pub mod inputs;
mod lints;
pub mod walk;

/// The rules under which we report what Terraform itself would.
pub mod rule {
    pub const SYNTAX: &str = "terraform/syntax";
    pub const DECLARATION: &str = "terraform/declaration";
    pub const REFERENCE: &str = "terraform/reference";
    pub const CYCLE: &str = "terraform/cycle";
    pub const EXPRESSION: &str = "terraform/expression";
    pub const TYPE: &str = "terraform/type";
    pub const VALIDATION: &str = "terraform/validation";
    pub const REQUIRED_VARIABLE: &str = "terraform/required-variable";
    pub const UNDECLARED_VARIABLE: &str = "terraform/undeclared-variable";
    pub const DEPRECATED: &str = "terraform/deprecated";
    pub const REPETITION: &str = "terraform/repetition";
    pub const CONDITION: &str = "terraform/condition";
    pub const CHECK: &str = "terraform/check";
    pub const SENSITIVE: &str = "terraform/sensitive";
    pub const MODULE: &str = "terraform/module";
    pub const VERSION: &str = "terraform/version";
    pub const SCHEMA: &str = "terraform/schema";
}
