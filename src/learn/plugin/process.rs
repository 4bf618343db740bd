//! One running provider, and the gRPC connection to it.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{env, io, thread};

use prost::Message;
use tempfile::TempDir;
use tokio::runtime::{self, Runtime};
use tonic::client::Grpc;
use tonic::transport::{Channel, Endpoint};
use tonic::{Code, Request, Status};
use tonic_prost::ProstCodec;

const START_TIMEOUT: Duration = Duration::from_secs(60);
/// How long a provider that has dropped the connection may take to exit.
const EXIT_TIMEOUT: Duration = Duration::from_secs(2);
const HANDSHAKE_BYTES: u64 = 64 << 10;

/// Nothing can listen on port 0, so a request that is sent there fails at once.
const NOWHERE: &str = "127.0.0.1:0";

const ENVIRONMENT: [(&str, &str); 12] = [
    ("TF_PLUGIN_MAGIC_COOKIE", "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2"),
    ("PLUGIN_PROTOCOL_VERSIONS", "5,6"),
    ("PLUGIN_MIN_PORT", "10000"),
    ("PLUGIN_MAX_PORT", "25000"),
    ("TF_LOG_SDK", "off"),
    ("CHECKPOINT_DISABLE", "1"),
    // Each process is asked one question at a time, and memory is cheaper than collecting it.
    ("GOMAXPROCS", "1"),
    ("GOGC", "300"),
    // Cloud libraries reach their metadata services with no proxy.
    ("AWS_EC2_METADATA_DISABLED", "true"),
    ("GCE_METADATA_HOST", NOWHERE),
    ("HTTP_PROXY", NOWHERE),
    ("HTTPS_PROXY", NOWHERE),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Protocol {
    Five,
    Six,
}

/// The name of a call in protocols 5 and 6.
#[derive(Clone, Copy)]
pub struct Method(pub &'static str, pub &'static str);

pub enum CallError {
    /// The provider is still running, and answered with an error of gRPC's.
    Rejected(String),
    /// It exited by itself, as it does when it panics.
    Crashed,
    /// It hung, or something else ended it. The same question may yet get an answer.
    Lost,
}

pub struct Process {
    pub protocol: Protocol,
    client: Grpc<Channel>,
    runtime: Runtime,
    child: KilledOnDrop,
    /// Its home and its working folder, which also holds the socket.
    _folder: TempDir,
}

struct KilledOnDrop(Child);

impl Drop for KilledOnDrop {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl Process {
    /// `name` is the provider's type, such as `aws`.
    pub fn start(binary: &Path, name: &str) -> Result<Process, String> {
        let folder =
            TempDir::with_prefix("tfgate").map_err(|error| format!("there is no temporary folder: {error}"))?;
        let mut child = spawn(binary, name, folder.path()).map_err(|error| format!("it does not run: {error}"))?;
        let handshake = first_line(&mut child.0).ok_or("it did not answer as a provider does")?;
        let (protocol, address) = parse_handshake(&handshake)?;
        let runtime = runtime::Builder::new_current_thread().enable_all().build().map_err(|error| error.to_string())?;
        let connection = runtime.block_on(async { Endpoint::from_shared(address)?.connect().await });
        let channel = connection.map_err(|error| format!("it does not take a connection: {error}"))?;
        let client = Grpc::new(channel).max_decoding_message_size(usize::MAX);
        Ok(Process { protocol, client, runtime, child, _folder: folder })
    }

    pub fn call<Answer: Message + Default + 'static>(
        &mut self,
        method: Method,
        question: impl Message + 'static,
        timeout: Duration,
    ) -> Result<Answer, CallError> {
        let path = match self.protocol {
            Protocol::Five => format!("/tfplugin5.Provider/{}", method.0),
            Protocol::Six => format!("/tfplugin6.Provider/{}", method.1),
        };
        let client = &mut self.client;
        let call = async {
            let path = path.try_into().map_err(|_| Status::unimplemented("no such method"))?;
            client.ready().await.map_err(|error| Status::from_error(error.into()))?;
            client.unary(Request::new(question), path, ProstCodec::default()).await
        };
        match self.runtime.block_on(async { tokio::time::timeout(timeout, call).await }) {
            Ok(Ok(response)) => Ok(response.into_inner()),
            Ok(Err(status)) if is_from_provider(&status) => Err(CallError::Rejected(status.message().into())),
            Ok(Err(_)) if self.exits_by_itself() => Err(CallError::Crashed),
            _ => Err(CallError::Lost),
        }
    }

    fn exits_by_itself(&mut self) -> bool {
        let start = Instant::now();
        while start.elapsed() < EXIT_TIMEOUT {
            if let Ok(Some(status)) = self.child.0.try_wait() {
                return status.code().is_some();
            }
            thread::sleep(Duration::from_millis(5));
        }
        false
    }
}

/// A fault of the connection has that fault as its source.
fn is_from_provider(status: &Status) -> bool {
    std::error::Error::source(status).is_none() && !matches!(status.code(), Code::Unavailable | Code::Cancelled)
}

fn spawn(binary: &Path, name: &str, folder: &Path) -> io::Result<KilledOnDrop> {
    let mut command = Command::new(std::path::absolute(binary)?);
    command.current_dir(folder).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    command.env_clear().envs(ENVIRONMENT);
    command.env(format!("TF_LOG_PROVIDER_{}", name.to_uppercase().replace('-', "_")), "off");
    for variable in ["HOME", "USERPROFILE", "TMPDIR", "TMP"] {
        command.env(variable, folder);
    }
    // Windows opens no socket without it.
    if let Some(system_root) = env::var_os("SYSTEMROOT") {
        command.env("SYSTEMROOT", system_root);
    }
    Ok(KilledOnDrop(command.spawn()?))
}

fn first_line(child: &mut Child) -> Option<String> {
    let mut output = BufReader::new(child.stdout.take()?);
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut line = String::new();
        let _ = output.by_ref().take(HANDSHAKE_BYTES).read_line(&mut line);
        let _ = sender.send(line);
        // A provider would block on a full pipe.
        let _ = io::copy(&mut output, &mut io::sink());
    });
    receiver.recv_timeout(START_TIMEOUT).ok()
}

/// Reads a line such as `1|5|unix|/tmp/plugin123|grpc|`.
fn parse_handshake(line: &str) -> Result<(Protocol, String), String> {
    let fields: Vec<&str> = line.trim().split('|').collect();
    let ["1", version, network, address, ..] = fields[..] else {
        return Err("it did not answer as a provider does".into());
    };
    let protocol = match version {
        "5" => Protocol::Five,
        "6" => Protocol::Six,
        _ => return Err(format!("it speaks protocol {version}, and tfgate speaks 5 and 6")),
    };
    match network {
        "unix" => Ok((protocol, format!("unix:{address}"))),
        "tcp" if address.parse().is_ok_and(|address: std::net::SocketAddr| address.ip().is_loopback()) => {
            Ok((protocol, format!("http://{address}")))
        }
        _ => Err("it listens neither on a Unix socket nor on loopback".into()),
    }
}
