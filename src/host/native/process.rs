//! A running Terraform, which can outlive us.

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter};
use std::path::Path;
use std::process::{self, Child, Stdio};
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::thread;
use std::time::{Duration, Instant};

use super::system;
use crate::host::{Command, Occurrence, Signal, Stream, read_part};

const SHELL: &str = "/bin/sh";
/// Passes output on to us, and swallows it once we are gone. The shell holds the lock, as its standard error, until
/// Terraform closes that output. So nothing that Terraform leaves running can keep the lock.
const RELAY: &str = "PATH=/usr/bin:/bin:$PATH; cat 2>/dev/null || cat >/dev/null 2>&1; exit";
/// After the exit, how long to wait for more output if something that a wrapper has started keeps it open.
const LINGER: Duration = Duration::from_secs(2);

#[derive(Debug)]
pub struct Process {
    child: Child,
    relays: Vec<Child>,
    chunks: Receiver<(Stream, Vec<u8>)>,
    /// Since when it has been seen to have exited with nothing to read. Time for which we were suspended before
    /// that must not count, since its last output may still be in the pipes.
    silent_since: Option<Instant>,
    has_ended: bool,
}

impl Process {
    pub fn start(Command { program, args, cwd, env }: &Command, lock: Option<&File>) -> io::Result<Process> {
        let (sender, chunks) = mpsc::channel();
        let mut relays = Vec::new();
        let stdout = connect(Stream::Out, sender.clone(), lock, &mut relays)?;
        let stderr = connect(Stream::Err, sender, lock, &mut relays)?;
        let mut command = process::Command::new(program);
        command.args(args).current_dir(cwd).env_clear().envs(env).stdin(Stdio::null()).stdout(stdout).stderr(stderr);
        let child = system::in_own_group(&mut command).spawn()?;
        Ok(Process { child, relays, chunks, silent_since: None, has_ended: false })
    }

    pub fn signal(&mut self, signal: Signal) -> io::Result<()> {
        system::signal(&mut self.child, signal)
    }

    pub fn poll(&mut self) -> io::Result<Option<Occurrence>> {
        if self.has_ended {
            return Ok(None);
        }
        let (status, received) = (self.child.try_wait()?, self.chunks.try_recv());
        if status.is_none() || received.is_ok() {
            self.silent_since = None;
        } else if self.silent_since.is_none() {
            self.silent_since = Some(Instant::now());
        }
        let has_lingered = self.silent_since.is_some_and(|since| since.elapsed() >= LINGER);
        match (received, status) {
            (Ok((stream, bytes)), _) => Ok(Some(Occurrence::Output(stream, bytes))),
            (Err(why), Some(status)) if why == TryRecvError::Disconnected || has_lingered => {
                self.has_ended = true;
                for relay in &mut self.relays {
                    relay.kill()?;
                    relay.wait()?;
                }
                Ok(Some(Occurrence::Exit(status.code())))
            }
            _ => Ok(None),
        }
    }
}

/// Returns a pipe whose contents arrive at `sender`, by way of a relay if the system has a shell.
fn connect(
    stream: Stream,
    sender: Sender<(Stream, Vec<u8>)>,
    lock: Option<&File>,
    relays: &mut Vec<Child>,
) -> io::Result<PipeWriter> {
    let (mut reader, writer) = io::pipe()?;
    if Path::new(SHELL).exists() {
        let (relayed, relay_output) = io::pipe()?;
        let mut relay = process::Command::new(SHELL);
        relay.args(["-c", RELAY]).stdin(reader).stdout(relay_output);
        if let Some(lock) = lock {
            relay.stderr(lock.try_clone()?);
        }
        relays.push(system::in_own_group(&mut relay).spawn()?);
        reader = relayed;
    }
    thread::Builder::new().spawn(move || forward(stream, reader, &sender))?;
    Ok(writer)
}

fn forward(stream: Stream, mut reader: PipeReader, sender: &Sender<(Stream, Vec<u8>)>) {
    while let Ok(bytes) = read_part(&mut reader) {
        if bytes.is_empty() || sender.send((stream, bytes)).is_err() {
            return;
        }
    }
}
