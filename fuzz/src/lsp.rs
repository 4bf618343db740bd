//! The head of an input is what an editor does. Its files are the folder that the editor has open.

#![no_main]

use std::collections::BTreeMap;

use libfuzzer_sys::arbitrary::{self, Arbitrary, Unstructured};
use libfuzzer_sys::fuzz_target;
use pollster::block_on;
use serde_json::{Value as Json, json};
use tfgate::host::MemoryHost;
use tfgate::lsp::Server;
use tfgate_fuzz::{FOLDER, parsed, unpack};

const STEPS: usize = 12;
const REQUESTS: [&str; 6] = ["completion", "hover", "definition", "inlayHint", "codeAction", "codeLens"];
const COMMANDS: [&str; 5] = ["environments", "choose", "preview", "checkPlan", "test"];
const KEYS: [&str; 14] = ["", "\n", "\r\n", ".", "\"", "{", "}", "[", "${", " = ", "var.", "é", "😀", "\u{feff}"];

#[derive(Arbitrary)]
enum Step {
    Ask {
        request: u8,
        from: Place,
        to: Place,
    },
    /// Replaces some characters, and asks something at the cursor.
    Type {
        at: u16,
        removed: u8,
        key: u8,
        request: u8,
    },
    Edit {
        from: Place,
        to: Place,
        text: [u8; 4],
    },
    Command {
        command: u8,
        other: u8,
    },
    Open {
        file: u8,
    },
    Close,
    Save,
}

/// It may be past the end of its line or of the file, or within a character.
#[derive(Arbitrary, Clone, Copy)]
struct Place(u8, u8);

struct Editor {
    host: MemoryHost,
    server: Server,
    /// Texts by URI.
    saved: Vec<(String, String)>,
    open: BTreeMap<String, String>,
    /// The document in front.
    uri: String,
    diagnostics: BTreeMap<String, Json>,
}

fuzz_target!(|input: &[u8]| {
    let (head, files) = unpack(input);
    let host = MemoryHost::new(FOLDER, files);
    // Other names would need escapes in a URI.
    let is_plain = |path: &str| path.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/._-".contains(&byte));
    let documents = host.files.borrow().clone().into_iter().filter(|(path, _)| is_plain(path));
    let saved: Vec<_> = documents.map(|(path, text)| (format!("file://{path}"), lossy(&text))).collect();
    if saved.is_empty() {
        return;
    }
    let (server, open, uri, diagnostics) = Default::default();
    let mut editor = Editor { host, server, saved, open, uri, diagnostics };
    editor.ask("initialize", json!({ "rootUri": format!("file://{FOLDER}"), "capabilities": {} }));
    editor.take(Step::Open { file: input.len() as u8 });
    let mut head = Unstructured::new(head);
    let steps = std::iter::from_fn(|| (!head.is_empty()).then(|| head.arbitrary().ok())?);
    steps.take(STEPS).for_each(|step| editor.take(step));
    editor.ask("shutdown", Json::Null);
});

impl Editor {
    fn take(&mut self, step: Step) {
        let document = json!({ "uri": self.uri, "version": 1 });
        match step {
            Step::Ask { request, from, to } => self.ask_about(request, self.position(from), self.position(to)),
            Step::Type { at, removed, key, request } => {
                let (text, key) = (self.text(), pick(&KEYS, key));
                let start = text.floor_char_boundary(usize::from(at) % (text.len() + 1));
                let end = text.floor_char_boundary(start + usize::from(removed % 16));
                let cursor = end_of(&format!("{}{key}", &text[..start]));
                self.edit(end_of(&text[..start]), end_of(&text[..end]), key);
                self.ask_about(request, cursor.clone(), cursor);
            }
            Step::Edit { from, to, text } => self.edit(self.position(from), self.position(to), &lossy(&text)),
            Step::Command { command, other } => {
                let command = format!("tfgate.{}", pick(&COMMANDS, command));
                let arguments = json!([self.uri, pick(&self.saved, other).0]);
                self.ask("workspace/executeCommand", json!({ "command": command, "arguments": arguments }));
            }
            Step::Open { file } => {
                let (uri, text) = pick(&self.saved, file).clone();
                let item = json!({ "uri": uri, "languageId": "terraform", "version": 0, "text": text });
                self.uri = uri.clone();
                self.take(Step::Close);
                self.open.insert(uri, text);
                self.tell("didOpen", json!({ "textDocument": item }));
            }
            Step::Close if self.open.remove(&self.uri).is_none() => {}
            Step::Close => self.tell("didClose", json!({ "textDocument": document })),
            Step::Save => self.tell("didSave", json!({ "textDocument": document })),
        }
    }

    fn text(&self) -> &str {
        self.open.get(&self.uri).map_or("", String::as_str)
    }

    fn position(&self, Place(line, character): Place) -> Json {
        let wrapped =
            |number: u8, count: usize| if number == u8::MAX { u32::MAX } else { number as u32 % count as u32 };
        json!({ "line": wrapped(line, self.text().lines().count() + 2), "character": wrapped(character, 64) })
    }

    fn edit(&mut self, start: Json, end: Json, new: &str) {
        if let Some(text) = self.open.get_mut(&self.uri) {
            let (from, to) = (index(text, &start), index(text, &end));
            text.replace_range(from..to.max(from), new);
        }
        let changes = json!([{ "range": { "start": start, "end": end }, "text": new }]);
        self.tell("didChange", json!({ "textDocument": { "uri": self.uri, "version": 1 }, "contentChanges": changes }));
    }

    fn ask_about(&mut self, request: u8, start: Json, end: Json) {
        let request = *pick(&REQUESTS, request);
        let params = json!({
            "textDocument": { "uri": self.uri },
            "position": start,
            "range": { "start": start, "end": end },
            "context": { "diagnostics": self.diagnostics.get(&self.uri).unwrap_or(&json!([])) },
        });
        let answer = self.ask(&format!("textDocument/{request}"), params);
        assert!(answer.get("result").is_some(), "a sound request is refused: {answer}");
        self.check_ranges(&answer, &self.uri);
    }

    fn ask(&mut self, method: &str, params: Json) -> Json {
        let mut answers = self.send(json!({ "id": method, "method": method, "params": params }));
        assert!(answers.len() == 1 && answers[0]["id"] == method, "a request has not one answer");
        answers.remove(0)
    }

    fn tell(&mut self, what: &str, params: Json) {
        let answers = self.send(json!({ "method": format!("textDocument/{what}"), "params": params }));
        assert!(answers.is_empty(), "a notification is answered");
    }

    /// Gives the answers, and takes in the diagnostics.
    fn send(&mut self, message: Json) -> Vec<Json> {
        let sent = block_on(self.server.receive(&self.host, &[message.to_string()]));
        let (answers, others): (Vec<_>, _) =
            sent.iter().map(|text| parsed(text)).partition(|it| it["method"].is_null());
        for params in others.iter().map(|other| &other["params"]) {
            if let Some(uri) = params["uri"].as_str() {
                self.check_ranges(params, uri);
                self.diagnostics.insert(uri.into(), params["diagnostics"].clone());
            }
        }
        answers
    }

    /// Each range runs forwards, and lies within its document if that is open.
    fn check_ranges(&self, json: &Json, uri: &str) {
        let uri = json["uri"].as_str().or(json["targetUri"].as_str()).unwrap_or(uri);
        if json["start"]["line"].is_number() {
            let [start, end] = ["start", "end"].map(|end| coordinates(&json[end]));
            assert!(start <= end, "{json} runs backwards");
            let line =
                self.open.get(uri).map(|text| unix(text).split('\n').nth(end.0).map(|it| it.encode_utf16().count()));
            assert!(line.is_none_or(|length| length >= Some(end.1)), "{json} is outside {uri}");
        }
        json.as_array().into_iter().flatten().for_each(|item| self.check_ranges(item, uri));
        // What a command has found stays until its own file changes, so a related place may be out of date.
        for (key, member) in json.as_object().into_iter().flatten().filter(|(key, _)| *key != "relatedInformation") {
            let own = if key == "originSelectionRange" { &self.uri } else { uri };
            self.check_ranges(member, if key.starts_with("file:") { key } else { own });
        }
    }
}

fn pick<T>(all: &[T], number: u8) -> &T {
    &all[usize::from(number) % all.len()]
}

fn lossy(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into()
}

fn coordinates(position: &Json) -> (usize, usize) {
    ["line", "character"].map(|key| position[key].as_u64().expect("a position has numbers") as usize).into()
}

/// The text with each line's end as one `\n`.
fn unix(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

fn end_of(text: &str) -> Json {
    let text = unix(text);
    let last = text.rsplit('\n').next().unwrap_or("");
    json!({ "line": text.matches('\n').count(), "character": last.encode_utf16().count() })
}

/// The last place in the text that is not past the position.
fn index(text: &str, position: &Json) -> usize {
    let (wanted, mut here) = (coordinates(position), (0, 0));
    for (at, character) in text.char_indices() {
        let next = match character {
            '\n' if text[..at].ends_with('\r') => continue,
            '\r' | '\n' => (here.0 + 1, 0),
            _ => (here.0, here.1 + character.len_utf16()),
        };
        if next > wanted {
            return at;
        }
        here = next;
    }
    text.len()
}
