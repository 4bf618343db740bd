//! Finding Terraform, and seeing one of its commands through to the end.

use std::collections::BTreeMap;
use std::time::Duration;

use super::settings::Settings;
use super::transcript::Transcript;
use super::{End, Happening, Session, Step};
use crate::check::Failure;
use crate::files::path;
use crate::host::{Command, Host, Kind, Occurrence, Signal, Stream};
use crate::secrets::Clean;

/// From TERM to KILL.
const GRACE: Duration = Duration::from_secs(60);
/// The silence after which we say that Terraform is still running.
const PATIENCE: Duration = Duration::from_secs(15);
/// `npx` and shells pass on a Ctrl-C that we have had already, and a second one makes Terraform quit at once.
const ECHO: Duration = Duration::from_secs(1);

pub struct Terraform {
    /// With no arguments yet.
    command: Command,
    timeout: Option<Duration>,
}

/// A command that has ended by itself or at the timeout.
#[derive(Default)]
pub struct Finished {
    /// Why it counts as failed.
    pub failure: Option<String>,
    /// These are empty if they were shown as they came.
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

impl Terraform {
    pub async fn find(
        host: &dyn Host,
        named: Option<&str>,
        settings: &Settings,
        env: BTreeMap<String, String>,
    ) -> Result<Terraform, Failure> {
        let names = named.map_or(vec!["terraform", "tofu"], |name| vec![name]);
        for program in names.iter().flat_map(|name| places(host, name)) {
            if host.inspect(&program).await.is_ok_and(|found| found.kind == Kind::File) {
                let command = Command { program, args: Vec::new(), cwd: settings.deploy_path.clone(), env };
                return Ok(Terraform { command, timeout: settings.timeout });
            }
        }
        Err(Failure::new(format!("cannot find {}", names.join(" or ")))
            .help("put it on PATH, or give its path with --terraform"))
    }

    pub fn name(&self) -> &str {
        path::file_name(&self.command.program)
    }
}

/// Our own PATH decides, and not one that the settings give to Terraform.
fn places(host: &dyn Host, name: &str) -> Vec<String> {
    let context = host.context();
    if name.contains(['/', '\\']) {
        return vec![path::join(&context.cwd, name)];
    }
    let (separator, ending) = if context.cwd.starts_with('/') { (':', "") } else { (';', ".exe") };
    let list = context.env.get("PATH").or(context.env.get("Path")).map_or("", String::as_str);
    let folders = list.split(separator).filter(|folder| !folder.is_empty());
    folders.map(|folder| path::join(&context.cwd, &format!("{folder}/{name}{ending}"))).collect()
}

impl Session<'_> {
    /// Only init and apply are shown as they run. What the others print can hold secrets that we do not know yet.
    pub(super) async fn execute(&self, terraform: &Terraform, step: Step, args: &[&str]) -> Result<Finished, End> {
        self.pause(Duration::ZERO).await?;
        let command = Command { args: args.iter().map(|arg| arg.to_string()).collect(), ..terraform.command.clone() };
        let unstarted = |why| Failure::new(format!("cannot start {}: {why}", command.program));
        self.host.start(&command).await.map_err(unstarted)?;

        let (mut finished, mut transcript) = (Finished::default(), Transcript::default());
        let mut watch = Watch::new(self.host.clock(), terraform.timeout);
        let status = loop {
            let occurrence = match self.wait(watch.next().saturating_sub(self.host.clock())).await {
                Ok(occurrence) => occurrence,
                Err(failure) => {
                    self.host.signal(Signal::Interrupt).await;
                    return Err(failure.into());
                }
            };
            let now = self.host.clock();
            let mut order = None;
            match occurrence {
                Some(Occurrence::Exit(status)) => break status,
                Some(Occurrence::Output(stream, bytes)) if matches!(step, Step::Init | Step::Apply) => {
                    watch.last_word = now;
                    let lines = transcript.add(stream, &bytes, &self.secrets.borrow());
                    self.log(stream, lines.into_iter().filter(|_| step == Step::Apply || stream == Stream::Err)).await;
                }
                Some(Occurrence::Output(Stream::Out, bytes)) => finished.stdout.extend(bytes),
                Some(Occurrence::Output(Stream::Err, bytes)) => finished.stderr.extend(bytes),
                Some(Occurrence::Interrupt) => order = watch.interrupt(now),
                None => {}
            }
            if let Some((signal, note)) = order.or_else(|| watch.overdue(now)) {
                self.host.signal(signal).await;
                self.note(note).await;
            }
            if watch.has_been_silent(now) {
                self.tell(Happening::Waiting { step }).await;
            }
        };
        if watch.has_timed_out || watch.interrupted.is_some() {
            // Terraform leaves the children of its provisioners running.
            self.host.signal(Signal::Kill).await;
        }
        for stream in [Stream::Out, Stream::Err] {
            let lines = transcript.finish(stream, &self.secrets.borrow());
            self.log(stream, lines).await;
        }

        let name = format!("{} {}", terraform.name(), args.first().unwrap_or(&""));
        finished.failure = match status {
            Some(0) if step == Step::Apply => None,
            _ if watch.interrupted.is_some() && step != Step::SaveOutputs => return Err(End::interrupted()),
            Some(0) => None,
            _ if watch.has_timed_out => Some(format!("{name} timed out")),
            Some(_) => Some(format!("{name} failed")),
            None => Some(format!("{name} was killed")),
        };
        Ok(finished)
    }

    /// Shows the errors that were held back.
    pub(super) async fn show_errors(&self, finished: &Finished) {
        let whole = [&finished.stderr[..], b"\n\n"].concat();
        let lines = Transcript::default().add(Stream::Err, &whole, &self.secrets.borrow());
        self.log(Stream::Err, lines).await;
    }

    async fn log(&self, stream: Stream, lines: impl IntoIterator<Item = Clean>) {
        for line in lines {
            self.tell(Happening::Log { stream, line }).await;
        }
    }
}

/// The times at which something is due while a command runs.
struct Watch {
    /// Of TERM, and then of KILL.
    deadline: Option<Duration>,
    has_timed_out: bool,
    interrupted: Option<Duration>,
    last_word: Duration,
}

/// A signal to send, and why.
type Order = (Signal, &'static str);

impl Watch {
    fn new(now: Duration, timeout: Option<Duration>) -> Watch {
        let deadline = timeout.map(|timeout| now.saturating_add(timeout));
        Watch { deadline, has_timed_out: false, interrupted: None, last_word: now }
    }

    fn next(&self) -> Duration {
        self.deadline.unwrap_or(Duration::MAX).min(self.last_word + PATIENCE)
    }

    fn interrupt(&mut self, now: Duration) -> Option<Order> {
        match self.interrupted {
            // It is stopping already.
            None if self.has_timed_out => self.interrupted.replace(now).and(None),
            None => {
                self.interrupted = Some(now);
                Some((Signal::Interrupt, "letting Terraform stop cleanly; Ctrl-C again kills it, and may lose state"))
            }
            Some(first) => (now >= first + ECHO).then_some((Signal::Kill, "killing Terraform")),
        }
    }

    fn overdue(&mut self, now: Duration) -> Option<Order> {
        self.deadline.take_if(|deadline| now >= *deadline)?;
        if std::mem::replace(&mut self.has_timed_out, true) {
            return Some((Signal::Kill, "Terraform has not stopped in a minute, so it is killed"));
        }
        self.deadline = Some(now + GRACE);
        self.interrupted.is_none().then_some((Signal::Terminate, "the timeout has passed; asking Terraform to stop"))
    }

    fn has_been_silent(&mut self, now: Duration) -> bool {
        let is_due = now >= self.last_word + PATIENCE;
        if is_due {
            self.last_word = now;
        }
        is_due
    }
}
