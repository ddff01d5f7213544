//! What a walk answers with.

use dashu_int::UBig;
use dashu_int::ops::{BitTest, Gcd, PowerOfTwo};

use super::scaled_float::ScaledFloat;
use crate::board::{Square, Window};
use crate::solver::{Budget, Error, decimal};

/// The chance that a walk has not ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Survival {
    value: f64,
    log10: f64,
}

impl Survival {
    pub(super) fn new(chance: ScaledFloat) -> Self {
        // Rounding must not lift a chance above 1.
        let chance = if chance.exponent() >= 0 { ScaledFloat::ONE } else { chance };
        Self { value: chance.to_f64(), log10: chance.log10() }
    }

    /// The chance: within a relative 1e-12 up to 1,000 steps, and 0 once it is too small for a double.
    #[must_use]
    pub fn value(self) -> f64 {
        self.value
    }

    /// Its logarithm: never above 0, off by at most 1e-9 x max(1, |value|), and -infinity only when
    /// the chance is truly 0.
    #[must_use]
    pub fn log10(self) -> f64 {
        self.log10
    }
}

/// An exact number in lowest terms.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fraction {
    pub(crate) numerator: String,
    pub(crate) denominator: String,
}

impl Fraction {
    pub(super) fn new(numerator: UBig, denominator: &UBig, budget: &Budget) -> Result<Self, Error> {
        let (numerator, denominator) = match numerator.trailing_zeros() {
            None => (UBig::ZERO, UBig::ONE),
            Some(_) if numerator == *denominator => (UBig::ONE, UBig::ONE),
            // As in every fall-off walk, whose numbers can be too long for a gcd.
            Some(twos) if denominator.is_power_of_two() => {
                let twos = twos.min(denominator.bit_len() - 1);
                (numerator >> twos, denominator >> twos)
            }
            Some(_) => {
                budget
                    .charge(200 + 8 * (denominator.bit_len() as u64 / 64 + 8).saturating_pow(2))?;
                let common = (&numerator).gcd(denominator);
                (numerator / &common, denominator / common)
            }
        };
        Ok(Self {
            numerator: decimal::write(&numerator, budget)?,
            denominator: decimal::write(&denominator, budget)?,
        })
    }

    /// A decimal integer of any length.
    #[must_use]
    pub fn numerator(&self) -> &str {
        &self.numerator
    }

    /// A positive decimal integer of any length.
    #[must_use]
    pub fn denominator(&self) -> &str {
        &self.denominator
    }
}

/// Where the knight is after one step, in a window.
#[derive(Clone, Debug, PartialEq)]
pub struct Layer {
    pub(super) window: Window,
    pub(crate) survival: Survival,
    pub(crate) target_chance: f64,
    pub(crate) probabilities: Vec<f64>,
    pub(crate) exact: Option<ExactLayer>,
}

impl Layer {
    /// The chance that the walk has not ended.
    #[must_use]
    pub fn survival(&self) -> Survival {
        self.survival
    }

    /// The chance that the walk has ended on a target by this step, within 1e-9.
    #[must_use]
    pub fn target_chance(&self) -> f64 {
        self.target_chance
    }

    /// The chance of each square of the window, row by row.
    #[must_use]
    pub fn probabilities(&self) -> &[f64] {
        &self.probabilities
    }

    /// The chance of one square, unless it lies outside the window.
    #[must_use]
    pub fn probability(&self, square: Square) -> Option<f64> {
        Some(self.probabilities[self.window.position(square)?])
    }

    /// The layer in exact numbers, if the walk was asked for them.
    #[must_use]
    pub fn exact(&self) -> Option<&ExactLayer> {
        self.exact.as_ref()
    }
}

/// A layer in exact numbers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ExactLayer {
    pub(crate) numerators: Vec<String>,
    pub(crate) denominator: String,
    pub(crate) survival: Fraction,
    pub(crate) target_chance: Fraction,
}

impl ExactLayer {
    /// A decimal integer for each square of the window, row by row.
    #[must_use]
    pub fn numerators(&self) -> &[String] {
        &self.numerators
    }

    /// The denominator that they share.
    #[must_use]
    pub fn denominator(&self) -> &str {
        &self.denominator
    }

    /// The chance that the walk has not ended.
    #[must_use]
    pub fn survival(&self) -> &Fraction {
        &self.survival
    }

    /// The chance that the walk has ended on a target by this step.
    #[must_use]
    pub fn target_chance(&self) -> &Fraction {
        &self.target_chance
    }
}
