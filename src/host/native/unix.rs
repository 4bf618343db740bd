//! Modes, process groups and signals.

use std::ffi::c_int;
use std::fs::{self, DirBuilder, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};

use rustix::process::{self, Pid, kill_process, kill_process_group};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use crate::host::Signal;

pub const INTERRUPTS: &[c_int] = &[SIGINT, SIGTERM, SIGHUP];

pub fn mode(metadata: &Metadata) -> u32 {
    metadata.permissions().mode() & 0o777
}

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(mode))
}

pub fn with_mode(builder: &mut DirBuilder, mode: u32) -> &mut DirBuilder {
    builder.mode(mode)
}

pub fn in_own_group(command: &mut Command) -> &mut Command {
    command.process_group(0)
}

pub fn signal(child: &mut Child, signal: Signal) -> io::Result<()> {
    let pid = Pid::from_child(child);
    Ok(match signal {
        Signal::Interrupt => kill_process(pid, process::Signal::INT),
        Signal::Terminate => kill_process(pid, process::Signal::TERM),
        Signal::Kill => kill_process_group(pid, process::Signal::KILL),
    }?)
}
