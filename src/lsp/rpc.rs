//! JSON-RPC envelopes.

use gen_lsp_types::ErrorCodes;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value as Json, json};

pub const REQUEST_CANCELLED: ErrorCodes = ErrorCodes::Custom(-32800);
pub const REQUEST_FAILED: ErrorCodes = ErrorCodes::Custom(-32803);

/// A request, a notification (no `id`), or a reply to one of our requests (no `method`).
#[derive(Deserialize)]
pub struct Incoming<'a> {
    pub id: Option<Json>,
    #[serde(default)]
    pub method: String,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
}

// serde's own messages quote the input, which may hold a secret.
impl Incoming<'_> {
    pub fn parse(text: &str) -> Result<Incoming<'_>, Refusal> {
        let raw: &RawValue =
            serde_json::from_str(text).map_err(|_| Refusal::new(ErrorCodes::ParseError, "this is not JSON"))?;
        let message = serde_json::from_str(text).ok().filter(|_| raw.get().starts_with('{'));
        message.ok_or_else(|| Refusal::new(ErrorCodes::InvalidRequest, "this is no JSON-RPC message"))
    }

    /// The id of the request that this message takes back.
    pub fn cancels(&self) -> Option<Json> {
        (self.method == "$/cancelRequest").then(|| self.params::<Json>().ok()?.get("id").cloned()).flatten()
    }

    pub fn params<T: DeserializeOwned>(&self) -> Result<T, Refusal> {
        serde_json::from_str(self.params.map_or("null", RawValue::get))
            .map_err(|_| Refusal::new(ErrorCodes::InvalidParams, "the parameters do not fit the method"))
    }
}

/// Why a request gets no answer.
pub struct Refusal {
    code: ErrorCodes,
    message: String,
}

impl Refusal {
    pub fn new(code: ErrorCodes, message: impl Into<String>) -> Refusal {
        Refusal { code, message: message.into() }
    }
}

#[derive(Default)]
pub struct Outbox {
    messages: Vec<String>,
    requests_sent: u64,
}

impl Outbox {
    pub fn reply(&mut self, id: &Json, answer: Result<Json, Refusal>) {
        self.send(match answer {
            Ok(result) => json!({ "id": id, "result": result }),
            Err(Refusal { code, message }) => json!({ "id": id, "error": { "code": code, "message": message } }),
        });
    }

    pub fn notify(&mut self, method: &str, params: Json) {
        self.send(json!({ "method": method, "params": params }));
    }

    /// Nothing waits for the reply.
    pub fn request(&mut self, method: &str, params: Option<Json>) {
        self.requests_sent += 1;
        let mut message = json!({ "id": self.requests_sent, "method": method });
        params.into_iter().for_each(|params| message["params"] = params);
        self.send(message);
    }

    fn send(&mut self, mut message: Json) {
        message["jsonrpc"] = "2.0".into();
        self.messages.push(message.to_string());
    }

    pub fn take(&mut self) -> Vec<String> {
        std::mem::take(&mut self.messages)
    }
}
