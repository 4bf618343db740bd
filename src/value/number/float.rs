//! Finite binary floating point of any precision, rounded half to even.

use std::cmp::Ordering;

use num_bigint::{BigInt, BigUint, Sign};
use num_integer::Integer;
use num_traits::{ToPrimitive, Zero};

/// `±mantissa × 2^exponent`. The mantissa is odd, or both it and the exponent are zero.
#[derive(Clone)]
pub struct Float {
    pub negative: bool,
    pub mantissa: BigUint,
    pub exponent: i64,
    /// The bits that the mantissa may take.
    pub precision: u32,
}

impl Float {
    /// The nearest number of that precision.
    pub fn new(negative: bool, mantissa: BigUint, exponent: i64, precision: u32) -> Float {
        let excess = mantissa.bits().saturating_sub(precision.into());
        let mantissa = drop_bits(mantissa, excess);
        match mantissa.trailing_zeros() {
            Some(zeros) => {
                Float { negative, mantissa: mantissa >> zeros, exponent: exponent + (excess + zeros) as i64, precision }
            }
            None => Float { negative, mantissa, exponent: 0, precision },
        }
    }

    pub fn from_integer(integer: BigInt, precision: u32) -> Float {
        let (sign, magnitude) = integer.into_parts();
        Float::new(sign == Sign::Minus, magnitude, 0, precision)
    }

    pub fn is_zero(&self) -> bool {
        self.mantissa.is_zero()
    }

    pub fn is_integer(&self) -> bool {
        self.exponent >= 0
    }

    /// The `n` for which `2^(n-1) <= |self| < 2^n`.
    pub fn magnitude(&self) -> i64 {
        self.mantissa.bits() as i64 + self.exponent
    }

    /// How many whole times `2^exponent` goes into this number.
    fn in_units_of(&self, exponent: i64) -> BigInt {
        let sign = if self.negative { Sign::Minus } else { Sign::Plus };
        BigInt::from_biguint(sign, shift(&self.mantissa, self.exponent - exponent))
    }

    pub fn truncate(&self) -> BigInt {
        self.in_units_of(0)
    }

    pub fn to_i64(&self) -> Option<i64> {
        if self.is_integer() && self.magnitude() <= 64 { self.truncate().to_i64() } else { None }
    }

    pub fn to_f64(&self) -> f64 {
        const LEAST_EXPONENT: i64 = -1074;
        let excess = (self.mantissa.bits() as i64 - 53).max(LEAST_EXPONENT - self.exponent).max(0);
        let mantissa = drop_bits(self.mantissa.clone(), excess as u64).to_f64().unwrap_or(f64::INFINITY);
        let exponent = (self.exponent + excess).min(f64::MAX_EXP.into()) as i32;
        // In two steps, since the whole power of two may be out of range where the product is not.
        let value = mantissa * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2);
        if self.negative { -value } else { value }
    }

    pub fn negate(&self) -> Float {
        Float { negative: !self.negative, ..self.clone() }
    }

    pub fn compare(&self, other: &Float) -> Ordering {
        let exponent = self.exponent.min(other.exponent);
        self.in_units_of(exponent).cmp(&other.in_units_of(exponent))
    }

    pub fn add(&self, other: &Float, precision: u32) -> Float {
        let exponent = self.exponent.min(other.exponent);
        let (sign, sum) = (self.in_units_of(exponent) + other.in_units_of(exponent)).into_parts();
        Float::new(sign == Sign::Minus || (self.negative && other.negative), sum, exponent, precision)
    }

    pub fn multiply(&self, other: &Float, precision: u32) -> Float {
        let product = &self.mantissa * &other.mantissa;
        Float::new(self.negative != other.negative, product, self.exponent + other.exponent, precision)
    }

    /// `None` if `other` is zero.
    pub fn divide(&self, other: &Float, precision: u32) -> Option<Float> {
        if other.is_zero() {
            return None;
        }
        let scale = (u64::from(precision) + 2 + other.mantissa.bits()).saturating_sub(self.mantissa.bits());
        let (mut quotient, remainder) = (&self.mantissa << scale).div_rem(&other.mantissa);
        // Two spare bits were computed. The lower records any remainder, which would break a tie.
        if !remainder.is_zero() {
            quotient.set_bit(0, true);
        }
        let exponent = self.exponent - other.exponent - scale as i64;
        Some(Float::new(self.negative != other.negative, quotient, exponent, precision))
    }
}

/// `value × 2^by`, rounded down.
pub fn shift(value: &BigUint, by: i64) -> BigUint {
    if by < 0 { value >> by.unsigned_abs() } else { value << by.unsigned_abs() }
}

/// `value / 2^count`, rounded half to even.
fn drop_bits(value: BigUint, count: u64) -> BigUint {
    let Some(half) = count.checked_sub(1) else { return value };
    let is_tie = value.trailing_zeros() == Some(half);
    let round_up = if is_tie { value.bit(count) } else { value.bit(half) };
    (value >> count) + u32::from(round_up)
}
