//! `yamldecode` and `yamlencode`.

mod read;
mod scalar;
mod write;

pub use read::decode;
pub use write::encode;
