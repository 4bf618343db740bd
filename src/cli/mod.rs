//! The command line.

use crate::host::{Host, Stream};

/// Runs `arguments`, which leave out the program's name, and returns the exit status.
pub async fn run(host: &impl Host, arguments: Vec<String>) -> u8 {
    let command = clap::Command::new("tfgate")
        .version(env!("CARGO_PKG_VERSION"))
        .no_binary_name(true)
        .arg_required_else_help(true);
    let Err(answer) = command.try_get_matches_from(arguments) else { return 0 };
    let (stream, status) = if answer.use_stderr() { (Stream::Err, 2) } else { (Stream::Out, 0) };
    host.write(stream, answer.to_string().as_bytes()).await;
    status
}
