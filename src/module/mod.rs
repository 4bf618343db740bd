//! Terraform configurations: reading them, and evaluating them as `terraform plan` would from an empty state.

pub mod config;
mod fixes;
pub mod inputs;
mod lints;
pub mod place;
pub mod unseen_file;
pub mod walk;
