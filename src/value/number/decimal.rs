//! The decimal digits of a binary number.

use std::cmp::Ordering;
use std::f64::consts::LOG10_2;

use num_bigint::BigUint;
use num_integer::Integer;
use num_traits::{Pow, Zero};

use super::float::{Float, shift};
use crate::meter;

/// `0.digits × 10^point`, without a sign. The digits neither start nor end with a zero, so zero has none.
#[derive(Default, PartialEq, Hash)]
pub struct Decimal {
    digits: Vec<u8>,
    pub point: i64,
}

impl Decimal {
    /// Every digit of the number.
    pub fn exact(float: &Float) -> Decimal {
        Decimal::expand(&float.mantissa, float.exponent, (-float.exponent).max(0))
    }

    /// The fewest digits that tell the number from its neighbours at its precision.
    pub fn shortest(float: &Float) -> Decimal {
        // Count in halves of the last bit: what lies within one of `middle` reads back as this number.
        let exponent = float.magnitude() - i64::from(float.precision) - 1;
        if float.is_zero() || (float.is_integer() && exponent < 0) {
            return Decimal::exact(float);
        }
        let middle = shift(&float.mantissa, float.exponent - exponent);
        let (low, high) = (&middle - 1u32, &middle + 1u32);
        if let Some(short) = Decimal::short_between(&low, &high, exponent) {
            return short;
        }
        let ends_read_back = !middle.bit(1);
        let places = (-exponent as f64 * LOG10_2) as i64 + 4;
        let [low, middle, high] = [low, middle, high].map(|mantissa| Decimal::expand(&mantissa, exponent, places));
        middle.shorten_between(&low, &high, ends_read_back)
    }

    /// The quick way for everyday decimals: a range this narrow holds at most one number of so few places.
    fn short_between(low: &BigUint, high: &BigUint, exponent: i64) -> Option<Decimal> {
        const PLACES: u32 = 19;
        meter::spend(super::cost(high.bits()));
        if exponent > -128 {
            return None;
        }
        let [low, high] = [low, high].map(|end| shift(&(end * 10u64.pow(PLACES)), exponent));
        (low != high).then(|| Decimal::new(&high, PLACES.into()))
    }

    /// Stops at the first digit where cutting, or rounding up, stays within the range.
    fn shorten_between(self, low: &Decimal, high: &Decimal, ends_included: bool) -> Decimal {
        for index in 0..self.len() {
            let (digit, ceiling, count) = (self.digit(index), high.digit(index), index + 1);
            let may_cut = digit != low.digit(index) || (ends_included && count == low.len());
            let may_raise = digit != ceiling && (ends_included || digit + 1 < ceiling || count < high.len());
            match (may_cut, may_raise) {
                (true, true) => return self.round(count),
                (false, false) => {}
                _ => return self.cut(count, may_raise),
            }
        }
        self
    }

    /// `mantissa × 2^exponent` to so many decimal places. One more digit, a 1, stands for whatever follows.
    fn expand(mantissa: &BigUint, exponent: i64, places: i64) -> Decimal {
        meter::spend(super::cost(mantissa.bits() + exponent.unsigned_abs()).saturating_mul(4));
        let fives: BigUint = Pow::pow(BigUint::from(5u32), places.unsigned_abs());
        let (numerator, denominator) =
            if places < 0 { (mantissa.clone(), fives) } else { (mantissa * fives, BigUint::from(1u32)) };
        let twos = exponent + places;
        let (scaled, rest) = shift(&numerator, twos.max(0)).div_rem(&shift(&denominator, (-twos).max(0)));
        Decimal::new(&(scaled * 10u32 + u32::from(!rest.is_zero())), places + 1)
    }

    /// `scaled / 10^places`.
    fn new(scaled: &BigUint, places: i64) -> Decimal {
        let digits = scaled.to_radix_be(10);
        Decimal { point: digits.len() as i64 - places, digits }.trim()
    }

    fn trim(mut self) -> Decimal {
        while self.digits.pop_if(|digit| *digit == 0).is_some() {}
        if self.digits.is_empty() { Decimal::default() } else { self }
    }

    /// The number of significant digits.
    pub fn len(&self) -> i64 {
        self.digits.len() as i64
    }

    /// Zero on either side of the significant digits.
    pub fn digit(&self, index: i64) -> u8 {
        usize::try_from(index).ok().and_then(|index| self.digits.get(index)).copied().unwrap_or(0)
    }

    /// Rounds half to even, to `count` significant digits.
    pub fn round(self, count: i64) -> Decimal {
        let raise = match self.digit(count).cmp(&5) {
            Ordering::Equal => count + 1 < self.len() || self.digit(count - 1) % 2 == 1,
            order => order.is_gt(),
        };
        self.cut(count, raise)
    }

    /// Keeps `count` digits, and perhaps raises the last by one.
    fn cut(mut self, count: i64, raise: bool) -> Decimal {
        self.digits.truncate(count.clamp(0, self.len()) as usize);
        if raise {
            while self.digits.pop_if(|digit| *digit == 9).is_some() {}
            match self.digits.last_mut() {
                Some(digit) => *digit += 1,
                None => return Decimal { digits: vec![1], point: self.point + 1 },
            }
        }
        self.trim()
    }
}
