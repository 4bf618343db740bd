//! Telling the text of a state from other text.

use std::ops::Range;

use serde::de::IgnoredAny;

/// Terraform names the lineage within this many bytes.
const HEAD_BYTES: usize = 400;

/// Whether a text starts as a state does, whole or not. One that OpenTofu has encrypted starts with its serial.
pub fn is_state(text: &[u8]) -> bool {
    let head = String::from_utf8_lossy(&text[..text.len().min(HEAD_BYTES)]);
    let Some(members) = head.strip_prefix('{').map(str::trim_start) else { return false };
    (members.starts_with("\"version\"") || members.starts_with("\"serial\"")) && members.contains("\"lineage\"")
}

/// The length of the state that a text starts with, unless it is cut short.
pub fn whole_length(text: &[u8]) -> Option<usize> {
    let mut documents = serde_json::Deserializer::from_slice(text).into_iter::<IgnoredAny>();
    documents.next()?.ok()?;
    Some(documents.byte_offset())
}

/// Takes every state out of what Terraform has printed, and returns the last.
pub fn take_printed_state(output: &mut Vec<u8>) -> Option<Vec<u8>> {
    let mut last = None;
    while let Some(place) = printed_state(output) {
        last = Some(output.drain(place).collect());
    }
    last
}

fn printed_state(output: &[u8]) -> Option<Range<usize>> {
    let line_starts = [0].into_iter().chain(memchr::memchr_iter(b'\n', output).map(|end| end + 1));
    let start = line_starts.into_iter().find(|start| is_state(&output[*start..]))?;
    Some(start..whole_length(&output[start..]).map_or(output.len(), |length| start + length))
}

#[cfg(test)]
mod tests {
    use super::*;

    const STATE: &str = "{\n  \"version\": 4,\n  \"serial\": 1,\n  \"lineage\": \"a\",\n  \"outputs\": {\n}\n}";

    fn taken(output: &str) -> (Option<String>, String) {
        let mut output = output.as_bytes().to_vec();
        let state = take_printed_state(&mut output);
        (state.map(|state| String::from_utf8(state).unwrap()), String::from_utf8(output).unwrap())
    }

    #[test]
    fn takes_a_state_and_leaves_other_json() {
        let output = format!("{{\"code\": 403}}\n{STATE}\nError: no");
        assert_eq!(taken(&output), (Some(STATE.into()), "{\"code\": 403}\n\nError: no".into()));
    }

    #[test]
    fn takes_all_of_a_state_that_is_cut_short() {
        let start = &STATE[..STATE.len() - 3];
        assert_eq!(taken(&format!("Warning\n{start}")), (Some(start.into()), "Warning\n".into()));
    }
}
