//! Nonnegative numbers with a 64-bit exponent, which no walk can underflow.

use std::f64::consts::LN_2;
use std::ops::{Add, Div, Mul};

use dashu_int::UBig;
use dashu_int::ops::BitTest;

/// `fraction * 2^exponent`, with the fraction in [1, 2), or zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct ScaledFloat {
    fraction: f64,
    exponent: i64,
}

/// 2^`exponent`, for an exponent up to 1023; 0 below the normal doubles.
#[inline]
pub(super) const fn power_of_two(exponent: i64) -> f64 {
    let biased = if exponent < -1023 { 0 } else { exponent + 1023 };
    f64::from_bits((biased as u64) << 52)
}

impl ScaledFloat {
    /// Its exponent is below that of 8^-(10^18), and two of them still add up.
    pub(super) const ZERO: Self = Self { fraction: 0.0, exponent: i64::MIN / 2 + 2_000 };
    pub(super) const ONE: Self = Self { fraction: 1.0, exponent: 0 };

    /// `value * 2^exponent`, for a value that is zero or a positive normal double.
    #[inline]
    pub(super) fn new(value: f64, exponent: i64) -> Self {
        if value == 0.0 {
            return Self::ZERO;
        }
        let own = (value.to_bits() >> 52) as i64 - 1023;
        Self {
            fraction: f64::from_bits(value.to_bits() & ((1 << 52) - 1) | 1.0_f64.to_bits()),
            exponent: exponent + own,
        }
    }

    pub(super) fn from_ln(ln: f64) -> Self {
        let exponent = (ln / LN_2).floor();
        Self::new(libm::exp2(ln / LN_2 - exponent), exponent as i64)
    }

    pub(super) fn from_integer(number: &UBig) -> Self {
        let dropped = number.bit_len().saturating_sub(128);
        Self::new((number >> dropped).to_f64().value(), dropped as i64)
    }

    pub(super) fn ratio(numerator: &UBig, denominator: &UBig) -> Self {
        Self::from_integer(numerator) / Self::from_integer(denominator)
    }

    /// Adds up the products of pairs, in order.
    #[inline]
    pub(super) fn dot(pairs: impl Iterator<Item = (Self, Self)> + Clone) -> Self {
        let top = pairs.clone().map(|(x, y)| x.exponent + y.exponent).max().unwrap_or(0);
        // A term too small to count is dropped well before it could be subnormal.
        let scale = |exponent: i64| {
            if exponent < top.saturating_sub(200) { 0.0 } else { power_of_two(exponent - top) }
        };
        Self::new(
            pairs.fold(0.0, |sum, (x, y)| {
                sum + x.fraction * y.fraction * scale(x.exponent + y.exponent)
            }),
            top,
        )
    }

    /// Adds up terms, in order.
    #[inline]
    pub(super) fn sum(terms: impl Iterator<Item = Self> + Clone) -> Self {
        Self::dot(terms.map(|term| (term, Self::ONE)))
    }

    pub(super) fn is_zero(self) -> bool {
        self.fraction == 0.0
    }

    /// The base 2 logarithm, rounded down.
    pub(super) fn exponent(self) -> i64 {
        self.exponent
    }

    /// The nearest double, which may be 0.
    pub(super) fn to_f64(self) -> f64 {
        libm::scalbn(self.fraction, self.exponent.clamp(-2_000, 2_000) as i32)
    }

    /// The number over 2^`scale`, which must be a normal double.
    #[inline]
    pub(super) fn over_power_of_two(self, scale: i64) -> f64 {
        self.fraction * power_of_two(self.exponent - scale)
    }

    /// The natural logarithm. It comes from `libm`, since the platforms' own differ in the last bit.
    pub(super) fn ln(self) -> f64 {
        self.logarithm(libm::log, LN_2)
    }

    pub(super) fn log10(self) -> f64 {
        self.logarithm(libm::log10, std::f64::consts::LOG10_2)
    }

    fn logarithm(self, log: fn(f64) -> f64, of_two: f64) -> f64 {
        if self.exponent.abs() < 1_000 {
            log(self.to_f64())
        } else {
            log(self.fraction) + self.exponent as f64 * of_two
        }
    }
}

impl Add for ScaledFloat {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        let (large, small) =
            if self.exponent >= other.exponent { (self, other) } else { (other, self) };
        let shift = (small.exponent - large.exponent).max(-200);
        Self::new(large.fraction + small.fraction * power_of_two(shift), large.exponent)
    }
}

impl Mul for ScaledFloat {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        Self::new(self.fraction * other.fraction, self.exponent + other.exponent)
    }
}

/// Dividing by zero gives zero: a layer conditional on nothing is empty.
impl Div for ScaledFloat {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        if other.is_zero() {
            Self::ZERO
        } else {
            Self::new(self.fraction / other.fraction, self.exponent - other.exponent)
        }
    }
}
