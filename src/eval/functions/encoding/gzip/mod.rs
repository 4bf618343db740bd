//! `base64gzip`. DEFLATE (RFC 1951) leaves a compressor many choices and every library makes its own, so this one
//! makes those that give Terraform's bytes.

mod block;
mod huffman;
mod matches;

use self::block::Bits;
use super::base64_value;
use crate::eval::functions::{Arguments, Outcome};
use crate::meter;
use crate::value::{Type, Value};

/// Past this, the bytes would also depend on how Terraform refills its buffer.
const LONGEST_INPUT: usize = 65_000;

const TOKENS_IN_BLOCK: usize = 1 << 14;

/// With no name, no time and no operating system.
const HEADER: &[u8] = &[0x1F, 0x8B, 8, 0, 0, 0, 0, 0, 0, 0xFF];

pub fn encode(arguments: &Arguments) -> Outcome {
    let input = arguments.text(0).as_bytes();
    if input.len() > LONGEST_INPUT {
        return Ok(Value::unseen(Type::String));
    }
    meter::afford(2000 + 8 * input.len())?;
    let mut bits = Bits::default();
    for tokens in matches::tokens(input).chunks(TOKENS_IN_BLOCK) {
        bits.block(tokens);
    }
    // Terraform flushes the stream and then closes it, and each adds an empty block.
    bits.stored_block(&[], false);
    bits.stored_block(&[], true);
    let mut checksum = flate2::Crc::new();
    checksum.update(input);
    let trailer = [checksum.sum(), checksum.amount()].map(u32::to_le_bytes);
    base64_value(&[HEADER, &bits.bytes, trailer.as_flattened()].concat())
}
