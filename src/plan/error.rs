//! Why a file cannot be checked as a plan.

use std::fmt;

use crate::value::json::JsonError;

/// It shows as the cause, such as "it is empty". It holds no text, so it cannot quote a secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlanError {
    Empty,
    Binary,
    ForPeople,
    Stream,
    State,
    Validation,
    NotAPlan,
    /// A plan from which something, such as a jq filter, has taken a whole section.
    Trimmed,
    MixedWithLogs,
    Several,
    Version,
    UnknownAction,
    /// Valid JSON, with a part that is not as a plan has it.
    Malformed,
    Json(JsonError),
}

const SHOW: &str = "run `terraform plan -out=tfplan`, then `terraform show -json tfplan > plan.json`";

impl PlanError {
    pub fn cure(self) -> &'static str {
        match self {
            PlanError::Binary => "turn it into JSON with `terraform show -json FILE > plan.json`",
            PlanError::MixedWithLogs => {
                "save only the standard output of `terraform show -json`: give Terragrunt --tf-forward-stdout, \
                 and setup-terraform `terraform_wrapper: false`"
            }
            PlanError::Several => "save each plan in a file of its own, and pass them all",
            PlanError::Version | PlanError::UnknownAction => "upgrade tfgate",
            PlanError::Json(JsonError::EndsEarly) => {
                "make sure that `terraform show -json` finished, and that the whole file was copied"
            }
            PlanError::Json(JsonError::TooDeep | JsonError::NumberOutOfRange) => "simplify that value, and plan again",
            PlanError::Trimmed | PlanError::Malformed | PlanError::Json(_) => {
                "pass the output of `terraform show -json tfplan` unchanged"
            }
            PlanError::Empty | PlanError::ForPeople | PlanError::Stream | PlanError::State | PlanError::Validation => {
                SHOW
            }
            PlanError::NotAPlan => {
                "a variables file must end in .tfvars or .tfvars.json, or be passed with --var-file; \
                 a plan is what `terraform show -json tfplan` prints"
            }
        }
    }
}

impl fmt::Display for PlanError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            PlanError::Empty => "it is empty",
            PlanError::Binary => "it is a binary plan, which only Terraform can read",
            PlanError::ForPeople => "it is a plan as printed for people, not as JSON",
            PlanError::Stream => "it is the log that `terraform plan -json` prints, which holds no values",
            PlanError::State => "it is a state, not a plan",
            PlanError::Validation => "it is the output of `terraform validate -json`, not a plan",
            PlanError::NotAPlan => "it is not a plan in JSON",
            PlanError::Trimmed => "it is only a part of a plan, without its planned_values or its configuration",
            PlanError::MixedWithLogs => "it holds other text besides the plan",
            PlanError::Several => "it holds more than one plan",
            PlanError::Version => "its format_version is not 0.x or 1.x",
            PlanError::UnknownAction => "it plans an action that tfgate does not know",
            PlanError::Malformed => "a part of the plan is missing, repeated or of the wrong type",
            PlanError::Json(error) => return error.fmt(f),
        })
    }
}

impl From<JsonError> for PlanError {
    fn from(error: JsonError) -> PlanError {
        PlanError::Json(error)
    }
}
