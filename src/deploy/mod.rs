//! Gated provisioning: only a plan that has passed the checks is ever applied.
//!
//! Every effect is a call to a [`DeployHost`], and all that there is to tell is an [`Event`].

mod apply;
mod changes;
mod environment;
mod event;
mod folder;
mod gate;
mod outputs;
pub(crate) mod program;
mod record;
mod remote_runs;
mod rescue;
mod run;
mod settings;
pub mod simulation;
mod staging;
mod state;
mod state_text;
mod terraform;
mod text;
mod transcript;

use std::cell::RefCell;
use std::time::Duration;

use async_trait::async_trait;
pub use changes::Change;
pub use event::{Event, Happening, Outcome, Step};
pub use folder::PROVIDER_LOCKS;

use crate::driver::Options;
use crate::failure::Failure;
use crate::host::{DeployHost, Occurrence};
use crate::secrets::{Clean, Secrets};

#[derive(Clone, Debug, Default)]
pub struct Request {
    /// The tfvars file of deploy settings, as the user wrote it.
    pub file: String,
    pub goal: Goal,
    pub auto_approve: bool,
    /// Stops after the plan has been checked.
    pub dry_run: bool,
    /// A name to find on PATH, or a path. Otherwise the one that deployed last, or the one that the module is for.
    pub terraform: Option<String>,
    /// The policies and schemas of the gate.
    pub checks: Options,
    /// Whether [`Event::text`] is coloured.
    pub colour: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Goal {
    #[default]
    Deploy,
    Destroy,
}

/// Deploys or destroys. The last event is always [`Happening::Done`], with the outcome that is returned.
pub async fn run(host: &dyn DeployHost, request: &Request, listener: impl AsyncFn(Event)) -> Outcome {
    let session = Session { host, request, listener: &listener, secrets: RefCell::default(), started: host.clock() };
    let (Ok(End { outcome, message, help }) | Err(End { outcome, message, help })) = session.run().await;
    let help = help.map(|help| session.clean(&help));
    session.tell(Happening::Done { outcome, message: session.clean(&message), help }).await;
    outcome
}

/// How a run ends. As an error, it cuts the remaining steps short.
struct End {
    outcome: Outcome,
    message: String,
    help: Option<String>,
}

impl End {
    fn new(outcome: Outcome, message: impl Into<String>) -> End {
        End { outcome, message: message.into(), help: None }
    }

    fn interrupted() -> End {
        End::new(Outcome::Interrupted, "interrupted; run it again to go on")
    }
}

impl From<Failure> for End {
    fn from(Failure { message, help, .. }: Failure) -> End {
        End { outcome: Outcome::Error, message, help }
    }
}

#[async_trait(?Send)]
trait Listener {
    async fn hear(&self, event: Event);
}

#[async_trait(?Send)]
impl<F: AsyncFn(Event)> Listener for F {
    async fn hear(&self, event: Event) {
        self(event).await;
    }
}

/// What every step of a run shares.
struct Session<'a> {
    host: &'a dyn DeployHost,
    request: &'a Request,
    listener: &'a dyn Listener,
    /// It grows with every check, always before the output that could hold the new ones.
    secrets: RefCell<Secrets>,
    started: Duration,
}

impl Session<'_> {
    fn clean(&self, text: &str) -> Clean {
        self.secrets.borrow().clean(text)
    }

    async fn tell(&self, happening: Happening) {
        let elapsed = self.host.clock().saturating_sub(self.started).as_millis() as f64 / 1000.0;
        self.listener.hear(Event { elapsed, happening, colour: self.request.colour }).await;
    }

    async fn note(&self, message: &str) {
        self.tell(Happening::Note { message: self.clean(message) }).await;
    }

    async fn wait(&self, longest: Duration) -> Result<Option<Occurrence>, Failure> {
        self.host.wait(longest).await.map_err(|why| Failure::new(format!("cannot wait for Terraform: {why}")))
    }

    /// Sleeps. Even for no time at all, it ends the run if Ctrl-C has been pressed.
    async fn pause(&self, length: Duration) -> Result<(), End> {
        let end = self.host.clock().saturating_add(length);
        while self.wait(end.saturating_sub(self.host.clock())).await?.is_none() {
            if self.host.clock() >= end {
                return Ok(());
            }
        }
        Err(End::interrupted())
    }
}
