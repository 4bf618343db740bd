//! Seeing one of Terraform's commands through to the end.

use std::time::Duration;

use super::folder::{AUTOMATIC_INPUTS, Folder, INPUTS, PRIVATE};
use super::transcript::Transcript;
use super::{End, Happening, Session, Step};
use crate::failure::Failure;
use crate::files::path;
use crate::host::{Command, Occurrence, Signal, Stream};
use crate::release::Release;
use crate::secrets::Clean;
use crate::source::decode;

/// From TERM to KILL.
const GRACE: Duration = Duration::from_secs(60);
/// The silence after which we say that Terraform is still running.
const PATIENCE: Duration = Duration::from_secs(15);
/// `npx` and shells pass on a Ctrl-C that we have had already, and a second one makes Terraform quit at once.
const ECHO: Duration = Duration::from_secs(1);

pub struct Terraform<'a> {
    /// With no arguments yet.
    pub command: Command,
    pub timeout: Option<Duration>,
    pub folder: &'a Folder<'a>,
}

/// A command that has ended.
#[derive(Default)]
pub struct Finished {
    /// Why it counts as failed.
    pub failure: Option<String>,
    /// There is none if a signal ended it.
    pub status: Option<i32>,
    pub was_interrupted: bool,
    pub has_timed_out: bool,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

impl Terraform<'_> {
    pub fn name(&self) -> &str {
        path::file_name(&self.command.program)
    }
}

impl Finished {
    /// Whether it crashed or was killed, with no request to stop that would have made it save its state first.
    pub fn has_crashed(&self) -> bool {
        !matches!(self.status, Some(0 | 1)) && !self.was_interrupted && !self.has_timed_out
    }

    pub fn has_printed(&self, text: &str) -> bool {
        [&self.stdout, &self.stderr].iter().any(|output| memchr::memmem::find(output, text.as_bytes()).is_some())
    }
}

impl Session<'_> {
    /// Runs a command, and ends the run if it was interrupted.
    pub(super) async fn execute(&self, terraform: &Terraform<'_>, step: Step, args: &[&str]) -> Result<Finished, End> {
        let finished = self.execute_to_end(terraform, step, args).await?;
        if finished.was_interrupted { Err(End::interrupted()) } else { Ok(finished) }
    }

    /// The release that the program says it is, if it says so.
    pub(super) async fn ask_release(&self, terraform: &Terraform<'_>) -> Result<Option<Release>, End> {
        let mut command = terraform.command.clone();
        // Otherwise it would ask a server whether there is a newer one.
        command.env.insert("CHECKPOINT_DISABLE".into(), "1".into());
        let asked = Terraform { command, ..*terraform };
        let finished = self.execute(&asked, Step::CheckInputs, &["version"]).await?;
        Ok(Release::printed_by(&decode(&finished.stdout), &format!("`{} version`", terraform.name())))
    }

    /// Runs a command, and returns even if it was interrupted.
    pub(super) async fn execute_to_end(
        &self,
        terraform: &Terraform<'_>,
        step: Step,
        args: &[&str],
    ) -> Result<Finished, End> {
        self.pause(Duration::ZERO).await?;
        // Any command may need the inputs, but which ones take -var-file differs from release to release. They all
        // read this file. It is not left in place, since the checks would then see each input twice.
        let folder = terraform.folder;
        folder.write(AUTOMATIC_INPUTS, &folder.read(INPUTS).await?.unwrap_or_default(), PRIVATE).await?;
        let finished = self.supervise(terraform, step, args).await;
        // What Terraform has said must not be lost to a failure here. The end of the run tries again.
        let _ = folder.remove(AUTOMATIC_INPUTS).await;
        finished
    }

    async fn supervise(&self, terraform: &Terraform<'_>, step: Step, args: &[&str]) -> Result<Finished, End> {
        let subcommand = args.first().copied().unwrap_or_default();
        // The rest can hold secrets that we do not know yet, or the whole state, so it waits until we have read it.
        let shown_at_once = match subcommand {
            "init" => Some(Stream::Err),
            "apply" => Some(Stream::Out),
            _ => None,
        };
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
                Some(Occurrence::Output(stream, bytes)) => {
                    if shown_at_once == Some(stream) {
                        watch.last_word = now;
                        let lines = transcript.add(stream, &bytes, &self.secrets.borrow());
                        self.log(stream, lines).await;
                    }
                    match stream {
                        Stream::Out => finished.stdout.extend(bytes),
                        Stream::Err => finished.stderr.extend(bytes),
                    }
                }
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

        let name = format!("{} {subcommand}", terraform.name());
        finished.status = status;
        finished.was_interrupted = watch.interrupted.is_some();
        finished.has_timed_out = watch.has_timed_out;
        finished.failure = match status {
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
