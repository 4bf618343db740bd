//! `yamldecode` and `yamlencode`.

mod events;
mod read;
mod scalar;
mod write;

pub use read::{decode, decode_with_underscores};
pub use write::encode;

use crate::eval::functions::CallError;

fn invalid(message: impl Into<String>) -> CallError {
    CallError::argument(0, message)
}
