//! Terraform's number: binary floating point in which each value carries its own precision.
//!
//! Text is read to 512 bits, a count such as `length(x)` has 64, and the result of `pow` or `log` has 53.
//! An operation rounds to the larger precision of its operands, and the precision decides how many digits print.

mod arithmetic;
mod decimal;
mod float;
mod parse;
mod print;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use num_bigint::BigInt;
use num_traits::float::FloatCore;

use self::decimal::Decimal;
use self::float::Float;
use crate::{limits, meter};

const TEXT_PRECISION: u32 = 512;
const COUNT_PRECISION: u32 = 64;

/// A number, cheap to clone. Zero has a sign and infinities exist, but there is no NaN.
#[derive(Clone)]
pub struct Number(Repr);

#[derive(Clone)]
enum Repr {
    /// An integer with no more bits than its precision. Not `-0`.
    Small {
        value: i64,
        precision: u32,
    },
    Big(Rc<Float>),
    Infinite {
        negative: bool,
        precision: u32,
    },
}

/// Why text or an operation gave no number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NumberError {
    /// Terraform does not read this text as a number.
    Syntax,
    /// Such as `0 / 0`, or infinity minus itself.
    Undefined,
    /// Too large, too near zero or too long for [`limits::NUMBER_BITS`]. Terraform itself may accept it.
    TooLarge,
}

impl Number {
    /// An integer as if written in source. `From` gives a count instead, which has less precision.
    pub fn integer(value: i64) -> Number {
        Number(Repr::Small { value, precision: TEXT_PRECISION })
    }

    /// `None` for NaN.
    pub fn from_f64(value: f64) -> Option<Number> {
        let (negative, precision) = (value.is_sign_negative(), f64::MANTISSA_DIGITS);
        if !value.is_finite() {
            return value.is_infinite().then_some(Number(Repr::Infinite { negative, precision }));
        }
        let (mantissa, exponent, _) = value.integer_decode();
        Some(Number::from_float(Float::new(negative, mantissa.into(), exponent.into(), precision)))
    }

    /// As `parseint` gives it: exact, with at least the precision of a count.
    pub fn from_bigint(value: BigInt) -> Number {
        let precision = u32::try_from(value.bits()).unwrap_or(u32::MAX).max(COUNT_PRECISION);
        Number::from_float(Float::from_integer(value, precision))
    }

    pub fn is_integer(&self) -> bool {
        match &self.0 {
            Repr::Small { .. } => true,
            Repr::Big(float) => float.is_integer(),
            Repr::Infinite { .. } => false,
        }
    }

    pub fn is_infinite(&self) -> bool {
        matches!(self.0, Repr::Infinite { .. })
    }

    /// -1, 0 or 1.
    pub fn signum(&self) -> i8 {
        match (self.is_zero(), self.is_negative()) {
            (true, _) => 0,
            (_, true) => -1,
            (_, false) => 1,
        }
    }

    /// Only if whole and in range.
    pub fn to_i64(&self) -> Option<i64> {
        match self.0 {
            Repr::Small { value, .. } => Some(value),
            _ => self.finite()?.to_i64(),
        }
    }

    /// Only if whole.
    pub fn to_bigint(&self) -> Option<BigInt> {
        self.finite().filter(|float| float.is_integer()).map(|float| float.truncate())
    }

    /// The nearest `f64`, which may be infinite.
    pub fn to_f64(&self) -> f64 {
        match &self.0 {
            Repr::Small { value, .. } => *value as f64,
            Repr::Big(float) => float.to_f64(),
            Repr::Infinite { .. } => f64::from(self.signum()) * f64::INFINITY,
        }
    }

    /// The exact order, as `<` and `>` see it. It can part numbers that `==` joins, so Terraform's `a <= b` is
    /// `a < b || a == b`.
    pub fn compare(&self, other: &Number) -> Ordering {
        if let Some((left, right)) = self.small_pair(other) {
            return left.cmp(&right);
        }
        let infinity = |number: &Number| if number.is_infinite() { number.signum() } else { 0 };
        match (self.finite(), other.finite()) {
            (Some(left), Some(right)) => left.compare(&right),
            _ => infinity(self).cmp(&infinity(other)),
        }
    }

    /// About how many characters it prints as, leaving out a fraction's.
    pub(super) fn rough_length(&self) -> usize {
        if let Repr::Big(float) = &self.0 { 2 + float.magnitude().unsigned_abs() as usize / 3 } else { 2 }
    }

    fn small(value: i64, precision: u32) -> Option<Number> {
        (bit_length(value) <= precision).then_some(Number(Repr::Small { value, precision }))
    }

    fn zero(negative: bool, precision: u32) -> Number {
        let zero = Number(Repr::Small { value: 0, precision });
        if negative { zero.negate() } else { zero }
    }

    fn from_float(float: Float) -> Number {
        meter::spend(cost(float.precision.into()));
        let value = float.to_i64().filter(|value| (*value < 0) == float.negative);
        value.and_then(|value| Number::small(value, float.precision)).unwrap_or_else(|| Number(Repr::Big(float.into())))
    }

    fn bounded(float: Float) -> Result<Number, NumberError> {
        let is_within = float.magnitude().unsigned_abs() <= limits::NUMBER_BITS.into();
        is_within.then(|| Number::from_float(float)).ok_or(NumberError::TooLarge)
    }

    fn finite(&self) -> Option<Cow<'_, Float>> {
        match &self.0 {
            Repr::Small { value, precision } => Some(Cow::Owned(Float::from_integer((*value).into(), *precision))),
            Repr::Big(float) => Some(Cow::Borrowed(float)),
            Repr::Infinite { .. } => None,
        }
    }

    fn fraction(&self) -> Option<&Float> {
        match &self.0 {
            Repr::Big(float) if !float.is_integer() => Some(float),
            _ => None,
        }
    }

    fn small_pair(&self, other: &Number) -> Option<(i64, i64)> {
        match (&self.0, &other.0) {
            (Repr::Small { value: left, .. }, Repr::Small { value: right, .. }) => Some((*left, *right)),
            _ => None,
        }
    }

    fn precision(&self) -> u32 {
        match &self.0 {
            Repr::Small { precision, .. } | Repr::Infinite { precision, .. } => *precision,
            Repr::Big(float) => float.precision,
        }
    }

    fn is_zero(&self) -> bool {
        self.to_i64() == Some(0)
    }

    /// True of `-0` too.
    fn is_negative(&self) -> bool {
        match &self.0 {
            Repr::Small { value, .. } => *value < 0,
            Repr::Big(float) => float.negative,
            Repr::Infinite { negative, .. } => *negative,
        }
    }
}

/// The steps of a long multiplication or division.
fn cost(bits: u64) -> usize {
    let words = usize::try_from(bits / 64).unwrap_or(usize::MAX);
    words.saturating_mul(words).saturating_add(5 * meter::EXPRESSION)
}

fn bit_length(value: i64) -> u32 {
    u64::BITS - value.unsigned_abs().leading_zeros()
}

impl From<i64> for Number {
    fn from(value: i64) -> Number {
        Number(Repr::Small { value, precision: COUNT_PRECISION })
    }
}

impl From<usize> for Number {
    fn from(value: usize) -> Number {
        i64::try_from(value).map_or_else(|_| Number::from_bigint(value.into()), Number::from)
    }
}

/// As `==`: integers are equal by value, and fractions when they print the same.
impl PartialEq for Number {
    fn eq(&self, other: &Number) -> bool {
        match (self.fraction(), other.fraction()) {
            (Some(left), Some(right)) => {
                left.negative == right.negative && Decimal::shortest(left) == Decimal::shortest(right)
            }
            _ => self.compare(other).is_eq(),
        }
    }
}

impl Eq for Number {}

impl Hash for Number {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match (self.to_i64(), self.fraction()) {
            (Some(value), _) => value.hash(state),
            (_, Some(float)) => Decimal::shortest(float).hash(state),
            _ => self.to_bigint().hash(state),
        }
    }
}
