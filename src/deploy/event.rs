//! What a run tells of itself. Whatever comes from users or from Terraform has had its secrets hidden.

use serde::Serialize;
use serde_json::value::RawValue;

use super::Change;
use crate::host::Stream;
use crate::secrets::Clean;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "DeployEvent"))]
pub struct Event {
    #[serde(flatten)]
    pub happening: Happening,
    /// Seconds since the run began.
    pub elapsed: f64,
    #[serde(skip)]
    pub(super) colour: bool,
}

#[derive(Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum Happening {
    /// A step begins.
    Step {
        step: Step,
        message: Clean,
    },
    /// Terraform has been silent for a while.
    Waiting {
        step: Step,
    },
    /// A line from Terraform.
    Log {
        #[cfg_attr(test, ts(inline))]
        stream: Stream,
        line: Clean,
    },
    Note {
        message: Clean,
    },
    /// The report of a check, as `check --format json` gives it.
    Report {
        step: Step,
        #[cfg_attr(test, ts(as = "crate::report::Document<'static>"))]
        report: Box<RawValue>,
        #[serde(skip)]
        text: String,
    },
    /// What a plan would do.
    Changes {
        changes: Vec<Change>,
    },
    /// Try number `attempt` has failed, and the next comes after `interval` seconds.
    Retry {
        attempt: u32,
        attempts: u32,
        interval: f64,
        reason: Clean,
    },
    /// One of the module's outputs. `result` is as `eval --format json` gives it.
    Output {
        name: Clean,
        #[cfg_attr(test, ts(as = "crate::report::Shown<'static>"))]
        result: Box<RawValue>,
        #[serde(skip)]
        text: String,
    },
    Done {
        outcome: Outcome,
        message: Clean,
        #[serde(skip_serializing_if = "Option::is_none")]
        #[cfg_attr(test, ts(optional))]
        help: Option<Clean>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum Step {
    CheckSettings,
    Stage,
    CheckInputs,
    Init,
    Plan,
    CheckPlan,
    Apply,
    SaveOutputs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "DeployOutcome"))]
pub enum Outcome {
    Deployed,
    Destroyed,
    /// `deploy_trigger` is what it was at the last success, or there is nothing to destroy.
    Unchanged,
    /// `skip_destroy` is set.
    Skipped,
    /// A dry run whose plan passed.
    Checked,
    Blocked,
    Declined,
    /// Terraform failed, or ran out of time.
    Failed,
    Interrupted,
    /// The run could not check, or could not go on safely.
    Error,
}

impl Outcome {
    /// The exit status of the command line.
    pub fn status(self) -> u8 {
        match self {
            Self::Deployed | Self::Destroyed | Self::Unchanged | Self::Skipped | Self::Checked => 0,
            Self::Blocked | Self::Declined | Self::Failed | Self::Interrupted => 1,
            Self::Error => 2,
        }
    }
}
