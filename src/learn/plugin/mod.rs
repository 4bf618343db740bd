//! Asking a provider questions, over Terraform's plugin protocol.

mod encode;
mod messages;
mod plan;
mod process;
mod schema;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use messages::{
    ClientCapabilities, ConfigureRequest, DynamicValue, Empty, SchemaResponse, ValidateProviderRequest, ValidateRequest,
};
pub use plan::{Plan, PlanError};
use process::{CallError, Method, Process};
use prost::Message;

use super::{Draft, TypeId, Types, interrupt};
use crate::knowledge::{BlockFacts, Subject};
use crate::source::Str;

const GET_SCHEMA: Method = Method("GetSchema", "GetProviderSchema");
const VALIDATE_PROVIDER: Method = Method("PrepareProviderConfig", "ValidateProviderConfig");
const VALIDATE_RESOURCE: Method = Method("ValidateResourceTypeConfig", "ValidateResourceConfig");
const VALIDATE_DATA: Method = Method("ValidateDataSourceConfig", "ValidateDataResourceConfig");
const VALIDATE_EPHEMERAL: Method = Method("ValidateEphemeralResourceConfig", "ValidateEphemeralResourceConfig");
const VALIDATE_ACTION: Method = Method("ValidateActionConfig", "ValidateActionConfig");
const CONFIGURE: Method = Method("Configure", "ConfigureProvider");

/// The release of Terraform that a provider is told it runs under.
const TERRAFORM_VERSION: &str = "1.15.0";

const SCHEMA_TIMEOUT: Duration = Duration::from_secs(300);
const QUESTION_TIMEOUT: Duration = Duration::from_secs(60);

/// After this many crashes in one job, the job's other questions get no answer.
const MOST_CRASHES: usize = 4;

/// An error whose summary has one of these is the provider's own failure, and says nothing of the configuration.
const OWN_FAILURES: [&str; 7] = [
    "Value Conversion Error",
    "Configuration Read Error",
    "Unable to Convert Configuration",
    "Invalid Path Expression",
    "Invalid Validator",
    "Provider produced",
    "msgpack",
];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Diagnostic {
    pub is_error: bool,
    pub summary: String,
    pub detail: String,
    /// The names of attributes and blocks, with no indexes or keys. It may stop short, or be empty.
    pub path: Vec<Str>,
}

/// What every process of one provider shares.
struct Provider {
    binary: PathBuf,
    name: Str,
    schemas: Types,
    /// Unless it says otherwise, a provider may answer nothing until it has been asked for its schemas.
    needs_schema_request: bool,
}

/// A provider that is started when it is needed, and again after a crash.
pub struct Plugin {
    provider: Arc<Provider>,
    process: Option<Process>,
    /// The encoded settings that each process is configured with, once there are any.
    settings: Option<Vec<u8>>,
    crashes_in_job: usize,
    pub tally: Tally,
}

#[derive(Default)]
pub struct Tally {
    pub questions: usize,
    pub answers: usize,
    /// The types that crashed the provider too often.
    pub given_up: BTreeSet<TypeId>,
    /// How many resource types gave no plan.
    pub unplanned: usize,
    /// Why the provider could not be started again.
    pub start_failure: Option<String>,
}

impl Plugin {
    /// `name` is the provider's type, such as `aws`. An error says what is wrong with the binary.
    pub fn start(binary: &Path, name: &str) -> Result<Plugin, String> {
        let mut process = Process::start(binary, name)?;
        let response: SchemaResponse = match process.call(GET_SCHEMA, Empty {}, SCHEMA_TIMEOUT) {
            Ok(response) => response,
            Err(CallError::Rejected(why)) => return Err(format!("it gave no schemas: {why}")),
            Err(_) => return Err("it stopped when it was asked for its schemas".into()),
        };
        if let Some(error) = response.diagnostics.iter().map(Diagnostic::from).find(|diagnostic| diagnostic.is_error) {
            return Err(format!("it gave no schemas: {}", error.summary));
        }
        let schemas = schema::read(&response, name, process.protocol)
            .map_err(|error| format!("its schemas cannot be read: {error}"))?;
        let needs_schema_request = !response.capabilities.schema_request_is_optional;
        let provider = Arc::new(Provider { binary: binary.into(), name: name.into(), schemas, needs_schema_request });
        Ok(Plugin { provider, process: Some(process), settings: None, crashes_in_job: 0, tally: Tally::default() })
    }

    /// The same provider, in a process of its own.
    pub fn another(&self) -> Plugin {
        Plugin {
            provider: self.provider.clone(),
            process: None,
            settings: None,
            crashes_in_job: 0,
            tally: Tally::default(),
        }
    }

    /// What the schemas alone say.
    pub fn schemas(&self) -> &Types {
        &self.provider.schemas
    }

    /// Crashes are counted for each job, so that what is learnt does not depend on which process had which jobs.
    pub fn begin_job(&mut self) {
        self.crashes_in_job = 0;
    }

    /// True if the rest of this job's questions get no answer.
    pub fn has_given_up(&self) -> bool {
        self.crashes_in_job >= MOST_CRASHES
    }

    /// What the provider says of a configuration, in sorted order. `None` is a crash, a hang or its own failure.
    pub fn validate(&mut self, id: &TypeId, draft: &Draft) -> Option<Vec<Diagnostic>> {
        let msgpack = encode::bytes(&encode::block(self.schema(id)?, draft));
        let config = || DynamicValue { msgpack: msgpack.clone() };
        let method = match id.subject {
            Subject::Provider => {
                let request = || ValidateProviderRequest { config: config() };
                let response: messages::ValidateProviderResponse = self.ask(id, VALIDATE_PROVIDER, request)?;
                return unless_own_failure(&response.diagnostics);
            }
            Subject::Resource => VALIDATE_RESOURCE,
            Subject::Data => VALIDATE_DATA,
            Subject::Ephemeral => VALIDATE_EPHEMERAL,
            Subject::Action => VALIDATE_ACTION,
        };
        let response: messages::Diagnostics = self.ask(id, method, || ValidateRequest {
            type_name: id.name.to_string(),
            config: config(),
            capabilities: ClientCapabilities { allows_write_only: true },
        })?;
        unless_own_failure(&response.diagnostics)
    }

    /// Configures the provider, unless that is done. One that refuses the settings stays unconfigured.
    pub fn configure(&mut self, settings: &Draft) {
        let id = TypeId { subject: Subject::Provider, name: self.provider.name.clone() };
        if self.settings.is_none()
            && let Some(schema) = self.schema(&id)
        {
            self.settings = Some(encode::bytes(&encode::block(schema, settings)));
            self.process = None;
        }
    }

    fn schema(&self, id: &TypeId) -> Option<&Arc<BlockFacts>> {
        self.provider.schemas.get(&(id.subject, id.name.clone()))
    }

    /// A question is asked twice if the process is lost through no fault of its own.
    fn ask<Question: Message + 'static, Answer: Message + Default + 'static>(
        &mut self,
        id: &TypeId,
        method: Method,
        question: impl Fn() -> Question,
    ) -> Option<Answer> {
        if interrupt::has_come() {
            return None;
        }
        if self.has_given_up() {
            self.tally.given_up.insert(id.clone());
            return None;
        }
        self.tally.questions += 1;
        for _attempt in 0..2 {
            match self.running()?.call(method, question(), QUESTION_TIMEOUT) {
                Ok(answer) => {
                    self.tally.answers += 1;
                    return Some(answer);
                }
                Err(CallError::Rejected(_)) => return None,
                Err(CallError::Lost) => self.process = None,
                Err(CallError::Crashed) => break,
            }
        }
        self.process = None;
        self.crashes_in_job += 1;
        None
    }

    fn running(&mut self) -> Option<&mut Process> {
        if self.process.is_none() && self.tally.start_failure.is_none() {
            match self.restart().or_else(|_| self.restart()) {
                Ok(process) => self.process = Some(process),
                Err(why) => self.tally.start_failure = Some(why),
            }
        }
        self.process.as_mut()
    }

    fn restart(&self) -> Result<Process, String> {
        let mut process = Process::start(&self.provider.binary, &self.provider.name)?;
        if self.provider.needs_schema_request && process.call::<Empty>(GET_SCHEMA, Empty {}, SCHEMA_TIMEOUT).is_err() {
            return Err("it stopped when it was asked for its schemas".into());
        }
        if let Some(settings) = &self.settings {
            let config = DynamicValue { msgpack: settings.clone() };
            let request = ConfigureRequest { terraform_version: TERRAFORM_VERSION.into(), config };
            if process.call::<Empty>(CONFIGURE, request, QUESTION_TIMEOUT).is_err() {
                return Err("it stopped when it was configured".into());
            }
        }
        Ok(process)
    }
}

fn unless_own_failure(messages: &[messages::Diagnostic]) -> Option<Vec<Diagnostic>> {
    let mut diagnostics: Vec<Diagnostic> = messages.iter().map(Diagnostic::from).collect();
    for diagnostic in &diagnostics {
        let is_failure = OWN_FAILURES.iter().any(|failure| diagnostic.summary.contains(failure));
        // The framework blames itself for a fraction in an attribute that takes whole numbers.
        if diagnostic.is_error && is_failure && !diagnostic.detail.contains("is not an integer") {
            return None;
        }
    }
    // Providers walk their schemas in a random order.
    diagnostics.sort();
    Some(diagnostics)
}

impl From<&messages::Diagnostic> for Diagnostic {
    fn from(message: &messages::Diagnostic) -> Diagnostic {
        Diagnostic {
            is_error: message.severity == messages::SEVERITY_ERROR,
            summary: String::from_utf8_lossy(&message.summary).into(),
            detail: String::from_utf8_lossy(&message.detail).into(),
            path: message.attribute.names(),
        }
    }
}
