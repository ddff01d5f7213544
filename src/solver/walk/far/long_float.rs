//! Nonnegative numbers with 126 bits of precision and a 64-bit exponent.
//!
//! Each squaring doubles the error that a matrix already has, so the 60 that reach step 10^18 lose
//! 60 bits. A double would have none left. These lose at most 2^-100 in a squaring, and keep 40 bits.

use super::squaring::Number;
use crate::solver::walk::scaled_float::ScaledFloat;

/// `mantissa * 2^exponent`, with the mantissa in [2^125, 2^126), or zero.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LongFloat {
    high: u64,
    low: u64,
    exponent: i64,
}

/// Products are shifted down by this many more bits, so that 2^16 of them can be added up.
const HEADROOM: i64 = 12;

impl LongFloat {
    fn new(mantissa: u128, exponent: i64) -> Self {
        if mantissa == 0 {
            return Self::ZERO;
        }
        let shift = i64::from(mantissa.leading_zeros()) - 2;
        let mantissa = if shift >= 0 { mantissa << shift } else { mantissa >> -shift };
        Self { high: (mantissa >> 64) as u64, low: mantissa as u64, exponent: exponent - shift }
    }
}

impl Number for LongFloat {
    const ZERO: Self = Self { high: 0, low: 0, exponent: i64::MIN / 2 + 2_000 };
    const TERM_WORK: u64 = 4;

    fn ratio(numerator: u32, denominator: u32) -> Self {
        Self::new(u128::from(numerator) * ((1 << 113) / u128::from(denominator)), -113)
    }

    #[inline]
    fn dot(one: &[Self], other: &[Self]) -> Self {
        let pairs = one.iter().zip(other);
        let top = pairs.clone().map(|(x, y)| x.exponent + y.exponent).max().unwrap_or(0);
        let times = |x: u64, y: u64| u128::from(x) * u128::from(y);
        let term = |(x, y): (&Self, &Self)| {
            let product =
                times(x.high, y.high) + ((times(x.high, y.low) + times(x.low, y.high)) >> 64);
            product
                >> (top.abs_diff(x.exponent + y.exponent).min(127 - HEADROOM as u64)
                    + HEADROOM as u64)
        };
        Self::new(pairs.map(term).sum(), top + 128 + HEADROOM)
    }

    fn rounded(self) -> ScaledFloat {
        ScaledFloat::new(self.high as f64, self.exponent + 64)
    }
}
