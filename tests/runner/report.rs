//! The parts of a JSON report that the tests read.

use serde::Deserialize;

#[derive(Deserialize)]
pub struct Report {
    pub findings: Vec<Finding>,
    #[serde(default)]
    pub suppressed: Vec<Finding>,
}

impl Report {
    pub fn parse(text: &str) -> Report {
        serde_json::from_str(text).expect("a report in JSON")
    }
}

#[derive(Debug, Deserialize)]
pub struct Finding {
    pub rule: String,
    pub severity: String,
    pub outcome: String,
    pub message: String,
    pub address: Option<String>,
    #[serde(flatten)]
    pub place: Place,
    #[serde(default)]
    pub related: Vec<Related>,
}

#[derive(Debug, Deserialize)]
pub struct Related {
    pub label: String,
    #[serde(flatten)]
    pub place: Place,
}

/// Lines and columns count from 1, and the end column is the one after the span.
#[derive(Debug, Deserialize)]
pub struct Place {
    pub file: Option<String>,
    pub line: Option<usize>,
    pub column: Option<usize>,
    pub end_line: Option<usize>,
    pub end_column: Option<usize>,
}
