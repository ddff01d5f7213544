//! A number for each square of a window.

use dashu_int::UBig;

use super::result::{Fraction, Survival};
use super::scaled_float::ScaledFloat;
use crate::board::{Square, Window};
use crate::solver::{Budget, Error};

/// A number for each square of a window, as a double and perhaps as a fraction.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    pub(super) window: Window,
    pub(crate) values: Vec<f64>,
    /// Empty unless they were asked for. `None` is infinity.
    pub(crate) fractions: Vec<Option<Fraction>>,
    /// Empty unless the numbers are survivals.
    pub(crate) logarithms: Vec<f64>,
}

impl Table {
    /// The numbers, row by row.
    #[must_use]
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The number of one square, unless it lies outside the window.
    #[must_use]
    pub fn get(&self, square: Square) -> Option<f64> {
        Some(self.values[self.window.position(square)?])
    }

    /// Its base-10 logarithm, in a table of survivals. It is as accurate as [`Survival::log10`].
    #[must_use]
    pub fn log10(&self, square: Square) -> Option<f64> {
        self.logarithms.get(self.window.position(square)?).copied()
    }

    /// The number as a fraction, if fractions were asked for and the number is finite.
    #[must_use]
    pub fn exact(&self, square: Square) -> Option<&Fraction> {
        self.fractions.get(self.window.position(square)?)?.as_ref()
    }

    pub(super) fn zeros(window: Window, is_exact: bool, budget: &Budget) -> Result<Self, Error> {
        let bytes = window.area().saturating_mul(if is_exact { 128 } else { 8 });
        budget.hold(bytes)?;
        budget.charge(bytes)?;
        let (count, zero) =
            (window.area() as usize, Fraction::new(UBig::ZERO, &UBig::ONE, budget)?);
        let fractions = vec![Some(zero); if is_exact { count } else { 0 }];
        Ok(Self { window, values: vec![0.0; count], fractions, logarithms: Vec::new() })
    }

    /// Makes a table of zeros keep the logarithm of each number too.
    pub(super) fn keep_logarithms(&mut self, budget: &Budget) -> Result<(), Error> {
        budget.hold(8 * self.window.area())?;
        budget.charge(20 * self.window.area())?;
        self.logarithms = vec![f64::NEG_INFINITY; self.values.len()];
        Ok(())
    }

    pub(super) fn is_exact(&self) -> bool {
        !self.fractions.is_empty()
    }

    /// Sets a number that has no fraction.
    pub(super) fn set(&mut self, square: Square, value: f64) {
        let index = self.window.index(square);
        self.values[index] = value;
        self.fractions.get_mut(index).map(Option::take);
    }

    /// Sets a chance that has no fraction.
    pub(super) fn set_chance(&mut self, square: Square, chance: ScaledFloat) {
        self.set(square, chance.to_f64().min(1.0));
        self.set_logarithm(square, chance);
    }

    fn set_logarithm(&mut self, square: Square, chance: ScaledFloat) {
        if let Some(logarithm) = self.logarithms.get_mut(self.window.index(square)) {
            *logarithm = Survival::new(chance).log10();
        }
    }

    pub(super) fn set_exact(
        &mut self,
        square: Square,
        numerator: UBig,
        denominator: &UBig,
        budget: &Budget,
    ) -> Result<(), Error> {
        let (index, ratio) =
            (self.window.index(square), ScaledFloat::ratio(&numerator, denominator));
        self.values[index] = ratio.to_f64();
        self.set_logarithm(square, ratio);
        let fraction = Fraction::new(numerator, denominator, budget)?;
        budget.hold((fraction.numerator.len() + fraction.denominator.len()) as u64)?;
        self.fractions[index] = Some(fraction);
        Ok(())
    }
}
