//! Terraform's output, from chunks of bytes to lines with no secrets.

use std::collections::BTreeMap;

use super::state_text::is_state;
use crate::host::Stream;
use crate::secrets::{Clean, Secrets};

/// Terraform prints the outputs after this, with values that we have not seen yet and so could not hide.
const APPLIED: &str = "Apply complete!";
/// On such lines, the wrapper of the setup-terraform action repeats all the output, even a state.
const WRAPPER_ECHO: &str = "::";
/// Between a resource's address and what its provisioner prints.
const PROVISIONERS: [&str; 2] = [" (local-exec): ", " (remote-exec): "];

/// A line is held back until it is whole. A secret of several lines is sought line by line.
#[derive(Default)]
pub struct Transcript {
    /// What is held back, of standard output and standard error.
    unfinished: [Vec<u8>; 2],
    /// Terraform wraps its errors, even in the middle of a secret. These wait for the end of their paragraph.
    paragraph: Vec<String>,
    /// Terraform starts a new line when a provisioner pauses. By label, what may be the first pieces of a secret.
    pieces: BTreeMap<String, Vec<String>>,
    /// The rest of standard output is not shown.
    is_closed: bool,
}

impl Transcript {
    pub fn add(&mut self, stream: Stream, bytes: &[u8], secrets: &Secrets) -> Vec<Clean> {
        let mut shown = Vec::new();
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            self.unfinished[stream as usize].extend(piece);
            if piece.ends_with(b"\n") {
                let line = std::mem::take(&mut self.unfinished[stream as usize]);
                shown.extend(self.line(stream, String::from_utf8_lossy(&line).trim_end(), secrets));
            }
        }
        shown
    }

    /// All that is still held back.
    pub fn finish(&mut self, stream: Stream, secrets: &Secrets) -> Vec<Clean> {
        let mut shown = self.add(stream, b"\n\n", secrets);
        if stream == Stream::Out {
            shown.extend(self.release("", secrets));
        }
        shown
    }

    fn line(&mut self, stream: Stream, line: &str, secrets: &Secrets) -> Vec<Clean> {
        match stream {
            Stream::Out if self.is_closed || line.is_empty() => Vec::new(),
            // A state that could not be saved comes here if a wrapper around Terraform joins the two streams.
            Stream::Out if line == "{" || is_state(line.as_bytes()) => {
                self.is_closed = true;
                Vec::new()
            }
            Stream::Out if line.starts_with(WRAPPER_ECHO) => Vec::new(),
            Stream::Out if let Some((label, piece)) = provisioner_line(line) => self.piece(label, piece, secrets),
            Stream::Out => {
                self.is_closed = line.starts_with(APPLIED);
                let address = line.split_once(": ").map_or(line, |(address, _)| address);
                [self.release(address, secrets), vec![secrets.clean(line)]].concat()
            }
            Stream::Err if line.is_empty() => unwrapped(std::mem::take(&mut self.paragraph), secrets),
            Stream::Err => {
                self.paragraph.push(line.into());
                Vec::new()
            }
        }
    }

    fn piece(&mut self, label: &str, piece: &str, secrets: &Secrets) -> Vec<Clean> {
        let pieces = self.pieces.entry(label.into()).or_default();
        pieces.push(piece.into());
        let whole = pieces.concat();
        if *secrets.clean(&whole) != pieces.iter().map(|piece| secrets.clean(piece).to_string()).collect::<String>() {
            *pieces = vec![whole.clone()];
        }
        let (safe_length, mut length) = (secrets.start_of_unfinished_copy(&whole), 0);
        let safe = pieces.extract_if(.., |piece| {
            length += piece.len();
            length <= safe_length
        });
        safe.map(|piece| secrets.clean(&format!("{label}{piece}"))).collect()
    }

    /// The pieces of the resources whose address starts like this.
    fn release(&mut self, address: &str, secrets: &Secrets) -> Vec<Clean> {
        let released = self.pieces.extract_if(.., |label, _| label.starts_with(address));
        let lines = released.flat_map(|(label, pieces)| pieces.into_iter().map(move |piece| format!("{label}{piece}")));
        lines.map(|line| secrets.clean(&line)).collect()
    }
}

fn provisioner_line(line: &str) -> Option<(&str, &str)> {
    PROVISIONERS.iter().find_map(|marker| Some(line.split_at(line.find(marker)? + marker.len())))
}

/// A paragraph with a secret in it becomes one line.
fn unwrapped(lines: Vec<String>, secrets: &Secrets) -> Vec<Clean> {
    let whole = lines.join(" ");
    if secrets.has_copy_in(&whole) {
        return vec![secrets.clean(&whole)];
    }
    lines.iter().map(|line| secrets.clean(line)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(stream: Stream, text: &str, chunk_size: usize) -> Vec<String> {
        let (mut secrets, mut transcript) = (Secrets::default(), Transcript::default());
        secrets.add_text("correct hörse battery");
        secrets.add_text("first-line-of-key\nsecond-line-of-key");
        let mut lines: Vec<_> =
            text.as_bytes().chunks(chunk_size).flat_map(|chunk| transcript.add(stream, chunk, &secrets)).collect();
        lines.extend(transcript.finish(stream, &secrets));
        lines.iter().map(|line| line.to_string()).collect()
    }

    #[test]
    fn hides_secrets_wherever_the_chunks_are_cut() {
        let text = "a: correct hörse battery!\r\nb: first-line-of-key\nb: second-line-of-key";
        for size in 1..text.len() {
            assert_eq!(shown(Stream::Out, text, size), ["a: (sensitive)!", "b: (sensitive)", "b: (sensitive)"]);
        }
    }

    #[test]
    fn hides_a_secret_that_an_error_wraps() {
        let text = "Error: no\n  on main.tf\n\nit said correct\nhörse battery twice\n";
        assert_eq!(shown(Stream::Err, text, 5), ["Error: no", "  on main.tf", "it said (sensitive) twice"]);
    }

    #[test]
    fn hides_a_secret_that_a_provisioner_prints_in_pieces() {
        let [a, b] = ["a (local-exec): ", "b (local-exec): "];
        let text = format!("{a}it is c\n{b}no c\n{a}orrect hör\n{a}se battery\n{b}at\n{b}fir\nb: Done\n");
        let expected =
            [&format!("{a}it is (sensitive)"), &format!("{b}no c"), &format!("{b}at"), &format!("{b}fir"), "b: Done"];
        assert_eq!(shown(Stream::Out, &text, 9), expected);
    }

    #[test]
    fn leaves_out_what_a_wrapper_repeats() {
        let text = "a: Creating...\n::debug::stderr: {%0A  \"version\": 4\n::set-output name=stderr::{%0A\n";
        assert_eq!(shown(Stream::Out, text, 7), ["a: Creating..."]);
    }

    #[test]
    fn leaves_out_terraforms_list_of_outputs() {
        assert_eq!(shown(Stream::Out, "Apply complete!\n\nOutputs:\n\na = \"new\"\n", 7), ["Apply complete!"]);
    }
}
