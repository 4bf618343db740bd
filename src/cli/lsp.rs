//! `tfgate lsp`: the language server on the standard streams, each message after a `Content-Length` header.

use crate::failure::Failure;
use crate::host::{Host, Stream};
use crate::lsp::{Server, Stage};

/// Says whether the editor left without shutting the server down, for which the protocol wants exit status 1.
pub async fn run(host: &dyn Host) -> Result<bool, Failure> {
    let (mut server, mut input) = (Server::default(), Vec::new());
    loop {
        let part = host.read_stdin_part().await.map_err(|why| Failure::unreadable("standard input", why))?;
        if part.is_empty() {
            return Ok(server.stage() != Stage::ShutDown);
        }
        input.extend(part);
        let (mut messages, mut rest) = (Vec::new(), &input[..]);
        while let Some((message, after)) = first_message(rest)? {
            messages.push(String::from_utf8_lossy(message).into_owned());
            rest = after;
        }
        input.drain(..input.len() - rest.len());

        let replies = server.receive(host, &messages).await;
        let framed = replies.iter().map(|reply| format!("Content-Length: {}\r\n\r\n{reply}", reply.len()));
        host.write(Stream::Out, framed.collect::<String>().as_bytes()).await;
        if let Stage::Exited { was_shut_down } = server.stage() {
            return Ok(!was_shut_down);
        }
    }
}

type Split<'a> = (&'a [u8], &'a [u8]);

/// The first message and what follows it, once all of it has arrived.
fn first_message(input: &[u8]) -> Result<Option<Split<'_>>, Failure> {
    const GAP: &[u8] = b"\r\n\r\n";
    let Some(end) = memchr::memmem::find(input, GAP) else { return Ok(None) };
    let headers = String::from_utf8_lossy(&input[..end]).to_ascii_lowercase();
    let length = headers.lines().find_map(|line| line.strip_prefix("content-length:")?.trim().parse().ok());
    let length = length.ok_or_else(|| {
        Failure::new("a message has no Content-Length header").help("tfgate lsp is for an editor to start")
    })?;
    Ok(input[end + GAP.len()..].split_at_checked(length))
}
