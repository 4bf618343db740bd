//! `rsadecrypt`: PKCS #1 v1.5, with a key in PKCS #1, PKCS #8 or OpenSSH form.
//!
//! It only decrypts a user's own text with their own key, so timing reveals nothing, and one `modpow` does the work
//! of a large library.

use num_bigint::BigUint;

use crate::eval::functions::cursor::Cursor;
use crate::eval::functions::encoding::{base64_argument, from_base64};
use crate::eval::functions::{Arguments, CallError, Outcome};
use crate::meter;
use crate::value::{Type, Value};

/// From the least that Terraform accepts to the most that is quick to work with.
const KEY_BITS: std::ops::RangeInclusive<u64> = 1024..=8192;

/// The DER tag of a sequence.
const SEQUENCE: u8 = 0x30;

pub fn decrypt(arguments: &Arguments) -> Outcome {
    let ciphertext = BigUint::from_bytes_be(&base64_argument(arguments)?);
    let not_a_key = || CallError::argument(1, "the key must be an RSA private key in PEM form, with no passphrase");
    let (label, bytes) = read_pem(arguments.text(1)).ok_or_else(not_a_key)?;
    let key = match label {
        "RSA PRIVATE KEY" => pkcs1_key(&bytes),
        "PRIVATE KEY" => der_sequence(&bytes).and_then(|fields| pkcs1_key(fields.get(2)?)),
        "OPENSSH PRIVATE KEY" => openssh_key(&bytes),
        _ => None,
    };
    let [modulus, exponent] = key.ok_or_else(not_a_key)?.map(BigUint::from_bytes_be);
    if modulus.bits() < *KEY_BITS.start() {
        return Err(CallError::argument(1, "the key must have at least 1024 bits"));
    }
    if modulus.bits().max(exponent.bits()) > *KEY_BITS.end() {
        return Ok(Value::unseen(Type::String));
    }
    meter::afford((modulus.bits().pow(2) * exponent.bits() / 4096) as usize)?;
    let padded = (ciphertext < modulus).then(|| ciphertext.modpow(&exponent, &modulus).to_bytes_be());
    let message = padded.as_deref().and_then(|padded| unpadded(padded, modulus.to_bytes_be().len()));
    let message = message.ok_or_else(|| CallError::new("this key does not decrypt the text"))?;
    Ok(str::from_utf8(message).map_or(Value::unseen(Type::String), Value::string))
}

/// A full block is 0, 2, eight or more other bytes, 0 and the message. As a number, it has lost its first byte.
fn unpadded(padded: &[u8], block_size: usize) -> Option<&[u8]> {
    let rest = padded.strip_prefix(&[2]).filter(|_| padded.len() + 1 == block_size)?;
    rest.get(rest.iter().position(|&byte| byte == 0).filter(|&padding| padding >= 8)? + 1..)
}

/// The label and the bytes of the first block.
fn read_pem(text: &str) -> Option<(&str, Vec<u8>)> {
    let mut rest = Cursor(text);
    if !rest.skip("-----BEGIN ") {
        rest.take_until("\n-----BEGIN ")?;
    }
    let label = rest.take_until("-----")?;
    let lines = rest.take_until("\n-----END ")?.lines().filter(|line| !line.contains(':'));
    Some((label, from_base64(&lines.flat_map(str::split_ascii_whitespace).collect::<String>())?))
}

/// The modulus and the private exponent.
type Key<'a> = [&'a [u8]; 2];

fn pkcs1_key(der: &[u8]) -> Option<Key<'_>> {
    let fields = der_sequence(der)?;
    Some([fields.get(1)?, fields.get(3)?])
}

/// The contents of each field.
fn der_sequence(mut der: &[u8]) -> Option<Vec<&[u8]>> {
    let mut fields = der.starts_with(&[SEQUENCE]).then(|| der_field(&mut der))??;
    Some(std::iter::from_fn(|| der_field(&mut fields)).collect())
}

fn der_field<'a>(der: &mut &'a [u8]) -> Option<&'a [u8]> {
    match *der.split_off(..2)? {
        [_tag, size @ 0x80..=0xFF] => sized_field(der, usize::from(size - 0x80)),
        [_tag, length] => der.split_off(..usize::from(length)),
        _ => None,
    }
}

/// The bytes that follow a big-endian length of this size.
fn sized_field<'a>(bytes: &mut &'a [u8], size: usize) -> Option<&'a [u8]> {
    let mut digits = bytes.split_off(..size)?.iter();
    let length = digits.try_fold(0usize, |length, &byte| Some(length.checked_mul(256)? | usize::from(byte)))?;
    bytes.split_off(..length)
}

fn openssh_key(bytes: &[u8]) -> Option<Key<'_>> {
    fn fields<'a, const N: usize>(bytes: &mut &'a [u8]) -> [Option<&'a [u8]>; N] {
        std::array::from_fn(|_| sized_field(bytes, 4))
    }
    let mut rest = bytes.strip_prefix(b"openssh-key-v1\0")?;
    let [cipher, _derivation, _options] = fields(&mut rest);
    let [_public, private] = fields(&mut rest.strip_prefix(&1u32.to_be_bytes())?);
    let [kind, modulus, _public_exponent, exponent] = fields(&mut private?.get(8..)?);
    (cipher? == b"none" && kind? == b"ssh-rsa").then_some([modulus?, exponent?])
}
