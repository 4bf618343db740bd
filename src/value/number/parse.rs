//! Text to number.

use num_bigint::BigUint;

use super::float::Float;
use super::{Number, NumberError, Repr, TEXT_PRECISION};
use crate::{limits, meter};

impl Number {
    /// Reads a number as Terraform reads a string: `-1`, `+.5`, `1.`, `1e3`, `1p4` (times a power of two) or `Inf`.
    pub fn parse(text: &str) -> Result<Number, NumberError> {
        let negative = text.starts_with('-');
        match text.parse::<i64>() {
            Ok(0) if negative => return Ok(Number::zero(negative, TEXT_PRECISION)),
            Ok(value) => return Ok(Number::integer(value)),
            Err(_) => {}
        }
        match text.strip_prefix(['+', '-']).unwrap_or(text) {
            "Inf" | "inf" => Ok(Number(Repr::Infinite { negative, precision: TEXT_PRECISION })),
            unsigned => parse_finite(negative, unsigned),
        }
    }
}

fn parse_finite(negative: bool, text: &str) -> Result<Number, NumberError> {
    meter::spend(text.len());
    let (significand, exponent) = text.split_once(['e', 'E', 'p', 'P']).unwrap_or((text, "0"));
    let exponent: i64 = exponent.parse().map_err(|_| NumberError::Syntax)?;
    let (whole, fraction) = significand.split_once('.').unwrap_or((significand, ""));
    let digits = [whole, fraction].concat();
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(NumberError::Syntax);
    }
    let digits = digits.trim_start_matches('0');
    if digits.len() > limits::NUMBER_BITS as usize {
        return Err(NumberError::TooLarge);
    }
    meter::spend(super::cost(4 * digits.len() as u64));
    let Ok(mantissa) = digits.parse::<BigUint>() else { return Ok(Number::zero(negative, TEXT_PRECISION)) };

    // The value is mantissa × 2^twos × 5^fives.
    let places = fraction.len() as i64;
    let twos = exponent.saturating_sub(places);
    if i32::try_from(twos.saturating_add(mantissa.bits() as i64)).is_err() {
        return Err(NumberError::Syntax);
    }
    let fives = if text.contains(['p', 'P']) { -places } else { twos };
    let exact = Float::new(negative, mantissa, twos, u32::MAX);
    let scale = power_of_five(fives.unsigned_abs());
    let scaled =
        if fives < 0 { exact.divide(&scale, TEXT_PRECISION) } else { Some(exact.multiply(&scale, TEXT_PRECISION)) };
    Number::bounded(scaled.ok_or(NumberError::Undefined)?)
}

/// Rounds where Terraform does, so that text halfway between two numbers falls on the same side.
fn power_of_five(power: u64) -> Float {
    const MOST_IN_A_WORD: u64 = 27;
    let start = power.min(MOST_IN_A_WORD);
    let mut result = Float::new(false, 5u64.pow(start as u32).into(), 0, TEXT_PRECISION + 64);
    let mut square = Float::new(false, 5u32.into(), 0, TEXT_PRECISION + 128);
    let mut rest = power - start;
    while rest > 0 {
        meter::spend(super::cost(square.precision.into()));
        if rest % 2 == 1 {
            result = result.multiply(&square, result.precision);
        }
        square = square.multiply(&square, square.precision);
        rest /= 2;
    }
    result
}
