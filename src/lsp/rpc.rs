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
pub struct Message<'a> {
    pub id: Option<Json>,
    #[serde(default)]
    pub method: String,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
}

// serde's own errors are never passed on. They quote the input, which may hold a secret.
impl Message<'_> {
    pub fn parse(text: &str) -> Result<Message<'_>, RpcError> {
        let Ok(json) = serde_json::from_str::<&RawValue>(text) else {
            return Err(RpcError::new(ErrorCodes::ParseError, "this is not JSON"));
        };
        // serde would also read an array as a struct.
        let is_object = json.get().starts_with('{');
        match serde_json::from_str(text) {
            Ok(message) if is_object => Ok(message),
            _ => Err(RpcError::new(ErrorCodes::InvalidRequest, "this is no JSON-RPC message")),
        }
    }

    pub fn is_reply(&self) -> bool {
        self.method.is_empty()
    }

    /// The id of the request that this message cancels, if it cancels one.
    pub fn cancelled_id(&self) -> Option<Json> {
        if self.method != "$/cancelRequest" {
            return None;
        }
        let params: Json = self.params().ok()?;
        params.get("id").cloned()
    }

    pub fn params<T: DeserializeOwned>(&self) -> Result<T, RpcError> {
        let text = self.params.map_or("null", RawValue::get);
        serde_json::from_str(text)
            .map_err(|_| RpcError::new(ErrorCodes::InvalidParams, "the parameters do not fit the method"))
    }
}

/// Why a request gets no result.
pub struct RpcError {
    code: ErrorCodes,
    message: String,
}

impl RpcError {
    pub fn new(code: ErrorCodes, message: impl Into<String>) -> RpcError {
        RpcError { code, message: message.into() }
    }
}

/// The messages that are waiting to be sent to the editor.
#[derive(Default)]
pub struct Outbox {
    messages: Vec<String>,
    requests_sent: u64,
}

impl Outbox {
    pub fn reply(&mut self, id: &Json, answer: Result<Json, RpcError>) {
        let message = match answer {
            Ok(result) => json!({ "id": id, "result": result }),
            Err(RpcError { code, message }) => json!({ "id": id, "error": { "code": code, "message": message } }),
        };
        self.send(message);
    }

    pub fn notify(&mut self, method: &str, params: Json) {
        self.send(json!({ "method": method, "params": params }));
    }

    /// Sends a request of our own. Its reply is ignored.
    pub fn request(&mut self, method: &str, params: Option<Json>) {
        self.requests_sent += 1;
        let mut message = json!({ "id": self.requests_sent, "method": method });
        if let Some(params) = params {
            message["params"] = params;
        }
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
