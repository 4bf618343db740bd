//! Windows has no modes, and no gentle signal. Terraform shares our console, and so hears Ctrl-C by itself.

use std::ffi::c_int;
use std::fs::{DirBuilder, Metadata};
use std::io;
use std::path::Path;
use std::process::{Child, Command};

use crate::host::Signal;

pub const INTERRUPTS: &[c_int] = &[signal_hook::consts::SIGINT];

pub fn mode(_: &Metadata) -> u32 {
    0o666
}

pub fn set_mode(_: &Path, _: u32) -> io::Result<()> {
    Ok(())
}

pub fn with_mode(builder: &mut DirBuilder, _: u32) -> &mut DirBuilder {
    builder
}

pub fn in_own_group(command: &mut Command) -> &mut Command {
    command
}

pub fn signal(child: &mut Child, signal: Signal) -> io::Result<()> {
    if signal == Signal::Kill { child.kill() } else { Ok(()) }
}
