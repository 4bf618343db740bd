//! Changing files and running Terraform, through the operating system.

use std::cell::{OnceCell, RefCell};
use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use tempfile::NamedTempFile;

use super::process::Process;
use super::{NativeHost, system};
use crate::host::{Command, DeployHost, Host, HostError, Occurrence, Signal, Stream};

const POLL: Duration = Duration::from_millis(10);

#[derive(Debug, Default)]
pub struct Deploying {
    lock: RefCell<Option<File>>,
    process: RefCell<Option<Process>>,
    is_interrupted: Arc<AtomicBool>,
    epoch: OnceCell<Instant>,
}

#[async_trait(?Send)]
impl DeployHost for NativeHost {
    async fn write_file(&self, path: &str, bytes: &[u8], mode: u32) -> Result<(), HostError> {
        let mut file = NamedTempFile::with_prefix_in(".tfgate-", Path::new(path).with_file_name(""))?;
        file.write_all(bytes)?;
        system::set_mode(file.path(), mode)?;
        file.as_file().sync_all()?;
        Ok(file.persist(path).map(drop).map_err(io::Error::from)?)
    }

    async fn make_dir(&self, path: &str, mode: u32) -> Result<(), HostError> {
        Ok(system::with_mode(DirBuilder::new().recursive(true), mode).create(path)?)
    }

    async fn remove_file(&self, path: &str) -> Result<(), HostError> {
        Ok(fs::remove_file(path)?)
    }

    async fn remove_folder(&self, path: &str) -> Result<(), HostError> {
        Ok(fs::remove_dir_all(path)?)
    }

    async fn rename(&self, from: &str, to: &str) -> Result<(), HostError> {
        Ok(fs::rename(from, to)?)
    }

    async fn mode(&self, path: &str) -> Result<u32, HostError> {
        Ok(system::mode(&fs::metadata(path)?))
    }

    async fn set_mode(&self, path: &str, mode: u32) -> Result<(), HostError> {
        Ok(system::set_mode(Path::new(path), mode)?)
    }

    async fn lock(&self, path: &str) -> Result<bool, HostError> {
        let file = File::options().create(true).append(true).read(true).open(path)?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => return Ok(false),
            result => result.map_err(io::Error::from)?,
        }
        for signal in system::INTERRUPTS {
            signal_hook::flag::register(*signal, self.deploying.is_interrupted.clone())?;
        }
        self.deploying.lock.replace(Some(file));
        Ok(true)
    }

    async fn unlock(&self) {
        self.deploying.lock.take();
    }

    async fn start(&self, command: &Command) -> Result<(), HostError> {
        let process = Process::start(command, self.deploying.lock.borrow().as_ref())?;
        self.deploying.process.replace(Some(process));
        Ok(())
    }

    async fn signal(&self, signal: Signal) {
        if let Some(process) = self.deploying.process.borrow_mut().as_mut() {
            let _ = process.signal(signal);
        }
    }

    async fn wait(&self, longest: Duration) -> Result<Option<Occurrence>, HostError> {
        let started = Instant::now();
        loop {
            if self.deploying.is_interrupted.swap(false, Ordering::Relaxed) {
                return Ok(Some(Occurrence::Interrupt));
            }
            let occurrence = self.deploying.process.borrow_mut().as_mut().map_or(Ok(None), Process::poll)?;
            if occurrence.is_some() || started.elapsed() >= longest {
                return Ok(occurrence);
            }
            thread::sleep(POLL);
        }
    }

    fn clock(&self) -> Duration {
        self.deploying.epoch.get_or_init(Instant::now).elapsed()
    }

    async fn ask(&self, question: &str) -> Result<Option<String>, HostError> {
        if !io::stdin().is_terminal() {
            return Ok(None);
        }
        self.write(Stream::Err, question.as_bytes()).await;
        // Ctrl-C does not break off a read, so that has a thread of its own.
        let reading = thread::Builder::new().spawn(|| io::stdin().lines().next())?;
        while !reading.is_finished() {
            if self.wait(POLL).await?.is_some() {
                self.write(Stream::Err, b"\n").await;
                return Ok(Some(String::new()));
            }
        }
        Ok(Some(reading.join().ok().flatten().transpose()?.unwrap_or_default()))
    }
}
