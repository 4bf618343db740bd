//! What each call resolves to.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::value::RawValue;

use crate::deploy::Outcome;
use crate::preview::PreviewDocument;
use crate::report::{Document, Format};

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ReportAnswer<'a> {
    #[serde(flatten)]
    pub report: Document<'a>,
    /// The report in each of the formats that were asked for.
    pub rendered: BTreeMap<Format, String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct PreviewAnswer<'a> {
    #[serde(flatten)]
    pub preview: PreviewDocument,
    /// As `tfgate preview` prints it.
    pub text: String,
    /// What Terraform itself would say of these inputs.
    pub report: Document<'a>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct EvaluateAnswer<'a> {
    /// One for each expression, in order.
    #[cfg_attr(test, ts(as = "Vec<crate::report::Shown<'static>>"))]
    pub results: Vec<Box<RawValue>>,
    /// The same in HCL, where numbers keep every digit.
    pub texts: Vec<String>,
    /// What Terraform itself would say of the module, if there is one.
    pub report: Document<'a>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct DeployAnswer {
    pub outcome: Outcome,
    /// The command line's exit status.
    pub status: u8,
}
