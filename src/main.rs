//! The native command line.

use std::alloc::System;
use std::io::{self, Write};
use std::process::{self, ExitCode};
use std::{env, panic, thread};

use tfgate::CountingAllocator;
use tfgate::host::{NativeHost, panic_place};

#[global_allocator]
static ALLOCATOR: CountingAllocator<System> = CountingAllocator(System);

const STACK_BYTES: usize = 256 << 20;
const COULD_NOT_CHECK: u8 = 2;

fn main() -> ExitCode {
    panic::set_hook(Box::new(|panic| {
        give_up(&format!("internal fault ({}); this is a bug in tfgate, please report it", panic_place(panic)))
    }));
    match thread::Builder::new().stack_size(STACK_BYTES).spawn(run) {
        Ok(worker) => worker.join().unwrap_or(COULD_NOT_CHECK).into(),
        Err(error) => give_up(&format!("cannot start a thread: {error}")),
    }
}

fn run() -> u8 {
    let host = NativeHost::new().unwrap_or_else(|error| give_up(&format!("cannot use the working folder: {error}")));
    let arguments = env::args_os().skip(1).map(|argument| argument.display().to_string()).collect();
    let status = pollster::block_on(tfgate::cli::run(&host, arguments));
    if let Some(error) = host.write_failure() {
        give_up(&format!("cannot write the output: {error}"));
    }
    status
}

fn give_up(reason: &str) -> ! {
    let _ = writeln!(io::stderr(), "error: {reason}");
    process::exit(COULD_NOT_CHECK.into())
}
