//! A host with files in memory, a virtual clock and a pretend Terraform, whose troubles follow a script.

mod pretend;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

use async_trait::async_trait;
use serde::Deserialize;

use crate::files::path;
use crate::host::{
    Command, Context, DeployHost, Entry, Host, HostError, MemoryHost, Metadata, Occurrence, Signal, Stream,
};

const PROGRAM_FOLDER: &str = "/simulated/bin";
const USUAL_MODE: u32 = 0o644;
/// Between two lines of output.
const PACE: Duration = Duration::from_secs(1);

/// What goes wrong, and what the user says.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Script {
    /// By subcommand, how each of its runs goes. Those past the end of the list go well.
    pub commands: BTreeMap<String, VecDeque<Behaviour>>,
    /// To each question in turn. Past the end there is no terminal.
    pub answers: VecDeque<String>,
    /// By the number of a host call, from zero.
    pub accidents: BTreeMap<usize, Accident>,
}

/// An apply that does not succeed makes only its first change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Behaviour {
    #[default]
    Succeeds,
    Fails,
    /// An apply makes no change at all.
    FailsAtOnce,
    /// An apply prints the state in place of saving it.
    CannotSaveState,
    /// Until any signal.
    Hangs,
    /// Until it is killed.
    IgnoresSignals,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Accident {
    /// The call fails, and has no effect.
    Failure,
    /// The call never returns. Drop the run, and [`SimulatedHost::restart`].
    Kill,
    CtrlC,
}

#[derive(Default)]
pub struct SimulatedHost {
    pub memory: MemoryHost,
    /// The addresses of the objects that exist out in the world, whatever a state says.
    pub objects: RefCell<BTreeSet<String>>,
    /// Since the last restart: each command's arguments and each signal, with the time.
    pub history: RefCell<Vec<(Duration, String)>>,
    script: RefCell<Script>,
    calls: Cell<usize>,
    clock: Cell<Duration>,
    modes: RefCell<BTreeMap<String, u32>>,
    is_locked: Cell<bool>,
    is_interrupted: Cell<bool>,
    behaviour: Cell<Behaviour>,
    /// What the running process has yet to do, and when.
    agenda: RefCell<VecDeque<(Duration, Occurrence)>>,
}

impl SimulatedHost {
    pub fn new(mut memory: MemoryHost, script: Script) -> SimulatedHost {
        memory.context.env.insert("PATH".into(), PROGRAM_FOLDER.into());
        memory.files.get_mut().insert(path::join(PROGRAM_FOLDER, "terraform"), Vec::new());
        SimulatedHost { memory, script: script.into(), ..SimulatedHost::default() }
    }

    /// Readies it for another run. The files and the objects stay.
    pub fn restart(&self, script: Script) {
        self.script.replace(script);
        self.history.take();
        self.agenda.take();
        self.calls.take();
        self.is_locked.take();
        self.is_interrupted.take();
    }

    /// How many host calls that can go wrong this run has made.
    pub fn calls(&self) -> usize {
        self.calls.get()
    }

    async fn call(&self) -> Result<(), HostError> {
        let accident = self.script.borrow_mut().accidents.remove(&self.calls.replace(self.calls() + 1));
        match accident {
            Some(Accident::Failure) => return Err(HostError::Other("a simulated failure".into())),
            Some(Accident::Kill) => std::future::pending().await,
            Some(Accident::CtrlC) => self.is_interrupted.set(true),
            None => {}
        }
        Ok(())
    }

    fn take_file(&self, path: &str) -> Result<(Vec<u8>, u32), HostError> {
        let bytes = self.memory.files.borrow_mut().remove(path).ok_or(HostError::NotFound)?;
        Ok((bytes, self.modes.borrow_mut().remove(path).unwrap_or(USUAL_MODE)))
    }

    fn put_file(&self, path: &str, (bytes, mode): (Vec<u8>, u32)) {
        self.memory.files.borrow_mut().insert(path.into(), bytes);
        self.modes.borrow_mut().insert(path.into(), mode);
    }
}

#[async_trait(?Send)]
impl Host for SimulatedHost {
    fn context(&self) -> &Context {
        self.memory.context()
    }

    async fn read_file(&self, path: &str) -> Result<Vec<u8>, HostError> {
        self.call().await?;
        self.memory.read_file(path).await
    }

    async fn read_stdin(&self) -> Result<Vec<u8>, HostError> {
        self.call().await?;
        self.memory.read_stdin().await
    }

    async fn list_dir(&self, path: &str) -> Result<Vec<Entry>, HostError> {
        self.call().await?;
        self.memory.list_dir(path).await
    }

    async fn inspect(&self, path: &str) -> Result<Metadata, HostError> {
        self.call().await?;
        self.memory.inspect(path).await
    }

    async fn write(&self, stream: Stream, bytes: &[u8]) {
        self.memory.write(stream, bytes).await;
    }
}

#[async_trait(?Send)]
impl DeployHost for SimulatedHost {
    async fn write_file(&self, path: &str, bytes: &[u8], mode: u32) -> Result<(), HostError> {
        self.call().await.map(|()| self.put_file(path, (bytes.into(), mode)))
    }

    async fn make_dir(&self, _: &str, _: u32) -> Result<(), HostError> {
        self.call().await
    }

    async fn remove_file(&self, path: &str) -> Result<(), HostError> {
        self.call().await?;
        self.take_file(path).map(drop)
    }

    async fn remove_folder(&self, _: &str) -> Result<(), HostError> {
        Err(HostError::Other("a deployment removes no folder".into()))
    }

    async fn rename(&self, from: &str, to: &str) -> Result<(), HostError> {
        self.call().await?;
        self.take_file(from).map(|file| self.put_file(to, file))
    }

    async fn mode(&self, path: &str) -> Result<u32, HostError> {
        self.inspect(path).await?;
        Ok(self.modes.borrow().get(path).copied().unwrap_or(USUAL_MODE))
    }

    async fn set_mode(&self, path: &str, mode: u32) -> Result<(), HostError> {
        self.call().await?;
        self.take_file(path).map(|(bytes, _)| self.put_file(path, (bytes, mode)))
    }

    async fn lock(&self, _: &str) -> Result<bool, HostError> {
        self.call().await.map(|()| !self.is_locked.replace(true))
    }

    async fn unlock(&self) {
        self.is_locked.set(false);
    }

    /// The command has all its effects at once, as the real one would even if we were killed. Only its output takes time.
    async fn start(&self, command: &Command) -> Result<(), HostError> {
        self.call().await?;
        self.history.borrow_mut().push((self.clock(), command.args.join(" ")));
        let scripted = |name| self.script.borrow_mut().commands.get_mut(name)?.pop_front();
        let behaviour = command.args.first().and_then(scripted).unwrap_or_default();
        self.behaviour.set(behaviour);

        let mut stdout = String::new();
        let result = pretend::run(self, command, behaviour, &mut stdout).await;
        let lines = stdout.split_inclusive('\n').map(|line| Occurrence::Output(Stream::Out, line.into()));
        let ending = match result {
            Ok(()) => vec![Occurrence::Exit(Some(0))],
            Err(_) if matches!(behaviour, Behaviour::Hangs | Behaviour::IgnoresSignals) => Vec::new(),
            Err(why) => {
                vec![Occurrence::Output(Stream::Err, format!("Error: {why}\n").into()), Occurrence::Exit(Some(1))]
            }
        };
        // The look at the state after a failed apply is no step of its own, so it takes no time.
        let pace = if pretend::shows_state(command) { Duration::ZERO } else { PACE };
        self.agenda.replace((1..).map(|count| self.clock() + pace * count).zip(lines.chain(ending)).collect());
        Ok(())
    }

    async fn signal(&self, signal: Signal) {
        self.history.borrow_mut().push((self.clock(), format!("{signal:?}")));
        let status = match (signal, self.behaviour.take()) {
            (_, Behaviour::Succeeds | Behaviour::Fails | Behaviour::FailsAtOnce | Behaviour::CannotSaveState) => return,
            (Signal::Kill, _) => None,
            (_, Behaviour::Hangs) => Some(1),
            (_, deaf) => return self.behaviour.set(deaf),
        };
        self.agenda.borrow_mut().push_back((self.clock(), Occurrence::Exit(status)));
    }

    async fn wait(&self, longest: Duration) -> Result<Option<Occurrence>, HostError> {
        self.call().await?;
        if self.is_interrupted.take() {
            return Ok(Some(Occurrence::Interrupt));
        }
        let deadline = self.clock().saturating_add(longest);
        let next = self.agenda.borrow_mut().pop_front_if(|(time, _)| *time <= deadline);
        self.clock.set(next.as_ref().map_or(deadline, |(time, _)| self.clock().max(*time)));
        Ok(next.map(|(_, occurrence)| occurrence))
    }

    fn clock(&self) -> Duration {
        self.clock.get()
    }

    async fn ask(&self, question: &str) -> Result<Option<String>, HostError> {
        self.call().await?;
        self.history.borrow_mut().push((self.clock(), question.trim().into()));
        Ok(self.script.borrow_mut().answers.pop_front())
    }
}
