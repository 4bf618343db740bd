//! Terraform's operators. Each tries small integers first, which allocate nothing.

use super::float::Float;
use super::{Number, NumberError, Repr, TEXT_PRECISION, bit_length};

impl Number {
    pub fn add(&self, other: &Number) -> Result<Number, NumberError> {
        if let Some(sum) = self.small_operation(other, i64::checked_add) {
            return Ok(sum);
        }
        let precision = self.precision_with(other);
        let negative = match (self.finite(), other.finite()) {
            (Some(left), Some(right)) => return Number::bounded(left.add(&right, precision)),
            (None, None) if self.is_negative() != other.is_negative() => return Err(NumberError::Undefined),
            (None, _) => self.is_negative(),
            (_, None) => other.is_negative(),
        };
        Ok(Number(Repr::Infinite { negative, precision }))
    }

    pub fn subtract(&self, other: &Number) -> Result<Number, NumberError> {
        self.small_operation(other, i64::checked_sub).map_or_else(|| self.add(&other.negate()), Ok)
    }

    /// Unlike the other results, a product gains the precision that it needs, up to that of text.
    pub fn multiply(&self, other: &Number) -> Result<Number, NumberError> {
        let (negative, precision) = (self.is_negative() != other.is_negative(), self.precision_with(other));
        if self.is_zero() || other.is_zero() {
            let is_defined = !self.is_infinite() && !other.is_infinite();
            return is_defined.then(|| Number::zero(negative, precision)).ok_or(NumberError::Undefined);
        }
        if let Some(product) = self.small_operation(other, i64::checked_mul) {
            return Ok(product);
        }
        let (Some(left), Some(right)) = (self.finite(), other.finite()) else {
            return Ok(Number(Repr::Infinite { negative, precision }));
        };
        let product = left.multiply(&right, TEXT_PRECISION);
        Number::bounded(Float { precision: precision.max(product.mantissa.bits() as u32), ..product })
    }

    /// Anything but zero, divided by zero, is infinite.
    pub fn divide(&self, other: &Number) -> Result<Number, NumberError> {
        let (negative, precision) = (self.is_negative() != other.is_negative(), self.precision_with(other));
        if (self.is_zero() && other.is_zero()) || (self.is_infinite() && other.is_infinite()) {
            return Err(NumberError::Undefined);
        }
        if self.is_zero() || other.is_infinite() {
            return Ok(Number::zero(negative, precision));
        }
        let exactly = |left: i64, right| (left.checked_rem(right)? == 0).then(|| left / right);
        if let Some(quotient) = self.small_operation(other, exactly) {
            return Ok(quotient);
        }
        match self.finite().zip(other.finite()).and_then(|(left, right)| left.divide(&right, precision)) {
            Some(quotient) => Number::bounded(quotient),
            None => Ok(Number(Repr::Infinite { negative, precision })),
        }
    }

    /// `self - other × trunc(self / other)`, with each step rounded, at the precision of `self`. `x % 0` is `x`.
    pub fn remainder(&self, other: &Number) -> Result<Number, NumberError> {
        if other.is_zero() {
            return Ok(self.clone());
        }
        let precision = self.precision();
        // With a bit to spare, the quotient cannot round up to the next integer.
        if let Some((left, right)) = self.small_pair(other)
            && bit_length(left) < precision
        {
            return Ok(Number(Repr::Small { value: left.wrapping_rem(right), precision }));
        }
        let (left, right) = self.finite().zip(other.finite()).ok_or(NumberError::Undefined)?;
        let quotient = left.divide(&right, self.precision_with(other)).ok_or(NumberError::Undefined)?;
        let multiple = Float::from_integer(quotient.truncate(), precision).multiply(&right, precision);
        Number::bounded(left.add(&multiple.negate(), precision))
    }

    pub fn negate(&self) -> Number {
        match self.0 {
            Repr::Small { value, precision } if value != 0 && value != i64::MIN => {
                Number(Repr::Small { value: -value, precision })
            }
            _ => match self.finite() {
                Some(float) => Number::from_float(float.negate()),
                None => Number(Repr::Infinite { negative: !self.is_negative(), precision: self.precision() }),
            },
        }
    }

    pub fn abs(&self) -> Number {
        if self.is_negative() { self.negate() } else { self.clone() }
    }

    pub fn floor(&self) -> Number {
        self.round_towards(-1)
    }

    pub fn ceil(&self) -> Number {
        self.round_towards(1)
    }

    /// The next integer in the direction of that sign. It is never `-0`.
    fn round_towards(&self, sign: i8) -> Number {
        let Repr::Big(float) = &self.0 else { return self.clone() };
        let step = if !float.is_integer() && self.signum() == sign { sign } else { 0 };
        Number::from_float(Float::from_integer(float.truncate() + step, float.precision))
    }

    fn precision_with(&self, other: &Number) -> u32 {
        self.precision().max(other.precision())
    }

    /// The result, if both operands and it are small integers.
    fn small_operation(&self, other: &Number, operation: impl Fn(i64, i64) -> Option<i64>) -> Option<Number> {
        let (left, right) = self.small_pair(other)?;
        Number::small(operation(left, right)?, self.precision_with(other))
    }
}
