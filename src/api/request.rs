//! What each call takes. Paths start from the host's working folder.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::deploy::{self, Goal};
use crate::driver::Options;
use crate::failure::Failure;
use crate::module::inputs::Argument;
use crate::report::Format;
use crate::secrets::Secrets;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Request {
    Check(CheckRequest),
    Test(TestRequest),
    Preview(PreviewRequest),
    Evaluate(EvaluateRequest),
    Deploy(DeployRequest),
    Destroy(DeployRequest),
    Playground(super::playground::Request),
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(deny_unknown_fields)]
pub struct CheckRequest {
    /// Folders of modules, variables files and plans. By default, the whole project.
    pub paths: Option<Vec<String>>,
    pub formats: Option<Vec<Format>>,
    /// A file of findings to hide.
    pub baseline: Option<String>,
    #[serde(flatten)]
    pub inputs: InputOptions,
    #[serde(flatten)]
    pub policies: PolicyOptions,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(deny_unknown_fields)]
pub struct TestRequest {
    /// Test files, or folders to search. By default, the working folder.
    pub paths: Option<Vec<String>>,
    pub formats: Option<Vec<Format>>,
    #[serde(flatten)]
    pub policies: PolicyOptions,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(deny_unknown_fields)]
pub struct PreviewRequest {
    /// A module's folder or a variables file. By default, the working folder.
    pub path: Option<String>,
    #[serde(flatten)]
    pub inputs: InputOptions,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(deny_unknown_fields)]
pub struct EvaluateRequest {
    pub expressions: Vec<String>,
    #[serde(flatten)]
    pub inputs: InputOptions,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct DeployRequest {
    /// A variables file of deploy settings.
    pub file: String,
    /// Applies a plan that passes the checks without asking the host.
    pub auto_approve: Option<bool>,
    /// Stops once the plan has been checked.
    pub dry_run: Option<bool>,
    /// The program to run, by name or path.
    pub terraform: Option<String>,
    /// The `tfgate.hcl` to read in place of the nearest.
    pub config: Option<String>,
    pub schemas: Option<Vec<String>>,
    pub allow_read: Option<Vec<String>>,
    #[serde(flatten)]
    pub policies: PolicyOptions,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct InputOptions {
    /// The module behind a variables file, a plan or an expression.
    module: Option<String>,
    var_files: Option<Vec<String>>,
    /// Each as `--var` takes it. They win over `varFiles`.
    vars: Option<BTreeMap<String, String>>,
    /// Names or patterns of the project's environments.
    environments: Option<Vec<String>>,
    /// The `tfgate.hcl` to read in place of the nearest.
    config: Option<String>,
    /// Files from `terraform providers schema -json`.
    schemas: Option<Vec<String>>,
    /// Assumes these inputs alone, an empty state and by default Terraform 1.15.
    first_plan: Option<bool>,
    /// What modules may read outside the project.
    allow_read: Option<Vec<String>>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct PolicyOptions {
    /// `*.policy.hcl` files, or folders of them.
    policies: Option<Vec<String>>,
    /// The policies' inputs, each as `--input` takes it.
    inputs: Option<BTreeMap<String, String>>,
    input_files: Option<Vec<String>>,
}

impl Request {
    pub fn read(json: &str) -> Result<Request, Failure> {
        serde_json::from_str(json).map_err(|error| {
            let whole = error.to_string();
            let cause = whole.rsplit_once(" at line ").map_or(&*whole, |(cause, _)| cause);
            // These would quote the value, which may be a secret.
            Failure::new(match cause.rsplit_once(", expected ").filter(|_| cause.starts_with("invalid ")) {
                Some((_, expected)) => format!("an option of the request has the wrong type: expected {expected}"),
                None => format!("cannot use the request: {cause}"),
            })
        })
    }
}

/// Those that are plain to see before anything is read.
pub fn secrets(request: Option<&Request>, environment: &BTreeMap<String, String>) -> Secrets {
    let vars = request.and_then(|request| match request {
        Request::Check(CheckRequest { inputs, .. })
        | Request::Preview(PreviewRequest { inputs, .. })
        | Request::Evaluate(EvaluateRequest { inputs, .. }) => inputs.vars.as_ref(),
        _ => None,
    });
    let assignments: Vec<_> = vars.into_iter().flatten().map(|(name, value)| format!("{name}={value}")).collect();
    Secrets::of_invocation(&assignments, environment.iter())
}

impl InputOptions {
    pub fn options(self) -> Options {
        let files = self.var_files.into_iter().flatten().map(Argument::File);
        let assignments = self.vars.into_iter().flatten().map(|(name, value)| Argument::Assignment(name.into(), value));
        Options {
            variables: files.chain(assignments).collect(),
            module: self.module,
            environments: self.environments.unwrap_or_default(),
            config: self.config,
            schemas: self.schemas.unwrap_or_default(),
            first_plan: self.first_plan.unwrap_or_default(),
            allowed: self.allow_read.unwrap_or_default(),
            ..Options::default()
        }
    }
}

impl PolicyOptions {
    pub fn added_to(self, options: Options) -> Options {
        Options {
            policies: self.policies.unwrap_or_default(),
            inputs: self.inputs.into_iter().flatten().map(|(name, value)| (name.into(), value)).collect(),
            input_files: self.input_files.unwrap_or_default(),
            ..options
        }
    }
}

impl DeployRequest {
    pub fn towards(self, goal: Goal) -> deploy::Request {
        let (schemas, allowed) = (self.schemas.unwrap_or_default(), self.allow_read.unwrap_or_default());
        deploy::Request {
            file: self.file,
            goal,
            auto_approve: self.auto_approve.unwrap_or_default(),
            dry_run: self.dry_run.unwrap_or_default(),
            terraform: self.terraform,
            checks: self.policies.added_to(Options { config: self.config, schemas, allowed, ..Options::default() }),
            colour: false,
        }
    }
}
